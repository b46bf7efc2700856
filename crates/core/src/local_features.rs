//! Phase-invariant ridge features, which tolerate small translations and inverted polarity.

use std::ops::{Add, Mul};

use num_complex::Complex32;

use crate::Grid;

/// The ridge features at one position. All are zero in the background.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LocalFeatures {
    /// The enhancer's doubled orientation.
    pub orientation: Complex32,
    /// The doubled orientation of the map's gradients, which deviates at minutiae.
    pub gradient_orientation: Complex32,
    /// The sum of nearby minutiae's direction vectors, weighted by reliability and distance.
    pub minutiae: Complex32,
    /// The ridge frequency relative to the nominal one, from about −1 to 1.
    pub relative_frequency: f32,
    /// The amplitude of the map.
    pub amplitude: f32,
}

impl LocalFeatures {
    /// The same features, rotated by the unit vector `rotation`.
    #[inline]
    pub fn rotated(self, rotation: Complex32) -> Self {
        let doubled_rotation = rotation * rotation;
        Self {
            orientation: self.orientation * doubled_rotation,
            gradient_orientation: self.gradient_orientation * doubled_rotation,
            minutiae: self.minutiae * rotation,
            ..self
        }
    }
}

impl Add for LocalFeatures {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            orientation: self.orientation + other.orientation,
            gradient_orientation: self.gradient_orientation + other.gradient_orientation,
            minutiae: self.minutiae + other.minutiae,
            relative_frequency: self.relative_frequency + other.relative_frequency,
            amplitude: self.amplitude + other.amplitude,
        }
    }
}

impl Mul<f32> for LocalFeatures {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self {
            orientation: self.orientation * factor,
            gradient_orientation: self.gradient_orientation * factor,
            minutiae: self.minutiae * factor,
            relative_frequency: self.relative_frequency * factor,
            amplitude: self.amplitude * factor,
        }
    }
}

/// [`LocalFeatures`] at every fourth pixel of a print.
pub type LocalFeatureMap = Grid<LocalFeatures>;
