//! Separable smoothing.

use ndarray::{Array2, ArrayView2, Zip};
use ridgepair_core::Complex32;

use crate::{downsample_mean, upsample_bilinear};

/// Filters rows by `row_kernel` and columns by `column_kernel`. Both kernels have odd length and are centred.
pub fn convolve_separable(
    plane: ArrayView2<f32>,
    row_kernel: &[f32],
    column_kernel: &[f32],
) -> Array2<f32> {
    let mut result = Array2::zeros(plane.dim());
    let plane = plane.as_standard_layout();
    if let (Some(source), Some(target)) = (plane.as_slice(), result.as_slice_mut()) {
        let (source, target) = (source.as_chunks::<1>().0, target.as_chunks_mut().0);
        convolve_channels(source, target, plane.ncols(), row_kernel, column_kernel);
    }
    result
}

/// [`convolve_separable`] for each channel of a row-major image with `columns` columns.
///
/// # Panics
///
/// If `source` and `target` differ in length, or that is not a multiple of `columns`.
pub fn convolve_channels<const CHANNELS: usize>(
    source: &[[f32; CHANNELS]],
    target: &mut [[f32; CHANNELS]],
    columns: usize,
    row_kernel: &[f32],
    column_kernel: &[f32],
) {
    if source.is_empty() || row_kernel.is_empty() || column_kernel.is_empty() {
        return;
    }
    // A padded band of rows is contiguous, which fills the SIMD lanes at any image width.
    const BAND_ROWS: usize = 48;
    let rows = source.len() / columns;
    let (margin, width) = (row_kernel.len() / 2, columns + row_kernel.len() - 1);
    let column_offsets: Vec<usize> = (0..row_kernel.len()).map(|tap| tap * CHANNELS).collect();
    let starts: Vec<usize> = (0..column_kernel.len()).map(|tap| tap * width * CHANNELS).collect();
    let mut padded = vec![[0.0; CHANNELS]; (BAND_ROWS.min(rows) + column_kernel.len() - 1) * width];
    let mut intermediate = vec![0.0; BAND_ROWS.min(rows) * width * CHANNELS];
    // Only an `FnOnce` closure is inlined into the dispatch, and so compiled with its features.
    let bands = target.chunks_mut(BAND_ROWS * columns).enumerate();
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (band, target) in bands {
                let height = target.len() / columns;
                for (y, line) in padded
                    .chunks_exact_mut(width)
                    .take(height + column_kernel.len() - 1)
                    .enumerate()
                {
                    let y = (band * BAND_ROWS + y)
                        .saturating_sub(column_kernel.len() / 2)
                        .min(rows - 1);
                    let row = &source[y * columns..][..columns];
                    line[..margin].fill(row[0]);
                    line[margin..][..columns].copy_from_slice(row);
                    line[margin + columns..].fill(row[columns - 1]);
                }
                let intermediate = &mut intermediate[..height * width * CHANNELS];
                weighted_sum(intermediate, padded.as_flattened(), &starts, column_kernel);
                let filtered = &mut padded[..(height - 1) * width + columns];
                weighted_sum(
                    filtered.as_flattened_mut(),
                    intermediate,
                    &column_offsets,
                    row_kernel,
                );
                for (row, line) in target.chunks_exact_mut(columns).zip(padded.chunks(width)) {
                    row.copy_from_slice(&line[..columns]);
                }
            }
        },
    );
}

/// Sets `sums` to the weighted sum of the slices of `values` that begin at `starts`.
#[inline(always)]
fn weighted_sum(sums: &mut [f32], values: &[f32], starts: &[usize], weights: &[f32]) {
    /// Sums stay in registers for all taps. The last block overlaps the one before it.
    #[inline(always)]
    fn sum_blocks<const N: usize>(
        sums: &mut [f32],
        values: &[f32],
        starts: &[usize],
        weights: &[f32],
    ) {
        for first in (0..sums.len()).step_by(N) {
            let (first, mut block) = (first.min(sums.len() - N), [0.0; N]);
            for (start, weight) in starts.iter().zip(weights) {
                let slice = &values[start + first..][..N];
                (0..N).for_each(|lane| block[lane] += weight * slice[lane]);
            }
            sums[first..first + N].copy_from_slice(&block);
        }
    }
    match sums.len() {
        64.. => sum_blocks::<64>(sums, values, starts, weights),
        8.. => sum_blocks::<8>(sums, values, starts, weights),
        _ => sum_blocks::<1>(sums, values, starts, weights),
    }
}

/// Gaussian smoothing, in a time that does not grow with `sigma`.
pub fn gaussian_blur(plane: ArrayView2<f32>, sigma: f32) -> Array2<f32> {
    let factor = (sigma / 2.0) as usize;
    if factor >= 2 {
        // Downsampling and upsampling together add a variance of 0.25 coarse samples squared.
        let coarse_sigma = ((sigma / factor as f32).powi(2) - 0.25).sqrt();
        let coarse = gaussian_blur(downsample_mean(plane, factor).view(), coarse_sigma);
        return upsample_bilinear(coarse.view(), factor, plane.dim());
    }
    let kernel = gaussian_kernel(sigma);
    convolve_separable(plane, &kernel, &kernel)
}

/// A Gaussian kernel that sums to 1.
pub fn gaussian_kernel(sigma: f32) -> Vec<f32> {
    let radius = ((2.7 * sigma).ceil() as i32).max(0);
    let density = |offset: i32| (-0.5 * (offset as f32 / sigma.max(1e-3)).powi(2)).exp();
    let mut kernel = Vec::from_iter((-radius..=radius).map(density));
    let total: f32 = kernel.iter().sum();
    kernel.iter_mut().for_each(|weight| *weight /= total);
    kernel
}

/// [`gaussian_blur`] for a field of vectors.
pub fn gaussian_blur_complex(field: ArrayView2<Complex32>, sigma: f32) -> Array2<Complex32> {
    let parts = field.split_complex();
    Zip::from(&gaussian_blur(parts.re, sigma))
        .and(&gaussian_blur(parts.im, sigma))
        .map_collect(|&re, &im| Complex32::new(re, im))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn sinusoid_is_attenuated_by_the_gaussian_transfer_function() {
        for sigma in [1.0f32, 3.0, 6.0, 13.0] {
            let frequency = 1.0 / sigma;
            let wave = Array2::from_shape_fn((8, 300), |(_, x)| (x as f32 * frequency).cos());
            let blurred = gaussian_blur(wave.view(), sigma);
            for x in 100..200 {
                let expected = wave[[4, x]] * (-0.5f32).exp();
                assert!((blurred[[4, x]] - expected).abs() < 0.03, "sigma {sigma} at {x}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn constant_plane_is_unchanged(rows in 0usize..30, columns in 0usize..30, sigma in 0f32..40.0) {
            let blurred = gaussian_blur(Array2::from_elem((rows, columns), 0.7).view(), sigma);
            prop_assert_eq!(blurred.dim(), (rows, columns));
            prop_assert!(blurred.iter().all(|value| (value - 0.7).abs() < 1e-4));
        }
    }
}
