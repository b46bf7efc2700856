//! Local ridge frequency.

use std::f32::consts::TAU;

use ndarray::{Array2, ArrayView2};
use ridgepair_core::{Phasor, Ridges};

use crate::{compute_ridge_signal, to_half_resolution};

/// The wavenumber of typical ridges, in radians per sample of a ridge map.
pub const NOMINAL_WAVENUMBER: f32 = 1.35;

/// The phase advance in radians per sample, for each 2×2 block of `signal`.
///
/// It is [`NOMINAL_WAVENUMBER`] in the background and in incomplete blocks.
pub fn estimate_wavenumbers(signal: ArrayView2<Phasor>) -> Array2<f32> {
    let (rows, columns) = signal.dim();
    Array2::from_shape_fn((rows.div_ceil(2), columns.div_ceil(2)), |(row, column)| {
        let at = |y: usize, x: usize| signal[[2 * row + y, 2 * column + x]];
        if 2 * row + 1 == rows || 2 * column + 1 == columns || at(0, 0).power() < 1e-4 {
            return NOMINAL_WAVENUMBER;
        }
        let angle = |sum: Phasor| sum.odd.norm_sqr().sqrt().atan2(sum.even);
        let x = angle(at(0, 1).phase_difference(at(0, 0)) + at(1, 1).phase_difference(at(1, 0)));
        let y = angle(at(1, 0).phase_difference(at(0, 0)) + at(1, 1).phase_difference(at(0, 1)));
        (x * x + y * y).sqrt()
    })
}

/// The median ridge period in pixels where quality exceeds `min_quality`, if it does anywhere.
pub fn estimate_ridge_period(ridges: &Ridges, min_quality: f32) -> Option<f32> {
    let wavenumbers = estimate_wavenumbers(compute_ridge_signal(ridges).values.view());
    let mut wavenumbers: Vec<f32> = to_half_resolution(&ridges.map, wavenumbers)
        .points()
        .filter(|&(point, _)| {
            ridges.quality.nearest(point).is_some_and(|&quality| quality > min_quality)
        })
        .map(|(_, &wavenumber)| wavenumber)
        .collect();
    let median_index = wavenumbers.len().checked_sub(1)? / 2;
    Some(
        TAU * ridges.map.step / *wavenumbers.select_nth_unstable_by(median_index, f32::total_cmp).1,
    )
}

#[cfg(test)]
mod tests {
    use ridgepair_core::Complex32;

    use super::*;

    #[test]
    fn period_of_a_plane_wave_is_recovered() {
        for (period, angle) in [(7.0, 0.0), (9.0, 0.8), (13.0, 2.0)] {
            let wave = Complex32::from_polar(2.0 * TAU / period, angle);
            let map = Array2::from_shape_fn((40, 40), |(y, x)| {
                (wave.re * x as f32 + wave.im * y as f32).cos()
            });
            let ridges = Ridges::new(map, Array2::zeros((10, 10)), Array2::ones((10, 10))).unwrap();
            let actual = estimate_ridge_period(&ridges, 0.3).unwrap();
            assert!((actual / period - 1.0).abs() < 0.04, "{period}");
        }
    }
}
