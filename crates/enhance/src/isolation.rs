//! Suppression of the ridges outside a region of interest.

use ndarray::{Array2, Zip};
use ridgepair_core::{Config, Error, Interval, Mask, Point, Print, define_config};
use ridgepair_signal::{gaussian_blur, smoothstep_over};

define_config! {
    /// Parameters of [`isolate_region`].
    pub struct IsolationConfig {
        /// The blur of the background and of the mask's edge, in pixels.
        sigma: f32 = 10.0, 0.1..=200.0;
        /// The values of the blurred mask over which the image goes from blurred to sharp.
        transition: Interval = Interval::new(0.02, 0.2);
    }
}

/// Blurs `print` beyond a margin around `region`.
///
/// An enhancer favours the clearest print in its input, which may be outside the region.
pub fn isolate_region(
    print: &Print,
    region: &Mask,
    config: &IsolationConfig,
) -> Result<Print, Error> {
    config.validate()?;
    let pixels = print.pixels();
    let mask = Array2::from_shape_fn(pixels.dim(), |(y, x)| {
        f32::from(region.contains(Point::new(x as f32, y as f32)))
    });
    let mut isolated = gaussian_blur(pixels, config.sigma);
    Zip::from(&mut isolated).and(pixels).and(&gaussian_blur(mask.view(), config.sigma)).for_each(
        |blurred, sharp, &coverage| {
            let weight = smoothstep_over(coverage, config.transition);
            *blurred = (*blurred + weight * (sharp - *blurred)).clamp(0.0, 1.0);
        },
    );
    Ok(Print::new(isolated)?)
}
