//! Cuts patches and macro-patches from two aligned images, and applies the quality gate.
//!
//! `cargo run --release -p ridgepair-patch --example patch_extraction`

use ridgepair_core::Error;
use ridgepair_core::ndarray::Array2;
use ridgepair_patch::{GateConfig, PatchConfig, apply_quality_gate, build_fit, extract_patches};

fn main() -> Result<(), Error> {
    let reference =
        Array2::from_shape_fn((160, 200), |(y, x)| (0.6 * x as f32 + 0.3 * y as f32).cos());
    // The probe covers only the left part of the reference.
    let is_covered = Array2::from_shape_fn(reference.dim(), |(_, x)| f32::from(x < 120));
    let tensor = build_fit((&reference * &is_covered).view(), reference.view())?;

    for config in [
        PatchConfig { size: 50, stride: 10, macro_spacing: 0 },
        PatchConfig { size: 24, stride: 20, macro_spacing: 12 },
    ] {
        let patches = extract_patches(tensor.view(), &config)?;
        let passes = apply_quality_gate(is_covered.view(), &config, &GateConfig::default())?;
        let pass_count = passes.iter().filter(|&&passes| passes).count();
        println!("{config:?}: shape {:?}; {pass_count} windows pass the gate", patches.shape());
    }
    Ok(())
}
