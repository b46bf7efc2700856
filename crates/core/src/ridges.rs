//! The output of enhancement.

use ndarray::Array2;
use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::{Bounds, Grid, InvalidData, Mask, OrientationField, Print};

/// The rounding error that range checks allow.
const RANGE_TOLERANCE: f32 = 1e-3;

/// An enhanced print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ridges {
    /// The ridge map: 1 on dark lines, −1 on light ones, and near 0 where it is unknown.
    pub map: Grid<f32>,
    /// The ridge orientation, which is zero in the background.
    pub orientation: OrientationField,
    /// The reliability of `map` from 0 to 1, with the layout of `orientation`.
    pub quality: Grid<f32>,
}

impl Ridges {
    /// Pixels between the samples of `map`.
    pub const MAP_STEP: usize = 2;
    /// Pixels between the samples of `orientation` and `quality`.
    pub const FIELD_STEP: usize = 8;

    /// Builds validated ridges from arrays that start at the image's first pixel: `map` has one
    /// value for each 2×2 block, and the others one for each 8×8 block.
    pub fn new(
        map: Array2<f32>,
        orientation: Array2<Complex32>,
        quality: Array2<f32>,
    ) -> Result<Self, InvalidData> {
        let ridges = Self {
            map: Grid::from_blocks(map, Self::MAP_STEP),
            orientation: Grid::from_blocks(orientation, Self::FIELD_STEP),
            quality: Grid::from_blocks(quality, Self::FIELD_STEP),
        };
        ridges.validate().map(|()| ridges)
    }

    /// Checks the grids' steps, that they cover the same area, and the range of every value.
    pub fn validate(&self) -> Result<(), InvalidData> {
        check_plane("map", &self.map, Self::MAP_STEP, -1.0)?;
        check_plane("quality", &self.quality, Self::FIELD_STEP, 0.0)?;
        self.check_field("orientation", &self.orientation)?;
        let (map, quality) = (self.map.bounds(), self.quality.bounds());
        let offset = map.low.distance(quality.low).max(map.high.distance(quality.high));
        InvalidData::ensure(offset <= 2.0 * self.quality.step, || {
            format!(
                "map with shape {:?} and quality with shape {:?} cover different areas",
                self.map.values.dim(),
                self.quality.values.dim()
            )
        })
    }

    /// [`validate`](Self::validate), and checks that the samples do not extend beyond `print`.
    pub fn validate_for(&self, print: &Print) -> Result<(), InvalidData> {
        self.validate()?;
        let Bounds { low, high } = self.map.bounds();
        let (width, height) = (print.width() as f32, print.height() as f32);
        let excess = (-low.x).max(-low.y).max(high.x - width).max(high.y - height);
        InvalidData::ensure(excess <= 2.0 * self.quality.step, || {
            format!("map covers {low:?} to {high:?}, but the print is {width}×{height} pixels")
        })
    }

    /// Checks that `field` is valid and has the layout of `quality`. Errors call it `name`.
    pub fn check_field(&self, name: &str, field: &OrientationField) -> Result<(), InvalidData> {
        InvalidData::ensure(field.has_same_layout(&self.quality), || {
            format!(
                "{name} has shape {:?}, origin {:?} and step {}; expected {:?}, {:?} and {}",
                field.values.dim(),
                field.origin,
                field.step,
                self.quality.values.dim(),
                self.quality.origin,
                self.quality.step
            )
        })?;
        field.validate()
    }

    /// The foreground area in square pixels, weighted by quality.
    pub fn usable_area(&self) -> f32 {
        self.quality.values.sum() * self.quality.step * self.quality.step
    }

    /// A copy without the background margins. Coordinates do not change.
    pub fn trimmed(&self) -> Self {
        match self.orientation.find_bounds(|vector| vector.norm_sqr() > 0.0) {
            Some(bounds) => self.crop(bounds.expanded(1.5 * self.orientation.step)),
            None => self.clone(),
        }
    }

    /// The samples within `bounds`.
    pub fn crop(&self, bounds: Bounds) -> Self {
        Self {
            map: self.map.crop(bounds),
            orientation: self.orientation.crop(bounds),
            quality: self.quality.crop(bounds),
        }
    }

    /// Sets everything outside `mask` to zero.
    pub fn apply_mask(&mut self, mask: &Mask) {
        let weight = |point| f32::from(mask.contains(point));
        self.map.values *= &self.map.map_points(weight).values;
        self.quality.values *= &self.quality.map_points(weight).values;
        let weights = self.orientation.map_points(weight).values;
        self.orientation.values.zip_mut_with(&weights, |vector, weight| *vector *= weight);
    }

    /// The part within `mask` and its bounding box, or `None` if that has no samples.
    pub fn crop_to_mask(&self, mask: &Mask) -> Option<(Self, Bounds)> {
        let bounds = mask.find_bounds(|&is_set| is_set)?.expanded(mask.step / 2.0);
        let mut ridges = self.crop(bounds);
        ridges.apply_mask(mask);
        let is_empty = ridges.map.values.is_empty() || ridges.quality.values.is_empty();
        (!is_empty).then_some((ridges, bounds))
    }
}

fn check_plane(name: &str, plane: &Grid<f32>, step: usize, min: f32) -> Result<(), InvalidData> {
    InvalidData::ensure(!plane.values.is_empty(), || format!("{name} is empty"))?;
    InvalidData::ensure(plane.step == step as f32 && plane.origin.is_valid(), || {
        format!(
            "{name} has step {} and origin {:?}, expected step {step}",
            plane.step, plane.origin
        )
    })?;
    let range = min - RANGE_TOLERANCE..=1.0 + RANGE_TOLERANCE;
    plane.values.iter().find(|value| !range.contains(value)).map_or(Ok(()), |value| {
        Err(InvalidData(format!("{name} contains {value}, expected values from {min} to 1")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constructor_rejects_wrong_shapes_and_values() {
        let build = |map_size, field_size, value| {
            let map = Array2::from_elem((map_size, map_size), value);
            Ridges::new(map, Array2::zeros((field_size, field_size)), Array2::ones((10, 10)))
        };
        assert!(build(40, 10, -1.0).is_ok());
        for (result, expected) in [
            (build(80, 10, 0.0), "cover different areas"),
            (build(40, 9, 0.0), "orientation has shape (9, 9)"),
            (build(0, 10, 0.0), "map is empty"),
            (build(40, 10, f32::NAN), "map contains NaN"),
            (build(40, 10, 255.0), "map contains 255"),
        ] {
            assert!(result.unwrap_err().0.contains(expected), "{expected}");
        }
    }
}
