//! The cCNN, pCNN, enhancement and descriptor networks, trained on burn and frozen for
//! `ridgepair-infer`.
//!
//! Each network has a serialisable config that implements [`Architecture`]. A config builds a layer
//! list, a frozen [`Network`] or a trainable burn module, and is validated when it does. Arrays and
//! tensors are `[image, row, column, channel]`.
//!
//! ```
//! # #[cfg(feature = "burn")] {
//! use burn::tensor::Device;
//! use ndarray::Array4;
//! use ridgepair_nets::{Architecture, CcnnConfig};
//!
//! // A cCNN for 32×32 patches of two channels, with a window every 8 samples.
//! let ccnn = CcnnConfig::architecture_i(2, 32).init(1, &Device::flex())?;
//! let logits = ccnn.forward_array(Array4::zeros((1, 48, 64, 2)).view())?;
//! assert_eq!(logits[0].dim(), (1, 3, 5, 1));
//! # }
//! # Ok::<(), ridgepair_nets::Error>(())
//! ```
//!
//! Without the default feature `burn`, the crate does not compile burn, and
//! [`Architecture::build_layers`] and [`Architecture::init_frozen`] remain:
//!
//! ```
//! use ndarray::Array4;
//! use ridgepair_nets::{Architecture, CcnnConfig, PcnnConfig};
//!
//! let config = PcnnConfig { atomic: CcnnConfig::architecture_i(2, 32), patch_spacing: 2 };
//! let logits = config.init_frozen(1)?.run(Array4::zeros((1, 64, 64, 2)).view())?;
//! assert_eq!(logits[0].dim(), (1, 1, 1, 1));
//! # Ok::<(), ridgepair_nets::Error>(())
//! ```

mod architecture;
mod descriptor;
mod enhancement;
mod error;
mod expansion;
mod pair;
mod stack;
#[cfg(feature = "burn")]
mod trainable;
mod weights;

pub use architecture::Architecture;
pub use descriptor::DescriptorNetworkConfig;
pub use enhancement::UNetConfig;
pub use error::Error;
pub use expansion::expand_network;
pub use pair::{CcnnConfig, PcnnConfig, find_dropout_layer};
pub use ridgepair_infer::{LayerSpec, Network};
#[cfg(feature = "burn")]
pub use trainable::{TrainableNetwork, to_array, to_tensor};
pub use weights::init_random_network;
