//! The local feature map, which is the input encoding of the descriptor and agreement networks.

use ndarray::Zip;
use ridgepair_core::{
    Bounds, Complex32, Grid, LocalFeatureMap, LocalFeatures, Minutia, Phasor, Ridges,
};
use ridgepair_signal::{
    NOMINAL_WAVENUMBER, downsample_mean, estimate_wavenumbers, gaussian_blur,
    gaussian_blur_complex, to_half_resolution,
};

/// The standard deviation of the Gaussian that represents a minutia, in pixels.
const MINUTIA_SIGMA: f32 = 5.5;
/// `relative_frequency` is this multiple of the relative deviation from the nominal frequency.
pub(crate) const FREQUENCY_GAIN: f32 = 3.0;

/// Computes the local features of `ridges`, whose ridge signal is `signal`.
pub fn compute_local_features(
    ridges: &Ridges,
    signal: &Grid<Phasor>,
    minutiae: &[Minutia],
) -> LocalFeatureMap {
    let amplitude =
        gaussian_blur(downsample_mean(signal.values.mapv(Phasor::amplitude).view(), 2).view(), 0.7);
    let doubled = signal.values.mapv(|phasor| -phasor.odd * phasor.odd);
    let parts = doubled.view().split_complex();
    let doubled = Zip::from(&downsample_mean(parts.re, 2))
        .and(&downsample_mean(parts.im, 2))
        .map_collect(|&re, &im| Complex32::new(re, im));
    let doubled = gaussian_blur_complex(doubled.view(), 1.0);
    let frequency = estimate_wavenumbers(signal.values.view()).mapv(|wavenumber| {
        (FREQUENCY_GAIN * (wavenumber / NOMINAL_WAVENUMBER - 1.0)).clamp(-2.0, 2.0)
    });
    let frequency = gaussian_blur((frequency * &amplitude).view(), 0.7);

    let amplitude = to_half_resolution(signal, amplitude);
    let mut map = amplitude.with_values(
        Zip::indexed(&amplitude.values).and(&doubled).and(&frequency).map_collect(
            |(row, column), &local_amplitude, doubled, &relative_frequency| LocalFeatures {
                orientation: ridges.orientation.sample(amplitude.position(row, column)),
                gradient_orientation: doubled * (2.0 / (local_amplitude + 0.05)),
                minutiae: Complex32::ZERO,
                relative_frequency,
                amplitude: local_amplitude,
            },
        ),
    );
    for &Minutia { position, direction, reliability } in minutiae {
        let (rows, columns) = map
            .index_ranges(Bounds { low: position, high: position }.expanded(3.0 * MINUTIA_SIGMA));
        let vector = direction.unit_vector() * 2.0 * reliability;
        for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let distance = amplitude.position(row, column).distance(position) / MINUTIA_SIGMA;
            map.values[[row, column]].minutiae += vector * (-0.5 * distance * distance).exp();
        }
    }
    map
}
