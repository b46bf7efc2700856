//! The enhancement network.

use ridgepair_infer::{Activation, LayerSpec, Resample};
use serde::{Deserialize, Serialize};

use crate::architecture::Architecture;
use crate::error::{Error, check_range};
use crate::stack::{LayerStack, MAX_CHANNELS, MAX_KERNEL_SIZE};

const INPUT_CHANNELS: usize = 2;
const STEM_CHANNELS: usize = 16;
const FIELD_CHANNELS: usize = 4;

/// A U-Net over a two-channel image whose height and width are multiples of 16.
///
/// Its outputs are the fields at 1/8 scale (foreground logit, quality logit, cos 2θ, sin 2θ) and the
/// ridge map at 1/2 scale. Only one layer runs above 1/4 scale, where layers cost most; below it the
/// channels encode the ridge phase.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UNetConfig {
    /// Channels at 1/4, 1/8 and 1/16 scale.
    pub widths: [usize; 3],
    /// Dilation of each residual layer at 1/16 scale.
    pub bottleneck_dilations: Vec<usize>,
    /// Dilation of each residual layer of the decoder at 1/8 scale.
    pub decoder_dilations: Vec<usize>,
}

impl UNetConfig {
    /// The network for reference prints.
    pub fn for_references(widths: [usize; 3]) -> Self {
        Self { widths, bottleneck_dilations: vec![1, 2, 3], decoder_dilations: vec![1, 1] }
    }

    /// The network for latents, which has two more residual layers.
    pub fn for_latents(widths: [usize; 3]) -> Self {
        Self { widths, bottleneck_dilations: vec![1, 2, 3, 1], decoder_dilations: vec![1, 1, 2] }
    }
}

impl Architecture for UNetConfig {
    fn build_layers(&self) -> Result<Vec<LayerSpec>, Error> {
        for (field, values, max) in [
            ("widths", &self.widths[..], MAX_CHANNELS),
            ("bottleneck_dilations", &self.bottleneck_dilations, MAX_KERNEL_SIZE),
            ("decoder_dilations", &self.decoder_dilations, MAX_KERNEL_SIZE),
        ] {
            values.iter().try_for_each(|&value| check_range(field, value, 1..=max))?;
        }
        let mut stack = LayerStack::new(INPUT_CHANNELS);
        stack.add_downsampling(6, STEM_CHANNELS);
        stack.add_downsampling(4, self.widths[0]);
        let quarter_scale = stack.add_residuals(&[1]);
        stack.add_downsampling(4, self.widths[1]);
        let eighth_scale = stack.add_residuals(&[1]);
        stack.add_downsampling(2, self.widths[2]);
        let bottleneck = stack.add_residuals(&self.bottleneck_dilations);
        stack.add_upsampling(bottleneck, eighth_scale);
        let decoded = stack.add_residuals(&self.decoder_dilations);
        stack.add_linear(1, FIELD_CHANNELS);
        stack.add_upsampling(decoded, quarter_scale);
        stack.add_residuals(&[1, 1]);
        stack.add_convolution(3, 4, |spec| LayerSpec {
            padding: 1,
            resample: Resample::Spread,
            activation: Activation::Linear,
            ..spec
        });
        stack.into_layers()
    }
}

#[cfg(feature = "burn")]
impl burn::config::Config for UNetConfig {}
