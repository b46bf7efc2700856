//! 3×3 convolution with a quarter of the multiplications, by Winograd's F(4×4, 3×3).
//!
//! A tile of 6×6 inputs is transformed, each of its 36 places goes through one matrix product over
//! the channels, and a second transform gives 4×4 outputs (Lavin and Gray, 2016).

use pulp::Simd;

use crate::LayerSpec;
use crate::band::{Band, Plan};
use crate::kernel::{BLOCK, Gathered, Packed, lengthen, multiply};

/// Outputs along the side of a tile.
pub const TILE: usize = 4;
/// Inputs along it.
const SPAN: usize = 6;
const PLACES: usize = SPAN * SPAN;
/// Tiles multiplied at once: enough to repay reading the weights, and few enough for the cache.
const BATCH: usize = 24;
/// With fewer channels than this, the transforms cost more than they save.
const LEAST_CHANNELS: usize = 32;

/// Whether a layer can be run this way, and gains by it.
pub fn suits(spec: &LayerSpec) -> bool {
    let is_wide = |channels: usize| channels >= LEAST_CHANNELS && channels.is_multiple_of(BLOCK);
    spec.kernel == 3 && spec.stride == 1 && is_wide(spec.inputs) && is_wide(spec.outputs)
}

/// A layer's transformed weights: a matrix for each place of a tile.
#[derive(Clone, Debug)]
pub struct Winograd(Vec<Packed>);

/// Buffers that the bands of one thread share.
#[derive(Default)]
pub struct Scratch {
    transformed: Vec<f32>,
    products: Vec<Vec<f32>>,
}

/// A tile's image, and its first output. With dilation its outputs lie that far apart.
#[derive(Clone, Copy)]
struct Tile {
    image: usize,
    row: usize,
    column: usize,
}

