//! Tensor operations that the losses share.

use burn::tensor::activation::log_sigmoid;
use burn::tensor::{Device, Tensor, TensorData};
use ndarray::Array3;

/// Stacks images of one shape into a batch.
pub(crate) fn stack_images<'a>(
    images: impl Iterator<Item = &'a Array3<f32>>,
    device: &Device,
) -> Tensor<4> {
    let (mut values, mut shape) = (Vec::new(), [0; 4]);
    for image in images {
        values.extend_from_slice(image.as_standard_layout().as_slice().unwrap_or_default());
        shape = [shape[0] + 1, image.dim().0, image.dim().1, image.dim().2];
    }
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// The binary cross-entropy of each logit against a target from 0 to 1.
pub(crate) fn compute_cross_entropy(logits: Tensor<4>, targets: Tensor<4>) -> Tensor<4> {
    logits.clone() * (1.0f32 - targets) - log_sigmoid(logits)
}
