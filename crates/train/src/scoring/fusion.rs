//! Fits RBMs to the named features of mined pairs.

use ndarray::Array2;
use ridgepair_core::{FusionFeatures, PairScorer};
use ridgepair_matcher::NetworkScorer;
use ridgepair_rbm::{Rbm, RbmFusion, Training};

use super::pairs::{LabeledPair, MinedPairs};
use crate::context::TrainingContext;
use crate::error::Error;

/// The fusion features and the label of every pair, in the order of [`MinedPairs::iter`].
pub(super) struct FeatureTable {
    pub rows: Vec<FusionFeatures>,
    pub labels: Vec<bool>,
}

impl FeatureTable {
    pub fn compute(
        context: &TrainingContext,
        scorer: &NetworkScorer,
        mined: &[MinedPairs],
    ) -> Result<Self, Error> {
        let pairs: Vec<&LabeledPair> = mined.iter().flat_map(MinedPairs::iter).collect();
        let rows = context.map_parallel("scoring pairs", pairs.len(), |index| {
            Ok(FusionFeatures {
                scores: scorer.score_pair(pairs[index].as_pair())?,
                registration: pairs[index].result.compute_fusion_features(),
            })
        })?;
        Ok(Self { rows, labels: pairs.iter().map(|pair| pair.is_mated).collect() })
    }

    /// The features' names: the networks' in their order, then the registration's.
    pub fn list_names(&self) -> Vec<String> {
        self.rows
            .iter()
            .take(1)
            .flat_map(FusionFeatures::iter)
            .map(|(name, _)| name.to_owned())
            .collect()
    }

    /// An RBM that reads the features `names`.
    pub fn fit_fusion(&self, names: &[String], training: &Training) -> Result<RbmFusion, Error> {
        let values = self.rows.iter().flat_map(|row| names.iter().filter_map(|name| row.get(name)));
        let inputs = Array2::from_shape_vec((self.rows.len(), names.len()), values.collect())?;
        Ok(RbmFusion::new(names.to_vec(), Rbm::fit(inputs.view(), &self.labels, training)?)?)
    }
}
