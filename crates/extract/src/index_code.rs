//! The part of a template that the index scans: at most 2 kB.

use std::f32::consts::TAU;

use ridgepair_core::{Bounds, Features, Minutia, Point};
use serde::{Deserialize, Serialize};

const SIGN_BYTES: usize = IndexCode::DESCRIPTOR_LENGTH / 8;
/// Pixels in one unit of a packed coordinate.
const POSITION_UNIT: f32 = 2.0;

/// A descriptor of the length that can be indexed.
pub type Descriptor = [f32; IndexCode::DESCRIPTOR_LENGTH];

/// The signs of a descriptor, then x, y and direction in 12, 12 and 8 bits.
pub type PackedAnchor = [u8; SIGN_BYTES + 4];

/// The anchors of `features` with their descriptors, or `None` if those have another length.
pub fn get_indexable_anchors(
    features: &Features,
) -> Option<impl Iterator<Item = (Minutia, &Descriptor)>> {
    let rows = features
        .descriptors
        .as_slice()
        .filter(|_| features.has_descriptors(IndexCode::DESCRIPTOR_LENGTH))?;
    Some(features.anchors().copied().zip(rows.as_chunks().0))
}

/// The binarised descriptors and quantised geometry of a reference's anchors.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexCode(Box<[PackedAnchor]>);

impl IndexCode {
    /// The length of the descriptors that can be indexed.
    pub const DESCRIPTOR_LENGTH: usize = 96;
    /// The maximum number of anchors.
    pub const MAX_ANCHORS: usize = 120;
    /// The number of quantised directions in a full rotation.
    pub const DIRECTION_COUNT: usize = 256;

    /// The code of `features`, which is empty if their descriptors cannot be indexed.
    pub fn from_features(features: &Features) -> Self {
        Self::new(get_indexable_anchors(features).into_iter().flatten())
    }

    /// Packs the first [`MAX_ANCHORS`](Self::MAX_ANCHORS) of `anchors`.
    pub fn new<'a>(anchors: impl IntoIterator<Item = (Minutia, &'a Descriptor)>) -> Self {
        let anchors: Vec<_> = anchors.into_iter().take(Self::MAX_ANCHORS).collect();
        let bounds = Bounds::from_points(anchors.iter().map(|(anchor, _)| anchor.position));
        let origin = bounds.map_or_default(|bounds| bounds.low);
        let pack = |(anchor, descriptor): &(Minutia, &Descriptor)| {
            let mut packed = PackedAnchor::default();
            for (bit, value) in descriptor.iter().enumerate() {
                packed[bit / 8] |= u8::from(*value > 0.0) << (bit % 8);
            }
            let offset = anchor.position.relative_to(origin) / POSITION_UNIT;
            let [x, y] = [offset.re, offset.im].map(|units| (units.round() as u32).min(0xfff));
            let direction = (anchor.direction.radians() * (Self::DIRECTION_COUNT as f32 / TAU))
                .round() as i32 as u8;
            packed[SIGN_BYTES..]
                .copy_from_slice(&(x | y << 12 | u32::from(direction) << 24).to_le_bytes());
            packed
        };
        Self(anchors.iter().map(pack).collect())
    }

    /// The bytes to store.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }

    /// Reads [`IndexCode::as_bytes`]. Returns `None` if the length is invalid.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (anchors, []) = bytes.as_chunks() else { return None };
        (anchors.len() <= Self::MAX_ANCHORS).then(|| Self(anchors.into()))
    }

    /// The packed anchors.
    #[inline]
    pub fn anchors(&self) -> &[PackedAnchor] {
        &self.0[..self.0.len().min(Self::MAX_ANCHORS)]
    }

    /// An anchor's position relative to the code's origin, and its quantised direction.
    #[inline(always)]
    pub fn unpack_geometry(&[.., a, b, c, direction]: &PackedAnchor) -> (Point, u8) {
        let bits = i32::from_le_bytes([a, b, c, 0]);
        (
            Point::new((bits & 0xfff) as f32 * POSITION_UNIT, (bits >> 12) as f32 * POSITION_UNIT),
            direction,
        )
    }
}
