//! The paper's pair networks: the cCNN for patches and the pCNN for macro-patches.

use ridgepair_infer::{Activation, Layer, LayerSpec, Network, Resample};
use serde::{Deserialize, Serialize};

use crate::architecture::Architecture;
use crate::error::{Error, check_multiple, check_range};
use crate::stack::{LayerStack, MAX_CHANNELS, MAX_KERNEL_SIZE};
use crate::weights::init_random_network;

const MAX_POOLING_STAGES: usize = 6;
/// Initial weight of each of a pCNN's nine patch probabilities.
const INITIAL_PATCH_WEIGHT: f32 = 0.8;
/// Initial bias of a pCNN's last layer: nine probabilities of 0.5 give a logit of 0.
const INITIAL_PATCH_BIAS: f32 = -3.6;

/// A cCNN (the paper's architectures I and II), which outputs one logit for each window.
///
/// No layer pads and the strides multiply to `window_stride`, so one pass over a large tensor equals
/// a pass over each of its windows. The logit is the difference of a two-way softmax's logits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CcnnConfig {
    /// Channels of the input tensor.
    pub input_channels: usize,
    /// Side of a patch, in samples.
    pub patch_size: usize,
    /// Distance between windows, in samples. A multiple of `2^pooling_stages`.
    pub window_stride: usize,
    /// Number of 3×3 convolutions that are followed by 2×2 max pooling.
    pub pooling_stages: usize,
    /// Output channels of each 3×3 convolution.
    pub hidden_channels: usize,
    /// Units of the fully connected layers.
    pub dense_channels: usize,
}

impl CcnnConfig {
    /// Architecture I: two pooling stages.
    pub fn architecture_i(input_channels: usize, patch_size: usize) -> Self {
        Self {
            input_channels,
            patch_size,
            window_stride: 8,
            pooling_stages: 2,
            hidden_channels: 16,
            dense_channels: 32,
        }
    }

    /// Architecture II, for the largest patches: three pooling stages.
    pub fn architecture_ii(input_channels: usize, patch_size: usize) -> Self {
        Self { pooling_stages: 3, ..Self::architecture_i(input_channels, patch_size) }
    }

    fn validate(&self) -> Result<(), Error> {
        check_range("input_channels", self.input_channels, 1..=MAX_CHANNELS)?;
        check_range("hidden_channels", self.hidden_channels, 1..=MAX_CHANNELS)?;
        check_range("dense_channels", self.dense_channels, 1..=MAX_CHANNELS)?;
        check_range("pooling_stages", self.pooling_stages, 0..=MAX_POOLING_STAGES)?;
        let pooling_factor = 1 << self.pooling_stages;
        let strides = pooling_factor..=pooling_factor * MAX_KERNEL_SIZE;
        check_range("window_stride", self.window_stride, strides)?;
        check_multiple("window_stride", self.window_stride, pooling_factor)?;
        // A stage maps a size of `2n + 2` or `2n + 3` to `n`.
        let min_size = 3 * pooling_factor - 2;
        let max_size = (MAX_KERNEL_SIZE + 5) * pooling_factor - 3;
        check_range("patch_size", self.patch_size, min_size..=max_size)
    }

    /// Every layer before the logit.
    fn build_backbone(&self) -> Result<LayerStack, Error> {
        self.validate()?;
        let mut stack = LayerStack::new(self.input_channels);
        let mut size = self.patch_size;
        for _ in 0..self.pooling_stages {
            let resample = Resample::Pool;
            stack.add_convolution(3, self.hidden_channels, |spec| LayerSpec { resample, ..spec });
            size = (size - 2) / 2;
        }
        if size >= 3 {
            stack.add_convolution(3, self.hidden_channels, |spec| spec);
            size -= 2;
        }
        stack.add_convolution(size, self.dense_channels, |spec| LayerSpec {
            stride: self.window_stride >> self.pooling_stages,
            activation: Activation::Linear,
            ..spec
        });
        stack.add_convolution(1, self.dense_channels, |spec| spec);
        Ok(stack)
    }
}

impl Architecture for CcnnConfig {
    fn build_layers(&self) -> Result<Vec<LayerSpec>, Error> {
        let mut stack = self.build_backbone()?;
        stack.add_linear(1, 1);
        stack.into_layers()
    }
}

/// A pCNN (the paper's architecture III), which outputs one logit for each macro-patch.
///
/// One cCNN scores each of 3×3 atomic patches, and a convolution combines the nine probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PcnnConfig {
    /// The network of each atomic patch.
    pub atomic: CcnnConfig,
    /// Distance between neighbouring atomic patches, in window strides.
    pub patch_spacing: usize,
}

impl Architecture for PcnnConfig {
    fn build_layers(&self) -> Result<Vec<LayerSpec>, Error> {
        check_range("patch_spacing", self.patch_spacing, 1..=MAX_KERNEL_SIZE)?;
        let mut stack = self.atomic.build_backbone()?;
        stack.add_convolution(1, 1, |spec| LayerSpec { activation: Activation::Sigmoid, ..spec });
        stack.add_convolution(3, 1, |spec| LayerSpec {
            dilation: self.patch_spacing,
            activation: Activation::Linear,
            ..spec
        });
        stack.into_layers()
    }

    /// Random weights, except that the nine patches start with equal weight.
    fn init_frozen(&self, seed: u64) -> Result<Network, Error> {
        let mut layers = init_random_network(&self.build_layers()?, seed)?.layers().to_vec();
        if let Some(last) = layers.last_mut() {
            let weights = vec![INITIAL_PATCH_WEIGHT; last.weights().len()];
            *last = Layer::new(*last.spec(), weights, vec![INITIAL_PATCH_BIAS])?;
        }
        Ok(Network::new(layers)?)
    }
}

#[cfg(feature = "burn")]
impl burn::config::Config for CcnnConfig {}

#[cfg(feature = "burn")]
impl burn::config::Config for PcnnConfig {}

/// The index of the layer of a cCNN or pCNN whose output dropout applies to: the last hidden one.
pub fn find_dropout_layer(specs: &[LayerSpec]) -> Option<usize> {
    specs.iter().rposition(|spec| spec.activation == Activation::Relu)
}
