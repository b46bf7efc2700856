//! Values sampled at regular steps over a print.

use std::ops::{Add, Mul, Range};

use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Point};

/// Samples over a print: `values[[row, column]]` lies at `origin + step × (column, row)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid<T> {
    /// The samples.
    pub values: Array2<T>,
    /// The position of the first sample.
    pub origin: Point,
    /// Pixels between neighbouring samples.
    pub step: f32,
}

/// A region of a print.
pub type Mask = Grid<bool>;

impl Grid<()> {
    /// Sample positions `step` pixels apart that cover all of `bounds`.
    pub fn covering(bounds: Bounds, step: f32) -> Self {
        let count = |length: f32| (length / step).ceil() as usize + 1;
        Self {
            values: Array2::default((count(bounds.size().im), count(bounds.size().re))),
            origin: bounds.low,
            step,
        }
    }
}

impl Mask {
    /// Whether the sample nearest to `point` is set.
    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.nearest(point) == Some(&true)
    }
}

impl<T> Grid<T> {
    /// A grid with each value at the centre of a block of `block_size` × `block_size` pixels.
    pub fn from_blocks(values: Array2<T>, block_size: usize) -> Self {
        let centre = (block_size as f32 - 1.0) / 2.0;
        Self { values, origin: Point::new(centre, centre), step: block_size as f32 }
    }

    /// A grid whose first sample is the print's first pixel.
    pub fn new(values: Array2<T>, step: f32) -> Self {
        Self { values, origin: Point::default(), step }
    }

    /// A grid with the same origin and step that holds `values`.
    pub fn with_values<U>(&self, values: Array2<U>) -> Grid<U> {
        Grid { values, origin: self.origin, step: self.step }
    }

    /// Applies `function` to each value.
    pub fn map<U>(&self, function: impl FnMut(&T) -> U) -> Grid<U> {
        self.with_values(self.values.map(function))
    }

    /// Evaluates `function` at each sample's position.
    pub fn map_points<U>(&self, mut function: impl FnMut(Point) -> U) -> Grid<U> {
        self.with_values(Array2::from_shape_fn(self.values.dim(), |(row, column)| {
            function(self.position(row, column))
        }))
    }

    /// The position of a sample.
    #[inline]
    pub fn position(&self, row: usize, column: usize) -> Point {
        Point::new(
            self.origin.x + column as f32 * self.step,
            self.origin.y + row as f32 * self.step,
        )
    }

    /// Every sample, with its position.
    pub fn points(&self) -> impl Iterator<Item = (Point, &T)> {
        self.values.indexed_iter().map(|((row, column), value)| (self.position(row, column), value))
    }

    /// The rectangle from the first sample to the last.
    pub fn bounds(&self) -> Bounds {
        let (rows, columns) = self.values.dim();
        Bounds {
            low: self.origin,
            high: self.position(rows.saturating_sub(1), columns.saturating_sub(1)),
        }
    }

    /// The bounding box of the samples that satisfy `predicate`, or `None` if there are none.
    pub fn find_bounds(&self, predicate: impl Fn(&T) -> bool) -> Option<Bounds> {
        let selected = self.points().filter(|(_, value)| predicate(value));
        Bounds::from_points(selected.map(|(point, _)| point))
    }

    /// Whether `other` has the same shape, origin and step.
    pub fn has_same_layout<U>(&self, other: &Grid<U>) -> bool {
        (self.values.dim(), self.origin, self.step)
            == (other.values.dim(), other.origin, other.step)
    }

    /// The rows and columns that lie within `bounds`.
    pub fn index_ranges(&self, bounds: Bounds) -> (Range<usize>, Range<usize>) {
        let ((left, top), (right, bottom)) =
            (self.to_index_coordinates(bounds.low), self.to_index_coordinates(bounds.high));
        let range = |first: f32, last: f32, length: usize| {
            let end = ((last + 1.0) as usize).min(length);
            (first.ceil() as usize).min(end)..end
        };
        (range(top, bottom, self.values.nrows()), range(left, right, self.values.ncols()))
    }

    /// The samples that lie within `bounds`.
    pub fn crop(&self, bounds: Bounds) -> Self
    where
        T: Clone,
    {
        let (rows, columns) = self.index_ranges(bounds);
        let origin = self.position(rows.start, columns.start);
        Self { values: self.values.slice(s![rows, columns]).to_owned(), origin, step: self.step }
    }

    /// `point` as a fractional column and row.
    #[inline]
    fn to_index_coordinates(&self, point: Point) -> (f32, f32) {
        let scale = 1.0 / self.step;
        ((point.x - self.origin.x) * scale, (point.y - self.origin.y) * scale)
    }

    /// The sample nearest to `point`, or `None` if `point` is outside the grid.
    #[inline]
    pub fn nearest(&self, point: Point) -> Option<&T> {
        let (x, y) = self.to_index_coordinates(point);
        if !(x >= -0.5 && y >= -0.5) {
            return None;
        }
        self.values.get(((y + 0.5) as i32 as usize, (x + 0.5) as i32 as usize))
    }
}

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> Grid<T> {
    /// Interpolates the values at the sample positions of `target`.
    pub fn resample_to<U>(&self, target: &Grid<U>) -> Self {
        target.map_points(|point| self.sample(point))
    }

    /// The bilinear value at `point`, fading to zero within a step beyond the grid.
    #[inline(always)]
    pub fn sample(&self, point: Point) -> T {
        let (x, y) = self.to_index_coordinates(point);
        let (rows, columns) = self.values.dim();
        if !(x > -1.0 && y > -1.0 && x < columns as f32 && y < rows as f32) {
            return T::default();
        }
        let (right, below) = ((x + 1.0) as i32, (y + 1.0) as i32);
        let (x_fraction, y_fraction) = (x - (right - 1) as f32, y - (below - 1) as f32);
        let (row, column) = ((below - 1) as usize, (right - 1) as usize);
        let corners = if row < rows.saturating_sub(1) && column < columns.saturating_sub(1) {
            let at = |y: usize, x: usize| self.values[[row + y, column + x]];
            [at(0, 0), at(0, 1), at(1, 0), at(1, 1)]
        } else {
            self.corners_at_edge(row, column)
        };
        let interpolate = |left: T, right: T| left * (1.0 - x_fraction) + right * x_fraction;
        interpolate(corners[0], corners[1]) * (1.0 - y_fraction)
            + interpolate(corners[2], corners[3]) * y_fraction
    }

    #[cold]
    fn corners_at_edge(&self, row: usize, column: usize) -> [T; 4] {
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(y, x)| {
            self.values
                .get((row.wrapping_add(y), column.wrapping_add(x)))
                .copied()
                .unwrap_or_default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::array;

    #[test]
    fn sampling_is_bilinear_and_zero_far_outside() {
        let values = array![[0.0, 4.0], [8.0, 12.0f32]];
        let grid = Grid { values, origin: Point::new(10.0, 20.0), step: 4.0 };
        assert_eq!(grid.sample(Point::new(11.0, 22.0)), 5.0);
        assert_eq!(grid.sample(Point::new(16.0, 24.0)), 6.0);
        assert_eq!(grid.sample(Point::new(5.0, 22.0)), 0.0);
        assert_eq!(grid.sample(Point::new(f32::NAN, 22.0)), 0.0);
        assert_eq!(grid.nearest(Point::new(13.0, 21.0)), Some(&4.0));
        assert_eq!(grid.nearest(Point::new(7.0, 21.0)), None);
    }
}
