//! What is printed, written, stuck or spilt on a surface.

use rand::RngExt;
use ridgepair_core::{Complex32, Point};
use ridgepair_signal::{gaussian_blur, smoothstep};

use crate::font::Face;
use crate::noise::{Draw, Rng, clouds};
use crate::pen::Pen;
use crate::{Plane, Size};

/// The coverage, from 0 to 1, of one random kind of clutter.
pub(crate) fn random_layer(size: Size, rng: &mut Rng) -> Plane {
    let mut layer = Plane::zeros(size);
    let draw = match rng.random_range(0..20) {
        0..=6 => typed,
        7..=9 => handwriting,
        10..=12 => ruled_lines,
        13 => ruler,
        14..=15 => tape,
        16..=17 => dirt,
        18 => scratches,
        _ => stains,
    };
    draw(&mut layer, rng);
    gaussian_blur(layer.view(), rng.between(0.3, 1.1))
}

/// How many things to draw, for `each_close_up` on 160×160 pixels.
fn count(layer: &Plane, each_close_up: f32) -> usize {
    (each_close_up * layer.len() as f32 / 25_600.0).ceil() as usize
}

/// A point to draw around, a direction, and a distance that reaches past every corner.
fn frame(layer: &Plane, rng: &mut Rng) -> (Point, Complex32, f32) {
    let heading = if rng.chance(0.3) { Complex32::cis(0.05 * rng.normal()) } else { rng.heading() };
    (rng.place(layer.dim()), heading, (layer.nrows() as f32).hypot(layer.ncols() as f32))
}

fn typed(layer: &mut Plane, rng: &mut Rng) {
    let (anchor, heading, reach) = frame(layer, rng);
    let unit = rng.scale_between(14.0, 130.0) / 6.0;
    let boldness = rng.scale_between(0.35, 1.5);
    let right = heading * unit * rng.between(0.6, 1.1);
    let face = Face {
        pen: Pen { width: (unit * boldness).max(1.0), opacity: 1.0 },
        right,
        down: heading * unit * Complex32::new(if rng.chance(0.2) { -0.25 } else { 0.0 }, 1.0),
        advance: 4.8 + boldness * rng.between(1.0, 2.0),
        serifs: rng.chance(0.35),
    };
    let leading = unit * (7.5 + boldness) * rng.scale_between(1.0, 2.0);
    let lines = if rng.chance(0.6) { (reach / leading) as i32 + 1 } else { rng.random_range(0..2) };
    for line in -lines..=lines {
        let origin =
            anchor.translated(heading * Complex32::new(-reach, line as f32 * leading - 3.0 * unit));
        face.write(layer, origin, (2.0 * reach / (right.norm() * face.advance)) as usize + 1, rng);
    }
}

fn handwriting(layer: &mut Plane, rng: &mut Rng) {
    let pen = Pen { width: rng.scale_between(1.5, 12.0), opacity: 1.0 };
    let curl = rng.between(0.06, 0.4);
    for _ in 0..count(layer, rng.between(0.3, 2.0)) {
        let (start, heading, length) =
            (rng.place(layer.dim()), rng.heading(), rng.between(100.0, 500.0));
        pen.wander(layer, start, heading, length, curl, rng);
    }
}

/// Lined or squared paper, a form's boxes, or a bar code.
fn ruled_lines(layer: &mut Plane, rng: &mut Rng) {
    let (anchor, heading, reach) = frame(layer, rng);
    let (bars, squared) = (rng.chance(0.2), rng.chance(0.35));
    let (spacing, width) = (rng.scale_between(18.0, 170.0), rng.scale_between(1.0, 6.0));
    for heading in
        [heading, heading * Complex32::I].into_iter().take(if squared && !bars { 2 } else { 1 })
    {
        let (mut across, end) = if bars { (0.0, 150.0) } else { (-reach, reach) };
        while across < end {
            let width = if bars { rng.between(2.0, 12.0) } else { width };
            let tip = |along: f32| anchor.translated(heading * Complex32::new(along, across));
            Pen { width, opacity: 1.0 }.line(
                layer,
                tip(if bars { -60.0 } else { -reach }),
                tip(end),
            );
            across += if bars { width + rng.between(4.0, 16.0) } else { spacing };
        }
    }
}

