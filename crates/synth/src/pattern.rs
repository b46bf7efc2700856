//! The classes of finger, and the flow of ridges in each.

use rand::seq::IndexedRandom;
use ridgepair_core::{Complex32, Orientation, Point};
use ridgepair_signal::smoothstep;

use crate::noise::{Draw, Rng};

/// A finger's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// No core or delta.
    Arch,
    /// A core straight above a delta.
    TentedArch,
    /// A loop that opens to the left, with its delta on the right.
    LeftLoop,
    /// A loop that opens to the right, with its delta on the left.
    RightLoop,
    /// Two cores and two deltas.
    Whorl,
}

impl Pattern {
    /// Every class.
    pub const ALL: [Self; 5] =
        [Self::Arch, Self::TentedArch, Self::LeftLoop, Self::RightLoop, Self::Whorl];

    /// A class, about as often as people have it.
    pub fn random(rng: &mut Rng) -> Self {
        let percent = |pattern: &Self| match pattern {
            Self::Arch | Self::TentedArch => 4,
            Self::LeftLoop | Self::RightLoop => 32,
            Self::Whorl => 28,
        };
        Self::ALL.choose_weighted(rng, percent).copied().unwrap_or(Self::Whorl)
    }

    /// Its name in manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Arch => "arch",
            Self::TentedArch => "tented-arch",
            Self::LeftLoop => "left-loop",
            Self::RightLoop => "right-loop",
            Self::Whorl => "whorl",
        }
    }
}

/// A zero-pole orientation model (Sherlock and Monro), bent over the fingertip and flat at the joint.
#[derive(Clone, Debug)]
pub(crate) struct Flow {
    pub centre: Point,
    pub cores: Vec<Point>,
    pub deltas: Vec<Point>,
    arch: f32,
    twist: f32,
}

impl Flow {
    pub fn random(pattern: Pattern, centre: Point, rng: &mut Rng) -> Self {
        let mut at = |x: (f32, f32), y: (f32, f32)| {
            centre.translated(Complex32::new(rng.between(x.0, x.1), rng.between(y.0, y.1)))
        };
        let core = at((-15.0, 15.0), (-30.0, 0.0));
        let (cores, deltas) = match pattern {
            Pattern::Arch => (vec![], vec![]),
            Pattern::TentedArch => (vec![core], vec![at((-15.0, 15.0), (45.0, 100.0))]),
            Pattern::LeftLoop => (vec![core], vec![at((50.0, 160.0), (70.0, 170.0))]),
            Pattern::RightLoop => (vec![core], vec![at((-160.0, -50.0), (70.0, 170.0))]),
            Pattern::Whorl => (
                vec![core, at((-35.0, 35.0), (5.0, 60.0))],
                vec![at((-190.0, -100.0), (90.0, 180.0)), at((100.0, 190.0), (90.0, 180.0))],
            ),
        };
        let arch = if pattern == Pattern::Arch {
            rng.between(0.8, 1.3)
        } else {
            rng.between(0.6, 1.2) / (cores.len() as f32).sqrt()
        };
        let twist = if pattern == Pattern::Whorl { rng.between(-0.35, 0.35) } else { 0.0 };
        Self { centre, cores, deltas, arch, twist }
    }

    pub fn orientation(&self, point: Point) -> Orientation {
        let turning = |singular: &[Point]| {
            singular.iter().map(|&place| point.relative_to(place)).product::<Complex32>()
        };
        let poles = (turning(&self.cores) * turning(&self.deltas).conj()).arg() / 2.0;
        let offset = point.relative_to(self.centre);
        let summit = if self.cores.is_empty() { 70.0 } else { 200.0 };
        let slope = self.arch * (offset.re / summit).tanh() * smoothstep(offset.im, 260.0, -60.0);
        let spiral = self.twist * (-offset.norm_sqr() / 1e4).exp();
        let free = Orientation::new(poles + slope.atan() + spiral).doubled();
        let joint = 0.45 * smoothstep(offset.im, 190.0, 330.0);
        Orientation::from_doubled(free * (1.0 - joint) + joint)
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{PI, TAU};

    use super::*;
    use crate::seeded;

    /// The half turns that the ridges make along a small circle around `centre`.
    fn half_turns(flow: &Flow, centre: Point) -> i32 {
        let at = |step: u8| {
            flow.orientation(
                centre.translated(Complex32::from_polar(1.5, f32::from(step) * TAU / 32.0)),
            )
            .radians()
        };
        ((0..32).map(|step| Orientation::new(at(step + 1) - at(step)).radians()).sum::<f32>() / PI)
            .round() as i32
    }

    #[test]
    fn each_class_has_its_cores_and_deltas() {
        for (pattern, cores) in Pattern::ALL.into_iter().zip([0, 1, 1, 1, 2]) {
            let flow = Flow::random(pattern, Point::new(300.0, 330.0), &mut seeded(2, &[]));
            let turns = |points: &[Point]| {
                points.iter().map(|&point| half_turns(&flow, point)).collect::<Vec<_>>()
            };
            assert_eq!(
                (turns(&flow.cores), turns(&flow.deltas)),
                (vec![1; cores], vec![-1; cores])
            );
        }
    }
}
