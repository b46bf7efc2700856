//! The paper's fingerprint image tensor (FIT) and orientation field tensor (OFT).

use ndarray::{Array4, ArrayView2};
use ridgepair_core::{Complex32, Grid, InvalidData, Orientation, OrientationField, Registration};

/// The FIT of two aligned images, with 2 channels. Use 0 where a print has no data.
pub fn build_fit(
    probe: ArrayView2<f32>,
    reference: ArrayView2<f32>,
) -> Result<Array4<f32>, InvalidData> {
    check_shapes(probe, reference)?;
    let is_finite = probe.iter().chain(reference).all(|value| value.is_finite());
    InvalidData::ensure(is_finite, || "probe and reference must be finite".into())?;
    Ok(stack_orders(
        probe.dim(),
        probe.iter().zip(reference).map(|(&probe, &reference)| [[probe], [reference]]),
    ))
}

/// The OFT of two aligned arrays of angles in radians, with 4 channels: each print's
/// `(cos 2θ, sin 2θ)`. An angle that is not finite marks the background, and gives `(0, 0)`.
pub fn build_oft(
    probe: ArrayView2<f32>,
    reference: ArrayView2<f32>,
) -> Result<Array4<f32>, InvalidData> {
    check_shapes(probe, reference)?;
    let encode = |&angle: &f32| {
        if angle.is_finite() { to_channels(Orientation::new(angle).doubled()) } else { [0.0; 2] }
    };
    Ok(stack_orders(
        probe.dim(),
        probe.iter().zip(reference).map(|(probe, reference)| [encode(probe), encode(reference)]),
    ))
}

/// The FIT of two ridge maps under `registration`, at `positions` of the probe.
pub fn sample_fit(
    probe: &Grid<f32>,
    reference: &Grid<f32>,
    registration: &Registration,
    positions: &Grid<()>,
) -> Array4<f32> {
    let samples = positions
        .points()
        .map(|(point, ())| [[probe.sample(point)], [reference.sample(registration.apply(point))]]);
    stack_orders(positions.values.dim(), samples)
}

/// The OFT of two orientation fields under `registration`, at `positions` of the probe.
pub fn sample_oft(
    probe: &OrientationField,
    reference: &OrientationField,
    registration: &Registration,
    positions: &Grid<()>,
) -> Array4<f32> {
    let inverse = registration.pose.rotation_vector().conj();
    let samples = positions.points().map(|(point, ())| {
        [probe.sample(point), reference.sample(registration.apply(point)) * inverse * inverse]
            .map(to_channels)
    });
    stack_orders(positions.values.dim(), samples)
}

fn to_channels(vector: Complex32) -> [f32; 2] {
    [vector.re, vector.im]
}

fn check_shapes(probe: ArrayView2<f32>, reference: ArrayView2<f32>) -> Result<(), InvalidData> {
    InvalidData::ensure(probe.dim() == reference.dim(), || {
        format!("probe has shape {:?}, but reference has {:?}", probe.dim(), reference.dim())
    })
}

/// Stacks row-major `[probe, reference]` samples in both orders.
fn stack_orders<const N: usize>(
    (rows, columns): (usize, usize),
    samples: impl Iterator<Item = [[f32; N]; 2]>,
) -> Array4<f32> {
    let mut tensor = Array4::zeros((2, rows, columns, 2 * N));
    let pixels =
        tensor.as_slice_mut().unwrap_or_default().as_chunks_mut::<N>().0.as_chunks_mut::<2>().0;
    let (first_order, second_order) = pixels.split_at_mut(rows * columns);
    for (([probe, reference], first), second) in samples.zip(first_order).zip(second_order) {
        (*first, *second) = ([probe, reference], [reference, probe]);
    }
    tensor
}

#[cfg(test)]
mod tests {
    use ndarray::{array, s};

    use super::*;

    #[test]
    fn tensors_hold_both_orders() {
        let fit = build_fit(array![[1.0, 2.0]].view(), array![[3.0, 4.0]].view()).unwrap();
        assert_eq!(
            fit.slice(s![.., 0, .., ..]),
            array![[[1.0, 3.0], [2.0, 4.0]], [[3.0, 1.0], [4.0, 2.0]]]
        );
        let oft = build_oft(array![[0.0]].view(), array![[f32::NAN]].view()).unwrap();
        assert_eq!(oft.slice(s![.., 0, 0, ..]), array![[1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
    }

    #[test]
    fn different_shapes_and_nan_pixels_are_rejected() {
        assert!(build_oft(array![[0.0]].view(), array![[0.0, 0.0]].view()).is_err());
        assert!(build_fit(array![[0.0]].view(), array![[f32::NAN]].view()).is_err());
    }
}
