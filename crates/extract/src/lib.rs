//! Extracts a template from a fingerprint image.
//!
//! An [`Extractor`] runs an enhancer, an orientation model, a minutia detector and a descriptor
//! extractor, each of which can be replaced. Its [`Template`] carries the extractor's id.
//!
//! ```
//! use ndarray::Array2;
//! use ridgepair_core::{Point, Print};
//! use ridgepair_extract::{Extractor, Template};
//!
//! // Vertical ridges with one bifurcation.
//! let bifurcation = Point::new(80.0, 82.0);
//! let pixels = Array2::from_shape_fn((160, 160), |(y, x)| {
//!     let angle = Point::new(x as f32, y as f32).relative_to(bifurcation).arg();
//!     0.5 + 0.4 * (0.7 * x as f32 + angle).cos()
//! });
//! let template = Extractor::stft().extract(&Print::new(pixels)?)?;
//! assert!(template.minutiae().iter().any(|minutia| minutia.position.distance(bifurcation) < 6.0));
//! assert_eq!(Template::from_bytes(&template.to_bytes())?, template);
//! # Ok::<(), ridgepair_core::Error>(())
//! ```

mod byte_arrays;
mod config;
mod extracted;
mod extraction;
mod extractor;
mod index_code;
mod markup;
mod networks;
mod region;
mod template;

pub use config::{EnhancerKind, ExtractorConfig, FeatureConfig};
pub use extracted::Extracted;
pub use extractor::Extractor;
pub use index_code::{Descriptor, IndexCode, PackedAnchor, get_indexable_anchors};
pub use markup::Markup;
pub use networks::ExtractionNetworks;
pub use region::Region;
pub use template::Template;
