//! The images that `inspect` writes.

use anyhow::Result;
use image::{Rgb, RgbImage};
use imageproc::drawing::{draw_antialiased_line_segment_mut, draw_hollow_circle_mut};
use imageproc::pixelops::interpolate;
use ridgepair::{Features, Minutia, Print};
use ridgepair_core::{Bounds, Complex32, Grid, Orientation, OrientationField, Point};
use ridgepair_enhance::{Stft, compute_coherence};
use ridgepair_io::to_png;
use ridgepair_orientation::{Singularity, SingularityKind};

use crate::rendering::{
    GreyLayer, encode_png, get_pixel_bounds, quantize_level, render_grey, render_image,
};

/// The file names of the results of [`render_print_images`].
pub const PRINT_IMAGES: [&str; 3] = ["print.png", "stft.png", "coherence.png"];
/// The file names of the results of [`render_feature_images`].
pub const FEATURE_IMAGES: [&str; 6] =
    ["ridges.png", "quality.png", "region.png", "orientation.png", "fomfe.png", "minutiae.png"];

const BLUE: Rgb<u8> = Rgb([0, 114, 178]);
const RED: Rgb<u8> = Rgb([226, 24, 60]);
const GREEN: Rgb<u8> = Rgb([0, 140, 70]);

/// Renders the images that need no features.
pub fn render_print_images(print: &Print) -> Result<[Vec<u8>; 3]> {
    let ridges = Stft::default().compute_ridges(print);
    Ok([
        to_png(print.pixels())?,
        render_ridge_map(get_pixel_bounds(print), &ridges.map)?,
        to_png(compute_coherence(print).view())?,
    ])
}

/// Renders each stage of `features`.
pub fn render_feature_images(
    print: &Print,
    Features { ridges, model_orientation, minutiae, .. }: &Features,
    singularities: &[Singularity],
) -> Result<[Vec<u8>; 6]> {
    let (bounds, layer) = (get_pixel_bounds(print), GreyLayer::from_print(print));
    let background = render_image(bounds, |point| {
        Rgb([quantize_level(0.62 + 0.38 * layer.sample_level(point)); 3])
    });
    let mut model = draw_orientation_field(background.clone(), model_orientation);
    singularities.iter().for_each(|singularity| draw_singularity(&mut model, singularity));
    let is_foreground = |point| ridges.orientation.nearest(point).is_some_and(has_orientation);
    Ok([
        render_ridge_map(bounds, &ridges.map)?,
        encode_png(render_grey(bounds, |point| ridges.quality.sample(point)))?,
        encode_png(render_grey(bounds, |point| is_foreground(point).into()))?,
        encode_png(draw_orientation_field(background.clone(), &ridges.orientation))?,
        encode_png(model)?,
        encode_png(draw_minutiae(background, minutiae))?,
    ])
}

fn render_ridge_map(bounds: Bounds, map: &Grid<f32>) -> Result<Vec<u8>> {
    encode_png(render_grey(bounds, |point| 0.5 - 0.5 * map.sample(point)))
}

fn has_orientation(vector: &Complex32) -> bool {
    vector.norm_sqr() > 0.0
}

fn round_to_pixel(point: Point) -> (i32, i32) {
    (point.x.round() as i32, point.y.round() as i32)
}

fn draw_line(canvas: &mut RgbImage, start: Point, end: Point, colour: Rgb<u8>) {
    let [start, end] = [start, end].map(round_to_pixel);
    draw_antialiased_line_segment_mut(canvas, start, end, colour, interpolate);
}

/// Draws a segment at every second sample, which leaves room for segments long enough to read.
fn draw_orientation_field(mut canvas: RgbImage, field: &OrientationField) -> RgbImage {
    for ((row, column), vector) in field.values.indexed_iter() {
        if row % 2 == 0 && column % 2 == 0 && has_orientation(vector) {
            let centre = field.position(row, column);
            let offset = Complex32::from_polar(7.0, Orientation::from_doubled(*vector).radians());
            draw_line(&mut canvas, centre.translated(-offset), centre.translated(offset), BLUE);
        }
    }
    canvas
}

/// Draws a ring for a core and a triangle for a delta.
fn draw_singularity(canvas: &mut RgbImage, &Singularity { kind, position }: &Singularity) {
    for radius in 9..12 {
        match kind {
            SingularityKind::Core => {
                draw_hollow_circle_mut(canvas, round_to_pixel(position), radius, RED)
            }
            SingularityKind::Delta => {
                let vertices = [-90f32, 30.0, 150.0, -90.0].map(|degrees| {
                    position.translated(Complex32::from_polar(
                        1.3 * radius as f32,
                        degrees.to_radians(),
                    ))
                });
                vertices.windows(2).for_each(|ends| draw_line(canvas, ends[0], ends[1], GREEN));
            }
        }
    }
}

/// Draws each minutia in a colour from blue (reliability 0) to red (1).
fn draw_minutiae(mut canvas: RgbImage, minutiae: &[Minutia]) -> RgbImage {
    for &Minutia { position, direction, reliability } in minutiae {
        let (unit, colour) = (direction.unit_vector(), interpolate(RED, BLUE, reliability));
        for radius in 4..6 {
            draw_hollow_circle_mut(&mut canvas, round_to_pixel(position), radius, colour);
        }
        draw_line(
            &mut canvas,
            position.translated(unit * 5.0),
            position.translated(unit * 16.0),
            colour,
        );
    }
    canvas
}