fn ruler(layer: &mut Plane, rng: &mut Rng) {
    let (anchor, heading, reach) = frame(layer, rng);
    let pen = Pen { width: rng.between(2.0, 4.5), opacity: 1.0 };
    // Millimetres, half millimetres or sixteenths of an inch.
    let pitch = [19.7, 9.85, 31.25][rng.random_range(0..3)];
    let at = |along: f32, across: f32| anchor.translated(heading * Complex32::new(along, across));
    pen.line(layer, at(-reach, 0.0), at(reach, 0.0));
    let figures = Face {
        pen,
        right: heading * 5.0,
        down: heading * Complex32::I * 6.0,
        advance: 6.0,
        serifs: false,
    };
    for tick in -(reach / pitch) as i32..(reach / pitch) as i32 {
        let along = tick as f32 * pitch;
        pen.line(layer, at(along, 0.0), at(along, if tick % 5 == 0 { 65.0 } else { 40.0 }));
        if tick % 10 == 0 {
            figures.write(layer, at(along - 10.0, 80.0), 1, rng);
        }
    }
}

/// The edge of lifting tape, with bubbles under it.
fn tape(layer: &mut Plane, rng: &mut Rng) {
    let (anchor, heading, _) = frame(layer, rng);
    let (shade, edge) = (rng.between(0.1, 0.6), rng.between(1.0, 5.0));
    let ragged = clouds(layer.dim(), 3.0, rng) * rng.between(0.0, 1.5);
    for ((y, x), cover) in layer.indexed_iter_mut() {
        let across = (Point::new(x as f32, y as f32).relative_to(anchor) * heading.conj()).im
            + ragged[[y, x]];
        *cover = smoothstep(across.abs(), edge, 0.0).max(if across > 0.0 { shade } else { 0.0 });
    }
    let rim = Pen { width: 2.0, opacity: 0.8 };
    for _ in 0..rng.random_range(0..=count(layer, 1.0)) {
        let (centre, radius) = (rng.place(layer.dim()), rng.scale_between(4.0, 40.0));
        let on_rim = |step: u8| {
            centre.translated(Complex32::from_polar(
                radius,
                f32::from(step) * std::f32::consts::TAU / 20.0,
            ))
        };
        (0..20).for_each(|step| rim.line(layer, on_rim(step), on_rim(step + 1)));
    }
}

fn dirt(layer: &mut Plane, rng: &mut Rng) {
    let largest = rng.scale_between(3.0, 16.0);
    for _ in 0..count(layer, rng.scale_between(30.0, 1500.0) / largest) {
        let place = rng.place(layer.dim());
        let pen = Pen { width: rng.scale_between(1.0, largest), opacity: rng.between(0.4, 1.0) };
        pen.line(layer, place, place.translated(rng.heading() * rng.between(0.0, pen.width)));
    }
}

fn scratches(layer: &mut Plane, rng: &mut Rng) {
    let (common, spread) = (rng.heading(), rng.scale_between(0.05, 3.0));
    for _ in 0..count(layer, rng.scale_between(3.0, 50.0)) {
        let pen = Pen { width: rng.between(0.8, 3.0), opacity: rng.between(0.3, 1.0) };
        let (start, heading) =
            (rng.place(layer.dim()), common * Complex32::cis(spread * rng.normal()));
        pen.wander(layer, start, heading, rng.between(20.0, 200.0), 0.02, rng);
    }
}

fn stains(layer: &mut Plane, rng: &mut Rng) {
    let (level, edge) = (rng.between(0.4, 1.3), rng.scale_between(0.03, 0.6));
    let shape = clouds(layer.dim(), rng.scale_between(6.0, 40.0), rng)
        + 0.1 * clouds(layer.dim(), 2.0, rng);
    *layer = shape.mapv_into(|height| smoothstep(height, level, level + edge));
}
