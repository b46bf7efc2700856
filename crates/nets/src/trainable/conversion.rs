//! Conversions between ndarray arrays and burn tensors.

use burn::tensor::{Device, Tensor, TensorData};
use ndarray::{Array, ArrayD, Dimension};

pub(super) fn to_tensor_data<D: Dimension>(array: Array<f32, D>) -> TensorData {
    let shape = array.shape().to_vec();
    let length = array.len();
    let array =
        if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() };
    let (mut values, offset) = array.into_raw_vec_and_offset();
    values.drain(..offset.unwrap_or(0));
    values.truncate(length);
    TensorData::new(values, shape)
}

/// Converts an array to a tensor.
///
/// # Panics
/// If `RANK` is not the array's number of dimensions.
pub fn to_tensor<const RANK: usize, D: Dimension>(
    array: Array<f32, D>,
    device: &Device,
) -> Tensor<RANK> {
    Tensor::from_data(to_tensor_data(array), device)
}

/// Converts a tensor to an array of the same shape.
pub fn to_array<const RANK: usize>(tensor: Tensor<RANK>) -> ArrayD<f32> {
    let shape = tensor.dims();
    ArrayD::from_shape_vec(shape.as_slice(), tensor.into_data().iter().collect())
        .unwrap_or_default()
}
