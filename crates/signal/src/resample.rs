//! Resampling by an integer factor.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use ridgepair_core::{Grid, Point};

/// The mean of each `factor` × `factor` block. Blocks at the far edges may be smaller.
pub fn downsample_mean(plane: ArrayView2<f32>, factor: usize) -> Array2<f32> {
    let factor = factor.max(1);
    let (rows, columns) = plane.dim();
    let mut means = Vec::with_capacity(rows.div_ceil(factor) * columns.div_ceil(factor));
    let mut sums = Array1::<f32>::zeros(columns);
    for band in plane.axis_chunks_iter(Axis(0), factor) {
        sums.fill(0.0);
        band.rows().into_iter().for_each(|row| sums += &row);
        let blocks = sums.as_slice().unwrap_or_default().chunks(factor);
        means.extend(
            blocks.map(|block| block.iter().sum::<f32>() / (block.len() * band.nrows()) as f32),
        );
    }
    Array2::from_shape_vec((rows.div_ceil(factor), columns.div_ceil(factor)), means)
        .unwrap_or_default()
}

/// [`downsample_mean`], with each mean positioned at the centre of its block.
pub fn downsample_to_grid(pixels: ArrayView2<f32>, factor: usize) -> Grid<f32> {
    Grid::from_blocks(downsample_mean(pixels, factor), factor)
}

/// A grid of `values` at the centres of the 2×2 blocks of `grid`.
pub fn to_half_resolution<T, U>(grid: &Grid<T>, values: Array2<U>) -> Grid<U> {
    let origin = Point::new(grid.origin.x + grid.step / 2.0, grid.origin.y + grid.step / 2.0);
    Grid { values, origin, step: 2.0 * grid.step }
}

/// Bilinear interpolation to `(rows, columns)`, with the sample positions of [`downsample_mean`].
pub fn upsample_bilinear(
    plane: ArrayView2<f32>,
    factor: usize,
    (rows, columns): (usize, usize),
) -> Array2<f32> {
    let mut result = Array2::zeros((rows, columns));
    if plane.is_empty() {
        return result;
    }
    let neighbours = |index: usize, length: usize| {
        let position = ((index as f32 + 0.5) / factor as f32 - 0.5).clamp(0.0, (length - 1) as f32);
        let before = position as usize;
        (before, (before + 1).min(length - 1), position - before as f32)
    };
    let column_neighbours: Vec<_> = (0..columns).map(|x| neighbours(x, plane.ncols())).collect();
    let mut widened = Array2::<f32>::zeros((plane.nrows(), columns));
    for (mut target, source) in widened.rows_mut().into_iter().zip(plane.rows()) {
        for (value, &(left, right, fraction)) in target.iter_mut().zip(&column_neighbours) {
            *value = source[left] + fraction * (source[right] - source[left]);
        }
    }
    for (y, row) in result.rows_mut().into_iter().enumerate() {
        let (above, below, fraction) = neighbours(y, plane.nrows());
        ndarray::Zip::from(row)
            .and(widened.row(above))
            .and(widened.row(below))
            .for_each(|value, above, below| *value = above + fraction * (below - above));
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::array;

    #[test]
    fn downsampling_computes_block_means() {
        let plane = array![[1.0, 3.0, 10.0], [5.0, 7.0, 20.0], [0.0, 2.0, 8.0]];
        assert_eq!(downsample_mean(plane.view(), 2), array![[4.0, 15.0], [1.0, 8.0]]);
    }

    #[test]
    fn upsampling_restores_a_ramp_away_from_the_edges() {
        let ramp = Array2::from_shape_fn((12, 12), |(y, x)| (x + 3 * y) as f32);
        let restored = upsample_bilinear(downsample_mean(ramp.view(), 4).view(), 4, (12, 12));
        assert!((restored[[5, 8]] - ramp[[5, 8]]).abs() < 1e-5);
    }
}
