//! One sample of the ridge signal.

use std::ops::{Add, Mul};

use num_complex::Complex32;

/// `A (cos φ, n sin φ)` for a wave of amplitude `A`, phase `φ` and unit normal `n`.
///
/// A ridge's normal has no sign, and flipping it negates `φ`. The product `n sin φ` survives the
/// flip, so unlike a complex number a phasor can be averaged around a core without a discontinuity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Phasor {
    /// `A cos φ`.
    pub even: f32,
    /// `A n sin φ`.
    pub odd: Complex32,
}

impl Phasor {
    /// `A²`.
    #[inline]
    pub fn power(self) -> f32 {
        self.even * self.even + self.odd.norm_sqr()
    }

    /// `A`.
    #[inline]
    pub fn amplitude(self) -> f32 {
        self.power().sqrt()
    }

    /// `A exp(iφ)`, with the phase growing along the unit vector `normal`.
    #[inline]
    pub fn project(self, normal: Complex32) -> Complex32 {
        Complex32::new(self.even, self.odd.re * normal.re + self.odd.im * normal.im)
    }

    /// The same wave, rotated by the unit vector `rotation`.
    #[inline]
    pub fn rotated(self, rotation: Complex32) -> Self {
        Self { even: self.even, odd: self.odd * rotation }
    }

    /// For parallel waves: the product of the amplitudes, with this phase minus that of `other`.
    #[inline]
    pub fn phase_difference(self, other: Self) -> Self {
        Self {
            even: self.even * other.even + self.odd.re * other.odd.re + self.odd.im * other.odd.im,
            odd: self.odd * other.even - other.odd * self.even,
        }
    }
}

impl Add for Phasor {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { even: self.even + other.even, odd: self.odd + other.odd }
    }
}

impl Mul<f32> for Phasor {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self { even: self.even * factor, odd: self.odd * factor }
    }
}
