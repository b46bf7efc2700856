//! WSQ's fixed tree of subbands, and the image's reconstruction from its leaves.

use super::filter_bank::FilterBank;
use super::huffman::Layout;

pub const SUBBANDS: usize = 64;
/// Like NBIS, the decoder reconstructs only these, whatever the table says of the last four.
const USED_SUBBANDS: usize = 60;

/// How one subband's coefficients were put into bins.
#[derive(Clone, Copy)]
pub struct Quantizer {
    /// Where in its bin a coefficient is put back, as a fraction from the outer edge.
    pub centre: f32,
    /// Zero for a subband that was left out.
    pub bin_width: f32,
    pub zero_bin_width: f32,
}

impl Quantizer {
    fn value(self, bin: i32) -> f32 {
        let magnitude =
            self.bin_width * (bin.abs() as f32 - self.centre) + self.zero_bin_width / 2.0;
        bin.signum() as f32 * magnitude
    }
}

/// One side of a rectangle of the frequency plane.
#[derive(Clone, Copy)]
struct Side {
    length: usize,
    /// Decimating the upper half of a band mirrors its spectrum, so its own upper half is what then
    /// passes the lowpass filter.
    is_mirrored: bool,
}

impl Side {
    /// The half with the lower frequencies (0) or the higher (1).
    fn half(self, index: usize) -> Self {
        let is_lowpass = (index == 1) == self.is_mirrored;
        Self { length: (self.length + usize::from(is_lowpass)) / 2, is_mirrored: index == 1 }
    }

    /// Puts things in order of frequency into the order lowpass, highpass.
    fn by_filter<T>(self, lower: T, higher: T) -> [T; 2] {
        if self.is_mirrored { [higher, lower] } else { [lower, higher] }
    }
}

/// A rectangle of the frequency plane. A depth-first walk meets the subbands in the file's order.
pub struct Tree {
    x: Side,
    y: Side,
    content: Content,
}

enum Content {
    Omitted,
    Coded(Quantizer),
    /// Has a quantizer, so the file may hold its coefficients, but is not reconstructed.
    Ignored,
    /// Row by row, lowest frequencies first.
    Quarters(Box<[Tree; 4]>),
}

/// Whether the rectangle reached by this sequence of quarters is split again.
fn is_split(path: &[usize]) -> bool {
    matches!(path, [] | [_] | [0, 0..=2] | [0, 0..=2, _] | [0, 0, 0, 0])
}

impl Tree {
    pub fn new(width: usize, height: usize, quantizers: &[Quantizer; SUBBANDS]) -> Self {
        let side = |length| Side { length, is_mirrored: false };
        Self::build(side(width), side(height), &[], &mut quantizers.iter().copied().enumerate())
    }

    fn build(
        x: Side,
        y: Side,
        path: &[usize],
        leaves: &mut impl Iterator<Item = (usize, Quantizer)>,
    ) -> Self {
        let content = if is_split(path) {
            Content::Quarters(Box::new(std::array::from_fn(|quarter| {
                let path = [path, &[quarter]].concat();
                Self::build(x.half(quarter % 2), y.half(quarter / 2), &path, leaves)
            })))
        } else {
            match leaves.next().filter(|(_, quantizer)| quantizer.bin_width != 0.0) {
                Some((..USED_SUBBANDS, quantizer)) => Content::Coded(quantizer),
                Some(_) => Content::Ignored,
                None => Content::Omitted,
            }
        };
        Self { x, y, content }
    }

    fn area(&self) -> usize {
        self.x.length * self.y.length
    }

    pub fn compute_layout(&self) -> Layout {
        let mut layout = Layout { subband_ends: Vec::new(), max_count: 0 };
        self.extend_layout(&mut layout);
        layout
    }

    fn extend_layout(&self, layout: &mut Layout) {
        match &self.content {
            Content::Omitted => {}
            Content::Ignored => layout.max_count += self.area(),
            Content::Coded(_) => {
                layout.max_count += self.area();
                layout.subband_ends.push(layout.max_count);
            }
            Content::Quarters(quarters) => {
                quarters.iter().for_each(|quarter| quarter.extend_layout(layout));
            }
        }
    }

    /// The number of coefficients that are reconstructed.
    fn coded_count(&self) -> usize {
        match &self.content {
            Content::Omitted | Content::Ignored => 0,
            Content::Coded(_) => self.area(),
            Content::Quarters(quarters) => quarters.iter().map(Self::coded_count).sum(),
        }
    }

    /// This rectangle's samples, row by row. Takes [`Self::coded_count`] numbers off `bins`.
    pub fn reconstruct(&self, bins: &mut &[i32], filters: &FilterBank) -> Vec<f32> {
        match &self.content {
            Content::Coded(quantizer) => {
                let (own, rest) = bins.split_at(self.area());
                *bins = rest;
                own.iter().map(|&bin| quantizer.value(bin)).collect()
            }
            Content::Quarters(quarters) if self.coded_count() > 0 => {
                let parts = quarters.each_ref().map(|quarter| quarter.reconstruct(bins, filters));
                let [left, right] = [0, 1].map(|column| {
                    let bands = self.y.by_filter(&parts[column][..], &parts[column + 2][..]);
                    filters.join_vertically(bands, self.x.half(column).length, self.y.length)
                });
                let bands = self.x.by_filter(&left[..], &right[..]);
                filters.join_horizontally(bands, self.x.length, self.y.length)
            }
            Content::Omitted | Content::Ignored | Content::Quarters(_) => vec![0.0; self.area()],
        }
    }
}
