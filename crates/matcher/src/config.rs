//! Parameters of pose ranking and registration.

use ridgepair_align::{DloConfig, ElasticFitConfig, PhaseConfig, VotingConfig};
use ridgepair_core::{Config, Preset, define_config};
use serde::{Deserialize, Serialize};

/// A built-in aligner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlignerKind {
    /// [`Voting`](ridgepair_align::Voting).
    Voting,
    /// [`MDlo`](ridgepair_align::MDlo).
    MDlo,
    /// [`Dlo`](ridgepair_align::Dlo).
    Dlo,
}

impl Config for AlignerKind {}

define_config! {
    /// The weights that are added to a pose's phase score, each times a square root. They were
    /// fitted to the ranks of low-quality mates on the validation split.
    pub struct PoseScoreWeights {
        /// In the coarse score: the weight of the inlier score.
        inlier_score: f32 = 1.3, 0.0..=1e3;
        /// In the coarse score: the weight of the number of paired minutiae.
        minutia_pair_count: f32 = 1.1, 0.0..=1e3;
        /// In the coarse score: the weight of the number of the aligner's anchor pairs.
        anchor_pair_count: f32 = 0.8, 0.0..=1e3;
        /// In the refined score: the weight of the inlier score and of the paired minutiae.
        refined: f32 = 0.75, 0.0..=1e3;
    }
}

define_config! {
    /// Parameters of a [`Matcher`](crate::Matcher).
    pub struct MatcherConfig {
        /// The aligner.
        aligner: AlignerKind = AlignerKind::Voting;
        /// Descriptor voting, which also defines the inlier score of any other aligner's poses.
        voting: VotingConfig = VotingConfig::default();
        /// DLO and M-DLO.
        dlo: DloConfig = DloConfig::default();
        /// Whether poses are ranked by ridge phase and fitted with a displacement field. If not,
        /// they stay rigid and are ranked by orientation cost, as in the paper.
        refines_poses: bool = true;
        /// The number of pose hypotheses that are requested and refined.
        hypothesis_count: usize = 3, 1..=1000;
        /// Number of refined poses scored by the CNNs, which rank poses more accurately than
        /// `refined_score`.
        scored_pose_count: usize = 2, 1..=1000;
        /// A hypothesis is dropped below this fraction of the highest inlier score.
        min_relative_inlier_score: f32 = 0.4, 0.0..=1.0;
        /// Additional hypotheses requested under a rotation limit, which may reject the best ones.
        rotation_limit_extra_count: usize = 40, 0..=10_000;
        /// The weights of the coarse and the refined score.
        weights: PoseScoreWeights = PoseScoreWeights::default();
        /// The elastic fit, and the pairing of minutiae.
        elastic_fit: ElasticFitConfig = ElasticFitConfig::default();
        /// Phase coherence and refinement.
        phase: PhaseConfig = PhaseConfig::default();
        /// The quality that both prints exceed in their overlap.
        min_overlap_quality: f32 = 0.1, 0.0..=1.0;
    }
}

impl MatcherConfig {
    /// The default parameters of `preset`.
    pub fn for_preset(preset: Preset) -> Self {
        match preset {
            Preset::Default => Self::default(),
            Preset::Paper => Self {
                aligner: AlignerKind::MDlo,
                refines_poses: false,
                hypothesis_count: 1,
                ..Self::default()
            },
        }
    }
}
