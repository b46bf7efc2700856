//! The inputs of a layer's forward pass.

use burn::tensor::Tensor;

pub(super) struct LayerOperands {
    pub input: Tensor<4>,
    /// `[fan-in, output]`.
    pub weights: Tensor<2>,
    pub bias: Tensor<1>,
    pub skip: Option<Tensor<4>>,
}
