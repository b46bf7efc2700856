//! Draws soft-edged strokes on a plane of coverage.

use ridgepair_core::{Complex32, Point};

use crate::Plane;
use crate::noise::{Draw, Rng};

#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub width: f32,
    pub opacity: f32,
}

impl Pen {
    /// A straight stroke with round ends.
    pub fn line(self, plane: &mut Plane, from: Point, to: Point) {
        let reach = self.width / 2.0 + 0.5;
        let span = to.relative_to(from);
        // Halving keeps the boxes searched close to a long, slanted line.
        if span.norm_sqr() > (4.0 * reach + 16.0).powi(2) {
            let middle = from.translated(span * 0.5);
            self.line(plane, from, middle);
            return self.line(plane, middle, to);
        }
        let range = |a: f32, b: f32, limit: usize| {
            (a.min(b) - reach).max(0.0) as usize
                ..((a.max(b) + reach + 1.0).max(0.0) as usize).min(limit)
        };
        let per_length = 1.0 / span.norm_sqr().max(1e-6);
        for y in range(from.y, to.y, plane.nrows()) {
            for x in range(from.x, to.x, plane.ncols()) {
                let offset = Point::new(x as f32, y as f32).relative_to(from);
                let along = ((offset * span.conj()).re * per_length).clamp(0.0, 1.0);
                let cover =
                    (reach - (offset - span * along).norm_sqr().sqrt()).min(1.0) * self.opacity;
                plane[[y, x]] = plane[[y, x]].max(cover);
            }
        }
    }

    /// A stroke whose curvature drifts: a fibre or scratch for a small `curl`, a scrawl for a large.
    pub fn wander(
        self,
        plane: &mut Plane,
        mut point: Point,
        mut heading: Complex32,
        length: f32,
        curl: f32,
        rng: &mut Rng,
    ) {
        const STEP: f32 = 4.0;
        let mut turn = 0.0;
        for _ in 0..(length / STEP) as usize {
            turn = 0.8 * turn + 0.6 * curl * rng.normal();
            heading *= Complex32::cis(turn);
            let next = point.translated(heading * STEP);
            self.line(plane, point, next);
            point = next;
        }
    }
}
