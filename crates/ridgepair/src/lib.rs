//! Finds a latent fingerprint's mate among reference prints.
//!
//! It ranks candidates for an examiner, and never makes an identification. A [`Pipeline`] holds
//! every stage, and its fields can be replaced one by one.
//!
//! ```
//! use ridgepair::{Model, Pipeline, Preset};
//! use ridgepair_synth::{Conditions, Finger, Latent, Pressing, Props, seeded};
//!
//! let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
//! let mut rng = seeded(1, &[]);
//! let fingers: Vec<Finger> = (0..3).map(|_| Finger::random(&mut rng)).collect();
//! let mut references = Vec::new();
//! for finger in &fingers {
//!     references.push(pipeline.reference.extract(&finger.press(Pressing::Rolled, &mut rng)?.print)?);
//! }
//!
//! let skin = fingers[2].press(Pressing::Plain, &mut rng)?.skin();
//! let latent = Latent::simulate(&skin, &Conditions::crime_scene(0.3, &mut rng), Props::default(), &mut rng)?;
//! let ranking = pipeline.search(&pipeline.latent.extract(&latent.print)?, &references, 10)?;
//! assert_eq!(ranking.candidates[0].reference, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// The snippets of the component guide, compiled as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/components.md")]
mod component_guide {}

mod config;
#[cfg(feature = "evaluation")]
pub mod evaluation;
#[cfg(feature = "files")]
pub mod files;
mod model;
mod pipeline;
#[cfg(feature = "storage")]
pub mod store;
pub mod threads;

pub use config::PipelineConfig;
pub use model::{Model, PresetModel, Provenance, sha256};
pub use pipeline::Pipeline;
pub use ridgepair_core::{
    Aligner, Alignment, Bounds, Complex32, Config, DescriptorExtractor, Direction, Enhancer, Error,
    Features, FingerKey, Fusion, FusionFeatures, Grid, Interval, InvalidConfig, InvalidData,
    MarkupError, Mask, Minutia, MinutiaDetector, Orientation, OrientationField, OrientationModel,
    Pair, PairScorer, PixelMap, Point, Pose, PreparedFeatures, Preset, Print, PrintError,
    ReferenceIdentity, Registration, Ridges, RotationLimit, Segmentation, Segmenter, StageError,
};
pub use ridgepair_enhance::ResolutionConfig;
pub use ridgepair_extract::{
    Extracted, ExtractionNetworks, Extractor, ExtractorConfig, IndexCode, Markup, Region, Template,
};
pub use ridgepair_matcher::{
    AffinePose, Calibration, Comparison, FalseMatchRate, FileMinutia, Geometry, Matcher,
    MatcherConfig, MinutiaPair, Rectangle, RegistrationResult, ScoringModel,
};
pub use ridgepair_search::{
    Candidate, CascadeConfig, Collection, DEFAULT_FALSE_ALARM_RATE, Progress, Ranking, UNWATCHED,
    Watch,
};
