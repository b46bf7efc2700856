//! STFT enhancement (Chikkerur, Cartwright and Govindaraju, 2007).

mod config;
mod spectrum;

use ndarray::{Array2, Zip};
use ridgepair_core::{
    Complex32, Config, Enhancer, Grid, Interval, InvalidConfig, Print, Ridges, StageError,
};
use ridgepair_signal::{
    downsample_mean, gaussian_blur, gaussian_blur_complex, normalize_amplitude, smoothstep_over,
    upsample_bilinear,
};

pub use config::StftConfig;
use spectrum::WindowedFft;

/// Filters each block of a print around its own ridge orientation and frequency.
///
/// Its quality is derived from the fraction of a block's energy that passes the filter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stft {
    config: StftConfig,
}

/// Sums over the pass band of one block's spectrum.
#[derive(Clone, Copy)]
struct Moments {
    energy: f32,
    orientation: Complex32,
    /// Weighted by squared power, so that the ridges' peak dominates the noise floor.
    frequency: f32,
    frequency_weight: f32,
}

/// Estimates for each block, smoothed over its neighbours.
struct BlockEstimates {
    orientation: Array2<Complex32>,
    frequency: Array2<f32>,
    foreground: Array2<f32>,
}

impl Stft {
    /// Validates `config`.
    pub fn new(config: StftConfig) -> Result<Self, InvalidConfig> {
        config.validate().map(|()| Self { config })
    }

    /// Enhances `print`, as [`Enhancer::enhance`] does.
    pub fn compute_ridges(&self, print: &Print) -> Ridges {
        let (config, fft) = (&self.config, WindowedFft::new(&self.config));
        let blocks = self.estimate_blocks(print, &fft);
        let (filtered, passed_energy) = self.filter_blocks(print, &fft, &blocks);

        let threshold = |plane: &Array2<f32>, sigma, interval| {
            gaussian_blur(plane.view(), sigma).mapv(|value| smoothstep_over(value, interval))
                * &blocks.foreground
        };
        let quality = threshold(&passed_energy, config.quality_sigma, config.passed_energy);
        let mask = threshold(&quality, config.mask_sigma, config.mask_quality);
        let orientation = Zip::from(&blocks.orientation)
            .and(&mask)
            .map_collect(|vector, weight| vector * (weight / (vector.norm() + 1e-6)));
        let half = downsample_mean(filtered.view(), Ridges::MAP_STEP);
        let map = normalize_amplitude(half.view(), 1e-3).mapv(|value| value.clamp(-1.0, 1.0))
            * upsample_bilinear(mask.view(), config.block_size / Ridges::MAP_STEP, half.dim());

        let shape = [print.height(), print.width()].map(|size| size.div_ceil(Ridges::FIELD_STEP));
        let layout = Grid::from_blocks(Array2::from_elem(shape, ()), Ridges::FIELD_STEP);
        Ridges {
            map: Grid::from_blocks(map, Ridges::MAP_STEP),
            orientation: Grid::from_blocks(orientation, config.block_size).resample_to(&layout),
            quality: Grid::from_blocks(quality * mask, config.block_size).resample_to(&layout),
        }
    }

    fn estimate_blocks(&self, print: &Print, fft: &WindowedFft) -> BlockEstimates {
        let config = &self.config;
        let shape = [print.height(), print.width()].map(|size| size.div_ceil(config.block_size));
        let moments = Array2::from_shape_fn(shape, |block| {
            let spectrum = fft.compute_spectrum(print.pixels(), block);
            let mut sums = Moments {
                energy: 1e-9,
                orientation: Complex32::ZERO,
                frequency: 0.0,
                frequency_weight: 1e-18,
            };
            for bin in &fft.bins {
                let power = spectrum[bin.index].norm_sqr();
                sums.energy += power;
                sums.orientation += bin.doubled * power;
                sums.frequency += bin.frequency * power * power;
                sums.frequency_weight += power * power;
            }
            sums
        });
        let mut energies: Vec<f32> = moments.iter().map(|sums| sums.energy).collect();
        let percentile_index = energies.len() * 4 / 5;
        let percentile = *energies.select_nth_unstable_by(percentile_index, f32::total_cmp).1;
        let threshold = (percentile * config.min_relative_energy).max(config.min_energy);
        let foreground =
            moments.mapv(|sums| smoothstep_over((sums.energy / threshold).ln(), config.log_energy));

        let raw = Zip::from(&moments)
            .and(&foreground)
            .map_collect(|sums, weight| sums.orientation * (weight / sums.energy));
        let weights = raw.mapv(|vector| vector.norm_sqr() + 1e-6);
        let weighted = moments.mapv(|sums| sums.frequency / sums.frequency_weight) * &weights;
        let frequency = gaussian_blur(weighted.view(), config.frequency_sigma)
            / gaussian_blur(weights.view(), config.frequency_sigma);
        let [fine, coarse] = [config.fine_orientation_sigma, config.coarse_orientation_sigma]
            .map(|sigma| gaussian_blur_complex(raw.view(), sigma));
        let orientation = Zip::from(&fine).and(&coarse).map_collect(|fine, coarse| {
            let weight = smoothstep_over(fine.norm(), config.fine_orientation_coherence);
            fine * weight + coarse * (1.0 - weight)
        });
        BlockEstimates { orientation, frequency, foreground }
    }

