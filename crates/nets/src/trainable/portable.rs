//! A layer in burn's own operations, which every backend has.

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, sigmoid};
use burn::tensor::module::{conv2d, max_pool2d};
use burn::tensor::ops::{ConvOptions, MaxPoolOptions};
use ridgepair_infer::{Activation, LayerSpec, Resample};

use super::operands::LayerOperands;

pub(super) fn run_layer(
    spec: LayerSpec,
    LayerOperands { input, weights, bias, skip }: LayerOperands,
) -> Tensor<4> {
    let weights = weights
        .reshape([spec.kernel, spec.kernel, spec.inputs, spec.outputs])
        .permute([3, 2, 0, 1]);
    let options = ConvOptions::new([spec.stride; 2], [spec.padding; 2], [spec.dilation; 2], 1);
    let convolved = conv2d(input.permute([0, 3, 1, 2]), weights, Some(bias), options);
    let [images, _, rows, columns] = convolved.dims();
    let mut output = match spec.resample {
        Resample::Keep => convolved.permute([0, 2, 3, 1]),
        Resample::Pool => max_pool2d(convolved, MaxPoolOptions::new([2, 2])).permute([0, 2, 3, 1]),
        Resample::Spread => convolved
            .reshape([images, 2, 2, spec.channels(), rows, columns])
            .permute([0, 4, 1, 5, 2, 3])
            .reshape([images, 2 * rows, 2 * columns, spec.channels()]),
    };
    if let Some(skip) = skip {
        output = output + skip;
    }
    match spec.activation {
        Activation::Linear => output,
        Activation::Relu => relu(output),
        Activation::Sigmoid => sigmoid(output),
    }
}
