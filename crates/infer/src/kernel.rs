//! The one matrix product behind every convolution and gradient.
#![allow(unsafe_code)] // Bounds are checked once a product, as checks in the inner loop halve its rate.

use pulp::Simd;

/// The columns computed together.
pub const BLOCK: usize = 16;

/// [`BLOCK`] columns of one row, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Line([f32; BLOCK]);

/// A right-hand matrix, stored as panels of [`BLOCK`] columns.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    lines: Vec<Line>,
    depth: usize,
}

impl Packed {
    /// Packs a matrix that is stored row by row, adding zero columns to fill the last panel.
    pub fn new(matrix: &[f32], columns: usize) -> Self {
        let depth = matrix.len() / columns;
        let mut lines = Vec::with_capacity(depth * columns.div_ceil(BLOCK));
        for first in (0..columns).step_by(BLOCK) {
            lines.extend(matrix.chunks_exact(columns).map(|row| {
                Line(row[first..].first_chunk().copied().unwrap_or_else(|| {
                    std::array::from_fn(|lane| row.get(first + lane).copied().unwrap_or(0.0))
                }))
            }));
        }
        Self { lines, depth }
    }
}

/// A left-hand matrix that is read in place from an image.
///
/// Its element `[row, run × run_length + i]` is `data[rows[row] + runs[run] + i × step]`.
pub struct Gathered<'a> {
    pub data: &'a [f32],
    pub rows: &'a [usize],
    pub runs: &'a [usize],
    pub run_length: usize,
    pub step: usize,
}

/// Makes `buffer` at least this long. Shortening it would mean filling it again later.
pub fn lengthen(buffer: &mut Vec<f32>, length: usize) {
    buffer.resize(length.max(buffer.len()), 0.0);
}

/// Sets the start of `product` to `left × right`. Its rows are padded to a multiple of [`BLOCK`].
pub fn multiply(left: &Gathered, right: &Packed, product: &mut Vec<f32>) {
    let columns = right.lines.len() / right.depth * BLOCK;
    lengthen(product, left.rows.len() * columns);
    pulp::Arch::new().dispatch(Product { left, right, product, columns });
}

struct Product<'a> {
    left: &'a Gathered<'a>,
    right: &'a Packed,
    product: &'a mut [f32],
    columns: usize,
}

impl pulp::WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Gathered { data, rows, runs, run_length, step } = *self.left;
        let furthest =
            |offsets: &[usize]| offsets.iter().fold(0, |furthest, &offset| offset.max(furthest));
        assert_eq!(runs.len() * run_length, self.right.depth);
        assert!(furthest(rows) + furthest(runs) + (run_length - 1) * step < data.len());
        // Tiles are as large as the registers allow: 12 of AVX2's 16, and up to 24 of AVX-512's 32.
        match (BLOCK / S::F32_LANES, self.columns / BLOCK) {
            (1, panels) if panels.is_multiple_of(4) => self.run::<S, 6, 4, 1>(simd),
            (1, panels) if panels.is_multiple_of(3) => self.run::<S, 8, 3, 1>(simd),
            (1, panels) if panels.is_multiple_of(2) => self.run::<S, 8, 2, 1>(simd),
            (1, _) => self.run::<S, 8, 1, 1>(simd),
            (2, _) => self.run::<S, 6, 1, 2>(simd),
            (4, _) => self.run::<S, 6, 1, 4>(simd),
            _ => self.run::<pulp::Scalar, 2, 1, BLOCK>(pulp::Scalar::new()),
        }
    }
}

impl Product<'_> {
    /// Works in tiles of `ROWS` by `PANELS` panels, each of which is `VECTORS` vectors wide.
    #[inline(always)]
    fn run<S: Simd, const ROWS: usize, const PANELS: usize, const VECTORS: usize>(self, simd: S) {
        let groups = self.right.lines.chunks_exact(PANELS * self.right.depth);
        for (first, panels) in (0..).step_by(PANELS * BLOCK).zip(groups) {
            let targets = self.product.chunks_mut(ROWS * self.columns);
            for (rows, target) in self.left.rows.chunks(ROWS).zip(targets) {
                // A short last tile repeats its last row.
                let starts = std::array::from_fn(|row| rows[row.min(rows.len() - 1)]);
                let sums = tile::<S, ROWS, PANELS, VECTORS>(simd, self.left, starts, panels);
                for (row, sums) in target.chunks_exact_mut(self.columns).zip(&sums) {
                    row[first..][..PANELS * BLOCK]
                        .copy_from_slice(bytemuck::cast_slice(sums.as_flattened()));
                }
            }
        }
    }
}

#[inline(always)]
fn tile<S: Simd, const ROWS: usize, const PANELS: usize, const VECTORS: usize>(
    simd: S,
    left: &Gathered,
    starts: [usize; ROWS],
    panels: &[Line],
) -> [[[S::f32s; VECTORS]; PANELS]; ROWS] {
    let mut sums = [[[simd.splat_f32s(0.0); VECTORS]; PANELS]; ROWS];
    let rows = starts.map(|start| left.data.as_ptr().wrapping_add(start));
    let (depth, mut line) = (panels.len() / PANELS, 0);
    for &run in left.runs {
        let mut offset = run;
        for _ in 0..left.run_length {
            let weights: [&[S::f32s]; PANELS] = std::array::from_fn(|panel| {
                // SAFETY: `with_simd` asserted that the runs together are as long as a panel.
                S::as_simd_f32s(&unsafe { panels.get_unchecked(panel * depth + line) }.0).0
            });
            for row in 0..ROWS {
                // SAFETY: `with_simd` asserted that the largest row, run and step stay in `data`.
                let value = simd.splat_f32s(unsafe { *rows[row].add(offset) });
                for panel in 0..PANELS {
                    for vector in 0..VECTORS {
                        let sum = &mut sums[row][panel][vector];
                        *sum = simd.mul_add_e_f32s(value, weights[panel][vector], *sum);
                    }
                }
            }
            (offset, line) = (offset + left.step, line + 1);
        }
    }
    sums
}
