//! Points, rectangles and rigid transforms.

use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::Direction;

/// A position in a print, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Pixels to the right of the first column.
    pub x: f32,
    /// Pixels below the first row.
    pub y: f32,
}

impl Point {
    /// The point at `(x, y)`.
    #[inline]
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The vector from `origin` to this point.
    #[inline]
    pub fn relative_to(self, origin: Self) -> Complex32 {
        Complex32::new(self.x - origin.x, self.y - origin.y)
    }

    /// This point translated by `vector`.
    #[inline]
    pub fn translated(self, vector: Complex32) -> Self {
        Self::new(self.x + vector.re, self.y + vector.im)
    }

    /// Whether both coordinates are finite and small enough to index a grid.
    pub fn is_valid(self) -> bool {
        self.x.abs() < 1e8 && self.y.abs() < 1e8
    }

    /// The Euclidean distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        self.relative_to(other).norm_sqr().sqrt()
    }
}

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The top left corner.
    pub low: Point,
    /// The bottom right corner.
    pub high: Point,
}

impl Bounds {
    /// The bounding box of `points`, or `None` if there are none.
    pub fn from_points(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        points.into_iter().map(|point| Self { low: point, high: point }).reduce(|a, b| Self {
            low: Point::new(a.low.x.min(b.low.x), a.low.y.min(b.low.y)),
            high: Point::new(a.high.x.max(b.high.x), a.high.y.max(b.high.y)),
        })
    }

    /// The rectangle with `margin` added on every side.
    pub fn expanded(self, margin: f32) -> Self {
        let corner = Complex32::new(margin, margin);
        Self { low: self.low.translated(-corner), high: self.high.translated(corner) }
    }

    /// The width and height.
    pub fn size(self) -> Complex32 {
        self.high.relative_to(self.low)
    }

    /// The centre.
    pub fn centre(self) -> Point {
        self.low.translated(self.size() * 0.5)
    }
}

/// A rigid transform. Between two prints it maps probe pixels to reference pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    rotation_vector: Complex32,
    translation: Point,
}

impl Pose {
    /// The identity transform.
    pub const IDENTITY: Self =
        Self { rotation_vector: Complex32::ONE, translation: Point::new(0.0, 0.0) };

    /// The pose that rotates by `rotation` and maps `from` to `to`.
    pub fn from_correspondence(from: Point, to: Point, rotation: Direction) -> Self {
        Self::from_rotation_vector(from, to, rotation.unit_vector())
    }

    /// The pose that rotates by the unit vector `rotation_vector` and maps `from` to `to`.
    #[inline]
    pub fn from_rotation_vector(from: Point, to: Point, rotation_vector: Complex32) -> Self {
        Self {
            rotation_vector,
            translation: to.translated(-rotation_vector * Complex32::new(from.x, from.y)),
        }
    }

    /// Transforms `point`.
    #[inline]
    pub fn apply(&self, point: Point) -> Point {
        self.translation.translated(self.rotation_vector * Complex32::new(point.x, point.y))
    }

    /// The rotation angle.
    pub fn rotation(&self) -> Direction {
        Direction::from_vector(self.rotation_vector)
    }

    /// The rotation as a unit vector.
    #[inline]
    pub fn rotation_vector(&self) -> Complex32 {
        self.rotation_vector
    }

    /// The inverse transform.
    pub fn inverse(&self) -> Self {
        Self::from_correspondence(self.translation, Point::default(), -self.rotation())
    }
}

/// The range of rotations that a pose may have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RotationLimit {
    /// The clockwise rotation that makes the latent upright.
    pub expected: Direction,
    /// The maximum deviation from `expected` in either direction, in radians.
    pub tolerance: f32,
}

impl RotationLimit {
    /// The limit for a latent that `expected` sets upright to within `uncertainty` radians. It is
    /// 30° wider than that, because a reference is not exactly upright either.
    pub fn from_upright(expected: Direction, uncertainty: f32) -> Self {
        Self { expected, tolerance: uncertainty + 30f32.to_radians() }
    }

    /// Whether `rotation` is within the limit.
    pub fn allows(&self, rotation: Direction) -> bool {
        rotation.angular_distance(self.expected) <= self.tolerance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_restores_the_point() {
        let pose = Pose::from_correspondence(
            Point::new(3.0, 4.0),
            Point::new(-20.0, 7.0),
            Direction::new(2.5),
        );
        let point = Point::new(100.0, -40.0);
        assert!(pose.inverse().apply(pose.apply(point)).distance(point) < 1e-3);
    }
}