impl Winograd {
    /// `weights` are those of a layer that it [`suits`].
    pub fn new(spec: &LayerSpec, weights: &[f32]) -> Self {
        const G: [[f32; 3]; SPAN] = [
            [1.0 / 4.0, 0.0, 0.0],
            [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
            [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
            [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
            [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
            [0.0, 0.0, 1.0],
        ];
        let blend = |[a, b, c]: [f32; 3], thirds: &[f32]| {
            let third = |index: usize| &thirds[index * thirds.len() / 3..][..thirds.len() / 3];
            let all = third(0).iter().zip(third(1)).zip(third(2));
            Vec::from_iter(all.map(|((first, second), last)| a * first + b * second + c * last))
        };
        let matrices = G.into_iter().flat_map(|down| {
            let row = blend(down, weights);
            G.map(|across| Packed::new(&blend(across, &row), spec.outputs))
        });
        Self(matrices.collect())
    }

    /// Sets the start of `product` to the convolution of `band`, pixel by pixel.
    pub fn convolve(
        &self,
        plan: &Plan,
        input: &[f32],
        band: &Band,
        Scratch { transformed, products }: &mut Scratch,
        product: &mut Vec<f32>,
    ) {
        let LayerSpec { inputs, outputs, dilation, .. } = *plan.spec;
        let firsts = |from: usize, to: usize| {
            (from..to).filter(move |index| (index - from) % (TILE * dilation) < dilation)
        };
        let mut tiles = Vec::new();
        for image in band.images.clone() {
            for row in firsts(band.rows.start, band.rows.end) {
                tiles.extend(firsts(0, plan.columns()).map(|column| Tile { image, row, column }));
            }
        }
        lengthen(product, band.lines() * plan.columns() * outputs);
        products.resize(PLACES, Vec::new());
        // Even batches, each a whole number of the kernel's six rows.
        let batch = tiles.len().div_ceil(tiles.len().div_ceil(BATCH)).next_multiple_of(6);
        for tiles in tiles.chunks(batch) {
            lengthen(transformed, tiles.len() * PLACES * inputs);
            pulp::Arch::new().dispatch(Inward { plan, tiles, input, transformed });
            let rows = Vec::from_iter((0..tiles.len()).map(|tile| tile * PLACES * inputs));
            for (place, (weights, product)) in self.0.iter().zip(&mut *products).enumerate() {
                let (data, runs) = (transformed.as_slice(), &[place * inputs]);
                let left = Gathered { data, rows: &rows, runs, run_length: inputs, step: 1 };
                multiply(&left, weights, product);
            }
            pulp::Arch::new().dispatch(Outward { plan, band, tiles, products, product });
        }
    }
}

/// `factor × a + b`.
#[inline(always)]
fn scaled<S: Simd>(simd: S, factor: f32, a: S::f32s, b: S::f32s) -> S::f32s {
    simd.mul_add_e_f32s(simd.splat_f32s(factor), a, b)
}

/// The transform of inputs, into `[tile, place, channel]`.
struct Inward<'a> {
    plan: &'a Plan<'a>,
    tiles: &'a [Tile],
    input: &'a [f32],
    transformed: &'a mut [f32],
}

impl Inward<'_> {
    #[inline(always)]
    fn line<S: Simd>(simd: S, [a, b, c, d, e, f]: [S::f32s; SPAN]) -> [S::f32s; SPAN] {
        let (even, odd) = (scaled(simd, -4.0, c, e), scaled(simd, -4.0, b, d));
        let (near_even, near_odd) = (simd.sub_f32s(e, c), simd.sub_f32s(d, b));
        [
            scaled(simd, 4.0, a, scaled(simd, -5.0, c, e)),
            simd.add_f32s(even, odd),
            simd.sub_f32s(even, odd),
            scaled(simd, 2.0, near_odd, near_even),
            scaled(simd, -2.0, near_odd, near_even),
            scaled(simd, 4.0, b, scaled(simd, -5.0, d, f)),
        ]
    }
}

impl pulp::WithSimd for Inward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Plan { spec, height, width, .. } = *self.plan;
        let (vectors, zero) = (spec.inputs / S::F32_LANES, simd.splat_f32s(0.0));
        let (input, padding) = (S::as_simd_f32s(self.input).0, vec![zero; vectors]);
        let targets = S::as_mut_simd_f32s(self.transformed).0.chunks_exact_mut(PLACES * vectors);
        for (tile, target) in self.tiles.iter().zip(targets) {
            let tap = |first: usize, index: usize, length: usize| {
                (first + index * spec.dilation).checked_sub(spec.padding).filter(|&at| at < length)
            };
            let mut pixels = [[&padding[..vectors]; SPAN]; SPAN];
            for (row, pixels) in pixels.iter_mut().enumerate() {
                let Some(y) = tap(tile.row, row, height) else { continue };
                for (column, pixel) in pixels.iter_mut().enumerate() {
                    let Some(x) = tap(tile.column, column, width) else { continue };
                    *pixel = &input[((tile.image * height + y) * width + x) * vectors..][..vectors];
                }
            }
            for vector in 0..vectors {
                let mut rows = [[zero; SPAN]; SPAN];
                for (row, pixels) in rows.iter_mut().zip(&pixels) {
                    *row = Self::line(simd, std::array::from_fn(|column| pixels[column][vector]));
                }
                for column in 0..SPAN {
                    let line = Self::line(simd, std::array::from_fn(|row| rows[row][column]));
                    for (row, value) in line.into_iter().enumerate() {
                        target[(row * SPAN + column) * vectors + vector] = value;
                    }
                }
            }
        }
    }
}

/// The transform of products, into the band's pixels.
struct Outward<'a> {
    plan: &'a Plan<'a>,
    band: &'a Band,
    tiles: &'a [Tile],
    products: &'a [Vec<f32>],
    product: &'a mut [f32],
}

