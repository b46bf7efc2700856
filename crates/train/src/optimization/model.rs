//! The parameters that one job optimises.

use burn::module::{Module, Param, ParamId};
use burn::tensor::{Device, Tensor};
use ndarray::Array1;
use ridgepair_infer::Network;
use ridgepair_nets::{TrainableNetwork, to_array, to_tensor};

use crate::error::Error;

/// Frozen parameters.
#[derive(Clone)]
pub(crate) struct ModelWeights {
    pub networks: Vec<Network>,
    /// Parameters outside any network: the RBM's, in joint training.
    pub extra_parameters: Vec<f32>,
}

impl From<Network> for ModelWeights {
    fn from(network: Network) -> Self {
        Self { networks: vec![network], extra_parameters: Vec::new() }
    }
}

/// [`ModelWeights`] as a burn module.
#[derive(Module, Debug)]
pub(crate) struct TrainableModel {
    pub networks: Vec<TrainableNetwork>,
    pub extra_parameters: Option<Param<Tensor<1>>>,
}

impl TrainableModel {
    pub fn from_weights(weights: &ModelWeights, device: &Device) -> Self {
        let networks = (0..).zip(&weights.networks).map(|(index, network)| {
            TrainableNetwork::from_weights(network, device).with_parameter_namespace(index)
        });
        let extra_parameters = (!weights.extra_parameters.is_empty()).then(|| {
            let tensor = to_tensor(Array1::from(weights.extra_parameters.clone()), device);
            Param::initialized(ParamId::from(u64::MAX), tensor).set_require_grad(true)
        });
        Self { networks: networks.collect(), extra_parameters }
    }

    pub fn read_extra_parameters(&self) -> Vec<f32> {
        self.extra_parameters.iter().flat_map(|parameter| to_array(parameter.val())).collect()
    }

    pub fn to_weights(&self) -> Result<ModelWeights, Error> {
        let networks = self.networks.iter().map(TrainableNetwork::to_network);
        Ok(ModelWeights {
            networks: networks.collect::<Result<_, _>>()?,
            extra_parameters: self.read_extra_parameters(),
        })
    }
}
