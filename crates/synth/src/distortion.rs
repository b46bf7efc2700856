//! The plastic distortion of skin (Cappelli, Maio and Maltoni, 2001).

use std::f32::consts::PI;

use ridgepair_core::{Complex32, Direction, Point};

use crate::noise::{Draw, Rng};

/// Skin that sticks inside an ellipse, slips rigidly far from it, and stretches between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlasticDistortion {
    /// The centre of the ellipse that sticks.
    pub centre: Point,
    /// Its semi-axes along x and y.
    pub semi_axes: (f32, f32),
    /// The width of the stretching zone, in semi-axes.
    pub plasticity: f32,
    /// The centre of the torsion.
    pub pivot: Point,
    /// The torsion.
    pub rotation: Direction,
    /// The traction, in pixels.
    pub displacement: Complex32,
}

impl PlasticDistortion {
    /// A distortion from the paper's ranges, for a print that is `width` wide.
    pub fn random(centre: Point, width: f32, rng: &mut Rng) -> Self {
        let half = width / 2.0;
        Self {
            centre,
            semi_axes: (half * rng.between(0.2, 0.6), half * rng.between(0.2, 1.2)),
            plasticity: rng.between(0.5, 2.0),
            pivot: centre,
            rotation: Direction::new(rng.between(0.0, 5.0).to_radians()),
            displacement: Complex32::new(rng.between(-15.0, 15.0), rng.between(-15.0, 15.0)),
        }
    }

    /// The same, with torsion and traction times `factor`.
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            rotation: Direction::new(self.rotation.radians() * factor),
            displacement: self.displacement * factor,
            ..self
        }
    }

    /// Where the skin at `point` goes.
    pub fn apply(&self, point: Point) -> Point {
        let offset = point.relative_to(self.centre);
        let outside = Complex32::new(offset.re / self.semi_axes.0, offset.im / self.semi_axes.1)
            .norm_sqr()
            .sqrt()
            - 1.0;
        let slip = (1.0 - (PI * (outside / self.plasticity).clamp(0.0, 1.0)).cos()) / 2.0;
        let rigid =
            (self.rotation.unit_vector() - 1.0) * point.relative_to(self.pivot) + self.displacement;
        point.translated(rigid * slip)
    }

    /// The skin that goes to `point`.
    pub fn invert(&self, point: Point) -> Point {
        let mut guess = point;
        // Damped, since the strongest distortions stretch by more than a plain iteration allows.
        for _ in 0..40 {
            let miss = point.relative_to(self.apply(guess));
            if miss.norm_sqr() < 1e-4 {
                break;
            }
            guess = guess.translated(miss * 0.6);
        }
        guess
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seeded;

    #[test]
    fn skin_sticks_inside_slips_half_way_in_the_middle_and_wholly_outside() {
        let centre = Point::new(0.0, 0.0);
        let distortion = PlasticDistortion {
            centre,
            semi_axes: (50.0, 80.0),
            plasticity: 2.0,
            pivot: centre,
            rotation: Direction::new(0.0),
            displacement: Complex32::new(10.0, -4.0),
        };
        for (x, expected) in [(40.0, (40.0, 0.0)), (100.0, (105.0, -2.0)), (200.0, (210.0, -4.0))] {
            assert!(
                distortion.apply(Point::new(x, 0.0)).distance(Point::new(expected.0, expected.1))
                    < 1e-3
            );
        }
    }

    #[test]
    fn inverting_undoes_applying() {
        let mut rng = seeded(1, &[]);
        for _ in 0..200 {
            let distortion =
                PlasticDistortion::random(Point::new(250.0, 250.0), 500.0, &mut rng).scaled(0.5);
            let point = rng.place((500, 500));
            assert!(distortion.invert(distortion.apply(point)).distance(point) < 0.1);
        }
    }
}