    /// Returns the filtered image, and the fraction of each block's energy that passed.
    fn filter_blocks(
        &self,
        print: &Print,
        fft: &WindowedFft,
        blocks: &BlockEstimates,
    ) -> (Array2<f32>, Array2<f32>) {
        let config = &self.config;
        let mut image = Array2::zeros(print.pixels().dim());
        let passed_energy = Array2::from_shape_fn(blocks.frequency.dim(), |block| {
            if blocks.foreground[block] == 0.0 {
                return 0.0;
            }
            let (orientation, frequency) =
                (blocks.orientation[block], blocks.frequency[block].max(0.01));
            let coherence = orientation.norm().max(1e-6);
            // The angular bandwidth is wider where coherence is low, as it is around a core.
            let Interval { min, max } = config.angular_concentration;
            let concentration =
                min + (max - min) * smoothstep_over(coherence, config.concentration_coherence);
            let spectrum = fft.compute_spectrum(print.pixels(), block);
            let mut filtered = vec![Complex32::ZERO; spectrum.len()];
            let (mut passed, mut total) = (0.0, 1e-9);
            for bin in &fft.bins {
                let cosine = (bin.doubled * orientation.conj()).re / coherence;
                let gain = (concentration * (cosine - 1.0)
                    - config.radial_concentration * (bin.frequency / frequency - 1.0).powi(2))
                .exp();
                filtered[bin.index] = spectrum[bin.index] * gain;
                passed += spectrum[bin.index].norm_sqr() * gain;
                total += spectrum[bin.index].norm_sqr();
            }
            fft.overlap_add(&mut image, block, filtered);
            passed / total
        });
        (image, passed_energy)
    }
}

impl Enhancer for Stft {
    fn enhance(&self, print: &Print) -> Result<Ridges, StageError> {
        Ok(self.compute_ridges(print))
    }

    fn id(&self) -> String {
        format!("{:?}", self.config)
    }
}

#[cfg(test)]
mod tests {
    use ridgepair_core::Point;

    use super::*;

    #[test]
    fn wave_is_recovered_from_crossing_stripes_and_blank_paper_has_no_quality() {
        let wave = |x: f32, y: f32| (0.6 * x + 0.35 * y).cos();
        let pixels = Array2::from_shape_fn((120, 200), |(y, x)| {
            let (x, y) = (x as f32, y as f32);
            if x < 120.0 { 0.5 - 0.25 * wave(x, y) + 0.12 * (0.4 * x - 0.7 * y).sin() } else { 0.5 }
        });
        let (print, centre) = (Print::new(pixels).unwrap(), Point::new(60.0, 60.0));
        for (block_size, margin, fft_size) in [(12, 6, 32), (16, 8, 48), (20, 6, 40)] {
            let config = StftConfig { block_size, margin, fft_size, ..StftConfig::default() };
            let ridges = Stft::new(config).unwrap().compute_ridges(&print);
            ridges.validate().unwrap();
            for (point, value) in
                ridges.map.points().filter(|(point, _)| point.distance(centre) < 35.0)
            {
                assert!((value - wave(point.x, point.y)).abs() < 0.2, "{block_size}: {point:?}");
            }
            assert!(ridges.quality.sample(centre) > 0.8);
            assert_eq!(ridges.quality.sample(Point::new(170.0, 60.0)), 0.0);
        }
    }

    #[test]
    fn window_larger_than_the_fft_is_rejected() {
        let error = Stft::new(StftConfig { block_size: 24, ..StftConfig::default() }).unwrap_err();
        assert_eq!(error.parameter, "fft_size");
    }
}
