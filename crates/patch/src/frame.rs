//! The region of a probe that a tensor covers.

use ndarray::Array2;
use ridgepair_core::{Bounds, Complex32, Grid, Point};

use crate::spec::{PatchSpec, WINDOW_STRIDE};

/// A rectangle over the probe, in cells of [`WINDOW_STRIDE`] pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TensorFrame {
    /// The outer corner of its first pixel.
    pub corner: Point,
    /// Its height in cells.
    pub rows: usize,
    /// Its width in cells.
    pub columns: usize,
    /// Probe pixels for each pixel of the frame.
    pub scale: f32,
}

impl TensorFrame {
    /// A frame of about the size of `overlap`, padded to at least `window_size` pixels.
    pub fn from_overlap(overlap: Bounds, window_size: usize) -> Self {
        let count_cells = |length: f32| {
            ((length / WINDOW_STRIDE as f32).round() as usize).max(window_size / WINDOW_STRIDE)
        };
        Self::from_centre(
            overlap.centre(),
            count_cells(overlap.size().im),
            count_cells(overlap.size().re),
        )
    }

    /// A frame of `rows` × `columns` cells, aligned to the samples of the probe's ridge map.
    pub fn from_centre(centre: Point, rows: usize, columns: usize) -> Self {
        let start = |centre: f32, cells: usize| {
            2.0 * ((centre - (cells * WINDOW_STRIDE) as f32 / 2.0) / 2.0).round() - 0.5
        };
        Self {
            corner: Point::new(start(centre.x, columns), start(centre.y, rows)),
            rows,
            columns,
            scale: 1.0,
        }
    }

    /// One window of `window_size` pixels that contains `overlap`, downscaled if that is larger.
    pub fn from_resized_overlap(overlap: Bounds, window_size: usize) -> Self {
        let scale = (overlap.size().re.max(overlap.size().im) / window_size as f32).max(1.0);
        let corner =
            overlap.centre().translated(Complex32::new(-0.5, -0.5) * (scale * window_size as f32));
        Self {
            corner,
            rows: window_size / WINDOW_STRIDE,
            columns: window_size / WINDOW_STRIDE,
            scale,
        }
    }

    /// The number of rows and columns of the windows of `spec`.
    pub fn count_windows(&self, spec: PatchSpec) -> (usize, usize) {
        spec.cell_config().count_windows((self.rows, self.columns))
    }

    /// The centre of each block of `step` pixels.
    pub fn sample_positions(&self, step: usize) -> Grid<()> {
        let step = step.max(1);
        let values = Array2::default((
            self.rows * WINDOW_STRIDE / step,
            self.columns * WINDOW_STRIDE / step,
        ));
        let step = step as f32 * self.scale;
        Grid { values, origin: self.corner.translated(Complex32::new(0.5, 0.5) * step), step }
    }

    /// The mean of `function` over each cell, from 2×2 probe positions.
    pub fn compute_cell_means(&self, function: impl Fn(Point) -> f32) -> Array2<f32> {
        let positions = self.sample_positions(WINDOW_STRIDE / 2);
        Array2::from_shape_fn((self.rows, self.columns), |(row, column)| {
            let at = |y: usize, x: usize| function(positions.position(2 * row + y, 2 * column + x));
            ((at(0, 0) + at(1, 0)) + (at(0, 1) + at(1, 1))) / 4.0
        })
    }

    /// A grid with one of `values` at the centre of each window of `spec`.
    pub fn to_window_grid<T>(&self, spec: PatchSpec, values: Array2<T>) -> Grid<T> {
        let origin = self
            .corner
            .translated(Complex32::new(0.5, 0.5) * (spec.window_size() as f32 * self.scale));
        Grid { values, origin, step: WINDOW_STRIDE as f32 * self.scale }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_overlap_is_padded_to_one_window() {
        let overlap = Bounds { low: Point::new(100.0, 100.0), high: Point::new(356.0, 140.0) };
        let spec: PatchSpec = "fit-96".parse().unwrap();
        assert_eq!(
            TensorFrame::from_overlap(overlap, spec.window_size()).count_windows(spec),
            (1, 11)
        );
    }
}
