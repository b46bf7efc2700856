//! A clean print, prepared to be left on a surface.

use ndarray::Zip;
use rand::seq::IndexedRandom;
use ridgepair_core::{Complex32, Grid, Point, Print};
use ridgepair_signal::gaussian_blur;

use crate::noise::Rng;

/// The source of simulated latents.
#[derive(Clone, Debug)]
pub struct Skin {
    /// From 0 in valleys to 1 on ridges, however heavily the print was inked.
    pub(crate) relief: Grid<f32>,
    /// The print's own darkness, 0 on its paper.
    pub(crate) darkness: Grid<f32>,
    pub(crate) area: Grid<f32>,
    inside: Vec<Point>,
}

impl Skin {
    /// `print` has dark ridges, and `area` goes from 0 to 1 where it has them.
    pub fn new(print: &Print, area: Grid<f32>) -> Self {
        let pixels = print.pixels();
        let contrast = gaussian_blur(pixels, 6.0) - pixels;
        let spread = gaussian_blur(contrast.mapv(f32::abs).view(), 10.0);
        let relief = Zip::from(&contrast).and(&spread).map_collect(|contrast, spread| {
            (0.5 + 0.3 * contrast / (spread + 0.01)).clamp(0.0, 1.0)
        });
        let paper =
            gaussian_blur(pixels, 2.0).fold(0.01f32, |lightest, &value| lightest.max(value));
        let darkness = pixels.mapv(|value| (1.0 - value / paper).max(0.0));
        let inside =
            area.points().filter(|(_, share)| **share > 0.5).map(|(point, _)| point).collect();
        Self { relief: Grid::new(relief, 1.0), darkness: Grid::new(darkness, 1.0), area, inside }
    }

    /// The mean of `draws` random points that have ridges: more draws keep nearer the middle.
    pub(crate) fn somewhere(&self, draws: usize, rng: &mut Rng) -> Point {
        let points = (0..draws).filter_map(|_| self.inside.choose(rng));
        let sum: Complex32 = points.map(|point| point.relative_to(Point::default())).sum();
        Point::default().translated(sum / draws as f32)
    }
}
