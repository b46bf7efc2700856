//! A trait for every stage, so that each can be replaced on its own.
//!
//! The pipeline validates each stage's output. The four extraction stages have an `id`, which is
//! hashed into the extractor id. It defaults to the type's name, so override it if the type has
//! parameters that change its output.

use std::any::type_name;

use ndarray::Array2;
use serde::Serialize;

use crate::{
    Features, Grid, Mask, Minutia, OrientationField, Pair, Pose, Print, Ridges, StageError,
};

/// Computes the ridge map, orientation and quality of a print.
pub trait Enhancer: Send + Sync {
    /// Enhances `print`. A print without ridges is not an error: its quality is zero everywhere.
    fn enhance(&self, print: &Print) -> Result<Ridges, StageError>;

    /// Identifies the algorithm and its parameters in the extractor id. Defaults to the type name.
    fn id(&self) -> String {
        type_name::<Self>().to_owned()
    }
}

/// Smooths a measured orientation field.
pub trait OrientationModel: Send + Sync {
    /// Returns a field with the layout of `field`, which is zero where `field` is.
    fn smooth_orientation(&self, field: &OrientationField) -> Result<OrientationField, StageError>;

    /// Identifies the algorithm and its parameters in the extractor id. Defaults to the type name.
    fn id(&self) -> String {
        type_name::<Self>().to_owned()
    }
}

/// Detects minutiae in an enhanced print.
pub trait MinutiaDetector: Send + Sync {
    /// Returns the minutiae of `ridges`, in any order.
    fn detect_minutiae(&self, ridges: &Ridges) -> Result<Vec<Minutia>, StageError>;

    /// Identifies the algorithm and its parameters in the extractor id. Defaults to the type name.
    fn id(&self) -> String {
        type_name::<Self>().to_owned()
    }
}

/// Computes a descriptor of the neighbourhood of each anchor.
pub trait DescriptorExtractor: Send + Sync {
    /// Returns one unit-length row for each of `minutiae`, then for each of `virtual_minutiae`.
    fn extract_descriptors(
        &self,
        ridges: &Ridges,
        minutiae: &[Minutia],
        virtual_minutiae: &[Minutia],
    ) -> Result<Array2<f32>, StageError>;

    /// Identifies the algorithm and its parameters in the extractor id. Defaults to the type name.
    fn id(&self) -> String {
        type_name::<Self>().to_owned()
    }
}

/// The separate prints in one latent image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segmentation {
    /// One mask for each print that is matched on its own.
    pub masks: Vec<Mask>,
    /// Whether the whole image is also matched as one print. It always is if `masks` is empty.
    pub includes_whole: bool,
}

/// Splits a latent image into separate prints.
pub trait Segmenter: Send + Sync {
    /// Segments an enhanced image.
    fn segment(&self, ridges: &Ridges) -> Result<Segmentation, StageError>;
}

/// A pose hypothesis.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Alignment {
    /// The transform from the probe to the reference.
    pub pose: Pose,
    /// The sum of the votes of the descriptor correspondences that agree with `pose`, as
    /// descriptor voting defines it. The fusion model reads this quantity, so any other aligner
    /// sets `None`, and the matcher computes it.
    pub inlier_score: Option<f32>,
    /// The indices of corresponding [anchors](Features::anchors), as `(probe, reference)`.
    pub pairs: Vec<(usize, usize)>,
}

impl From<Pose> for Alignment {
    fn from(pose: Pose) -> Self {
        Self { pose, inlier_score: None, pairs: Vec::new() }
    }
}

/// Generates pose hypotheses between two prints, at any rotation.
pub trait Aligner: Send + Sync {
    /// Returns at most `limit` distinct alignments, best first.
    fn align(
        &self,
        probe: &Features,
        reference: &Features,
        limit: usize,
    ) -> Result<Vec<Alignment>, StageError>;
}

/// Computes one or more similarity scores of a registered pair.
pub trait PairScorer: Send + Sync {
    /// Returns each score's name and finite value.
    fn score_pair(&self, pair: Pair) -> Result<Vec<(String, f32)>, StageError>;

    /// Returns the log-odds of a mate and the pair's quality over the probe, if the scorer is local.
    fn compute_heat_map(&self, _pair: Pair) -> Result<Option<Grid<(f32, f32)>>, StageError> {
        Ok(None)
    }
}

/// The named inputs of a [`Fusion`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FusionFeatures {
    /// The outputs of the [`PairScorer`].
    pub scores: Vec<(String, f32)>,
    /// The minutia and ridge-phase features of the registration. Empty if poses are not refined.
    pub registration: Vec<(String, f32)>,
}

impl FusionFeatures {
    /// Every name and value: `scores`, then `registration`.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.scores.iter().chain(&self.registration).map(|(name, value)| (name.as_str(), *value))
    }

    /// The value of the feature called `name`.
    pub fn get(&self, name: &str) -> Option<f32> {
        self.iter().find(|feature| feature.0 == name).map(|(_, value)| value)
    }
}

/// Fuses named features into one score.
pub trait Fusion: Send + Sync {
    /// Returns a finite score, which is higher for more similar prints.
    fn fuse(&self, features: &FusionFeatures) -> Result<f32, StageError>;
}
