//! Trains a cCNN to tell whether two ridge patterns are in phase, and runs it on plain arrays.
//!
//! `cargo run --release -p ridgepair-nets --example train_ccnn`

use std::error::Error;
use std::f32::consts::{PI, TAU};

use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::Device;
use burn::tensor::activation::log_sigmoid;
use ndarray::{Array2, Array4, Axis, stack};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Rng};
use ridgepair_core::Print;
use ridgepair_nets::{Architecture, CcnnConfig, to_tensor};

const PATCH_SIZE: usize = 24;
const RIDGE_PERIOD: f32 = 9.0;

/// Parallel ridges whose normal is at `angle` radians.
fn generate_ridges(angle: f32, phase: f32) -> Result<Print, Box<dyn Error>> {
    let pixels = Array2::from_shape_fn((PATCH_SIZE, PATCH_SIZE), |(y, x)| {
        let distance = x as f32 * angle.cos() + y as f32 * angle.sin();
        0.5 + 0.5 * (TAU * distance / RIDGE_PERIOD + phase).cos()
    });
    Ok(Print::new(pixels)?)
}

/// Two-channel patches, and their labels: 1 for a pair in phase and −1 for one out of phase.
fn generate_batch(size: usize, rng: &mut Rng) -> Result<[Array4<f32>; 2], Box<dyn Error>> {
    let mut patches = Array4::zeros((size, PATCH_SIZE, PATCH_SIZE, 2));
    let labels = Array4::from_shape_fn((size, 1, 1, 1), |(index, ..)| [1.0, -1.0][index % 2]);
    for (mut patch, &label) in patches.outer_iter_mut().zip(&labels) {
        let (angle, phase) = (rng.random_range(0.0..PI), rng.random_range(0.0..TAU));
        let offset = if label > 0.0 { 0.0 } else { rng.random_range(1.0..TAU - 1.0) };
        let (probe, reference) =
            (generate_ridges(angle, phase)?, generate_ridges(angle, phase + offset)?);
        patch.assign(&(stack![Axis(2), probe.pixels(), reference.pixels()] - 0.5));
    }
    Ok([patches, labels])
}

fn main() -> Result<(), Box<dyn Error>> {
    let (device, rng) = (Device::flex().autodiff(), &mut Rng::seed_from_u64(1));
    let mut ccnn = CcnnConfig::architecture_i(2, PATCH_SIZE).init(1, &device)?;
    let mut optimizer = AdamConfig::new().init();
    for _ in 0..200 {
        let [patches, labels] = generate_batch(32, rng)?.map(|array| to_tensor(array, &device));
        let loss = -log_sigmoid(ccnn.forward(patches)?.remove(0) * labels).mean();
        let gradients = GradientsParams::from_grads(loss.backward(), &ccnn);
        ccnn = optimizer.step(0.003, ccnn, gradients);
    }

    // The frozen network runs without burn.
    let [patches, labels] = generate_batch(200, rng)?;
    let margins = ccnn.to_network()?.run(patches.view())?.remove(0) * labels;
    let correct_count = margins.iter().filter(|&&margin| margin > 0.0).count();
    println!("{correct_count} of {} held-out pairs are classified correctly.", margins.len());
    Ok(())
}
