//! Minutiae as the phase singularities of the ridge signal.

use std::f32::consts::{PI, TAU};

use ridgepair_core::{
    Complex32, Config, Direction, Grid, InvalidConfig, Minutia, MinutiaDetector, Phasor, Point,
    Ridges, StageError, define_config,
};
use ridgepair_signal::{compute_ridge_signal, find_zero_in_cell};

/// Samples on the ring around a minutia.
const RING_SAMPLES: u8 = 10;
/// Candidates that enter the quadratic pair removal, as a multiple of `max_minutiae`.
const CANDIDATE_FACTOR: usize = 4;

define_config! {
    /// Parameters of [`PhaseDetector`].
    pub struct DetectorConfig {
        /// The maximum number of minutiae. The default exceeds a rolled finger's.
        max_minutiae: usize = 200, 1..=2000;
        /// The minimum reliability of a minutia.
        min_reliability: f32 = 0.08, 0.0..=1.0;
        /// Two opposed minutiae closer than this, in pixels, are the ends of a ridge break or a
        /// dot, and are removed.
        opposed_distance: f32 = 9.0, 0.0..=100.0;
        /// The angle between two minutiae above which they are opposed, in radians.
        opposed_angle: f32 = 2.2, 0.0..=PI;
        /// The radius of the ring whose mean ridge amplitude scales reliability, in pixels.
        ring_radius: f32 = 9.0, 1.0..=100.0;
        /// The orientation weight below which a point is background.
        min_orientation_weight: f32 = 0.02, 0.0..=1.0;
        /// A cell is skipped if the sine of the phase exceeds this, with one sign, at all corners.
        max_phase_sine: f32 = 0.3, 0.0..=1.0;
    }
}

/// Detects the points around which the ridge phase winds.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhaseDetector {
    config: DetectorConfig,
}

impl PhaseDetector {
    /// Validates `config`.
    pub fn new(config: DetectorConfig) -> Result<Self, InvalidConfig> {
        config.validate().map(|()| Self { config })
    }

    /// Removes pairs of opposed minutiae. Each removes at most one other, so a cluster of three
    /// keeps one.
    fn remove_opposed_pairs(&self, minutiae: Vec<Minutia>) -> impl Iterator<Item = Minutia> {
        let are_opposed = |a: &Minutia, b: &Minutia| {
            a.position.distance(b.position) < self.config.opposed_distance
                && a.direction.angular_distance(b.direction) > self.config.opposed_angle
        };
        let mut is_removed = vec![false; minutiae.len()];
        for (index, minutia) in minutiae.iter().enumerate() {
            let partner = (index + 1..minutiae.len()).find(|&later| {
                !is_removed[index] && !is_removed[later] && are_opposed(minutia, &minutiae[later])
            });
            if let Some(partner) = partner {
                (is_removed[index], is_removed[partner]) = (true, true);
            }
        }
        minutiae
            .into_iter()
            .zip(is_removed)
            .filter_map(|(minutia, is_removed)| (!is_removed).then_some(minutia))
    }

    /// The minutia in the cell whose top left sample is `(row, column)`, if there is one.
    fn detect_in_cell(
        &self,
        ridges: &Ridges,
        signal: &Grid<Phasor>,
        (row, column): (usize, usize),
    ) -> Option<Minutia> {
        let corners = [(row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column)];
        let phasors = corners.map(|corner| signal.values[corner]);
        let [first, rest @ ..] = phasors;
        if rest.iter().all(|phasor| (phasor.even > 0.0) == (first.even > 0.0)) {
            return None;
        }
        let normal = self.sample_normal(ridges, signal.position(row, column))?;
        // Most remaining cells are on the flank of a ridge, where the quadrature has one sign.
        let sign = first.project(normal).im.signum();
        if phasors.iter().all(|phasor| {
            sign * phasor.project(normal).im > self.config.max_phase_sine * phasor.amplitude()
        }) {
            return None;
        }
        let mut values = [Complex32::ZERO; 4];
        for ((value, phasor), (row, column)) in values.iter_mut().zip(phasors).zip(corners) {
            let local = self.sample_normal(ridges, signal.position(row, column))?;
            *value = phasor.project(if (local * normal.conj()).re < 0.0 { -local } else { local });
        }
        let zero = find_zero_in_cell(values)?;
        let position = signal.position(row, column).translated(zero.offset * signal.step);
        let tangent = normal * Complex32::I;
        let ring = (0..RING_SAMPLES).map(|index| {
            let angle = f32::from(index) * TAU / f32::from(RING_SAMPLES);
            position.translated(Complex32::from_polar(self.config.ring_radius, angle))
        });
        let amplitudes = ring
            .map(|point| signal.nearest(point).map_or(0.0, |phasor| phasor.amplitude().min(1.0)));
        let mean_amplitude = amplitudes.sum::<f32>() / f32::from(RING_SAMPLES);
        Some(Minutia {
            position,
            direction: Direction::from_vector(if zero.is_positive { -tangent } else { tangent }),
            reliability: mean_amplitude * ridges.quality.sample(position).max(0.0).sqrt(),
        })
    }

