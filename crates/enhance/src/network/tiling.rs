//! Runs the enhancement network in tiles, which bounds its memory.

use ndarray::{Array4, ArrayView3, ArrayViewMut3, s};
use ridgepair_infer::{Error, Network};

use super::outputs::{Outputs, SIZE_MULTIPLE};

/// The side of a tile, in pixels.
const TILE_SIZE: usize = 1280;
/// The maximum margin, which bounds the memory of a network with a very large receptive field.
const MAX_MARGIN: usize = TILE_SIZE;
/// Tiles start at multiples of this, so that Winograd blocks align at every scale.
const MARGIN_MULTIPLE: usize = 4 * SIZE_MULTIPLE;

/// Runs `network` on `input`, with a margin around each tile that covers the receptive field.
pub(super) fn run_tiled(network: &Network, input: ArrayView3<f32>) -> Result<Outputs, Error> {
    let margin = network.compute_tile_margin().min(MAX_MARGIN).next_multiple_of(MARGIN_MULTIPLE);
    let (height, width, channels) = input.dim();
    let mut outputs = Outputs::zeros(height, width);
    for (top, left) in (0..height)
        .step_by(TILE_SIZE)
        .flat_map(|y| (0..width).step_by(TILE_SIZE).map(move |x| (y, x)))
    {
        let (y, x) = (top.saturating_sub(margin), left.saturating_sub(margin));
        let (bottom, right) = (height.min(top + TILE_SIZE), width.min(left + TILE_SIZE));
        let source =
            input.slice(s![y..height.min(bottom + margin), x..width.min(right + margin), ..]);
        let (rows, columns, _) = source.dim();
        let [padded_rows, padded_columns] =
            [rows, columns].map(|size| size.next_multiple_of(SIZE_MULTIPLE));
        let mut tile = Array4::zeros((1, padded_rows, padded_columns, channels));
        copy_rows(source, tile.slice_mut(s![0, ..rows, ..columns, ..]));
        for (result, (step, output)) in
            network.run(tile.view())?.iter().zip(outputs.with_steps_mut())
        {
            let [top, left, bottom, right, y, x] =
                [top, left, bottom, right, y, x].map(|pixels| pixels.div_ceil(step));
            copy_rows(
                result.slice(s![0, top - y..bottom - y, left - x..right - x, ..]),
                output.slice_mut(s![top..bottom, left..right, ..]),
            );
        }
    }
    Ok(outputs)
}

/// `assign` row by row, which is faster when the last axis is short.
fn copy_rows(source: ArrayView3<f32>, mut target: ArrayViewMut3<f32>) {
    target
        .outer_iter_mut()
        .zip(source.outer_iter())
        .for_each(|(mut target, source)| target.assign(&source));
}
