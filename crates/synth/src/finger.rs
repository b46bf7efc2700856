//! A generated finger: its ridges, and the marks that last from one impression to the next.

use ndarray::{Array2, Zip};
use ridgepair_core::{Complex32, Grid, Orientation, Point};
use ridgepair_signal::{gaussian_blur, normalize_amplitude, smoothstep, upsample_bilinear};

use crate::growth::grow;
use crate::noise::{Draw, Rng, clouds};
use crate::pattern::{Flow, Pattern};
use crate::pen::Pen;
use crate::{Plane, Size};

/// The skin of a fingertip from nail to nail, in pixels.
const SIZE: Size = (704, 608);
/// Pixels between the places at which the flow is computed exactly.
const FLOW_STEP: usize = 8;

/// A finger that belongs to nobody.
#[derive(Clone, Debug)]
pub struct Finger {
    pattern: Pattern,
    pub(crate) flow: Flow,
    /// The ideal wave, 1 on ridges.
    pub(crate) wave: Grid<f32>,
    /// The wave with pores, creases and uneven ridges.
    pub(crate) relief: Grid<f32>,
}

impl Finger {
    /// A finger of a random class.
    pub fn random(rng: &mut Rng) -> Self {
        Self::new(Pattern::random(rng), rng)
    }

    /// A finger of the given class.
    pub fn new(pattern: Pattern, rng: &mut Rng) -> Self {
        let flow =
            Flow::random(pattern, Point::new(SIZE.1 as f32 / 2.0, SIZE.0 as f32 * 0.47), rng);
        let half = (SIZE.0 / 2, SIZE.1 / 2);
        let (bend, waver, spacing) =
            (clouds(half, 36.0, rng), clouds(half, 6.0, rng), clouds(half, 14.0, rng));
        let (period, wavering) = (rng.between(4.0, 5.0), rng.between(0.01, 0.06));
        // The flow is smooth and costly, so it is interpolated.
        let coarse = Array2::<()>::default((SIZE.0 / FLOW_STEP + 1, SIZE.1 / FLOW_STEP + 1));
        let coarse = Grid::new(coarse, FLOW_STEP as f32)
            .map_points(|point| flow.orientation(point).doubled());
        let field = Array2::from_shape_fn(half, |place| {
            let point = Point::new(2.0 * place.1 as f32, 2.0 * place.0 as f32);
            let ideal = Orientation::from_doubled(coarse.sample(point));
            let angle = ideal.radians() + 0.09 * bend[place] + wavering * waver[place];
            // Ridges are finest over the tip and coarsest towards the joint.
            let coarser = 0.18 * smoothstep(point.y - flow.centre.y, 40.0, 260.0) - 0.04;
            (Orientation::new(angle), period * (1.0 + coarser + 0.05 * spacing[place]))
        });
        let grown = grow(&field, rng.scale_between(150.0, 700.0) as usize, rng);
        let wave = gaussian_blur(
            upsample_bilinear(normalize_amplitude(grown.view(), 0.05).view(), 2, SIZE).view(),
            0.8,
        ) * 1.35;
        let relief = Grid::new(relief(&wave, rng), 1.0);
        Self { pattern, flow, wave: Grid::new(wave, 1.0), relief }
    }

    /// Its class.
    pub fn pattern(&self) -> Pattern {
        self.pattern
    }
}

fn relief(wave: &Plane, rng: &mut Rng) -> Plane {
    let mut hollows = Plane::zeros(SIZE);
    let pores = Pen { width: rng.between(1.2, 2.6), opacity: rng.between(0.2, 0.8) };
    for _ in 0..9000 {
        let place = rng.place((SIZE.0 - 1, SIZE.1 - 1));
        if wave[[place.y as usize, place.x as usize]] > 0.8 {
            pores.line(&mut hollows, place, place);
        }
    }
    for _ in 0..rng.scale_between(0.5, 25.0) as usize {
        let pen = Pen { width: rng.between(1.5, 5.0), opacity: rng.between(0.4, 1.0) };
        let heading =
            if rng.chance(0.6) { Complex32::cis(0.3 * rng.normal()) } else { rng.heading() };
        let (start, length) = (rng.place(SIZE), rng.between(30.0, 220.0));
        pen.wander(&mut hollows, start, heading, length, 0.03, rng);
    }
    let unevenness = rng.between(0.1, 0.3);
    Zip::from(wave)
        .and(&gaussian_blur(hollows.view(), 0.7))
        .and(&clouds(SIZE, 2.0, rng))
        .map_collect(|wave, hollow, noise| (wave + unevenness * noise + 1.0) * (1.0 - hollow) - 1.0)
}
