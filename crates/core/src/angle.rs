//! Angle types with an explicit period.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, Neg, Sub};

use num_complex::Complex32;
use serde::{Deserialize, Serialize};

/// A directed angle, modulo 2π.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Direction(f32);

impl Direction {
    /// Wraps `radians` into −π..=π.
    #[inline]
    pub fn new(radians: f32) -> Self {
        Self(wrap_angle(radians, TAU))
    }

    /// The direction of a vector.
    pub fn from_vector(vector: Complex32) -> Self {
        Self(vector.arg())
    }

    /// The angle, in −π..=π.
    #[inline]
    pub fn radians(self) -> f32 {
        self.0
    }

    /// The unit vector `(cos θ, sin θ)`.
    pub fn unit_vector(self) -> Complex32 {
        Complex32::cis(self.0)
    }

    /// The opposite direction.
    pub fn reversed(self) -> Self {
        Self::new(self.0 + PI)
    }

    /// The angle between two directions, in 0..=π.
    #[inline]
    pub fn angular_distance(self, other: Self) -> f32 {
        (self - other).0.abs()
    }
}

impl Add for Direction {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.0 + other.0)
    }
}

impl Sub for Direction {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.0 - other.0)
    }
}

impl Neg for Direction {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// An undirected ridge angle, modulo π.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Orientation(f32);

impl Orientation {
    /// Wraps `radians` into −π/2..=π/2.
    #[inline]
    pub fn new(radians: f32) -> Self {
        Self(wrap_angle(radians, PI))
    }

    /// The orientation whose doubled angle is that of `vector`.
    pub fn from_doubled(vector: Complex32) -> Self {
        Self(vector.arg() / 2.0)
    }

    /// The angle, in −π/2..=π/2.
    pub fn radians(self) -> f32 {
        self.0
    }

    /// `(cos 2θ, sin 2θ)`, which is continuous in θ and so can be averaged.
    pub fn doubled(self) -> Complex32 {
        Complex32::cis(2.0 * self.0)
    }

    /// The angle between two orientations, in 0..=π/2.
    #[inline]
    pub fn angular_distance(self, other: Self) -> f32 {
        Self::new(self.0 - other.0).0.abs()
    }
}

#[inline]
fn wrap_angle(angle: f32, period: f32) -> f32 {
    // Rounding by a cast, because `round` is a library call on baseline x86-64.
    let period_count = (angle / period + 0.5f32.copysign(angle)) as i32;
    angle - period_count as f32 * period
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angular_distance_wraps_around_the_period() {
        assert!(
            (Direction::new(3.0).angular_distance(Direction::new(-3.0)) - (TAU - 6.0)).abs() < 1e-5
        );
        assert!(
            (Orientation::new(0.1).angular_distance(Orientation::new(PI - 0.1)) - 0.2).abs() < 1e-5
        );
        assert!((Direction::new(5.0 * TAU + 1.0).radians() - 1.0).abs() < 1e-4);
    }
}
