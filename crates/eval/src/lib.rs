//! Identification and verification error rates, their intervals and their plots, as pure
//! functions of scores. Higher scores mean more alike.
//!
//! ```
//! use ridgepair_eval::{Det, Search, cmc, plot};
//!
//! let search = |mate, impostors: &[f32], finger: &str| Search {
//!     mate,
//!     impostors: impostors.to_vec(),
//!     dropped_impostors: 0,
//!     group: finger.into(),
//! };
//! let searches = [search(Some(9.0), &[1.0, 4.0], "a"), search(Some(3.0), &[3.0, 2.0], "b")];
//!
//! let curve = cmc(&searches, 2);
//! assert_eq!(curve, [0.5, 1.0]);
//! assert_eq!(Det::of_searches(&searches).tar_at_far(0.25), Some(0.5));
//! assert!(plot::cmc(&[("ours", curve)])?.starts_with("<svg"));
//! # Ok::<(), plot::Error>(())
//! ```
//!
//! A tie counts against the mate, and a probe that failed is a miss. A pair with no score, as
//! when a shortlist dropped it, is rejected at every threshold; NaN is taken as no score. Rates
//! are fractions, and `None` where there is nothing to count.
//!
//! [`protocol`] turns the labels and scores of a whole test set into those figures.

mod bootstrap;
mod det;
mod identification;
pub mod plot;
pub mod protocol;
mod summary;
#[cfg(test)]
mod testing;

pub use bootstrap::{Bootstrap, Interval};
pub use det::{Det, DetPoint};
pub use identification::{Search, cmc, compute_open_set_fnir, fnir_at_fpir};
pub use summary::Summary;
