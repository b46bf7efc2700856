//! Lighting, lens, sensor and file.

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageFormat};
use ndarray::Zip;
use ridgepair_signal::{downsample_mean, gaussian_blur, upsample_bilinear};

use crate::Plane;
use crate::medium::drag;
use crate::noise::{Draw, Rng, clouds, patches, white};

/// The nearest of 256 grey levels.
pub(crate) fn quantise(value: f32) -> f32 {
    f32::from(level(value)) / 255.0
}

fn level(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// Photographs `scene`, whose ridges have about the given `contrast`.
pub(crate) fn photograph(mut scene: Plane, contrast: f32, difficulty: f32, rng: &mut Rng) -> Plane {
    let size = scene.dim();
    if rng.chance(0.6) {
        scene *= &(1.0 + rng.between(0.02, 0.15) * clouds(size, rng.between(50.0, 120.0), rng));
    }
    if rng.chance(0.2 * difficulty) {
        let glare = patches(size, rng.between(15.0, 60.0), 0.2, rng) * rng.between(0.4, 0.95);
        Zip::from(&mut scene)
            .and(&glare)
            .for_each(|value, glare| *value += glare * (1.05 - *value));
    }
    scene = gaussian_blur(scene.view(), rng.between(0.2, 0.7 + 1.0 * difficulty));
    if rng.chance(0.06 * difficulty) {
        scene = drag(&scene, rng.heading() * rng.between(3.0, 7.0));
    }
    let noise =
        if rng.chance(0.5) { white(size, rng) } else { clouds(size, rng.between(0.5, 1.0), rng) };
    scene.scaled_add(contrast * rng.scale_between(0.015, 0.06 + 0.5 * difficulty), &noise);
    if rng.chance(0.06) {
        // A photograph of too few pixels, enlarged.
        scene = upsample_bilinear(downsample_mean(scene.view(), 2).view(), 2, size);
    }
    if rng.chance(0.25) {
        let gamma = rng.scale_between(0.45, 2.2);
        scene.mapv_inplace(|value| value.max(0.0).powf(gamma));
    }
    if rng.chance(0.15) {
        let sharpened = &scene - &gaussian_blur(scene.view(), rng.between(1.0, 3.0));
        scene.scaled_add(rng.between(0.5, 2.0), &sharpened);
    }
    if rng.chance(0.35) {
        // Levels as an operator sets them, often clipping blacks or whites.
        let (middle, gain) = (scene.mean().unwrap_or(0.5), rng.scale_between(0.4, 2.5));
        let target = rng.between(0.2, 0.85);
        scene.mapv_inplace(|value| target + gain * (value - middle));
    }
    if rng.chance(0.04) {
        // A photocopy, or a print thresholded by hand.
        let around = gaussian_blur(scene.view(), rng.scale_between(8.0, 60.0));
        let gain = rng.between(2.0, 8.0) / contrast;
        scene = (scene - around) * gain + rng.between(0.4, 1.0);
    }
    if rng.chance(0.3) {
        scene = through_jpeg(&scene, rng.between(35.0, 92.0) as u8).unwrap_or(scene);
    }
    scene.mapv_into(quantise)
}

fn through_jpeg(scene: &Plane, quality: u8) -> Option<Plane> {
    let levels: Vec<u8> = scene.iter().map(|&value| level(value)).collect();
    let mut file = Vec::new();
    let (width, height) = (scene.ncols() as u32, scene.nrows() as u32);
    JpegEncoder::new_with_quality(&mut file, quality)
        .encode(&levels, width, height, ExtendedColorType::L8)
        .ok()?;
    let decoded = image::load_from_memory_with_format(&file, ImageFormat::Jpeg).ok()?.into_luma8();
    Plane::from_shape_vec(
        scene.dim(),
        decoded.iter().map(|&level| f32::from(level) / 255.0).collect(),
    )
    .ok()
}