impl Outward<'_> {
    #[inline(always)]
    fn line<S: Simd>(simd: S, [a, b, c, d, e, f]: [S::f32s; SPAN]) -> [S::f32s; TILE] {
        let (even, odd) = (simd.add_f32s(b, c), simd.sub_f32s(b, c));
        let (far_even, far_odd) = (simd.add_f32s(d, e), simd.sub_f32s(d, e));
        [
            simd.add_f32s(simd.add_f32s(a, even), far_even),
            scaled(simd, 2.0, far_odd, odd),
            scaled(simd, 4.0, far_even, even),
            simd.add_f32s(scaled(simd, 8.0, far_odd, odd), f),
        ]
    }
}

impl pulp::WithSimd for Outward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Band { images, rows }, columns) = (self.band, self.plan.columns());
        let (dilation, vectors) = (self.plan.spec.dilation, self.plan.spec.outputs / S::F32_LANES);
        let target = S::as_mut_simd_f32s(self.product).0;
        for (index, tile) in self.tiles.iter().enumerate() {
            let places: [&[S::f32s]; PLACES] = std::array::from_fn(|place| {
                &S::as_simd_f32s(&self.products[place]).0[index * vectors..][..vectors]
            });
            let line = (tile.image - images.start) * rows.len() + tile.row - rows.start;
            let first = line * columns + tile.column;
            let [height, width] =
                [rows.end - tile.row, columns - tile.column].map(|left| left.div_ceil(dilation));
            for vector in 0..vectors {
                let mut halfway = [[simd.splat_f32s(0.0); TILE]; SPAN];
                for (row, places) in halfway.iter_mut().zip(places.as_chunks::<SPAN>().0) {
                    *row = Self::line(simd, std::array::from_fn(|column| places[column][vector]));
                }
                #[expect(clippy::needless_range_loop, reason = "it picks a column of every row")]
                for column in 0..TILE.min(width) {
                    let line = Self::line(simd, std::array::from_fn(|row| halfway[row][column]));
                    for (row, value) in line.into_iter().enumerate().take(height) {
                        let pixel = first + (row * columns + column) * dilation;
                        target[pixel * vectors + vector] = value;
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array4, ArrayView4, indices, s};

    use super::*;
    use crate::Layer;

    #[test]
    fn tiles_give_the_plain_sum_at_any_size_dilation_and_padding() {
        let wave = |index: usize| (index as f32 * 0.731).sin();
        for (images, height, width, dilation, padding) in [
            (1, 1, 1, 1, 1),
            (3, 6, 6, 1, 0),
            (2, 9, 7, 2, 2),
            (1, 29, 51, 3, 3),
            (1, 13, 99, 1, 2),
        ] {
            let spec = LayerSpec { dilation, padding, ..LayerSpec::convolution(3, 32, 48) };
            assert!(suits(&spec));
            let weights =
                Vec::from_iter((0..9 * 32 * 48).map(|index| 0.1 * wave(index * index % 997)));
            let input =
                Array4::from_shape_fn((images, height, width, 32), |(image, y, x, channel)| {
                    wave(image + 3 * y * y + 7 * x + 11 * channel)
                });
            let layer = Layer::new(spec, weights.clone(), vec![0.0; 48]).unwrap();
            let weights = ArrayView4::from_shape((3, 3, 32, 48), &weights).unwrap();
            let found = layer.forward(input.view(), None).unwrap();
            for ((image, y, x, output), found) in found.indexed_iter() {
                let taps = indices((3, 3)).into_iter().filter_map(|(row, column)| {
                    let y = (y + row * dilation).checked_sub(padding).filter(|&y| y < height)?;
                    let x = (x + column * dilation).checked_sub(padding).filter(|&x| x < width)?;
                    Some(input.slice(s![image, y, x, ..]).dot(&weights.slice(s![
                        row,
                        column,
                        ..,
                        output
                    ])))
                });
                assert!((found - taps.sum::<f32>()).abs() < 1e-4, "{height}×{width} at {y}, {x}");
            }
        }
    }
}
