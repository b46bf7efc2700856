//! Checks the assumed resolution of a print against its ridge period.

use ridgepair_core::{Complex32, Config, Enhancer, Error, Interval, Print, Ridges, define_config};
use ridgepair_signal::{downsample_mean, estimate_ridge_period, gaussian_blur, upsample_bilinear};

use crate::Stft;

define_config! {
    /// Parameters of the resolution check. Periods are pixels and areas square pixels, at 500 ppi.
    pub struct ResolutionConfig {
        /// The median ridge period of adults' fingers.
        nominal_period: f32 = 9.3, 1.0..=100.0;
        /// The periods that are accepted without testing other scales.
        typical_periods: Interval = Interval::new(6.8, 12.5);
        /// The periods that a finger can have.
        valid_periods: Interval = Interval::new(5.8, 14.5);
        /// The longest period that confirms a resolution: the geometric mean of a finger's period
        /// read correctly at 300 ppi and that of one whose true resolution is 500 ppi.
        max_confirming_period: f32 = 12.0, 1.0..=100.0;
        /// The quality above which a block counts in the period estimate.
        min_period_quality: f32 = 0.3, 0.0..=1.0;
        /// The quality above which a block counts in the clear area.
        min_clear_quality: f32 = 0.6, 0.0..=1.0;
        /// The clear area at a typical period above which no other scale is tested.
        sufficient_area: f32 = 20_000.0, 0.0..=1e9;
        /// The minimum clear area at another scale. Wood and brickwork can resemble a small patch
        /// of coarse ridges.
        min_rescaled_area: f32 = 15_000.0, 0.0..=1e9;
        /// The minimum ratio of that area to the original one, if the original period is valid.
        min_area_ratio: f32 = 3.0, 0.0..=1e3;
        /// The fraction of the best area so far that a later scale must exceed. It is below 1
        /// because coarse ridges can appear as harmonics at an earlier scale.
        replacement_ratio: f32 = 0.7, 0.0..=1e3;
        /// The global orientation coherence above which a pattern is ruled lines or text.
        max_global_coherence: f32 = 0.98, 0.0..=1.0;
        /// The maximum pixel count of an image that is tested for half the resolution.
        max_upsampled_pixels: usize = 160_000, 0..=Print::MAX_PIXELS / 4;
    }
}

impl ResolutionConfig {
    /// Whether `print` has enough clear ridges at a typical period. This uses STFT and no model.
    pub fn confirms_resolution(&self, print: &Print) -> bool {
        let ridges = Stft::default().compute_ridges(print);
        let periods = self.typical_periods.min..=self.max_confirming_period;
        self.measure_clear_area(&ridges) >= self.min_rescaled_area
            && self.estimate_period(&ridges).is_some_and(|period| periods.contains(&period))
    }

    /// Fails with [`Error::WrongScale`] if the ridge period of `print` is not a finger's at 500 ppi.
    /// `ridges` is the output of `enhancer` for `print`.
    pub fn check_resolution(
        &self,
        enhancer: &dyn Enhancer,
        print: &Print,
        ridges: &Ridges,
    ) -> Result<(), Error> {
        self.validate()?;
        let (area, mut period) = (self.measure_clear_area(ridges), self.estimate_period(ridges));
        if area >= self.sufficient_area
            && period.is_some_and(|period| self.typical_periods.contains(period))
        {
            return Ok(());
        }
        // An enhancer detects no ridges far from the nominal period, so it also runs at other
        // scales. The scale with the largest clear area gives the estimate.
        let pixels = print.pixels();
        let mut best_area =
            if area >= self.min_rescaled_area && self.has_curvature(ridges) { area } else { 0.0 };
        let is_valid = period.is_some_and(|period| self.valid_periods.contains(period));
        let min_area =
            self.min_rescaled_area.max(if is_valid { self.min_area_ratio * area } else { 0.0 });
        for factor in [2.0, 4.0, 0.5] {
            let rescaled = match factor as usize {
                0 if pixels.len() > self.max_upsampled_pixels => continue,
                0 => {
                    let shape = (2 * pixels.nrows(), 2 * pixels.ncols());
                    gaussian_blur(upsample_bilinear(pixels, 2, shape).view(), 0.5)
                }
                divisor => downsample_mean(pixels, divisor),
            };
            if (rescaled.len() as f32) < min_area {
                continue;
            }
            let rescaled = Print::new(rescaled.mapv_into(|value| value.clamp(0.0, 1.0)))?;
            let ridges = enhancer.enhance(&rescaled).map_err(Error::from_stage)?;
            ridges.validate_for(&rescaled).map_err(|cause| cause.in_stage("enhancer"))?;
            let area = self.measure_clear_area(&ridges);
            if let Some(rescaled_period) = self.estimate_period(&ridges)
                && self.valid_periods.contains(rescaled_period)
                && area >= min_area
                && self.has_curvature(&ridges)
                && area * factor * factor > self.replacement_ratio * best_area
            {
                (best_area, period) = (area * factor * factor, Some(rescaled_period * factor));
            }
        }
        match period {
            Some(period) if best_area > 0.0 && !self.valid_periods.contains(period) => {
                Err(Error::WrongScale { factor: period / self.nominal_period })
            }
            _ => Ok(()),
        }
    }

    fn estimate_period(&self, ridges: &Ridges) -> Option<f32> {
        estimate_ridge_period(ridges, self.min_period_quality)
    }

    fn measure_clear_area(&self, ridges: &Ridges) -> f32 {
        let clear =
            ridges.quality.values.iter().filter(|quality| **quality > self.min_clear_quality);
        clear.count() as f32 * ridges.quality.step.powi(2)
    }

    /// Whether the orientation of the clear blocks varies, as a finger's does.
    fn has_curvature(&self, ridges: &Ridges) -> bool {
        let blocks = ridges.orientation.values.iter().zip(&ridges.quality.values);
        let vectors = blocks
            .filter(|(_, quality)| **quality > self.min_clear_quality)
            .map(|(vector, _)| vector);
        vectors.clone().sum::<Complex32>().norm()
            < self.max_global_coherence * vectors.map(|vector| vector.norm()).sum::<f32>()
    }
}