    /// A unit normal of the ridges at `point`, or `None` in the background.
    fn sample_normal(&self, ridges: &Ridges, point: Point) -> Option<Complex32> {
        let doubled = -ridges.orientation.sample(point);
        let length = doubled.norm_sqr().sqrt();
        (length > self.config.min_orientation_weight).then(|| {
            let cos = (doubled.re / length).clamp(-1.0, 1.0);
            Complex32::new(
                ((1.0 + cos) / 2.0).sqrt(),
                ((1.0 - cos) / 2.0).sqrt().copysign(doubled.im),
            )
        })
    }
}

impl MinutiaDetector for PhaseDetector {
    /// Returns the minutiae in descending order of reliability.
    fn detect_minutiae(&self, ridges: &Ridges) -> Result<Vec<Minutia>, StageError> {
        let (config, signal) = (&self.config, compute_ridge_signal(ridges));
        let (rows, columns) = signal.values.dim();
        let cells =
            ndarray::indices((rows.saturating_sub(1), columns.saturating_sub(1))).into_iter();
        let mut candidates =
            Vec::from_iter(cells.filter_map(|cell| self.detect_in_cell(ridges, &signal, cell)));
        candidates.sort_by(|a, b| b.reliability.total_cmp(&a.reliability));
        candidates.truncate(CANDIDATE_FACTOR * config.max_minutiae);
        let minutiae = self
            .remove_opposed_pairs(candidates)
            .filter(|minutia| minutia.reliability >= config.min_reliability);
        Ok(minutiae.take(config.max_minutiae).collect())
    }

    fn id(&self) -> String {
        format!("{:?}", self.config)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use ridgepair_core::Orientation;

    use super::*;

    /// Ridges with one more on the side that `direction` points to.
    fn build_bifurcation(position: Point, direction: Direction, polarity: f32) -> Ridges {
        let map = Grid::from_blocks(Array2::from_elem((48, 48), ()), 2).map_points(|point| {
            let offset = point.relative_to(position) * direction.unit_vector().conj();
            polarity * (0.68 * offset.im + offset.arg()).cos()
        });
        let orientation =
            Array2::from_elem((12, 12), Orientation::new(direction.radians()).doubled());
        Ridges::new(map.values, orientation, Array2::ones((12, 12))).unwrap()
    }

    #[test]
    fn bifurcation_is_detected_at_any_angle_and_polarity() {
        for step in 0..24 {
            let (position, direction) =
                (Point::new(45.0 + 0.3 * step as f32, 47.0), Direction::new(0.27 * step as f32));
            let ridges =
                build_bifurcation(position, direction, if step % 2 == 0 { 1.0 } else { -1.0 });
            let mut actual = PhaseDetector::default().detect_minutiae(&ridges).unwrap();
            actual.retain(|minutia| minutia.position.distance(position) < 35.0);
            assert_eq!(actual.len(), 1, "step {step}");
            assert!(actual[0].position.distance(position) < 3.0, "step {step}");
            assert!(actual[0].direction.angular_distance(direction) < 0.01, "step {step}");
        }
    }
}
