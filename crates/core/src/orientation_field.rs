//! Orientation fields, and their conversion from and to arrays of angles.

use ndarray::{ArrayView2, Zip};
use num_complex::Complex32;

use crate::{Grid, InvalidData, Orientation};

/// Ridge orientation as `(cos 2θ, sin 2θ)` times a weight from 0 (background) to 1.
pub type OrientationField = Grid<Complex32>;

impl OrientationField {
    /// Builds a field from one angle in radians for each block of `block_size` pixels.
    ///
    /// Blocks where `mask` is false are background, and their angles may be NaN.
    pub fn from_angles(
        angles: ArrayView2<f32>,
        mask: ArrayView2<bool>,
        block_size: usize,
    ) -> Result<Self, InvalidData> {
        InvalidData::ensure(block_size > 0, || "block_size is 0".into())?;
        InvalidData::ensure(angles.dim() == mask.dim(), || {
            format!("angles has shape {:?}, but mask has {:?}", angles.dim(), mask.dim())
        })?;
        let vectors = Zip::from(angles).and(mask).map_collect(|&angle, &is_foreground| {
            if is_foreground { Orientation::new(angle).doubled() } else { Complex32::ZERO }
        });
        let field = Self::from_blocks(vectors, block_size);
        field.validate().map(|()| field)
    }

    /// The angle of each sample in radians, in −π/2..=π/2. It is 0 in the background.
    pub fn to_angles(&self) -> Grid<f32> {
        self.map(|&vector| Orientation::from_doubled(vector).radians())
    }

    /// Checks that the step is at least one pixel and that every vector has a length of at most 1.
    pub fn validate(&self) -> Result<(), InvalidData> {
        InvalidData::ensure(self.step >= 1.0 && self.step < 1e4 && self.origin.is_valid(), || {
            format!("orientation field has step {} and origin {:?}", self.step, self.origin)
        })?;
        // A template's 8-bit components can raise a unit vector's squared length to 1.012.
        let invalid = self.values.iter().find(|vector| !(0.0..=1.02).contains(&vector.norm_sqr()));
        invalid.map_or(Ok(()), |vector| {
            Err(InvalidData(format!(
                "orientation field contains {vector}, expected a finite vector of length at most 1"
            )))
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn quantised_unit_vectors_are_valid() {
        let quantise = |value: f32| (value * 127.0).round() / 127.0;
        let vectors = ndarray::Array2::from_shape_fn((1, 10_000), |(_, index)| {
            let vector = Complex32::cis(index as f32 * 1e-3);
            Complex32::new(quantise(vector.re), quantise(vector.im))
        });
        assert_eq!(OrientationField::from_blocks(vectors, 8).validate(), Ok(()));
    }

    #[test]
    fn masked_angles_are_ignored_and_unmasked_ones_must_be_finite() {
        let angles = array![[0.5, f32::NAN]];
        let build = |mask: &[bool]| {
            let mask = ArrayView2::from_shape((1, mask.len()), mask).unwrap();
            OrientationField::from_angles(angles.view(), mask, 8)
        };
        let field = build(&[true, false]).unwrap();
        assert_eq!(field.values, array![[Complex32::cis(1.0), Complex32::ZERO]]);
        assert!((field.to_angles().values[[0, 0]] - 0.5).abs() < 1e-6);
        assert!(build(&[true, true]).is_err());
        assert!(build(&[true]).is_err());
    }
}
