//! The agreement tensor.
//!
//! From a FIT, a network must first learn to multiply two waves at every angle. This tensor
//! contains those products. It is an input encoding, so the network's weights depend on its
//! constants.

use ndarray::Array4;
use ridgepair_align::PhaseSamples;
use ridgepair_core::{Complex32, Grid, Pair};
use ridgepair_patch::TensorKind;

const CHANNELS: usize = TensorKind::Agreement.channel_count();
/// The windows of the three phase coherences, in pixels.
const SIGMAS: [f32; 3] = [4.0, 9.0, 20.0];
/// The minimum amplitude of a probe sample whose phase is compared.
const MIN_AMPLITUDE: f32 = 0.08;

/// The agreement tensor of `pair` at `positions` of the probe.
pub(crate) fn sample_agreement(pair: Pair, positions: &Grid<()>) -> Array4<f32> {
    let difference = PhaseSamples::new(&pair.probe.signal.resample_to(positions), 1, MIN_AMPLITUDE)
        .compute_difference(&pair.reference.signal, pair.registration);
    let [(fine, _), (medium, medium_incoherent), (coarse, coarse_incoherent)] =
        SIGMAS.map(|sigma| {
            let (coherent, weights) = difference.smoothed(sigma / positions.step);
            let incoherent = 2.0 * (weights - &coherent);
            (coherent, incoherent)
        });
    let (probe_map, reference_map) = (pair.probe.local_features(), pair.reference.local_features());
    let inverse_rotation = pair.registration.pose.rotation_vector().conj();
    let (rows, columns) = positions.values.dim();
    let mut tensor = Array4::zeros((1, rows, columns, CHANNELS));
    let samples = tensor.as_slice_mut().unwrap_or_default().as_chunks_mut::<CHANNELS>().0;
    for ((index, ()), sample) in positions.values.indexed_iter().zip(samples) {
        let point = positions.position(index.0, index.1);
        let probe = probe_map.sample(point);
        let reference =
            reference_map.sample(pair.registration.apply(point)).rotated(inverse_rotation);
        let orientation = probe.orientation * reference.orientation.conj();
        let gradient_orientation =
            probe.gradient_orientation * reference.gradient_orientation.conj();
        let length = |vector: Complex32| vector.norm_sqr().sqrt();
        let probe_frequency = probe.relative_frequency * reference.amplitude;
        let reference_frequency = reference.relative_frequency * probe.amplitude;
        *sample = [
            probe.amplitude,
            reference.amplitude,
            2.0 * (probe.amplitude * reference.amplitude - fine[index]),
            medium[index],
            medium_incoherent[index],
            coarse[index],
            coarse_incoherent[index],
            length(probe.minutiae),
            length(reference.minutiae),
            (probe.minutiae * reference.minutiae.conj()).re,
            length(orientation),
            2.0 * orientation.im,
            2.0 * (length(orientation) - orientation.re),
            2.0 * gradient_orientation.im,
            probe_frequency - reference_frequency,
            probe_frequency + reference_frequency,
        ];
    }
    tensor
}
