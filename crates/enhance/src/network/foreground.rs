//! The foreground mask from the enhancement network's logits, without spurious components.

use ndarray::{Array2, ArrayView2, ArrayView3, Axis};
use ridgepair_core::{Interval, define_config};
use ridgepair_signal::{gaussian_blur, smoothstep, smoothstep_over};

use crate::components::find_components;

define_config! {
    /// Thresholds of the enhancement network's foreground mask.
    pub struct ForegroundConfig {
        /// The network's foreground probabilities over which the mask rises from 0 to 1.
        probability: Interval = Interval::new(0.2, 0.6);
        /// The smoothing of quality for the next threshold, in blocks.
        quality_sigma: f32 = 2.5, 0.0..=50.0;
        /// The threshold on smoothed quality, as a fraction of the image's maximum.
        min_relative_quality: f32 = 0.2, 1e-6..=1.0;
        /// The multiples of that threshold over which the mask rises from 0 to 1.
        threshold_transition: Interval = Interval::new(0.8, 1.2);
        /// A connected component is removed below this fraction of the largest one's total quality.
        min_component_fraction: f32 = 0.15, 0.0..=1.0;
    }
}

/// The soft foreground mask and the quality of each block.
pub(super) struct Foreground {
    pub mask: Array2<f32>,
    pub quality: Array2<f32>,
}

impl ForegroundConfig {
    /// Computes the foreground from the network's `fields`.
    pub(super) fn segment_foreground(&self, fields: ArrayView3<f32>) -> Foreground {
        let [foreground, quality] = [0, 1].map(|channel| {
            fields.index_axis(Axis(2), channel).mapv(|logit| 1.0 / (1.0 + (-logit).exp()))
        });
        let mut mask =
            foreground.mapv_into(|probability| smoothstep_over(probability, self.probability));
        mask *= &self.remove_small_components((&quality * &mask).view());
        Foreground { quality: quality * &mask, mask }
    }

    /// A weight for each block, from 0 (low quality, or a spurious component) to 1.
    fn remove_small_components(&self, quality: ArrayView2<f32>) -> Array2<f32> {
        let smoothed = gaussian_blur(quality, self.quality_sigma);
        let threshold =
            self.min_relative_quality * smoothed.fold(1e-6f32, |max, &value| max.max(value));
        let Interval { min, max } = self.threshold_transition;
        let mut weights =
            smoothed.mapv(|value| smoothstep(value, min * threshold, max * threshold));
        let components = find_components(weights.view(), 0.0);
        let totals: Vec<f32> = components
            .iter()
            .map(|blocks| blocks.iter().map(|&block| quality[block]).sum())
            .collect();
        let min_total = self.min_component_fraction * totals.iter().copied().fold(0.0, f32::max);
        for (blocks, _) in components.iter().zip(totals).filter(|(_, total)| *total < min_total) {
            blocks.iter().for_each(|&block| weights[block] = 0.0);
        }
        weights
    }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;

    #[test]
    fn second_print_is_kept_and_small_or_low_quality_regions_are_removed() {
        let mut quality = Array2::from_elem((80, 80), 0.05);
        quality.slice_mut(s![5..30, 5..30]).fill(0.9);
        quality.slice_mut(s![50..70, 50..70]).fill(0.5);
        quality.slice_mut(s![5..10, 65..70]).fill(0.9);
        let weights = ForegroundConfig::default().remove_small_components(quality.view());
        assert_eq!(
            [[15, 15], [60, 60], [7, 67], [60, 10]].map(|block| weights[block]),
            [1.0, 1.0, 0.0, 0.0]
        );
    }
}
