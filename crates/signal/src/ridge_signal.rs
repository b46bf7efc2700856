//! The ridge signal: a wave with its quadrature, which together give amplitude and phase.

use ndarray::{Array2, ArrayView2, Zip};
use ridgepair_core::{Complex32, Grid, Phasor, Ridges};

use crate::{gaussian_blur, map_gradients};

/// The signal of a ridge map at half resolution.
///
/// For periods of 3 to 7 samples a central difference has a gain near 1, so it serves as the
/// quadrature filter and no estimate of the frequency is needed.
pub fn compute_phasors(map: ArrayView2<f32>) -> Array2<Phasor> {
    map_gradients(map, |even, x, y| Phasor { even, odd: Complex32::new(-x, -y) })
}

/// The signal of an enhanced print, with the layout of its map.
pub fn compute_ridge_signal(ridges: &Ridges) -> Grid<Phasor> {
    ridges.map.with_values(compute_phasors(ridges.map.values.view()))
}

/// Normalises the amplitude of a half-resolution ridge map to 1, except at minutiae and where it is
/// below `floor`.
pub fn normalize_amplitude(map: ArrayView2<f32>, floor: f32) -> Array2<f32> {
    let power = compute_phasors(map).mapv(Phasor::power);
    Zip::from(map).and(&power).and(&gaussian_blur(power.view(), 4.0)).map_collect(
        |value, power, mean_power| {
            value / (0.85 * power + 0.15 * mean_power + floor * floor).sqrt()
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_phase_difference_of_two_waves_is_recovered_at_any_angle() {
        for degrees in (0..180).step_by(15) {
            let normal = Complex32::cis((degrees as f32).to_radians());
            let signal = |phase: f32| {
                let wave =
                    |(y, x)| (1.4 * (x as f32 * normal.re + y as f32 * normal.im) + phase).cos();
                compute_phasors(Array2::from_shape_fn((9, 9), wave).view())[[4, 5]]
            };
            let difference = signal(1.5).phase_difference(signal(0.5)).project(normal);
            assert!((difference - Complex32::cis(1.0)).norm() < 0.05, "{degrees}°: {difference}");
        }
    }
}
