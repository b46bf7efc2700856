//! The interface of every network config.

use ridgepair_infer::{LayerSpec, Network};

use crate::error::Error;
use crate::weights::init_random_network;

/// A config that describes a network's layers. Every method validates the config first.
pub trait Architecture {
    /// The layers, in execution order.
    fn build_layers(&self) -> Result<Vec<LayerSpec>, Error>;

    /// A frozen network whose initial weights depend on `seed` alone.
    fn init_frozen(&self, seed: u64) -> Result<Network, Error> {
        init_random_network(&self.build_layers()?, seed)
    }

    /// A burn module with the weights of [`Architecture::init_frozen`].
    #[cfg(feature = "burn")]
    fn init(
        &self,
        seed: u64,
        device: &burn::tensor::Device,
    ) -> Result<crate::trainable::TrainableNetwork, Error> {
        Ok(crate::trainable::TrainableNetwork::from_weights(&self.init_frozen(seed)?, device))
    }
}
