//! Minutia detection, virtual minutiae and local descriptors.
//!
//! A minutia is a phase singularity of the ridge signal, so detection needs no thinning and does
//! not depend on polarity. [`place_virtual_minutiae`] adds anchors between the minutiae, and a
//! [`DescriptorNetwork`] encodes the ridges around each anchor as a vector.
//!
//! ```
//! use ndarray::Array2;
//! use ridgepair_core::{Complex32, Grid, MinutiaDetector, Point, Ridges};
//! use ridgepair_minutiae::PhaseDetector;
//!
//! let bifurcation = Point::new(40.0, 42.0);
//! let map = Grid::from_blocks(Array2::from_elem((40, 40), ()), 2)
//!     .map_points(|point| (0.7 * point.x + point.relative_to(bifurcation).arg()).cos());
//! let vertical = Array2::from_elem((10, 10), Complex32::new(-1.0, 0.0));
//! let ridges = Ridges::new(map.values, vertical, Array2::ones((10, 10)))?;
//! let minutiae = PhaseDetector::default().detect_minutiae(&ridges)?;
//! assert!(minutiae[0].position.distance(bifurcation) < 3.0);
//! # Ok::<(), ridgepair_core::StageError>(())
//! ```

mod descriptor;
mod detector;
mod local_features;
mod virtual_minutiae;

pub use descriptor::{
    DescriptorFrame, DescriptorNetwork, PATCH_CHANNELS, PATCH_SIZE, sample_patches,
};
pub use detector::{DetectorConfig, PhaseDetector};
pub use local_features::compute_local_features;
pub use virtual_minutiae::{VirtualMinutiaeConfig, place_virtual_minutiae};
