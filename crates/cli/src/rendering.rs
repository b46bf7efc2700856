//! Rendering a function of position as an image.

use std::io::Cursor;

use anyhow::Result;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, Pixel};
use ridgepair::{Features, Print};
use ridgepair_core::{Bounds, Complex32, Grid, Point};

/// Returns the bounds of the pixel centres of `print`.
pub fn get_pixel_bounds(print: &Print) -> Bounds {
    let [x, y] = [print.width(), print.height()].map(|length| length as f32 - 1.0);
    Bounds { low: Point::default(), high: Point::new(x, y) }
}

/// Converts a level from 0 to 1 to a byte.
pub fn quantize_level(level: f32) -> u8 {
    (level * 255.0).round() as u8
}

/// Renders an image with one pixel for each pixel of `bounds`.
pub fn render_image<P: Pixel>(
    bounds: Bounds,
    compute_pixel: impl Fn(Point) -> P,
) -> ImageBuffer<P, Vec<P::Subpixel>> {
    let [width, height] = [bounds.size().re, bounds.size().im].map(|span| span.round() as u32 + 1);
    ImageBuffer::from_fn(width, height, |x, y| {
        compute_pixel(bounds.low.translated(Complex32::new(x as f32, y as f32)))
    })
}

/// Renders levels from 0 (black) to 1 (white).
pub fn render_grey(bounds: Bounds, compute_level: impl Fn(Point) -> f32) -> GrayImage {
    render_image(bounds, |point| Luma([quantize_level(compute_level(point))]))
}

/// A grey image that can be sampled anywhere, and is white outside its bounds.
pub struct GreyLayer {
    darkness: Grid<f32>,
}

impl GreyLayer {
    /// The pixels of `print`.
    pub fn from_print(print: &Print) -> Self {
        Self { darkness: Grid::new(1.0 - &print.pixels(), 1.0) }
    }

    /// The enhanced ridges, whose contrast shows their confidence.
    pub fn from_ridges(features: &Features) -> Self {
        let map = &features.ridges.map;
        // Sampling the signed map before clipping it keeps the ridges' edges smooth.
        let darkness = Grid::covering(map.bounds(), 1.0)
            .map_points(|point| (1.5 * map.sample(point)).clamp(0.0, 1.0));
        Self { darkness }
    }

    /// Returns the level at `point`, from 0 (black) to 1 (white).
    pub fn sample_level(&self, point: Point) -> f32 {
        1.0 - self.darkness.sample(point)
    }

    /// Renders its pixels within `bounds`.
    pub fn render(&self, bounds: Bounds) -> GrayImage {
        render_grey(bounds, |point| self.sample_level(point))
    }
}

/// Encodes `image` as PNG.
pub fn encode_png(image: impl Into<DynamicImage>) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
