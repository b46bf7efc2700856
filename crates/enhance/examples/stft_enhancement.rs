//! Enhances noisy rings with two STFT configurations, and compares each with the noise-free rings.
//!
//! `cargo run --release -p ridgepair-enhance --example stft_enhancement`

use ridgepair_core::ndarray::Array2;
use ridgepair_core::{Error, Print};
use ridgepair_enhance::{Stft, StftConfig};

/// Concentric ridges with a period of 9 px.
fn compute_darkness(x: f32, y: f32) -> f32 {
    (0.7 * (x - 100.0).hypot(y - 100.0)).cos()
}

fn main() -> Result<(), Error> {
    let pixels = Array2::from_shape_fn((200, 200), |(y, x)| {
        let noise = (((y * 977 + x) as f32 * 12.9898).sin() * 43_758.547).rem_euclid(1.0) - 0.5;
        (128.0 - 25.0 * compute_darkness(x as f32, y as f32) + 160.0 * noise) as u8
    });
    let print = Print::try_from(pixels)?;
    let large_blocks =
        StftConfig { block_size: 16, margin: 8, fft_size: 48, ..StftConfig::default() };
    for config in [StftConfig::default(), large_blocks] {
        let ridges = Stft::new(config)?.compute_ridges(&print);
        let correct = ridges
            .map
            .points()
            .filter(|&(point, value)| value * compute_darkness(point.x, point.y) > 0.0);
        let percentage = 100.0 * correct.count() as f32 / ridges.map.values.len() as f32;
        println!(
            "{} px blocks: {percentage:.1}% of the ridge map has the correct sign",
            config.block_size
        );
    }
    Ok(())
}
