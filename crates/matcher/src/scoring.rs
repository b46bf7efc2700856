//! The score of one registered pair.

use ridgepair_core::{Error, Fusion, FusionFeatures, InvalidData, Pair, PairScorer};
use ridgepair_rbm::RbmFusion;

use crate::calibration::Calibration;
use crate::network::{NetworkScorer, PairNetwork};
use crate::pooling::{Pooling, PoolingConfig};

/// The trained parts that score the registered pairs of one preset.
#[derive(Clone, Debug)]
pub struct ScoringModel {
    /// The CNNs.
    pub networks: Vec<PairNetwork>,
    /// The method that pools each network's windows.
    pub pooling: Pooling,
    /// The RBM, which reads the pooled scores and the registration's features by name.
    pub fusion: RbmFusion,
    /// The calibration of its scores.
    pub calibration: Calibration,
}

impl ScoringModel {
    /// Its networks as a [`PairScorer`].
    pub fn to_scorer(&self, config: PoolingConfig) -> NetworkScorer {
        NetworkScorer { networks: self.networks.clone(), pooling: self.pooling, config }
    }
}

/// The fused score of a pair, with its inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct PairScore {
    /// The inputs of the fusion.
    pub features: FusionFeatures,
    /// The output of the fusion, which is finite.
    pub score: f32,
}

/// Runs `scorer` on `pair`, and `fusion` on its scores and `registration_features`.
///
/// A value that is not finite or a duplicate name is an [`Error::InvalidStageOutput`].
pub fn compute_pair_score(
    scorer: &dyn PairScorer,
    fusion: &dyn Fusion,
    pair: Pair,
    registration_features: Vec<(String, f32)>,
) -> Result<PairScore, Error> {
    let scores = scorer.score_pair(pair).map_err(Error::from_stage)?;
    let features = FusionFeatures { scores, registration: registration_features };
    for (index, (name, value)) in features.scores.iter().enumerate() {
        let is_unique = features.iter().skip(index + 1).all(|feature| feature.0 != name);
        check_finite(name, *value)
            .and(InvalidData::ensure(is_unique, || format!("two features are named {name:?}")))
            .map_err(|cause| cause.in_stage("scorer"))?;
    }
    let score = fusion.fuse(&features).map_err(Error::from_stage)?;
    check_finite("the score", score).map_err(|cause| cause.in_stage("fusion"))?;
    Ok(PairScore { features, score })
}

fn check_finite(name: &str, value: f32) -> Result<(), InvalidData> {
    InvalidData::ensure(value.is_finite(), || format!("{name} is {value}, expected a finite value"))
}
