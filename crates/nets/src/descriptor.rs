//! The descriptor network.

use ridgepair_infer::LayerSpec;
use serde::{Deserialize, Serialize};

use crate::architecture::Architecture;
use crate::error::{Error, check_multiple, check_range};
use crate::stack::{LayerStack, MAX_CHANNELS, MAX_KERNEL_SIZE};

/// A network that maps the patch around a minutia to a descriptor vector.
///
/// The default, which the pipeline uses, maps 24×24×8 values to 96.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DescriptorNetworkConfig {
    /// Channels of a patch.
    pub input_channels: usize,
    /// Side of a patch, in samples. A multiple of 4.
    pub patch_size: usize,
    /// Output channels of the three hidden layers.
    pub widths: [usize; 3],
    /// Length of the descriptor.
    pub descriptor_length: usize,
}

impl Default for DescriptorNetworkConfig {
    fn default() -> Self {
        Self { input_channels: 8, patch_size: 24, widths: [32, 64, 48], descriptor_length: 96 }
    }
}

impl Architecture for DescriptorNetworkConfig {
    fn build_layers(&self) -> Result<Vec<LayerSpec>, Error> {
        check_range("input_channels", self.input_channels, 1..=MAX_CHANNELS)?;
        check_range("patch_size", self.patch_size, 12..=4 * (MAX_KERNEL_SIZE + 2))?;
        check_multiple("patch_size", self.patch_size, 4)?;
        self.widths.iter().try_for_each(|&width| check_range("widths", width, 1..=MAX_CHANNELS))?;
        check_range("descriptor_length", self.descriptor_length, 1..=MAX_CHANNELS)?;
        let mut stack = LayerStack::new(self.input_channels);
        stack.add_downsampling(4, self.widths[0]);
        stack.add_downsampling(4, self.widths[1]);
        stack.add_convolution(3, self.widths[2], |spec| spec);
        stack.add_linear(self.patch_size / 4 - 2, self.descriptor_length);
        stack.into_layers()
    }
}

#[cfg(feature = "burn")]
impl burn::config::Config for DescriptorNetworkConfig {}
