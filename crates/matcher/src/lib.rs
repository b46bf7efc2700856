//! Compares a latent with a reference: pose ranking, registration, pair networks, fusion and
//! calibration.
//!
//! A [`Matcher`] registers two prints, and a [`Comparator`] combines it with a
//! [`PairScorer`](ridgepair_core::PairScorer), a [`Fusion`](ridgepair_core::Fusion) and a
//! [`Calibration`]. Each network runs once over the whole overlap, which gives exactly the outputs
//! of running it on every window.
//!
//! ```
//! use ndarray::array;
//! use ridgepair_matcher::{Pooling, PoolingConfig, WindowOutputs};
//!
//! // One order of two windows, with mate probabilities of 1 and 0.5.
//! let outputs = WindowOutputs { logits: array![[30.0, 0.0]], pair_quality: array![1.0, 1.0] };
//! assert_eq!(Pooling::Mean.pool(&outputs, &PoolingConfig::default()), 0.75);
//! ```

mod agreement;
mod calibration;
mod comparator;
mod comparison;
mod config;
mod geometry;
mod matcher;
mod network;
mod pooling;
mod probe;
mod registration;
mod scoring;
mod tensors;
mod top_k;

pub use calibration::{Calibration, FalseMatchRate, compute_quality_features};
pub use comparator::Comparator;
pub use comparison::Comparison;
pub use config::{AlignerKind, MatcherConfig, PoseScoreWeights};
pub use geometry::{AffinePose, FileMinutia, Geometry, MinutiaPair, Rectangle};
pub use matcher::{Matcher, ScoredAlignment};
pub use network::{NetworkScorer, PairNetwork};
pub use pooling::{Pooling, PoolingConfig, WindowOutputs};
pub use probe::{LatentSegment, PreparedLatent, PreparedProbe, prepare_features};
pub use registration::{REGISTRATION_FEATURE_NAMES, RegistrationResult};
pub use scoring::{PairScore, ScoringModel, compute_pair_score};
pub use tensors::{PairTensor, TensorCache, build_tensor};
pub use top_k::select_top_k;
