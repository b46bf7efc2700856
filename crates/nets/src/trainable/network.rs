//! The burn module of a layer list.

use burn::backend::DispatchDevice;
use burn::module::{Module, Param, ParamId};
use burn::tensor::{Device, Tensor, TensorData};
use ndarray::{Array4, ArrayView4};
use ridgepair_infer::{Layer, LayerSpec, Network, network_outputs};

use super::conversion::{to_array, to_tensor};
use super::operands::LayerOperands;
use super::{fused, portable};
use crate::error::Error;

/// A [`Network`] as a burn module.
#[derive(Module, Debug)]
pub struct TrainableNetwork {
    /// `[fan-in, output]` for each layer: `ridgepair-infer`'s order, and a matrix as Muon requires.
    weights: Vec<Param<Tensor<2>>>,
    biases: Vec<Param<Tensor<1>>>,
    #[module(skip)]
    specs: Vec<LayerSpec>,
}

/// Parameter ids are deterministic, so that an optimiser's saved state is valid in another process.
fn create_parameter<const RANK: usize>(
    id: u64,
    values: &[f32],
    shape: [usize; RANK],
    device: &Device,
) -> Param<Tensor<RANK>> {
    let tensor = Tensor::from_data(TensorData::new(values.to_vec(), shape), device);
    Param::initialized(ParamId::from(id), tensor).set_require_grad(true)
}

impl TrainableNetwork {
    /// A module with the layers and weights of `network`.
    pub fn from_weights(network: &Network, device: &Device) -> Self {
        let parameters = (0u64..).zip(network.layers()).map(|(index, layer)| {
            let spec = layer.spec();
            (
                create_parameter(2 * index, layer.weights(), [spec.fan_in(), spec.outputs], device),
                create_parameter(2 * index + 1, layer.bias(), [spec.outputs], device),
            )
        });
        let (weights, biases) = parameters.unzip();
        Self { weights, biases, specs: network.specs().to_vec() }
    }

    /// Makes the parameter ids unique to `namespace`, so that one optimiser can hold several networks.
    pub fn with_parameter_namespace(mut self, namespace: u32) -> Self {
        let prefix_id =
            |id: ParamId| ParamId::from(u64::from(namespace) << 32 | id.val() & 0xffff_ffff);
        self.weights.iter_mut().for_each(|param| param.id = prefix_id(param.id));
        self.biases.iter_mut().for_each(|param| param.id = prefix_id(param.id));
        self
    }

    /// The ids of the weight matrices of all layers but the output layers.
    pub fn hidden_weight_ids(&self) -> Vec<ParamId> {
        let outputs = network_outputs(&self.specs);
        let hidden =
            self.weights.iter().enumerate().filter(|(index, _)| !outputs.contains(&(index + 1)));
        hidden.map(|(_, weights)| weights.id).collect()
    }

    /// The layers, in execution order.
    pub fn specs(&self) -> &[LayerSpec] {
        &self.specs
    }

    /// The outputs for `input`, which must be on the module's device.
    ///
    /// On the flex backend the layers run on `ridgepair-infer`'s kernels, and elsewhere on burn's.
    pub fn forward(&self, input: Tensor<4>) -> Result<Vec<Tensor<4>>, Error> {
        self.forward_with_hook(input, |_, output| output)
    }

    /// [`TrainableNetwork::forward`] from an array to arrays.
    pub fn forward_array(&self, input: ArrayView4<f32>) -> Result<Vec<Array4<f32>>, Error> {
        self.check_input_shape(input.dim().into())?;
        let device = self.weights[0].val().device();
        let outputs = self.forward(to_tensor(input.to_owned(), &device))?;
        outputs.into_iter().map(|output| Ok(to_array(output).into_dimensionality()?)).collect()
    }

    /// [`TrainableNetwork::forward`], with each layer's index and output passed through `hook`, as
    /// for dropout. `hook` must preserve the shape.
    pub fn forward_with_hook(
        &self,
        input: Tensor<4>,
        hook: impl FnMut(usize, Tensor<4>) -> Tensor<4>,
    ) -> Result<Vec<Tensor<4>>, Error> {
        let is_flex = matches!(input.device().inner().as_dispatch(), DispatchDevice::Flex(_));
        let is_fused = is_flex && self.specs.iter().all(fused::supports_layer);
        self.run_layers(input, if is_fused { fused::run_layer } else { portable::run_layer }, hook)
    }

    /// [`TrainableNetwork::forward`] on burn's own operations, whatever the backend.
    pub fn forward_portable(&self, input: Tensor<4>) -> Result<Vec<Tensor<4>>, Error> {
        self.run_layers(input, portable::run_layer, |_, output| output)
    }

    fn run_layers(
        &self,
        input: Tensor<4>,
        run_layer: fn(LayerSpec, LayerOperands) -> Tensor<4>,
        mut hook: impl FnMut(usize, Tensor<4>) -> Tensor<4>,
    ) -> Result<Vec<Tensor<4>>, Error> {
        self.check_input_shape(input.dims())?;
        let mut tensors = vec![input];
        for (index, spec) in self.specs.iter().enumerate() {
            let operands = LayerOperands {
                input: tensors[spec.source.unwrap_or(index)].clone(),
                weights: self.weights[index].val(),
                bias: self.biases[index].val(),
                skip: spec.skip.map(|skip| tensors[skip].clone()),
            };
            tensors.push(hook(index, run_layer(*spec, operands)));
        }
        Ok(network_outputs(&self.specs).into_iter().map(|index| tensors[index].clone()).collect())
    }

    /// Finds the shape errors on which burn's operations would panic.
    fn check_input_shape(&self, shape: [usize; 4]) -> Result<(), Error> {
        let mut shapes = vec![shape];
        for (layer, spec) in self.specs.iter().enumerate() {
            let input @ [images, rows, columns, channels] = shapes[spec.source.unwrap_or(layer)];
            let output = [images, spec.length(rows), spec.length(columns), spec.channels()];
            let skip = spec.skip.map_or(output, |skip| shapes[skip]);
            let reason = if channels != spec.inputs {
                format!("expected {} channels, got {channels}", spec.inputs)
            } else if input.contains(&0) || output.contains(&0) {
                format!("its input of shape {input:?} is too small")
            } else if skip != output {
                format!("its output has shape {output:?}, but its skip connection has {skip:?}")
            } else {
                shapes.push(output);
                continue;
            };
            return Err(Error::InputShape { layer, shape, reason });
        }
        Ok(())
    }

    /// The current weights as a frozen network.
    pub fn to_network(&self) -> Result<Network, Error> {
        let layers = self.specs.iter().zip(&self.weights).zip(&self.biases).map(
            |((spec, weights), bias)| {
                Layer::new(
                    *spec,
                    weights.val().into_data().iter().collect(),
                    bias.val().into_data().iter().collect(),
                )
            },
        );
        Ok(Network::new(layers.collect::<Result<_, _>>()?)?)
    }
}
