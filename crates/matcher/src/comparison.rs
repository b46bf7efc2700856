//! The result of comparing a latent with one reference.

use ridgepair_core::{Bounds, Minutia};
use serde::{Deserialize, Serialize};

use crate::calibration::FalseMatchRate;
use crate::registration::RegistrationResult;

/// The result of comparing a latent with one reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Higher is more similar. It depends on the pair alone, and is not a probability of identity.
    pub score: f32,
    /// The fraction of non-mated comparisons that score at least as high.
    pub false_match_rate: FalseMatchRate,
    /// The registration that gave the score, or `None` if no pose was found.
    pub registration_result: Option<RegistrationResult>,
    /// The overlap in the latent, which identifies the print if the image has several.
    pub region: Option<Bounds>,
    /// The corresponding minutiae, as `(latent, reference)`.
    pub correspondences: Vec<(Minutia, Minutia)>,
    /// The name and pooled score of each network. Empty if no pose was found.
    pub networks: Vec<(String, f32)>,
}

impl Comparison {
    /// The minimum score, which is that of a pair without a pose.
    pub const MIN_SCORE: f32 = -100.0;
}
