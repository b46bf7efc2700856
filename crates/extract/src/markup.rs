//! An examiner's markup of a latent.

use std::borrow::Cow;

use ndarray::Axis;
use ridgepair_core::{Error, MarkupError, Mask, Minutia, PixelMap, Print, RotationLimit};
use serde::{Deserialize, Serialize};

use crate::region::Region;

/// An examiner's markup of a latent. The default is empty.
///
/// Positions and angles are in the coordinates of the image as it is given.
/// [`Extractor::extract_marked`](crate::Extractor::extract_marked) uses the fields that concern the
/// image, and a search uses `rotation` and `fingers`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Markup {
    /// The region of interest. Without one, the foreground is segmented automatically.
    pub region: Option<Region>,
    /// Minutiae that are known to be genuine. They are merged with the detected ones, so a partial
    /// list loses nothing.
    pub minutiae: Vec<Minutia>,
    /// Whether the ridges are lighter than the valleys.
    pub light_ridges: bool,
    /// Whether left and right are swapped. The features are then those of the flipped image.
    pub mirrored: bool,
    /// The rotations that the latent may have relative to a reference.
    pub rotation: Option<RotationLimit>,
    /// The possible finger positions, from 1 (right thumb) to 10 (left little). Empty allows all.
    pub fingers: Vec<u8>,
}

impl Markup {
    /// The maximum number of marked minutiae, several times that of a rolled finger.
    pub const MAX_MINUTIAE: usize = 1000;

    /// Whether a reference of `finger` is searched. It is, unless `finger` is a position from 1 to
    /// 10 that `fingers` excludes.
    pub fn admits(&self, finger: Option<&str>) -> bool {
        let position = finger
            .and_then(ridgepair_core::normalize_finger)
            .and_then(|text| text.parse().ok())
            .filter(|code| (1..=10).contains(code));
        self.fingers.is_empty() || position.is_none_or(|code| self.fingers.contains(&code))
    }

    /// `print` as it is matched: with dark ridges, and not mirrored.
    pub fn correct_print<'a>(&self, print: &'a Print) -> Result<Cow<'a, Print>, Error> {
        if !self.mirrored && !self.light_ridges {
            return Ok(Cow::Borrowed(print));
        }
        let mut pixels = print.pixels();
        if self.mirrored {
            pixels.invert_axis(Axis(1));
        }
        Ok(Cow::Owned(Print::new(
            pixels.mapv(|level| if self.light_ridges { 1.0 - level } else { level }),
        )?))
    }

    /// The rotation limit of the [corrected](Self::correct_print) print.
    pub fn correct_rotation_limit(&self) -> Option<RotationLimit> {
        self.rotation.map(|limit| RotationLimit {
            expected: if self.mirrored { -limit.expected } else { limit.expected },
            ..limit
        })
    }

    /// The map from the marked image to the [corrected](Self::correct_print) `print`, where
    /// `scaling` maps the marked image to `print`.
    pub fn pixel_map(&self, print: &Print, scaling: PixelMap) -> PixelMap {
        if self.mirrored { scaling.mirrored(print.width()) } else { scaling }
    }

    /// The region's mask and the minutiae within it, in the coordinates of the corrected `print`.
    pub(crate) fn map_to_print(
        &self,
        print: &Print,
        scaling: PixelMap,
    ) -> Result<(Option<Mask>, Vec<Minutia>), MarkupError> {
        check_minutia_count(self.minutiae.len())?;
        let map = self.pixel_map(print, scaling);
        let mask = self
            .region
            .as_ref()
            .map(|region| region.rasterize(print.pixels().dim(), map.inverse()));
        if mask.as_ref().is_some_and(|mask| !mask.values.iter().any(|&is_set| is_set)) {
            return Err(MarkupError::EmptyRegion);
        }
        // Rounding to a file's units can move a minutia just outside the image.
        let is_in_range =
            |coordinate: f32, length: usize| (-2.0..=length as f32 + 1.0).contains(&coordinate);
        let mut minutiae = Vec::new();
        for marked in &self.minutiae {
            let mapped @ Minutia { position, .. } = map.apply_to_minutia(marked);
            if !(mapped.is_finite()
                && is_in_range(position.x, print.width())
                && is_in_range(position.y, print.height()))
            {
                return Err(MarkupError::MinutiaOutOfBounds(marked.position));
            }
            if mask.as_ref().is_none_or(|mask| mask.contains(position)) {
                minutiae.push(mapped);
            }
        }
        Ok((mask, minutiae))
    }
}

/// Fails if `count` exceeds [`Markup::MAX_MINUTIAE`].
pub(crate) fn check_minutia_count(count: usize) -> Result<(), MarkupError> {
    let limit = Markup::MAX_MINUTIAE;
    if count <= limit { Ok(()) } else { Err(MarkupError::TooManyMinutiae { count, limit }) }
}
