//! Ridges from an image that another algorithm has already enhanced.

use ndarray::Zip;
use ridgepair_core::{Config, Grid, Interval, InvalidConfig, Print, Ridges, define_config};
use ridgepair_signal::{
    downsample_mean, estimate_block_orientation, gaussian_blur, normalize_amplitude,
    smoothstep_over, upsample_bilinear,
};

define_config! {
    /// Parameters of [`analyze_enhanced_image`].
    pub struct EnhancedImageConfig {
        /// The standard deviation of the local mean that is subtracted, in ridge-map samples.
        mean_sigma: f32 = 4.0, 0.5..=100.0;
        /// The ridge amplitudes, in units of the grey range, over which a block becomes foreground.
        amplitude: Interval = Interval::new(0.01, 0.04);
        /// The standard deviation of the orientation's averaging window, in blocks.
        orientation_sigma: f32 = 1.0, 0.0..=20.0;
        /// The gradient coherences over which quality rises from 0 to 1.
        coherence: Interval = Interval::new(0.1, 0.6);
    }
}

/// Measures the orientation and quality of an enhanced image, without filtering it by orientation.
///
/// Ridges are dark, and the background is any constant level. The ridge map is the image at half
/// resolution with its local mean removed and its amplitude normalised.
pub fn analyze_enhanced_image(
    image: &Print,
    config: &EnhancedImageConfig,
) -> Result<Ridges, InvalidConfig> {
    const BLOCK_SAMPLES: usize = Ridges::FIELD_STEP / Ridges::MAP_STEP;
    config.validate()?;
    let half = downsample_mean(image.pixels(), Ridges::MAP_STEP);
    let darkness = gaussian_blur(half.view(), config.mean_sigma) - &half;
    // The amplitude of a sinusoid is √2 times its root mean square.
    let foreground =
        downsample_mean(darkness.mapv(|value| 2.0 * value * value).view(), BLOCK_SAMPLES)
            .mapv(|power| smoothstep_over(power.sqrt(), config.amplitude));

    let mut orientation =
        estimate_block_orientation(image.pixels(), Ridges::FIELD_STEP, config.orientation_sigma);
    let quality =
        Zip::from(&mut orientation.values).and(&foreground).map_collect(|vector, weight| {
            let coherence = vector.norm();
            *vector *= weight / (coherence + 1e-6);
            weight * smoothstep_over(coherence, config.coherence)
        });
    let map = normalize_amplitude(darkness.view(), 1e-3).mapv(|value| value.clamp(-1.0, 1.0))
        * upsample_bilinear(foreground.view(), BLOCK_SAMPLES, half.dim());
    Ok(Ridges {
        map: Grid::from_blocks(map, Ridges::MAP_STEP),
        quality: orientation.with_values(quality),
        orientation,
    })
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use ridgepair_core::{Orientation, Point};

    use super::*;

    #[test]
    fn binary_ridges_keep_their_phase_and_a_blank_background_has_no_quality() {
        let wave = |x: f32, y: f32| (0.6 * x + 0.35 * y).cos();
        let pixels = Array2::from_shape_fn((121, 203), |(y, x)| {
            f32::from(x >= 120 || wave(x as f32, y as f32) < 0.0)
        });
        let ridges =
            analyze_enhanced_image(&Print::new(pixels).unwrap(), &Default::default()).unwrap();
        ridges.validate().unwrap();
        let centre = Point::new(60.0, 60.0);
        for (point, value) in ridges.map.points().filter(|(point, _)| point.distance(centre) < 35.0)
        {
            assert!((value - wave(point.x, point.y)).abs() < 0.4, "{point:?}");
        }
        let expected = Orientation::new(0.35f32.atan2(0.6) + std::f32::consts::FRAC_PI_2);
        assert!(
            Orientation::from_doubled(ridges.orientation.sample(centre)).angular_distance(expected)
                < 0.05
        );
        assert!(ridges.quality.sample(centre) > 0.9);
        assert_eq!(ridges.quality.sample(Point::new(170.0, 60.0)), 0.0);
    }
}
