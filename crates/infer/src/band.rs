//! Cuts a convolution into bands that fit in the cache, and lays each out for the kernel.

use std::ops::Range;

use crate::{LayerSpec, winograd};

/// About how many output pixels a band holds.
const BAND_PIXELS: usize = 384;

/// Some rows of one image's convolution, or all rows of several small images.
#[derive(Clone, Debug)]
pub struct Band {
    pub images: Range<usize>,
    pub rows: Range<usize>,
}

impl Band {
    /// The rows of all its images together.
    pub fn lines(&self) -> usize {
        self.images.len() * self.rows.len()
    }
}

/// A convolution over a batch of a certain size.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub spec: &'a LayerSpec,
    pub images: usize,
    pub height: usize,
    pub width: usize,
}

/// A band's input with its padding, and where the convolution's rows start in it.
#[derive(Default)]
pub struct Padded {
    pub data: Vec<f32>,
    pub line_starts: Vec<usize>,
}

impl Plan<'_> {
    pub fn rows(&self) -> usize {
        self.spec.convolved(self.height)
    }

    pub fn columns(&self) -> usize {
        self.spec.convolved(self.width)
    }

    /// Values between the inputs of neighbouring outputs.
    pub fn pixel_step(&self) -> usize {
        self.spec.stride * self.spec.inputs
    }

    fn padded_row(&self) -> usize {
        (self.width + 2 * self.spec.padding) * self.spec.inputs
    }

    /// Bands in output order. Each starts on an even row, so that pooling stays within one, and
    /// holds whole tiles if the layer has any.
    pub fn bands(&self) -> Vec<Band> {
        let tiled = winograd::suits(self.spec);
        let unit = if tiled { winograd::TILE * self.spec.dilation } else { 2 };
        let rows = BAND_PIXELS.div_ceil(self.columns()).next_multiple_of(unit);
        let images = (rows / self.rows()).max(1);
        let pieces = |length: usize, size: usize| {
            (0..length).step_by(size).map(move |start| start..length.min(start + size))
        };
        pieces(self.images, images)
            .flat_map(|images| {
                pieces(self.rows(), rows).map(move |rows| Band { images: images.clone(), rows })
            })
            .collect()
    }

    /// The offsets of the contiguous runs that one output reads, and their length.
    pub fn runs(&self) -> (Vec<usize>, usize) {
        let LayerSpec { kernel, dilation, inputs, .. } = *self.spec;
        let rows = (0..kernel).map(|row| row * dilation * self.padded_row());
        if dilation == 1 {
            return (rows.collect(), kernel * inputs);
        }
        (
            rows.flat_map(|row| (0..kernel).map(move |tap| row + tap * dilation * inputs))
                .collect(),
            inputs,
        )
    }

    /// Copies what `band` reads into `padded`.
    pub fn pad(&self, input: &[f32], band: &Band, padded: &mut Padded) {
        let spec = self.spec;
        let (row_length, margin) = (self.width * spec.inputs, spec.padding * spec.inputs);
        let data = &mut padded.data;
        data.clear();
        padded.line_starts.clear();
        for image in band.images.clone() {
            let first = data.len();
            let starts =
                (0..band.rows.len()).map(|row| first + row * spec.stride * self.padded_row());
            padded.line_starts.extend(starts);
            for row in
                band.rows.start * spec.stride..(band.rows.end - 1) * spec.stride + spec.reach()
            {
                let end = data.len() + self.padded_row();
                if let Some(y) = row.checked_sub(spec.padding).filter(|&y| y < self.height) {
                    data.resize(data.len() + margin, 0.0);
                    data.extend_from_slice(
                        &input[(image * self.height + y) * row_length..][..row_length],
                    );
                }
                data.resize(end, 0.0);
            }
        }
    }
}
