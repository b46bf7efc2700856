//! Patches and macro-patches of any size.

use ndarray::{Array6, ArrayView4, s};
use ridgepair_core::{Config, Error, InvalidData, define_config};

/// The maximum number of values that [`extract_patches`] returns: 4 GiB.
const MAX_VALUE_COUNT: usize = 1 << 30;

define_config! {
    /// The geometry of sliding windows, in samples of a tensor.
    pub struct PatchConfig {
        /// The side of one patch.
        size: usize = 64, 1..=4096;
        /// The distance between neighbouring windows.
        stride: usize = 16, 1..=4096;
        /// The distance between the 3×3 patches of a macro-patch, or 0 for single patches.
        macro_spacing: usize = 0, 0..=4096;
    }
}

impl PatchConfig {
    /// The side of a window: a patch, or a whole macro-patch.
    pub fn window_size(&self) -> usize {
        self.size + 2 * self.macro_spacing
    }

    /// The offset of each patch in its window, as `(row, column)` in row-major order.
    pub fn patch_offsets(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + use<> {
        let spacing = self.macro_spacing;
        (0..if spacing == 0 { 1 } else { 9 })
            .map(move |index| (index / 3 * spacing, index % 3 * spacing))
    }

    /// The number of window rows and columns that fit in `(rows, columns)` samples.
    pub fn count_windows(&self, (rows, columns): (usize, usize)) -> (usize, usize) {
        let count = |length: usize| {
            length.checked_sub(self.window_size()).map_or(0, |rest| rest / self.stride.max(1) + 1)
        };
        (count(rows), count(columns))
    }
}

/// Cuts every window of `tensor`, in row-major order.
///
/// The result is `[window, patch, order, row, column, channel]`. A window has one patch, or nine if
/// `config.macro_spacing` is not 0.
pub fn extract_patches(
    tensor: ArrayView4<f32>,
    config: &PatchConfig,
) -> Result<Array6<f32>, Error> {
    config.validate()?;
    let (orders, rows, columns, channels) = tensor.dim();
    let (windows, size) = (config.count_windows((rows, columns)), config.size);
    let shape = [windows.0 * windows.1, config.patch_offsets().len(), orders, size, size, channels];
    let value_count = shape.iter().fold(1usize, |count, &length| count.saturating_mul(length));
    InvalidData::ensure(value_count <= MAX_VALUE_COUNT, || {
        format!("patches with shape {shape:?} exceed {MAX_VALUE_COUNT} values; increase stride")
    })?;
    let mut patches = Array6::zeros(shape);
    for (mut window, (row, column)) in patches.outer_iter_mut().zip(ndarray::indices(windows)) {
        for (mut patch, (y, x)) in window.outer_iter_mut().zip(config.patch_offsets()) {
            let (top, left) = (row * config.stride + y, column * config.stride + x);
            patch.assign(&tensor.slice(s![.., top..top + size, left..left + size, ..]));
        }
    }
    Ok(patches)
}

#[cfg(test)]
mod tests {
    use ndarray::Array4;

    use super::*;

    #[test]
    fn macro_patches_are_cut_at_their_offsets() {
        let tensor = Array4::from_shape_fn((1, 12, 17, 1), |(_, y, x, _)| (100 * y + x) as f32);
        let config = PatchConfig { size: 3, stride: 5, macro_spacing: 2 };
        let patches = extract_patches(tensor.view(), &config).unwrap();
        assert_eq!(patches.dim(), (2 * 3, 9, 1, 3, 3, 1));
        // Window (1, 2), patch (2, 1), sample (1, 0).
        assert_eq!(patches[[5, 7, 0, 1, 0, 0]], (100 * (5 + 4 + 1) + 10 + 2) as f32);
        assert!(
            extract_patches(tensor.view(), &PatchConfig { size: 13, ..config }).unwrap().is_empty()
        );
        assert!(extract_patches(tensor.view(), &PatchConfig { stride: 0, ..config }).is_err());
    }
}
