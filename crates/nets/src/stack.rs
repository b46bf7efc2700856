//! A builder of layer lists.

use ridgepair_infer::{Activation, LayerSpec, Resample};

use crate::error::Error;

/// Upper limit of every channel count in a config.
pub(crate) const MAX_CHANNELS: usize = 1024;
/// Upper limit of a kernel's size, stride and dilation in `ridgepair-infer`.
pub(crate) const MAX_KERNEL_SIZE: usize = 64;

/// Appends layers and tracks each tensor's channel count.
///
/// Tensor 0 is the input and tensor `n + 1` is the output of layer `n`. Every `add_*` method returns
/// the index of the last tensor.
pub(crate) struct LayerStack {
    specs: Vec<LayerSpec>,
    channels: Vec<usize>,
}

impl LayerStack {
    pub fn new(input_channels: usize) -> Self {
        Self { specs: Vec::new(), channels: vec![input_channels] }
    }

    /// Adds an unpadded convolution with ReLU, as modified by `customize`.
    pub fn add_convolution(
        &mut self,
        kernel: usize,
        outputs: usize,
        customize: impl FnOnce(LayerSpec) -> LayerSpec,
    ) -> usize {
        let mut spec = customize(LayerSpec {
            activation: Activation::Relu,
            ..LayerSpec::convolution(kernel, 0, outputs)
        });
        spec.inputs = self.channels[spec.source.unwrap_or(self.specs.len())];
        self.channels.push(spec.channels());
        self.specs.push(spec);
        self.specs.len()
    }

    /// Adds a stride-2 convolution with an even `kernel`, which exactly halves the resolution.
    pub fn add_downsampling(&mut self, kernel: usize, outputs: usize) -> usize {
        let padding = kernel / 2 - 1;
        self.add_convolution(kernel, outputs, |spec| LayerSpec { stride: 2, padding, ..spec })
    }

    /// Adds one 3×3 residual layer for each of `dilations`.
    pub fn add_residuals(&mut self, dilations: &[usize]) -> usize {
        for &dilation in dilations {
            let last = self.specs.len();
            self.add_convolution(3, self.channels[last], |spec| LayerSpec {
                dilation,
                padding: dilation,
                skip: Some(last),
                ..spec
            });
        }
        self.specs.len()
    }

    /// Doubles the resolution of tensor `source` by pixel shuffle, and adds tensor `skip`.
    pub fn add_upsampling(&mut self, source: usize, skip: usize) -> usize {
        self.add_convolution(1, 4 * self.channels[skip], |spec| LayerSpec {
            resample: Resample::Spread,
            source: Some(source),
            skip: Some(skip),
            ..spec
        })
    }

    /// Adds a convolution without an activation.
    pub fn add_linear(&mut self, kernel: usize, outputs: usize) -> usize {
        let activation = Activation::Linear;
        self.add_convolution(kernel, outputs, |spec| LayerSpec { activation, ..spec })
    }

    /// The layers, if `ridgepair-infer` supports them all.
    pub fn into_layers(self) -> Result<Vec<LayerSpec>, Error> {
        self.specs.iter().try_for_each(LayerSpec::validate)?;
        Ok(self.specs)
    }
}
