//! The raw outputs of the enhancement network.

use ndarray::Array3;
use ridgepair_core::Ridges;

/// The network downsamples by 2 four times, so its input sides are multiples of this.
pub(super) const SIZE_MULTIPLE: usize = 16;

/// The network's two outputs, each `[row, column, channel]`.
pub(super) struct Outputs {
    /// Foreground logit, quality logit, cos 2θ and sin 2θ for each block.
    pub fields: Array3<f32>,
    /// The ridge map.
    pub map: Array3<f32>,
}

impl Outputs {
    /// Zeros for an input of this size.
    pub fn zeros(height: usize, width: usize) -> Self {
        let zeros = |step: usize, channels| {
            Array3::zeros((height.div_ceil(step), width.div_ceil(step), channels))
        };
        Self { fields: zeros(Ridges::FIELD_STEP, 4), map: zeros(Ridges::MAP_STEP, 1) }
    }

    /// Each output with the pixels between its samples, in the network's order.
    pub fn with_steps_mut(&mut self) -> [(usize, &mut Array3<f32>); 2] {
        [(Ridges::FIELD_STEP, &mut self.fields), (Ridges::MAP_STEP, &mut self.map)]
    }
}
