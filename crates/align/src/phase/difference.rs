//! The difference in ridge phase between two registered prints.

use ndarray::{Array2, Zip};
use ridgepair_signal::{convolve_channels, gaussian_blur, gaussian_kernel};

/// Cells summed in one SIMD operation.
const LANES: usize = 8;

/// The three components of a phasor, and the cell's weight.
pub(super) type Cell = [f32; 4];

/// The phase of a probe's signal relative to a reference's.
///
/// For a mate it varies slowly, even under skin distortion and inverted polarity. It has a
/// singularity wherever one print has a minutia that the other lacks.
#[derive(Clone, Debug)]
pub struct PhaseDifference {
    pub(super) cells: Array2<Cell>,
}

impl PhaseDifference {
    /// The weight of each cell: the product of the two amplitudes.
    pub fn weights(&self) -> Array2<f32> {
        self.cells.map(|cell| cell[3])
    }

    /// The magnitude of the difference and the weight, after smoothing over `sigma` cells. They are
    /// equal only where the phase difference is constant.
    pub fn smoothed(&self, sigma: f32) -> (Array2<f32>, Array2<f32>) {
        let [even, x, y, weights] = [0, 1, 2, 3]
            .map(|channel| gaussian_blur(self.cells.map(|cell| cell[channel]).view(), sigma));
        let magnitude = |even: &f32, x: &f32, y: &f32| (even * even + x * x + y * y).sqrt();
        (Zip::from(&even).and(&x).and(&y).map_collect(magnitude), weights)
    }

    /// The mean phase coherence over `sigma` cells, from 0 to 1, and the total weight.
    /// `weight_floor` is added to each local weight.
    pub(super) fn compute_coherence(&self, sigma: f32, weight_floor: f32) -> (f32, f32) {
        let (cells, kernel) = (self.cells.as_slice().unwrap_or_default(), gaussian_kernel(sigma));
        let mut smoothed = vec![Cell::default(); cells.len()];
        convolve_channels(cells, &mut smoothed, self.cells.ncols(), &kernel, &kernel);
        let ((cells, rest), (smoothed, smoothed_rest)) =
            (cells.as_chunks::<LANES>(), smoothed.as_chunks::<LANES>());
        let chunks = cells.iter().zip(smoothed);
        let sums = pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut sums = [[0.0; LANES]; 2];
                for (cells, smoothed) in chunks {
                    accumulate_coherence(&mut sums, cells, smoothed, weight_floor);
                }
                accumulate_coherence(&mut sums, rest, smoothed_rest, weight_floor);
                sums
            },
        );
        let [coherence, weight] = sums.map(|lanes| lanes.iter().sum::<f32>());
        (coherence / weight.max(1e-6), weight)
    }
}

#[inline(always)]
fn accumulate_coherence(
    [coherence, total]: &mut [[f32; LANES]; 2],
    cells: &[Cell],
    smoothed: &[Cell],
    weight_floor: f32,
) {
    for (lane, (&[.., weight], &[even, x, y, local_weight])) in
        cells.iter().zip(smoothed).enumerate()
    {
        coherence[lane] +=
            weight * (even * even + x * x + y * y) / (local_weight + weight_floor).powi(2);
        total[lane] += weight;
    }
}
