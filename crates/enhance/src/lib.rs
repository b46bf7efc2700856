//! Ridge enhancement, foreground segmentation and resolution estimation.
//!
//! [`Stft`] is the classical filter for clean prints, and needs no weights.
//! [`EnhancementNetwork`] is a trained network that also separates ridges from background texture,
//! text and dirt. Both implement [`Enhancer`](ridgepair_core::Enhancer).
//!
//! ```
//! use ndarray::Array2;
//! use ridgepair_core::{Orientation, Point, Print};
//! use ridgepair_enhance::{Stft, StftConfig};
//!
//! let stripes = Array2::from_shape_fn((96, 96), |(y, _)| 0.5 + 0.3 * (y as f32 * 0.7).sin());
//! let ridges = Stft::new(StftConfig::default())?.compute_ridges(&Print::new(stripes)?);
//! let actual = Orientation::from_doubled(ridges.orientation.sample(Point::new(48.0, 48.0)));
//! assert!(actual.angular_distance(Orientation::new(0.0)) < 0.02);
//! # Ok::<(), ridgepair_core::StageError>(())
//! ```

mod coherence;
mod components;
mod enhanced_image;
mod isolation;
mod network;
mod resolution;
mod segmenter;
mod stft;

pub use coherence::{GOOD_COHERENCE, compute_coherence};
pub use enhanced_image::{EnhancedImageConfig, analyze_enhanced_image};
pub use isolation::{IsolationConfig, isolate_region};
pub use network::{
    AugmentationConfig, EnhancementNetwork, EnhancementNetworkConfig, ForegroundConfig,
    compute_network_input,
};
pub use resolution::ResolutionConfig;
pub use segmenter::{ComponentSegmenter, SegmenterConfig};
pub use stft::{Stft, StftConfig};
