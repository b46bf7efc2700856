//! Hexagonal cells, each described by the orientations of its neighbours.

use std::f32::consts::{FRAC_PI_2, PI};

use ridgepair_core::{Complex32, Direction, Minutia, Orientation, OrientationField, Point};

use super::config::DloConfig;
use crate::orientation_cost::compute_half_angle;

/// The first ring of six cells and the second ring of twelve.
const NEIGHBOUR_COUNT: usize = 18;

/// A cell with a local coordinate frame.
pub(super) struct Cell {
    pub centre: Point,
    pub direction: Direction,
    /// Doubled orientations relative to `direction`, which are zero in the background.
    neighbours: [Complex32; NEIGHBOUR_COUNT],
}

impl Cell {
    fn compute_curvature(&self) -> f32 {
        let foreground = self.neighbours.iter().filter(|vector| **vector != Complex32::ZERO);
        foreground.map(|&vector| compute_half_angle(vector, Complex32::ONE)).sum()
    }

    /// The mean orientation difference of this probe cell's neighbours from `reference`'s.
    pub fn compute_distance(&self, reference: &Self, missing_cost: f32) -> f32 {
        let (mut sum, mut count) = (missing_cost, 1.0);
        let pairs = self.neighbours.iter().zip(&reference.neighbours);
        for (&probe, &reference) in pairs.filter(|(probe, _)| **probe != Complex32::ZERO) {
            sum += if reference == Complex32::ZERO {
                missing_cost
            } else {
                compute_half_angle(probe, reference)
            };
            count += 1.0;
        }
        sum / count
    }
}

impl DloConfig {
    /// One cell for each centre and direction.
    pub(super) fn describe_cells(
        &self,
        field: &OrientationField,
        frames: impl Iterator<Item = (Point, Direction)>,
    ) -> Vec<Cell> {
        let offsets: [Complex32; NEIGHBOUR_COUNT] = std::array::from_fn(|index| {
            let (distance, angle) = [(1.0, 0.0), (3f32.sqrt(), PI / 6.0), (2.0, 0.0)][index / 6];
            Complex32::from_polar(distance * self.spacing, angle + (index % 6) as f32 * PI / 3.0)
        });
        let describe = |(centre, direction): (Point, Direction)| {
            let axis = direction.unit_vector();
            let neighbours = offsets.map(|offset| {
                self.cost
                    .sample_foreground(field, centre.translated(offset * axis))
                    .unwrap_or_default()
                    * (axis * axis).conj()
            });
            Cell { centre, direction, neighbours }
        };
        frames.map(describe).collect()
    }

    /// The `count` highest-curvature cells of a tiling that starts at the field's origin.
    pub(super) fn find_distinctive_cells(
        &self,
        field: &OrientationField,
        count: usize,
    ) -> Vec<Cell> {
        let (size, row_height) = (field.bounds().size(), self.spacing * 3f32.sqrt() / 2.0);
        let shape = ((size.im / row_height) as usize + 1, (size.re / self.spacing) as usize + 1);
        let frames = ndarray::indices(shape).into_iter().filter_map(|(row, column)| {
            let x = (column as f32 + (row % 2) as f32 / 2.0) * self.spacing;
            let centre = field.origin.translated(Complex32::new(x, row as f32 * row_height));
            Some((centre, self.sample_direction(field, centre)?))
        });
        let cells = self.describe_cells(field, frames).into_iter();
        let mut cells = Vec::from_iter(cells.map(|cell| (cell.compute_curvature(), cell)));
        cells.sort_by(|a, b| b.0.total_cmp(&a.0));
        cells.into_iter().take(count).map(|(_, cell)| cell).collect()
    }

    /// One cell at each of the first `count` minutiae.
    pub(super) fn describe_minutia_cells(
        &self,
        field: &OrientationField,
        minutiae: &[Minutia],
        count: usize,
    ) -> Vec<Cell> {
        let frames = minutiae.iter().take(count).map(|minutia| {
            // The field's angle is less noisy than the minutia's, which only selects the sign.
            let direction =
                self.sample_direction(field, minutia.position).unwrap_or(minutia.direction);
            let is_opposed = direction.angular_distance(minutia.direction) > FRAC_PI_2;
            (minutia.position, if is_opposed { direction.reversed() } else { direction })
        });
        self.describe_cells(field, frames)
    }

    /// One of the two directions along the ridges at `point`, or `None` in the background.
    fn sample_direction(&self, field: &OrientationField, point: Point) -> Option<Direction> {
        let vector = self.cost.sample_foreground(field, point)?;
        Some(Direction::new(Orientation::from_doubled(vector).radians()))
    }
}
