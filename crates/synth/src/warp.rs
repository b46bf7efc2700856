//! The map from an image back to the skin that it shows.

use ndarray::{Array2, Zip, s};
use ridgepair_core::{Complex32, Direction, Grid, Point};
use ridgepair_signal::upsample_bilinear;

use crate::noise::{Draw, Rng, clouds};
use crate::{Plane, PlasticDistortion, Size};

/// Pixels between the places at which a warp is computed exactly.
const STEP: usize = 8;

/// For each pixel of an image, where it lies in its source.
#[derive(Clone, Debug)]
pub struct Warp {
    x: Grid<f32>,
    y: Grid<f32>,
}

/// How skin is laid on an image.
pub(crate) struct Placement {
    pub on_skin: Point,
    pub in_image: Point,
    pub rotation: Direction,
    pub scale: f32,
    /// 1 is a hard, sliding press.
    pub strain: f32,
}

impl Warp {
    /// Interpolates a smooth `source_of` over an image of `(rows, columns)`.
    pub fn new((rows, columns): Size, source_of: impl Fn(Point) -> Point) -> Self {
        // One sample beyond each edge keeps the interpolation linear up to the edge.
        let place = |index: usize| (index * STEP) as f32 - (STEP + 1) as f32 / 2.0;
        let coarse = Array2::from_shape_fn((rows / STEP + 3, columns / STEP + 3), |(y, x)| {
            source_of(Point::new(place(x), place(y)))
        });
        let fine = |part: fn(Point) -> f32| {
            let values =
                upsample_bilinear(coarse.mapv(part).view(), STEP, (rows + STEP, columns + STEP));
            Grid::new(values.slice(s![STEP.., STEP..]).to_owned(), 1.0)
        };
        Self { x: fine(|point| point.x), y: fine(|point| point.y) }
    }

    /// A placement with plastic distortion, a squeeze along one axis, and a slight ripple.
    pub(crate) fn press(size: Size, placement: &Placement, rng: &mut Rng) -> Self {
        let &Placement { on_skin, in_image, rotation, scale, strain } = placement;
        let stuck = on_skin.translated(rng.heading() * rng.between(0.0, 60.0));
        let mut plastic = PlasticDistortion::random(stuck, rng.between(350.0, 550.0), rng)
            .scaled(strain * rng.between(-1.0, 1.0));
        plastic.plasticity = plastic.plasticity.max(1.0);
        let squeeze = rng.heading() * rng.between(0.0, 0.07) * strain;
        let turn = rotation.unit_vector().conj() / scale;
        let mut warp = Self::new(size, |point| {
            let offset = point.relative_to(in_image) * turn;
            plastic.invert(on_skin.translated(offset + squeeze * offset.conj()))
        });
        for part in [&mut warp.x, &mut warp.y] {
            part.values.scaled_add(1.2 * strain, &clouds(size, 32.0, rng));
        }
        warp
    }

    /// Where `point` of the image lies in the source. It must be inside the image.
    pub fn source_of(&self, point: Point) -> Point {
        Point::new(self.x.sample(point), self.y.sample(point))
    }

    /// The vector in the source that the small `vector` at `point` of the image shows.
    pub fn carry(&self, point: Point, vector: Complex32) -> Complex32 {
        self.source_of(point.translated(vector * 0.5))
            .relative_to(self.source_of(point.translated(vector * -0.5)))
    }

    /// `source` as the image shows it.
    pub fn pull(&self, source: &Grid<f32>) -> Plane {
        Zip::from(&self.x.values)
            .and(&self.y.values)
            .map_collect(|&x, &y| source.sample(Point::new(x, y)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_affine_map_is_reproduced_up_to_the_edges() {
        let affine = |point: Point| Point::new(2.0 * point.x - point.y + 5.0, 0.5 * point.y);
        let warp = Warp::new((21, 32), affine);
        for point in [Point::new(0.0, 0.0), Point::new(31.0, 20.0), Point::new(12.5, 3.0)] {
            assert!(warp.source_of(point).distance(affine(point)) < 1e-3, "{point:?}");
        }
    }
}
