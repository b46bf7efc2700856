//! Cores and deltas, as the zeros of the model's series.

use ridgepair_core::{Grid, OrientationField, Point};
use ridgepair_signal::find_zero_in_cell;

use crate::Fomfe;

const SEARCH_STEP: f32 = 4.0;

/// The two kinds of point where orientation is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SingularityKind {
    /// Ridges curve around it: its Poincaré index is +1/2.
    Core,
    /// Three ridge systems meet at it: its Poincaré index is −1/2.
    Delta,
}

/// A core or a delta.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Singularity {
    /// The type.
    pub kind: SingularityKind,
    /// The position.
    pub position: Point,
}

impl Fomfe {
    /// The model's cores and deltas, where `field` has weight.
    pub fn find_singularities(&self, field: &OrientationField) -> Vec<Singularity> {
        let series = self.evaluate_series(&Grid::covering(field.bounds(), SEARCH_STEP));
        let (rows, columns) = series.values.dim();
        let cells = ndarray::indices((rows - 1, columns - 1)).into_iter();
        cells
            .filter_map(|(row, column)| {
                let zero = find_zero_in_cell(
                    [(0, 0), (0, 1), (1, 1), (1, 0)]
                        .map(|(y, x)| series.values[[row + y, column + x]]),
                )?;
                let position = series.position(row, column).translated(zero.offset * SEARCH_STEP);
                let kind =
                    if zero.is_positive { SingularityKind::Core } else { SingularityKind::Delta };
                (field.nearest(position)?.norm_sqr() > 0.0)
                    .then_some(Singularity { kind, position })
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FomfeConfig;
    use ndarray::Array2;

    #[test]
    fn the_core_and_delta_of_a_loop_are_found() {
        let (core, delta) = (Point::new(150.0, 140.0), Point::new(230.0, 270.0));
        let field = Grid::new(Array2::from_elem((50, 42), ()), 8.0).map_points(|point| {
            let vector = point.relative_to(core) * point.relative_to(delta).conj();
            vector / vector.norm()
        });
        let actual =
            Fomfe::fit(&field, &FomfeConfig::default()).unwrap().find_singularities(&field);
        assert_eq!(
            actual.iter().map(|point| point.kind).collect::<Vec<_>>(),
            [SingularityKind::Core, SingularityKind::Delta]
        );
        assert!(
            actual[0].position.distance(core) < 5.0 && actual[1].position.distance(delta) < 5.0
        );
    }
}
