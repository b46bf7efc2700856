//! Random numbers and random fields.

use std::f32::consts::PI;

use ndarray::s;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use ridgepair_core::{Complex32, Grid, Point};
use ridgepair_signal::{gaussian_blur, smoothstep, upsample_bilinear};

use crate::{Plane, Size};

/// A fast generator whose sequence is the same on every machine.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The generator for one job, named by `path`, so that jobs can run in any order or on any thread.
pub fn seeded(seed: u64, path: &[u64]) -> Rng {
    path.iter().fold(Rng::seed_from_u64(seed), |mut rng, step| {
        Rng::seed_from_u64(rng.random::<u64>() ^ step)
    })
}

/// Short forms of the draws that synthesis makes everywhere.
pub(crate) trait Draw: RngExt + Sized {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random::<f32>()
    }

    /// Uniform in the logarithm, for sizes and strengths.
    fn scale_between(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    fn chance(&mut self, probability: f32) -> bool {
        self.random::<f32>() < probability
    }

    fn normal(&mut self) -> f32 {
        self.sample(StandardNormal)
    }

    fn heading(&mut self) -> Complex32 {
        Complex32::cis(self.between(-PI, PI))
    }

    fn place(&mut self, (rows, columns): Size) -> Point {
        Point::new(self.between(0.0, columns as f32), self.between(0.0, rows as f32))
    }
}

impl Draw for Rng {}

/// Independent values of unit variance.
pub(crate) fn white(size: Size, rng: &mut Rng) -> Plane {
    Plane::from_shape_simple_fn(size, || rng.normal())
}

/// Gaussian noise of about unit variance, with blobs about `2 × sigma` in radius.
pub(crate) fn clouds((rows, columns): Size, sigma: f32, rng: &mut Rng) -> Plane {
    const MARGIN: usize = 4;
    let factor = (sigma as usize).max(1);
    let sigma = sigma / factor as f32;
    let coarse = white((rows / factor + 2 * MARGIN + 1, columns / factor + 2 * MARGIN + 1), rng);
    let smooth = gaussian_blur(coarse.view(), sigma) * (2.0 * PI.sqrt() * sigma).max(1.0);
    if factor == 1 {
        return smooth.slice(s![MARGIN..MARGIN + rows, MARGIN..MARGIN + columns]).to_owned();
    }
    upsample_bilinear(smooth.slice(s![MARGIN.., MARGIN..]), factor, (rows, columns))
}

/// Noise drawn out along `heading`, like wood grain or brush marks.
pub(crate) fn streaks(
    size: Size,
    heading: Complex32,
    length: f32,
    width: f32,
    rng: &mut Rng,
) -> Plane {
    let span = (size.0 + size.1) as f32;
    let noise = Grid::new(
        white(((2.0 * span / width) as usize + 2, (2.0 * span / length) as usize + 2), rng),
        1.0,
    );
    Plane::from_shape_fn(size, |(y, x)| {
        let turned = Complex32::new(x as f32, y as f32) * heading.conj();
        1.5 * noise.sample(Point::new((turned.re + span) / length, (turned.im + span) / width))
    })
}

/// Soft patches, from 0 to 1, that cover about `share` of the plane.
pub(crate) fn patches(size: Size, sigma: f32, share: f32, rng: &mut Rng) -> Plane {
    let share = share.clamp(0.001, 0.999);
    let level = ((1.0 - share) / share).ln() / 1.7;
    clouds(size, sigma, rng).mapv_into(|value| smoothstep(value, level - 0.5, level + 0.5))
}
