//! Searches one latent against many references.
//!
//! A [`Cascade`] scans every reference's [`IndexCode`](ridgepair_extract::IndexCode), then aligns
//! and refines ever fewer references. A [`Searcher`] scores the resulting shortlist into a
//! [`Ranking`], and the rankings of shards merge by score.
//!
//! ```
//! use ridgepair_core::{Direction, Minutia, Point};
//! use ridgepair_extract::{Descriptor, IndexCode};
//! use ridgepair_search::{IndexConfig, IndexQuery};
//!
//! let at = |x| Minutia { position: Point::new(x, 0.0), direction: Direction::new(0.0), reliability: 1.0 };
//! let descriptors: [Descriptor; 3] = [0, 1, 2].map(|row| std::array::from_fn(|bit| (bit >> row & 1) as f32 - 0.5));
//! let anchors = |positions: [f32; 3]| positions.map(at).into_iter().zip(&descriptors);
//!
//! let query = IndexQuery::new(anchors([0.0, 40.0, 100.0]), 3, IndexConfig::default())?;
//! let translated = IndexCode::new(anchors([50.0, 90.0, 150.0]));
//! let shuffled = IndexCode::new(anchors([150.0, 50.0, 20.0]));
//! assert!(query.score_code(&translated) > 2.0 * query.score_code(&shuffled));
//! # Ok::<(), ridgepair_core::Error>(())
//! ```

mod cascade;
mod collection;
mod config;
mod progress;
mod query;
mod ranking;
mod searcher;

pub use cascade::{CandidateSource, Cascade};
pub use collection::Collection;
pub use config::{CascadeConfig, IndexConfig, StageSizes};
pub use progress::{Progress, UNWATCHED, Watch, map_with_progress};
pub use query::IndexQuery;
pub use ranking::{Candidate, DEFAULT_FALSE_ALARM_RATE, Ranking};
pub use searcher::Searcher;
