//! The features extracted from a print.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::{Direction, InvalidData, Mask, OrientationField, Point, Ridges};

/// A ridge ending or bifurcation. The two types are not distinguished, since pressure and inverted
/// polarity convert one into the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Minutia {
    /// The position.
    pub position: Point,
    /// Along the ridges, towards the side that has one more ridge.
    pub direction: Direction,
    /// The confidence that it is genuine, from 0 to 1.
    pub reliability: f32,
}

impl Minutia {
    /// Builds a validated minutia.
    pub fn new(
        position: Point,
        direction: Direction,
        reliability: f32,
    ) -> Result<Self, InvalidData> {
        let minutia = Self { position, direction, reliability };
        minutia.validate().map(|()| minutia)
    }

    /// Whether all of its values are finite.
    pub fn is_finite(&self) -> bool {
        self.position.is_valid() && (self.direction.radians() + self.reliability).is_finite()
    }

    /// Checks that its values are finite and that `reliability` is from 0 to 1.
    pub fn validate(&self) -> Result<(), InvalidData> {
        InvalidData::ensure(self.is_finite() && (0.0..=1.001).contains(&self.reliability), || {
            format!("expected finite values and a reliability from 0 to 1, but got {self:?}")
        })
    }
}

/// Everything that matching reads of one print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Features {
    /// The enhanced print.
    pub ridges: Ridges,
    /// The orientation model's smooth field, which is zero in the background.
    pub model_orientation: OrientationField,
    /// The minutiae, in descending order of reliability.
    pub minutiae: Vec<Minutia>,
    /// Lattice points directed along the ridges, which allow alignment where minutiae are scarce
    /// or were not detected.
    pub virtual_minutiae: Vec<Minutia>,
    /// One unit-length row for each [anchor](Self::anchors). The dot product of two rows is their
    /// similarity.
    pub descriptors: Array2<f32>,
}

impl Features {
    /// The points that have descriptors: the minutiae, then the virtual minutiae.
    pub fn anchors(&self) -> impl Iterator<Item = &Minutia> + Clone {
        self.minutiae.iter().chain(&self.virtual_minutiae)
    }

    /// The number of anchors.
    pub fn anchor_count(&self) -> usize {
        self.minutiae.len() + self.virtual_minutiae.len()
    }

    /// The anchor at `index`.
    #[inline]
    pub fn anchor(&self, index: usize) -> Option<&Minutia> {
        self.minutiae.get(index).or_else(|| self.virtual_minutiae.get(index - self.minutiae.len()))
    }

    /// Whether each anchor has a descriptor of `length` values.
    pub fn has_descriptors(&self, length: usize) -> bool {
        self.descriptors.dim() == (self.anchor_count(), length)
    }

    /// Checks that there is one descriptor for each anchor, with values from −1 to 1.
    pub fn check_descriptors(&self) -> Result<(), InvalidData> {
        let (actual, expected) = (self.descriptors.nrows(), self.anchor_count());
        InvalidData::ensure(actual == expected, || {
            format!("descriptors has {actual} rows, expected one for each of {expected} anchors")
        })?;
        let is_in_range = self.descriptors.fold(true, |all, value| all & (value.abs() <= 1.001));
        InvalidData::ensure(is_in_range, || "descriptors must be finite unit vectors".into())
    }

    /// The features within `mask`, and the index in `self.minutiae` of each of their minutiae.
    ///
    /// Returns `None` if `mask` covers no sample, or if `descriptors` has a wrong row count.
    pub fn crop_to_mask(&self, mask: &Mask) -> Option<(Self, Vec<usize>)> {
        if self.descriptors.nrows() != self.anchor_count() {
            return None;
        }
        let (ridges, bounds) = self.ridges.crop_to_mask(mask)?;
        let (mut indices, mut minutiae): (Vec<usize>, Vec<Minutia>) = (self.anchors().copied())
            .enumerate()
            .filter(|(_, anchor)| mask.contains(anchor.position))
            .unzip();
        let descriptors = self.descriptors.select(Axis(0), &indices);
        indices.retain(|&index| index < self.minutiae.len());
        let virtual_minutiae = minutiae.split_off(indices.len());
        let model_orientation = self.model_orientation.crop(bounds);
        Some((Self { ridges, model_orientation, minutiae, virtual_minutiae, descriptors }, indices))
    }
}
