//! The types of training samples and references.

use ridgepair::Template;
use ridgepair_core::PreparedFeatures;
use ridgepair_matcher::PreparedProbe;
use serde::{Deserialize, Serialize};

use crate::ground_truth::GroundTruth;

/// The subset of subjects that a finger belongs to. The variants' names seed random streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Serialize, Deserialize)]
pub(crate) enum Split {
    /// Trains the descriptor and the CNNs.
    Networks,
    /// Trains the RBM, and the CNNs and RBM jointly.
    Fusion,
    Validation,
}

impl Split {
    pub const ALL: [Self; 3] = [Self::Networks, Self::Fusion, Self::Validation];
}

/// An 8-bit greyscale image.
pub(crate) type GrayPixels = ndarray::Array2<u8>;

/// A reference print, whose features have the type `T`.
#[derive(Serialize, Deserialize)]
pub(crate) struct ReferenceEntry<T> {
    /// Identifies the finger. A finger and its mirror image share it.
    pub finger_id: usize,
    pub split: Split,
    pub is_generated: bool,
    pub features: T,
}

/// A latent, whose features have the type `T`.
#[derive(Serialize, Deserialize)]
pub(crate) struct TrainingSample<T = PreparedProbe> {
    pub split: Split,
    pub latent: T,
    /// The index of the mate among the references.
    pub mate_index: usize,
    /// The index of a reference of another finger that the image may also show.
    pub distractor_index: Option<usize>,
    pub ground_truth: GroundTruth,
    /// The image, for simulated validation latents only.
    pub image: Option<GrayPixels>,
}

/// Latents with features of type `L`, and references with features of type `R`.
#[derive(Serialize, Deserialize)]
pub(crate) struct SampleSet<L = PreparedProbe, R = PreparedFeatures> {
    /// A hash of everything that the set depends on.
    pub config_hash: String,
    pub references: Vec<ReferenceEntry<R>>,
    pub samples: Vec<TrainingSample<L>>,
    /// The validation latents in which extraction found none of the finger.
    pub extraction_failures: Vec<GrayPixels>,
}

/// A [`SampleSet`] in its serialisable form.
pub(super) type StoredSampleSet = SampleSet<Template, Template>;

impl SampleSet {
    pub fn select_samples(&self, split: Split) -> Vec<&TrainingSample> {
        self.samples.iter().filter(|sample| sample.split == split).collect()
    }

    /// The indices of the references that the latents of `split` are searched against. The later
    /// splits have few fingers, so they also get the earlier splits' real fingers as impostors.
    pub fn select_gallery(&self, split: Split) -> Vec<usize> {
        let is_included = |&index: &usize| {
            let reference = &self.references[index];
            reference.split == split || (!reference.is_generated && reference.split < split)
        };
        (0..self.references.len()).filter(is_included).collect()
    }

    /// Whether the reference at `index` is a valid negative for `sample`. A match with the distractor
    /// is a true match, and a finger is too similar to its own mirror image.
    pub fn is_impostor(&self, sample: &TrainingSample, index: usize) -> bool {
        let mut visible = sample.distractor_index.into_iter().chain([sample.mate_index]);
        visible.all(|other| self.references[other].finger_id != self.references[index].finger_id)
    }
}
