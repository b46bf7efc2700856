//! Pools a network's window outputs into one score.

use ndarray::{Array1, Array2};
use ridgepair_core::define_config;
use serde::{Deserialize, Serialize};

define_config! {
    /// Parameters of [`Pooling::Evidence`].
    pub struct PoolingConfig {
        /// The floor on a window's logit, which limits the effect of a scar or another print.
        min_logit: f32 = -4.0, -1e4..=0.0;
        /// Added to the total pair quality in the normalisation.
        quality_offset: f32 = 1.0, 1e-6..=1e6;
    }
}

/// A network's outputs for one pair.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WindowOutputs {
    /// The log-odds of a mate, as `[order, window]`.
    pub logits: Array2<f32>,
    /// The quality of both prints in each window, from 0 to 1.
    pub pair_quality: Array1<f32>,
}

/// A method of pooling windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    /// The paper's: the mean probability over windows and orders.
    Mean,
    /// The quality-weighted sum of floored logits, divided by the square root of the total quality.
    Evidence,
}

impl Pooling {
    /// The pooled score.
    pub fn pool(self, outputs: &WindowOutputs, config: &PoolingConfig) -> f32 {
        self.compute_terms(outputs, *config).map(|(term, _)| term).sum()
    }

    /// The derivative of [`Pooling::pool`] with respect to each logit, in their order.
    pub fn compute_gradient(self, outputs: &WindowOutputs, config: &PoolingConfig) -> Vec<f32> {
        self.compute_terms(outputs, *config).map(|(_, derivative)| derivative).collect()
    }

    /// Each logit's term of the sum, and its derivative.
    fn compute_terms(
        self,
        outputs: &WindowOutputs,
        config: PoolingConfig,
    ) -> impl Iterator<Item = (f32, f32)> {
        let WindowOutputs { logits, pair_quality } = outputs;
        let count = logits.len() as f32;
        let scale =
            1.0 / (logits.nrows() as f32 * (pair_quality.sum() + config.quality_offset).sqrt());
        logits.iter().zip(pair_quality.iter().cycle()).map(move |(&logit, quality)| match self {
            Self::Mean => {
                let probability = 1.0 / (1.0 + (-logit).exp());
                (probability / count, probability * (1.0 - probability) / count)
            }
            // A NaN logit takes the last branch, and so reaches the result.
            Self::Evidence if logit <= config.min_logit => {
                (scale * quality * config.min_logit, 0.0)
            }
            Self::Evidence => (scale * quality * logit, scale * quality),
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn evidence_is_floored_and_weighted() {
        let outputs = WindowOutputs {
            logits: array![[2.0, -50.0, 9.0, 1.0]],
            pair_quality: array![1.0, 1.0, 0.0, 1.0],
        };
        assert_eq!(
            Pooling::Evidence.pool(&outputs, &PoolingConfig::default()),
            (2.0 - 4.0 + 1.0) / 2.0
        );
    }
}
