//! Tests `ridgepair-infer` and the fused operation against burn's own operations.

use burn::module::{Module, ModuleVisitor, Param};
use burn::tensor::{Device, Gradients, Tensor};
use ndarray::{Array4, ArrayD};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use ridgepair_infer::{Activation, Layer, ModelFile, Network, Resample};
use ridgepair_nets::{
    Architecture, CcnnConfig, DescriptorNetworkConfig, Error, LayerSpec, PcnnConfig,
    TrainableNetwork, UNetConfig, expand_network, init_random_network, to_array, to_tensor,
};

type Rng = Xoshiro256PlusPlus;
type ForwardFn = fn(&TrainableNetwork, Tensor<4>) -> Result<Vec<Tensor<4>>, Error>;

fn generate_noise(shape: [usize; 4], rng: &mut Rng) -> Array4<f32> {
    Array4::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0))
}

fn assert_close(actual: &ArrayD<f32>, expected: &ArrayD<f32>, context: &str) {
    assert_eq!(actual.shape(), expected.shape(), "{context}");
    let scale = expected.iter().fold(1.0f32, |largest, value| largest.max(value.abs()));
    let error = (actual - expected).iter().fold(0.0f32, |largest, value| largest.max(value.abs()));
    assert!(error <= 1e-4 * scale, "{context}: error {error} at scale {scale}");
}

/// A random network with non-zero biases, because zero biases would hide an indexing error.
fn create_biased_network(specs: Vec<LayerSpec>, rng: &mut Rng) -> Network {
    let initial = init_random_network(&specs, rng.random()).unwrap();
    let layers = initial.layers().iter().map(|layer| {
        let bias = layer.bias().iter().map(|_| rng.random_range(-0.2..0.2)).collect();
        Layer::new(*layer.spec(), layer.weights().to_vec(), bias).unwrap()
    });
    Network::new(layers.collect()).unwrap()
}

struct GradientCollector(Gradients, Vec<ArrayD<f32>>);

impl ModuleVisitor for GradientCollector {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.1.push(to_array(param.val().grad(&self.0).unwrap()));
    }
}

fn compute_gradients(
    network: &Network,
    input: &Array4<f32>,
    device: Device,
    forward: ForwardFn,
) -> Vec<ArrayD<f32>> {
    let device = device.autodiff();
    let module = TrainableNetwork::from_weights(network, &device);
    let input = to_tensor(input.clone(), &device).require_grad();
    // The cosine's derivative is 0 at 0, so rounding across a ReLU's threshold changes no gradient.
    let losses =
        forward(&module, input.clone()).unwrap().into_iter().map(|output| output.cos().sum());
    let gradients = losses.reduce(|a, b| a + b).unwrap().backward();
    let input_gradient = to_array(input.grad(&gradients).unwrap());
    let mut collector = GradientCollector(gradients, vec![input_gradient]);
    module.visit(&mut collector);
    collector.1
}

/// Every CPU backend of this build.
fn list_devices() -> Vec<Device> {
    vec![
        Device::flex(),
        #[cfg(feature = "ndarray")]
        #[allow(deprecated)]
        Device::ndarray(),
    ]
}

fn assert_outputs_agree(network: &Network, input: &Array4<f32>) {
    let actual = network.run(input.view()).unwrap();
    for device in list_devices() {
        let expected = TrainableNetwork::from_weights(network, &device)
            .forward_portable(to_tensor(input.clone(), &device))
            .unwrap();
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.iter().zip(expected) {
            assert_close(
                &actual.clone().into_dyn(),
                &to_array(expected),
                &format!("{:?}", network.specs()),
            );
        }
    }
}

fn assert_gradients_agree(network: &Network, input: &Array4<f32>) {
    let actual = compute_gradients(network, input, Device::flex(), TrainableNetwork::forward);
    for device in list_devices() {
        for (actual, expected) in actual.iter().zip(&compute_gradients(
            network,
            input,
            device,
            TrainableNetwork::forward_portable,
        )) {
            assert_close(actual, expected, &format!("a gradient of {:?}", network.specs()));
        }
    }
}

#[test]
fn random_layers_agree_with_burn() {
    let mut rng = Rng::seed_from_u64(1);
    for _ in 0..150 {
        let resample = [Resample::Keep, Resample::Pool, Resample::Spread][rng.random_range(0..3)];
        let outputs = rng.random_range(1..10) * if resample == Resample::Spread { 4 } else { 3 };
        let mut spec =
            LayerSpec::convolution(rng.random_range(1..6), rng.random_range(1..20), outputs);
        (spec.resample, spec.activation, spec.stride) = (
            resample,
            [Activation::Linear, Activation::Relu, Activation::Sigmoid][rng.random_range(0..3)],
            rng.random_range(1..4),
        );
        spec.dilation = if spec.stride == 1 { rng.random_range(1..4) } else { 1 };
        spec.padding = rng.random_range(0..spec.reach());
        let mut random_size = || spec.reach() + spec.stride + rng.random_range(0..30);
        let shape = [3, random_size(), random_size(), spec.inputs];
        let (network, input) =
            (create_biased_network(vec![spec], &mut rng), generate_noise(shape, &mut rng));
        assert_outputs_agree(&network, &input);
        assert_gradients_agree(&network, &input);
    }
}

fn list_architectures() -> Vec<(Vec<LayerSpec>, [usize; 4])> {
    let pcnn = PcnnConfig { atomic: CcnnConfig::architecture_i(2, 24), patch_spacing: 2 };
    vec![
        (UNetConfig::for_references([32, 64, 96]).build_layers().unwrap(), [2, 48, 80, 2]),
        (DescriptorNetworkConfig::default().build_layers().unwrap(), [5, 24, 24, 8]),
        (CcnnConfig::architecture_i(2, 32).build_layers().unwrap(), [2, 48, 56, 2]),
        (CcnnConfig::architecture_ii(2, 96).build_layers().unwrap(), [2, 96, 104, 2]),
        (pcnn.build_layers().unwrap(), [2, 64, 72, 2]),
    ]
}

#[test]
fn every_architecture_agrees_with_burn() {
    let mut rng = Rng::seed_from_u64(2);
    for (specs, shape) in list_architectures() {
        let (network, input) =
            (create_biased_network(specs, &mut rng), generate_noise(shape, &mut rng));
        assert_outputs_agree(&network, &input);
        assert_gradients_agree(&network, &input);
    }
}

#[test]
fn shipped_networks_agree_with_burn() {
    let mut rng = Rng::seed_from_u64(3);
    for (name, network) in ModelFile::from_bytes(ridgepair_weights::MODEL).unwrap().networks {
        let size = if name == "descriptor" { 24 } else { 96 };
        assert_outputs_agree(
            &network,
            &generate_noise([1, size, size, network.input_channels()], &mut rng),
        );
    }
}

#[test]
fn expanded_network_computes_the_source_function() {
    let mut rng = Rng::seed_from_u64(4);
    let small = create_biased_network(
        UNetConfig::for_references([32, 64, 96]).build_layers().unwrap(),
        &mut rng,
    );
    let large = create_biased_network(
        UNetConfig::for_latents([48, 96, 128]).build_layers().unwrap(),
        &mut rng,
    );
    let input = generate_noise([1, 48, 64, 2], &mut rng);
    let expanded = expand_network(&small, &large).unwrap().run(input.view()).unwrap();
    for (actual, expected) in expanded.into_iter().zip(small.run(input.view()).unwrap()) {
        assert_close(&actual.into_dyn(), &expected.into_dyn(), "the expanded network");
    }
    assert!(expand_network(&large, &small).is_err());
}
