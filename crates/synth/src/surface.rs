//! What a latent is left on.

use std::f32::consts::TAU;

use ndarray::ArrayView2;
use rand::RngExt;
use rand::seq::IndexedRandom;
use ridgepair_core::{Complex32, Print};
use ridgepair_signal::smoothstep;

use crate::noise::{Draw, Rng, clouds, patches, streaks};
use crate::{Plane, Size};

/// A texture of about zero mean and unit variance, of a random kind.
pub(crate) fn random_texture(size: Size, photographs: &[Print], rng: &mut Rng) -> Plane {
    let kind = rng.random_range(0..20);
    if let Some(photograph) = photographs.choose(rng).filter(|_| kind < 6) {
        let crop = random_crop(photograph.pixels(), size, rng);
        return (&crop - crop.mean().unwrap_or(0.0)) / (crop.std(0.0) + 0.03);
    }
    match kind {
        0..=1 | 6..=9 => grain(size, rng),
        2..=3 | 10..=12 => wood(size, rng),
        4 | 13..=14 => halftone(size, rng),
        15..=16 => weave(size, rng),
        17 => leather(size, rng),
        18 => engraving(size, rng),
        _ => clouds(size, rng.scale_between(4.0, 30.0), rng),
    }
}

/// Part of a photograph, turned and rescaled, and mirrored at its edges.
pub(crate) fn random_crop(photograph: ArrayView2<f32>, size: Size, rng: &mut Rng) -> Plane {
    let (start, step) = (rng.place(photograph.dim()), rng.heading() * rng.scale_between(0.3, 1.4));
    let fold = |place: f32, length: usize| {
        let last = (length as f32 - 1.001).max(1e-3);
        let turns = (place / (2.0 * last)).abs();
        last * (1.0 - (2.0 * (turns - turns as i32 as f32) - 1.0).abs())
    };
    Plane::from_shape_fn(size, |(y, x)| {
        let point = start.translated(step * Complex32::new(x as f32, y as f32));
        let (x, y) = (fold(point.x, photograph.ncols()), fold(point.y, photograph.nrows()));
        let at = |row: usize, column: usize| {
            photograph.get((y as usize + row, x as usize + column)).copied().unwrap_or(0.5)
        };
        let (across, down) = (x - x as i32 as f32, y - y as i32 as f32);
        let along = |row| at(row, 0) + across * (at(row, 1) - at(row, 0));
        along(0) + down * (along(1) - along(0))
    })
}

/// Paper, plaster or paint: noise at several scales.
fn grain(size: Size, rng: &mut Rng) -> Plane {
    let finest = rng.scale_between(0.6, 2.5);
    0.8 * clouds(size, finest, rng) + rng.between(0.1, 0.7) * clouds(size, 3.0 * finest, rng)
}

/// Wood, or brushed metal.
fn wood(size: Size, rng: &mut Rng) -> Plane {
    let (heading, width) = (rng.heading(), rng.scale_between(1.5, 7.0));
    0.8 * streaks(size, heading, rng.scale_between(15.0, 200.0), width, rng)
        + 0.5 * streaks(size, heading, 150.0, 4.0 * width, rng)
}

/// `cos` of the distance along `heading`, with a period of `pitch`, shifted by `bend` pixels.
fn grating(heading: Complex32, pitch: f32, bend: &Plane) -> Plane {
    Plane::from_shape_fn(bend.dim(), |(y, x)| {
        ((x as f32 * heading.re + y as f32 * heading.im + bend[[y, x]]) * TAU / pitch).cos()
    })
}

fn halftone(size: Size, rng: &mut Rng) -> Plane {
    let (heading, pitch, flat) = (rng.heading(), rng.scale_between(3.0, 12.0), Plane::zeros(size));
    let screen = grating(heading, pitch, &flat) + grating(heading * Complex32::I, pitch, &flat);
    (screen + rng.between(0.2, 1.0) * clouds(size, 30.0, rng))
        .mapv_into(|level| 2.4 * smoothstep(level, -0.8, 0.8) - 1.2)
}

fn weave(size: Size, rng: &mut Rng) -> Plane {
    let (heading, pitch) = (rng.heading(), rng.scale_between(4.0, 22.0));
    let warp = grating(heading, pitch, &clouds(size, 10.0, rng));
    let weft =
        grating(heading * Complex32::I, pitch * rng.between(0.7, 1.4), &clouds(size, 10.0, rng));
    rng.between(0.0, 1.0) * &warp * &weft + 0.7 * (warp + weft) + 0.5 * clouds(size, 1.0, rng)
}

/// A net of creases.
fn leather(size: Size, rng: &mut Rng) -> Plane {
    clouds(size, rng.scale_between(2.5, 9.0), rng)
        .mapv_into(|height| 2.8 * smoothstep(height.abs(), 0.0, 0.6) - 2.1)
}

/// The security lines of a banknote or cheque, which are more regular than any ridges.
fn engraving(size: Size, rng: &mut Rng) -> Plane {
    let heading = rng.heading();
    let sway = grating(heading * Complex32::I, rng.between(30.0, 150.0), &Plane::zeros(size))
        * rng.between(0.0, 8.0);
    let lines = grating(heading, rng.scale_between(3.5, 20.0), &sway)
        .mapv_into(|level| 1.0 - 2.5 * smoothstep(level, 0.0, 1.0));
    lines * patches(size, 60.0, 0.7, rng)
}
