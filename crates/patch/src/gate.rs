//! The mean quality of each window, and the paper's quality gates on training windows.

use ndarray::{Array2, ArrayView2};
use ridgepair_core::{Config, InvalidConfig, define_config};

use crate::patches::PatchConfig;

define_config! {
    /// Thresholds of [`apply_quality_gate`].
    pub struct GateConfig {
        /// A patch passes if more than this fraction of it has good quality in both prints.
        good_fraction: f32 = 0.75, 0.0..=1.0;
        /// The minimum number of passing patches, of a macro-patch's nine.
        min_good_patches: usize = 5, 0..=9;
    }
}

/// The mean of `values` over each window of `config`.
pub fn compute_window_means(
    values: ArrayView2<f32>,
    config: &PatchConfig,
) -> Result<Array2<f32>, InvalidConfig> {
    config.validate()?;
    let (size, stride, shape) =
        (config.window_size(), config.stride, config.count_windows(values.dim()));
    let row_sums = Array2::from_shape_fn((values.nrows(), shape.1), |(y, x)| {
        (x * stride..x * stride + size).map(|x| values[[y, x]]).sum::<f32>()
    });
    Ok(Array2::from_shape_fn(shape, |(y, x)| {
        (y * stride..y * stride + size).map(|y| row_sums[[y, x]]).sum::<f32>()
            / (size * size) as f32
    }))
}

/// Whether each window passes, given the fraction of each sample that is good in both prints.
pub fn apply_quality_gate(
    good_fractions: ArrayView2<f32>,
    patches: &PatchConfig,
    gate: &GateConfig,
) -> Result<Array2<bool>, InvalidConfig> {
    patches.validate().and(gate.validate())?;
    let means = compute_window_means(
        good_fractions,
        &PatchConfig { size: patches.size, stride: 1, macro_spacing: 0 },
    )?;
    let min_count = if patches.macro_spacing == 0 { 1 } else { gate.min_good_patches };
    Ok(Array2::from_shape_fn(patches.count_windows(good_fractions.dim()), |(row, column)| {
        let (top, left) = (row * patches.stride, column * patches.stride);
        let passing = patches
            .patch_offsets()
            .filter(|(y, x)| means[[top + y, left + x]] > gate.good_fraction);
        passing.count() >= min_count
    }))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::PatchSpec;

    fn apply_gate(name: &str, good_fractions: &Array2<f32>) -> Array2<bool> {
        let patches = name.parse::<PatchSpec>().unwrap().cell_config();
        apply_quality_gate(good_fractions.view(), &patches, &GateConfig::default()).unwrap()
    }

    #[test]
    fn patch_needs_more_than_three_quarters() {
        let mut good = Array2::ones((4, 5));
        good.column_mut(0).fill(0.0);
        assert_eq!(apply_gate("fit-64", &good), array![[false, true]]);
        let config = PatchConfig { size: 4, stride: 1, macro_spacing: 0 };
        assert_eq!(compute_window_means(good.view(), &config).unwrap(), array![[0.75, 1.0]]);
    }

    #[test]
    fn macro_patch_needs_five_good_patches() {
        let with_good = |count: usize| {
            Array2::from_shape_fn((6, 6), |(y, x)| f32::from(y / 2 * 3 + x / 2 < count))
        };
        assert_eq!(apply_gate("fit-32b", &with_good(4)), array![[false]]);
        assert_eq!(apply_gate("fit-32b", &with_good(5)), array![[true]]);
    }
}
