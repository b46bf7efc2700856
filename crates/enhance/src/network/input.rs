//! The enhancement network's input encoding, which its weights depend on.

use ndarray::{Array2, Array3, ArrayView2};
use ridgepair_signal::gaussian_blur;

/// Contrast below about half a grey level is quantisation noise, and is not amplified.
const CONTRAST_FLOOR: f32 = 0.002;

/// `[y, x, 2]`: darkness relative to the local mean at two scales, in units of local contrast.
///
/// The fine scale keeps faint ridges beside bold text, and the coarse one locates the text.
/// Brightness and gain cancel, and inverted polarity negates the result.
pub fn compute_network_input(pixels: ArrayView2<f32>) -> Array3<f32> {
    let contrast = |mean_sigma, deviation_sigma| {
        let mut darkness: Array2<f32> = gaussian_blur(pixels, mean_sigma) - pixels;
        let deviation = gaussian_blur(darkness.mapv(f32::abs).view(), deviation_sigma);
        darkness.zip_mut_with(&deviation, |darkness, deviation| {
            *darkness /= deviation + CONTRAST_FLOOR + 0.25 * darkness.abs();
        });
        darkness
    };
    let (fine, coarse) = rayon::join(|| contrast(3.0, 4.0), || contrast(12.0, 20.0));
    let mut input = Array3::zeros((pixels.nrows(), pixels.ncols(), 2));
    let samples = input.as_slice_mut().unwrap_or_default().as_chunks_mut().0;
    for (sample, (&fine, &coarse)) in samples.iter_mut().zip(fine.iter().zip(&coarse)) {
        *sample = [fine, coarse];
    }
    input
}
