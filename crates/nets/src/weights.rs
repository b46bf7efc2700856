//! Random initialisation of weights.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use ridgepair_infer::{Activation, Layer, LayerSpec, Network};

use crate::error::Error;

/// Gain of residual and non-ReLU layers. No layer normalises, so sums of full-gain branches diverge.
const REDUCED_GAIN: f32 = 0.3;

/// A network of `specs` with He-uniform weights that depend on `seed` alone, and zero biases.
pub fn init_random_network(specs: &[LayerSpec], seed: u64) -> Result<Network, Error> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let layers = specs.iter().map(|spec| {
        spec.validate()?;
        let is_plain_relu = spec.skip.is_none() && spec.activation == Activation::Relu;
        let gain = if is_plain_relu { 1.0 } else { REDUCED_GAIN };
        let limit = gain * (6.0 / spec.fan_in() as f32).sqrt();
        let weights = (0..spec.fan_in() * spec.outputs).map(|_| rng.random_range(-limit..limit));
        Layer::new(*spec, weights.collect(), vec![0.0; spec.outputs])
    });
    Ok(Network::new(layers.collect::<Result<_, _>>()?)?)
}
