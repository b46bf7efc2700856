//! Gradients, and their local statistics.

use ndarray::{Array2, ArrayView2, Zip};
use ridgepair_core::{Complex32, OrientationField};

use crate::{downsample_mean, gaussian_blur};

/// Applies `function` to each value and its 3×3 gradient, given as `∂/∂x` and `∂/∂y`.
#[inline]
pub fn map_gradients<T: Default>(
    plane: ArrayView2<f32>,
    function: impl Fn(f32, f32, f32) -> T,
) -> Array2<T> {
    // This smoothing gives ridges the same response at every angle.
    let smooth = |[before, centre, after]: [f32; 3]| 0.17 * before + 0.66 * centre + 0.17 * after;
    let derivative = |[before, _, after]: [f32; 3]| 0.5 * (after - before);
    let (rows, columns) = plane.dim();
    let plane = plane.as_standard_layout();
    let values = plane.as_slice().unwrap_or_default();
    let mut result = Vec::with_capacity(values.len());
    let [mut smoothed, mut derivatives] = [(); 2].map(|()| vec![0.0; columns + 2]);
    let lines = values.chunks_exact(columns.max(1)).enumerate();
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            let (smoothed, derivatives) =
                (&mut smoothed[..columns + 2], &mut derivatives[..columns + 2]);
            for (y, line) in lines {
                let row = |y: usize| &values[y.min(rows - 1) * columns..][..columns];
                let (above, line, below) = (row(y.saturating_sub(1)), &line[..columns], row(y + 1));
                for x in 0..columns {
                    let column = [above[x], line[x], below[x]];
                    (smoothed[x + 1], derivatives[x + 1]) = (smooth(column), derivative(column));
                }
                for padded in [&mut *smoothed, &mut *derivatives] {
                    (padded[0], padded[columns + 1]) = (padded[1], padded[columns]);
                }
                let neighbourhoods = smoothed.array_windows().zip(derivatives.array_windows());
                result.extend(line.iter().zip(neighbourhoods).map(
                    |(&value, (&smoothed, &derivatives))| {
                        function(value, derivative(smoothed), smooth(derivatives))
                    },
                ));
            }
        },
    );
    Array2::from_shape_vec((rows, columns), result).unwrap_or_default()
}

/// Local means of the gradient's products.
#[derive(Clone, Debug)]
pub struct StructureTensor {
    /// `(Gyy − Gxx, −2 Gxy)`, whose angle is twice that of the lines in the image.
    pub doubled: Array2<Complex32>,
    /// `Gxx + Gyy`.
    pub energy: Array2<f32>,
}

impl StructureTensor {
    /// Computes the local means with `average`, which may also change the resolution.
    pub fn new(plane: ArrayView2<f32>, average: impl Fn(ArrayView2<f32>) -> Array2<f32>) -> Self {
        let mean = |product: Array2<f32>| average(product.view());
        let doubled = Zip::from(&mean(map_gradients(plane, |_, x, y| y * y - x * x)))
            .and(&mean(map_gradients(plane, |_, x, y| -2.0 * x * y)))
            .map_collect(|&re, &im| Complex32::new(re, im));
        Self { doubled, energy: mean(map_gradients(plane, |_, x, y| x * x + y * y)) }
    }

    /// `doubled` divided by `energy`: its length is the coherence, from 0 (flat or noise) to 1 (lines).
    pub fn coherent_orientation(&self) -> Array2<Complex32> {
        Zip::from(&self.doubled)
            .and(&self.energy)
            .map_collect(|doubled, energy| doubled / (energy + 1e-9))
    }
}

/// The orientation of each block of `block_size` pixels, weighted by its coherence.
///
/// `sigma` is the standard deviation of the averaging window, in blocks.
pub fn estimate_block_orientation(
    plane: ArrayView2<f32>,
    block_size: usize,
    sigma: f32,
) -> OrientationField {
    let tensor = StructureTensor::new(plane, |product| {
        gaussian_blur(downsample_mean(product, block_size).view(), sigma)
    });
    OrientationField::from_blocks(tensor.coherent_orientation(), block_size)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convolve_separable;

    #[test]
    fn the_gradient_is_a_smoothed_central_difference_up_to_the_edges() {
        let (smooth, derivative) = ([0.17, 0.66, 0.17], [-0.5, 0.0, 0.5]);
        for shape in [(0, 3), (3, 0), (1, 1), (2, 9), (21, 35)] {
            let plane = Array2::from_shape_fn(shape, |(y, x)| ((7 * y + x * x) as f32).sin());
            let actual = map_gradients(plane.t(), |value, x, y| [value, x, y]);
            let expected_x = convolve_separable(plane.t(), &derivative, &smooth);
            let expected_y = convolve_separable(plane.t(), &smooth, &derivative);
            Zip::from(&actual).and(plane.t()).and(&expected_x).and(&expected_y).for_each(
                |actual, &a, x, y| {
                    assert!(actual[0] == a && (actual[1] - x).abs() + (actual[2] - y).abs() < 1e-6);
                },
            );
        }
    }
}
