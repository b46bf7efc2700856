//! What a layer computes, apart from its weights.

use serde::{Deserialize, Serialize};

use crate::Error;

/// How a layer changes the resolution of its convolution's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resample {
    /// No change.
    Keep,
    /// The maximum of each 2×2 block. An odd last row or column is dropped.
    Pool,
    /// Each pixel's channels, in four runs, become a 2×2 block in reading order.
    Spread,
}

/// A function of each result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// `x`.
    Linear,
    /// `max(x, 0)`.
    Relu,
    /// `1 / (1 + exp(−x))`, which is a two-way softmax of logits that differ by `x`.
    Sigmoid,
}

/// A square convolution with bias, then resampling, a skip connection and an activation, in that order.
///
/// Values in a network are numbered: 0 is its input, and `n + 1` is the result of layer `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerSpec {
    /// The side of the kernel.
    pub kernel: usize,
    /// Channels read.
    pub inputs: usize,
    /// Channels that the convolution makes.
    pub outputs: usize,
    /// Pixels between outputs.
    pub stride: usize,
    /// Pixels between the kernel's taps.
    pub dilation: usize,
    /// Zeros added on every side.
    pub padding: usize,
    /// The change of resolution.
    pub resample: Resample,
    /// The function applied last.
    pub activation: Activation,
    /// The value read, unless it is the latest.
    pub source: Option<usize>,
    /// A value added to the result.
    pub skip: Option<usize>,
}

impl LayerSpec {
    /// A plain, unpadded convolution of the latest value.
    pub fn convolution(kernel: usize, inputs: usize, outputs: usize) -> Self {
        Self {
            kernel,
            inputs,
            outputs,
            stride: 1,
            dilation: 1,
            padding: 0,
            resample: Resample::Keep,
            activation: Activation::Linear,
            source: None,
            skip: None,
        }
    }

    /// The inputs of one output: `kernel² × inputs`.
    pub fn fan_in(&self) -> usize {
        self.kernel * self.kernel * self.inputs
    }

    /// The pixels that the kernel covers along one side.
    pub fn reach(&self) -> usize {
        (self.kernel - 1) * self.dilation + 1
    }

    /// The convolution's length, before resampling, for an input of `length`.
    pub fn convolved(&self, length: usize) -> usize {
        (length + 2 * self.padding)
            .checked_sub(self.reach())
            .map_or(0, |room| room / self.stride + 1)
    }

    /// The channels of the result.
    pub fn channels(&self) -> usize {
        if self.resample == Resample::Spread { self.outputs / 4 } else { self.outputs }
    }

    /// The result's length for an input of `length`.
    pub fn length(&self, length: usize) -> usize {
        self.resampled(self.convolved(length))
    }

    pub(crate) fn resampled(&self, length: usize) -> usize {
        match self.resample {
            Resample::Keep => length,
            Resample::Pool => length / 2,
            Resample::Spread => length * 2,
        }
    }

    /// Checks that every size is in the range that the kernels support.
    pub fn validate(&self) -> Result<(), Error> {
        let is_valid =
            [self.kernel, self.stride, self.dilation].iter().all(|n| (1..=64).contains(n))
                && [self.inputs, self.outputs].iter().all(|n| (1..=4096).contains(n))
                && self.padding < self.reach()
                && (self.resample != Resample::Spread || self.outputs.is_multiple_of(4))
                && (self.resample != Resample::Pool || self.skip.is_none());
        if is_valid { Ok(()) } else { Err(Error::Shape(format!("unsupported layer {self:?}"))) }
    }
}

/// The values that no layer reads, which are the network's outputs.
pub fn network_outputs(specs: &[LayerSpec]) -> Vec<usize> {
    (1..=specs.len()).filter(|&value| last_reader(specs, value).is_none()).collect()
}

pub(crate) fn last_reader(specs: &[LayerSpec], value: usize) -> Option<usize> {
    (0..specs.len()).rfind(|&index| {
        specs[index].source.unwrap_or(index) == value || specs[index].skip == Some(value)
    })
}
