//! Orientation from gradients.

use ridgepair_core::{OrientationField, Print, Ridges};
use ridgepair_signal::estimate_block_orientation;

/// The standard deviation of the averaging window, in blocks.
const WINDOW_SIGMA: f32 = 0.8;

/// The orientation of each 8×8 block of a clean print, weighted by its coherence.
pub fn estimate_orientation(print: &Print) -> OrientationField {
    estimate_block_orientation(print.pixels(), Ridges::FIELD_STEP, WINDOW_SIGMA)
}
