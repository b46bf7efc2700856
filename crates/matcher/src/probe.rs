//! Prints prepared for matching.

use ridgepair_align::PhaseProbe;
use ridgepair_core::{
    Error, Features, InvalidData, Pair, PreparedFeatures, Registration, Segmentation, Segmenter,
};
use ridgepair_minutiae::compute_local_features;
use ridgepair_signal::compute_ridge_signal;

use crate::config::MatcherConfig;

/// Computes the ridge signal of `features`, and defers their local feature map.
pub fn prepare_features(features: Features) -> PreparedFeatures {
    let signal = compute_ridge_signal(&features.ridges);
    PreparedFeatures::new(features, signal, compute_local_features)
}

/// A probe, prepared once for many references.
#[derive(Clone, Debug)]
pub struct PreparedProbe {
    /// Its features and their derived fields.
    pub prepared: PreparedFeatures,
    pub(crate) phase: PhaseProbe,
    min_overlap_quality: f32,
}

impl PreparedProbe {
    /// Prepares `features` for a matcher with `config`.
    pub fn new(features: Features, config: &MatcherConfig) -> Result<Self, Error> {
        let prepared = prepare_features(features);
        let phase = PhaseProbe::new(&prepared.signal, config.phase)?;
        Ok(Self { prepared, phase, min_overlap_quality: config.min_overlap_quality })
    }

    /// The extracted features.
    pub fn features(&self) -> &Features {
        &self.prepared.features
    }

    /// This probe on `reference` under `registration`.
    pub fn to_pair<'a>(
        &'a self,
        reference: &'a PreparedFeatures,
        registration: &'a Registration,
    ) -> Pair<'a> {
        Pair {
            probe: &self.prepared,
            reference,
            registration,
            min_quality: self.min_overlap_quality,
        }
    }
}

/// A part of a latent image that is matched as one print.
#[derive(Clone, Debug)]
pub struct LatentSegment {
    /// Its features.
    pub probe: PreparedProbe,
    /// The index of each of its minutiae among those of the whole image.
    pub minutia_indices: Vec<usize>,
}

/// A latent image, as all the segments that are matched.
#[derive(Clone, Debug)]
pub struct PreparedLatent {
    /// The separate prints, followed by the whole image if that is matched too.
    pub segments: Vec<LatentSegment>,
    /// The number of prints that the image may contain, which multiplies the false-match rate.
    pub print_count: usize,
}

impl PreparedLatent {
    /// Splits `features` with `segmenter`, or treats them as one print without one.
    pub fn new(
        features: Features,
        segmenter: Option<&dyn Segmenter>,
        config: &MatcherConfig,
    ) -> Result<Self, Error> {
        let segmentation = segmenter.map(|segmenter| segmenter.segment(&features.ridges));
        let Segmentation { masks, includes_whole } =
            segmentation.transpose().map_err(Error::from_stage)?.unwrap_or_default();
        let mut segments = Vec::new();
        for (index, mask) in masks.iter().enumerate() {
            let (features, minutia_indices) = (features.crop_to_mask(mask)).ok_or_else(|| {
                InvalidData(format!("mask {index} covers no ridge sample")).in_stage("segmenter")
            })?;
            segments.push(LatentSegment {
                probe: PreparedProbe::new(features, config)?,
                minutia_indices,
            });
        }
        if includes_whole || masks.is_empty() {
            let minutia_indices = (0..features.minutiae.len()).collect();
            segments.push(LatentSegment {
                probe: PreparedProbe::new(features, config)?,
                minutia_indices,
            });
        }
        Ok(Self { segments, print_count: masks.len().max(1) })
    }
}
