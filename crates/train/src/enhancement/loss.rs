//! The enhancement network's loss.

use burn::tensor::{Device, Tensor};
use ndarray::Array3;
use ridgepair_nets::TrainableNetwork;

use super::crop::{BLOCK_SIZE, LabeledCrop};
use crate::error::Error;
use crate::tensors::{compute_cross_entropy, stack_images};

const ORIENTATION_WEIGHT: f32 = 0.25;
const FOREGROUND_WEIGHT: f32 = 0.08;
const QUALITY_WEIGHT: f32 = 0.06;

pub(super) fn compute_enhancement_loss(
    network: &TrainableNetwork,
    crops: &[LabeledCrop],
    device: &Device,
) -> Result<Tensor<1>, Error> {
    let stack_field =
        |field: fn(&LabeledCrop) -> &Array3<f32>| stack_images(crops.iter().map(field), device);
    let outputs = network.forward(stack_field(|crop| &crop.input))?;
    let (predicted, labels) = (&outputs[0], stack_field(|crop| &crop.fields));
    let select_channels =
        |fields: &Tensor<4>, first: usize, count: usize| fields.clone().narrow(3, first, count);
    let [foreground, foreground_weight, confidence] =
        [0, 1, 4].map(|channel| select_channels(&labels, channel, 1));

    // A squared error shrinks the map's amplitude where it is uncertain, which the matcher relies on.
    let map_error = (outputs[1].clone() - stack_field(|crop| &crop.ridge_map)).square();
    let orientation_error =
        (select_channels(predicted, 2, 2) - select_channels(&labels, 2, 2)).square();

    // The quality target is the fraction of the ridge signal's power, 0.5, that the map explains.
    let [images, rows, columns, _] = foreground.dims();
    let blocks =
        map_error.clone().detach().reshape([images, rows, BLOCK_SIZE, columns, BLOCK_SIZE]);
    let block_error = blocks.mean_dim(2).mean_dim(4).reshape([images, rows, columns, 1]);
    let quality = (1.0f32 - block_error * 2.0f32).clamp_min(0.0) * foreground.clone();
    let quality_weight = foreground_weight.clone() - foreground.clone() + confidence.clone();

    let compute_logit_loss = |channel, target, weight: Tensor<4>| {
        (compute_cross_entropy(select_channels(predicted, channel, 1), target) * weight).mean()
    };
    Ok((map_error * stack_field(|crop| &crop.ridge_weight)).mean()
        + (orientation_error * confidence).mean() * ORIENTATION_WEIGHT
        + compute_logit_loss(0, foreground, foreground_weight) * FOREGROUND_WEIGHT
        + compute_logit_loss(1, quality, quality_weight) * QUALITY_WEIGHT)
}
