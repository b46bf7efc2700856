//! Ridge orientation: an estimate from gradients, the FOMFE model that smooths and extrapolates any
//! estimate, and the cores and deltas of that model.
//!
//! ```
//! use ndarray::Array2;
//! use ridgepair_core::{Orientation, Point, Print};
//! use ridgepair_orientation::{Fomfe, FomfeConfig, estimate_orientation};
//!
//! let rings = |(y, x): (usize, usize)| 0.5 + 0.4 * (0.7 * (x as f32).hypot(y as f32)).cos();
//! let field = estimate_orientation(&Print::new(Array2::from_shape_fn((160, 160), rings))?);
//! let model = Fomfe::fit(&field, &FomfeConfig::default())?;
//! let on_diagonal = model.predict_orientation(Point::new(90.0, 90.0));
//! assert!(on_diagonal.angular_distance(Orientation::new(-std::f32::consts::FRAC_PI_4)) < 0.02);
//! # Ok::<(), ridgepair_core::StageError>(())
//! ```

mod error;
mod estimate;
mod fomfe;
mod singular;
mod solve;

pub use error::Error;
pub use estimate::estimate_orientation;
pub use fomfe::{Fomfe, FomfeConfig};
pub use singular::{Singularity, SingularityKind};
