//! Parameters of STFT enhancement.

use ridgepair_core::{Interval, InvalidConfig, Ridges, define_config};

define_config! {
    /// Parameters of [`Stft`](crate::Stft). Sigmas are in blocks.
    pub struct StftConfig {
        /// Pixels between windows. It must be even.
        block_size: usize = 12, 4..=128;
        /// The raised-cosine margin on each side of a block, at most `block_size / 2` pixels.
        margin: usize = 6, 1..=64;
        /// The side of the FFT. It must be even and at least `block_size + 2 × margin`.
        fft_size: usize = 32, 8..=256;
        /// The ridge periods of the pass band, in pixels.
        periods: Interval = Interval::new(3.0, 18.0);
        /// The energy below which a block is blank. The default is that of a wave of about one
        /// grey level with the default sizes.
        min_energy: f32 = 2.0, 1e-6..=1e9;
        /// The foreground threshold, as a fraction of the 80th percentile of block energy.
        min_relative_energy: f32 = 0.02, 0.0..=1.0;
        /// The logarithms of energy over that threshold across which a block becomes foreground.
        log_energy: Interval = Interval::new(-0.7, 0.7);
        /// The smoothing of orientation in coherent blocks.
        fine_orientation_sigma: f32 = 0.7, 0.0..=50.0;
        /// The smoothing of orientation in incoherent blocks.
        coarse_orientation_sigma: f32 = 1.8, 0.0..=50.0;
        /// The coherences over which orientation changes from the coarse to the fine estimate.
        fine_orientation_coherence: Interval = Interval::new(0.2, 0.7);
        /// The smoothing of frequency.
        frequency_sigma: f32 = 2.0, 0.0..=50.0;
        /// The angular filter's concentration at low and at high coherence.
        angular_concentration: Interval = Interval::new(1.5, 6.0);
        /// The coherences over which that concentration rises.
        concentration_coherence: Interval = Interval::new(0.15, 0.7);
        /// The radial filter's concentration around the block's frequency.
        radial_concentration: f32 = 4.5, 0.0..=1e3;
        /// The smoothing of the fraction of energy that passes the filter.
        quality_sigma: f32 = 0.6, 0.0..=50.0;
        /// The values of that fraction over which quality rises from 0 to 1.
        passed_energy: Interval = Interval::new(0.1, 0.36);
        /// The smoothing of quality for the foreground mask.
        mask_sigma: f32 = 1.2, 0.0..=50.0;
        /// The smoothed qualities over which the foreground mask rises from 0 to 1.
        mask_quality: Interval = Interval::new(0.1, 0.25);
    }
    check = check_sizes;
}

fn check_sizes(config: &StftConfig) -> Result<(), InvalidConfig> {
    let StftConfig { block_size, margin, fft_size, .. } = *config;
    InvalidConfig::ensure(
        block_size.is_multiple_of(Ridges::MAP_STEP),
        "block_size",
        "must be even",
    )?;
    InvalidConfig::check_range("margin", margin, 1..=block_size / 2)?;
    InvalidConfig::ensure(fft_size.is_multiple_of(2), "fft_size", "must be even")?;
    InvalidConfig::check_range("fft_size", fft_size, block_size + 2 * margin..=256)?;
    InvalidConfig::check_range(
        "angular_concentration.min",
        config.angular_concentration.min,
        0.0..=1e3,
    )
}
