//! The result of registering a probe to a reference.

use ridgepair_align::{DisplacedCoherence, PhaseCoherence};
use ridgepair_core::Registration;
use serde::{Deserialize, Serialize};

/// The names that [`RegistrationResult::compute_fusion_features`] returns, in its order.
pub const REGISTRATION_FEATURE_NAMES: [&str; 8] = [
    "sqrt_inlier_score",
    "sqrt_minutia_pair_count",
    "phase_score",
    "fine_coherence",
    "coarse_coherence",
    "sqrt_overlap_area",
    "displaced_coherence",
    "displaced_phase_score",
];

/// The unit of `sqrt_overlap_area`, in pixels.
const OVERLAP_UNIT: f32 = 100.0;

/// A registration with its minutia and ridge-phase scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegistrationResult {
    /// The transform from the probe to the reference.
    pub registration: Registration,
    /// The indices of corresponding minutiae, as `(probe, reference)`.
    pub pairs: Vec<(usize, usize)>,
    /// The [inlier score](ridgepair_core::Alignment::inlier_score), or 0 if it was not computed.
    pub inlier_score: f32,
    /// The score that ranks registrations before the networks do. Higher is better.
    pub refined_score: f32,
    /// The phase coherence, if the matcher refines poses.
    pub phase_coherence: Option<PhaseCoherence>,
    /// The displaced coherence, which is computed only for the registrations that are scored.
    pub displaced_coherence: Option<DisplacedCoherence>,
}

impl RegistrationResult {
    /// The named inputs of the fusion model. Empty unless both coherences were computed.
    pub fn compute_fusion_features(&self) -> Vec<(String, f32)> {
        let Some((phase, displaced)) = self.phase_coherence.zip(self.displaced_coherence) else {
            return Vec::new();
        };
        let values: [f32; REGISTRATION_FEATURE_NAMES.len()] = [
            self.inlier_score.sqrt(),
            (self.pairs.len() as f32).sqrt(),
            phase.score,
            phase.fine_coherence,
            phase.coarse_coherence,
            phase.area.sqrt() / OVERLAP_UNIT,
            displaced.coarse_coherence,
            displaced.score,
        ];
        REGISTRATION_FEATURE_NAMES.into_iter().map(str::to_owned).zip(values).collect()
    }
}
