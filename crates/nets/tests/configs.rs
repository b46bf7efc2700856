//! Tests config serialisation and validation, and input validation.

use burn::config::Config;
use burn::tensor::Device;
use ndarray::Array4;
use ridgepair_infer::ModelFile;
use ridgepair_nets::{
    Architecture, CcnnConfig, DescriptorNetworkConfig, Error, LayerSpec, PcnnConfig,
    TrainableNetwork, UNetConfig, init_random_network, to_tensor,
};

#[test]
fn configs_build_the_layers_of_the_shipped_networks() {
    let networks = ModelFile::from_bytes(ridgepair_weights::MODEL).unwrap().networks;
    let atomic = CcnnConfig::architecture_i(2, 32);
    let configs: [(&str, &dyn Architecture); 6] = [
        ("front-end", &UNetConfig::for_references([32, 64, 96])),
        ("latent-front-end", &UNetConfig::for_latents([48, 96, 128])),
        ("descriptor", &DescriptorNetworkConfig::default()),
        ("paper.fit-64", &atomic),
        ("paper.fit-192", &CcnnConfig::architecture_ii(2, 96)),
        ("paper.fit-64a", &PcnnConfig { atomic, patch_spacing: 1 }),
    ];
    for (name, config) in configs {
        assert_eq!(config.build_layers().unwrap(), networks[name].specs(), "{name}");
    }
}

#[test]
fn config_round_trips_through_burn_json() {
    let config = PcnnConfig { atomic: CcnnConfig::architecture_ii(3, 40), patch_spacing: 2 };
    let json = burn::config::config_to_json(&config);
    assert_eq!(PcnnConfig::load_binary(json.as_bytes()).unwrap(), config);
}

#[test]
fn invalid_config_names_the_field() {
    let valid = CcnnConfig::architecture_i(2, 32);
    let configs: [(&str, &dyn Architecture); 8] = [
        ("input_channels", &CcnnConfig { input_channels: 0, ..valid }),
        ("patch_size", &CcnnConfig { patch_size: 9, ..valid }),
        ("window_stride", &CcnnConfig { window_stride: 6, ..valid }),
        ("pooling_stages", &CcnnConfig { pooling_stages: usize::MAX, ..valid }),
        ("patch_spacing", &PcnnConfig { atomic: valid, patch_spacing: 0 }),
        ("widths", &UNetConfig::for_latents([16, usize::MAX, 16])),
        ("patch_size", &DescriptorNetworkConfig { patch_size: 8, ..Default::default() }),
        ("patch_size", &DescriptorNetworkConfig { patch_size: 25, ..Default::default() }),
    ];
    for (expected, config) in configs {
        let error = config.build_layers().unwrap_err();
        assert!(
            matches!(error, Error::InvalidConfig { field, .. } if field == expected),
            "{error}"
        );
    }
}

#[test]
fn every_accepted_patch_size_gives_one_logit() {
    for pooling_stages in 0..=3 {
        for patch_size in 0..600 {
            let config = CcnnConfig {
                pooling_stages,
                hidden_channels: 1,
                dense_channels: 1,
                ..CcnnConfig::architecture_i(1, patch_size)
            };
            match config.init_frozen(0) {
                Ok(network) => assert_eq!(network.output_shapes(patch_size, patch_size), [[1; 3]]),
                Err(error) => assert!(matches!(error, Error::InvalidConfig { .. }), "{error}"),
            }
        }
    }
}

#[test]
fn wrong_input_shape_is_an_error() {
    let module = UNetConfig::for_references([4; 3]).init(1, &Device::flex()).unwrap();
    assert_eq!(module.forward_array(Array4::zeros((1, 32, 48, 2)).view()).unwrap().len(), 2);
    for shape in [(1, 32, 48, 3), (0, 32, 48, 2), (1, 4, 4, 2), (1, 40, 48, 2)] {
        let error = module.forward_array(Array4::zeros(shape).view()).unwrap_err();
        assert!(matches!(error, Error::InputShape { .. }), "{shape:?}: {error}");
    }
}

#[test]
fn layer_with_stride_and_dilation_has_gradients() {
    let spec = LayerSpec { stride: 2, dilation: 2, ..LayerSpec::convolution(3, 1, 1) };
    let device = Device::flex().autodiff();
    let module = TrainableNetwork::from_weights(&init_random_network(&[spec], 1).unwrap(), &device);
    let input = to_tensor(Array4::ones((1, 9, 9, 1)), &device).require_grad();
    let gradients = module.forward(input.clone()).unwrap().remove(0).sum().backward();
    assert_eq!(input.grad(&gradients).unwrap().dims(), [1, 9, 9, 1]);
}
