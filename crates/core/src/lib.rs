//! The types that ridgepair's stages exchange, and a trait for every stage.
//!
//! Lengths are pixels at [`PPI`]. `x` grows to the right and `y` downwards, a pixel's centre has
//! integer coordinates, and angles are radians from `+x` towards `+y` (clockwise on screen).
//!
//! ```
//! use ridgepair_core::{Direction, Point, Pose};
//!
//! let right_angle = Direction::new(std::f32::consts::FRAC_PI_2);
//! let pose = Pose::from_correspondence(Point::new(10.0, 0.0), Point::new(50.0, 50.0), right_angle);
//! assert!(pose.apply(Point::new(11.0, 0.0)).distance(Point::new(50.0, 51.0)) < 1e-4);
//! ```

mod angle;
mod config;
mod error;
mod features;
mod geometry;
mod grid;
mod identity;
mod labels;
mod local_features;
mod orientation_field;
mod pair;
mod phasor;
mod pixel_map;
mod preset;
mod print;
mod registration;
mod ridges;
mod stages;

pub use angle::{Direction, Orientation};
pub use config::{Config, Interval, InvalidConfig};
pub use error::{Error, InvalidData, MarkupError, StageError};
pub use features::{Features, Minutia};
pub use geometry::{Bounds, Point, Pose, RotationLimit};
pub use grid::{Grid, Mask};
pub use identity::{FingerKey, ReferenceIdentity};
pub use labels::{normalize_finger, normalize_subject};
pub use local_features::{LocalFeatureMap, LocalFeatures};
pub use ndarray;
pub use num_complex::Complex32;
pub use orientation_field::OrientationField;
pub use pair::{LocalFeatureFn, Pair, PreparedFeatures};
pub use phasor::Phasor;
pub use pixel_map::PixelMap;
pub use preset::Preset;
pub use print::{PPI, Print, PrintError, snap_to_working};
pub use registration::Registration;
pub use ridges::Ridges;
pub use stages::{
    Aligner, Alignment, DescriptorExtractor, Enhancer, Fusion, FusionFeatures, MinutiaDetector,
    OrientationModel, PairScorer, Segmentation, Segmenter,
};
