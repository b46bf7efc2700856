//! A learned descriptor of the ridges around an anchor.

use ndarray::{Array2, Array4, Axis};
use rayon::prelude::*;
use ridgepair_core::{
    Complex32, DescriptorExtractor, Error, LocalFeatureMap, Minutia, Point, Ridges, StageError,
};
use ridgepair_infer::Network;
use ridgepair_signal::compute_ridge_signal;

use crate::local_features::{FREQUENCY_GAIN, compute_local_features};

/// Samples along each side of a patch.
pub const PATCH_SIZE: usize = 24;
/// Values in each sample.
pub const PATCH_CHANNELS: usize = 8;
/// Pixels between samples.
const PATCH_STEP: f32 = 6.0;
/// Patches in one batch, which fits the cache.
const BATCH_SIZE: usize = 24;

/// The coordinate frame of a patch.
#[derive(Clone, Copy, Debug)]
pub struct DescriptorFrame {
    /// The centre.
    pub centre: Point,
    /// The x axis. Its length is the scale.
    pub axis: Complex32,
}

impl From<&Minutia> for DescriptorFrame {
    fn from(minutia: &Minutia) -> Self {
        Self { centre: minutia.position, axis: minutia.direction.unit_vector() }
    }
}

/// The network's input: for each frame, its map's local features in that frame's coordinates.
pub fn sample_patches<'a>(
    frames: impl ExactSizeIterator<Item = (&'a LocalFeatureMap, DescriptorFrame)>,
) -> Array4<f32> {
    let mut patches = Array4::zeros((frames.len(), PATCH_SIZE, PATCH_SIZE, PATCH_CHANNELS));
    let samples = patches.as_slice_mut().unwrap_or_default().as_chunks_mut::<PATCH_CHANNELS>().0;
    let chunks = samples.as_chunks_mut::<{ PATCH_SIZE * PATCH_SIZE }>().0;
    for (patch, (map, frame)) in chunks.iter_mut().zip(frames) {
        let scale = frame.axis.norm();
        let inverse_rotation = frame.axis.conj() / scale;
        let to_offset = |index: usize| (index as f32 - (PATCH_SIZE - 1) as f32 / 2.0) * PATCH_STEP;
        for (index, sample) in patch.iter_mut().enumerate() {
            let offset =
                Complex32::new(to_offset(index % PATCH_SIZE), to_offset(index / PATCH_SIZE));
            let local =
                map.sample(frame.centre.translated(frame.axis * offset)).rotated(inverse_rotation);
            *sample = [
                local.orientation.re,
                local.orientation.im,
                local.gradient_orientation.re,
                local.gradient_orientation.im,
                local.minutiae.re,
                local.minutiae.im,
                // The ridge frequency in the frame is proportional to its scale.
                local.relative_frequency * scale + FREQUENCY_GAIN * (scale - 1.0) * local.amplitude,
                local.amplitude,
            ];
        }
    }
    patches
}

/// A network that encodes a patch as a unit vector.
#[derive(Clone, Debug)]
pub struct DescriptorNetwork {
    network: Network,
    descriptor_length: usize,
}

impl DescriptorNetwork {
    /// Wraps a network that reduces one patch of [`sample_patches`] to a single pixel.
    pub fn new(network: Network) -> Result<Self, Error> {
        let patch = Array4::zeros((1, PATCH_SIZE, PATCH_SIZE, PATCH_CHANNELS));
        let outputs = network.run(patch.view()).map_err(Error::from_model)?;
        match Vec::from_iter(outputs.iter().map(Array4::dim))[..] {
            [(1, 1, 1, descriptor_length)] => Ok(Self { network, descriptor_length }),
            ref shapes => Err(Error::from_model(format!(
                "descriptor network: expected one output of one pixel, but got shapes {shapes:?}"
            ))),
        }
    }

    /// Computes one descriptor row for each of `anchors`.
    pub fn compute_descriptors<'a>(
        &self,
        map: &LocalFeatureMap,
        anchors: impl IntoIterator<Item = &'a Minutia>,
    ) -> Result<Array2<f32>, ridgepair_infer::Error> {
        let frames = Vec::from_iter(anchors.into_iter().map(DescriptorFrame::from));
        let batches = frames.par_chunks(BATCH_SIZE).with_max_len(1).map(|batch| {
            let patches = sample_patches(batch.iter().map(|&frame| (map, frame)));
            self.network.run(patches.view()).map(|mut outputs| outputs.remove(0))
        });
        let values = batches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        let mut rows = Array2::from_shape_vec((frames.len(), self.descriptor_length), values)?;
        for mut row in rows.axis_iter_mut(Axis(0)) {
            row /= row.dot(&row).sqrt().max(1e-12);
        }
        Ok(rows)
    }
}

impl DescriptorExtractor for DescriptorNetwork {
    fn extract_descriptors(
        &self,
        ridges: &Ridges,
        minutiae: &[Minutia],
        virtual_minutiae: &[Minutia],
    ) -> Result<Array2<f32>, StageError> {
        let map = compute_local_features(ridges, &compute_ridge_signal(ridges), minutiae);
        Ok(self.compute_descriptors(&map, minutiae.iter().chain(virtual_minutiae))?)
    }

    fn id(&self) -> String {
        format!("DescriptorNetwork {}", self.network.digest())
    }
}
