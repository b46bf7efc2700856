//! Affine transforms between pixel coordinate systems.

use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::{Direction, Minutia, PPI, Point, Pose, snap_to_working};

/// An affine transform, such as the one from an image file's pixels to those of its features.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PixelMap {
    /// The images of the unit vectors along `x` and `y`.
    axes: [Complex32; 2],
    translation: Point,
}

impl PixelMap {
    /// The identity transform.
    pub const IDENTITY: Self =
        Self { axes: [Complex32::ONE, Complex32::I], translation: Point::new(0.0, 0.0) };

    /// Maps an image to one with `[x, y]` times its columns and rows. Their corners coincide.
    pub fn from_scale([x, y]: [f32; 2]) -> Self {
        Self {
            axes: [Complex32::new(x, 0.0), Complex32::new(0.0, y)],
            translation: Point::new((x - 1.0) / 2.0, (y - 1.0) / 2.0),
        }
    }

    /// Maps an image with this horizontal and vertical resolution to one at [`PPI`].
    pub fn from_ppi(ppi: [f32; 2]) -> Self {
        Self::from_scale(ppi.map(|ppi| PPI / snap_to_working(ppi)))
    }

    /// The resolution of the source image, if the target is at [`PPI`].
    pub fn ppi(&self) -> [f32; 2] {
        self.axes.map(|axis| PPI / axis.norm())
    }

    /// This transform, followed by a horizontal flip of a target that is `width` pixels wide.
    pub fn mirrored(self, width: usize) -> Self {
        let translation = Point::new(width as f32 - 1.0, 0.0);
        self.then(Self { axes: [-Complex32::ONE, Complex32::I], translation })
    }

    /// This transform, followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self {
            axes: self.axes.map(|axis| next.apply_to_vector(axis)),
            translation: next.apply(self.translation),
        }
    }

    /// The inverse transform.
    pub fn inverse(self) -> Self {
        let [[a, b], [c, d]] = self.matrix();
        let axes =
            [Complex32::new(d, -c), Complex32::new(-b, a)].map(|axis| axis / (a * d - b * c));
        let linear = Self { axes, ..Self::IDENTITY };
        let Point { x, y } = self.translation;
        Self { axes, translation: linear.apply(Point::new(-x, -y)) }
    }

    /// The linear part, by rows.
    pub fn matrix(&self) -> [[f32; 2]; 2] {
        [self.axes.map(|axis| axis.re), self.axes.map(|axis| axis.im)]
    }

    /// Transforms `point`.
    #[inline]
    pub fn apply(&self, point: Point) -> Point {
        self.translation.translated(self.apply_to_vector(Complex32::new(point.x, point.y)))
    }

    /// Transforms the difference between two points.
    #[inline]
    pub fn apply_to_vector(&self, vector: Complex32) -> Complex32 {
        self.axes[0] * vector.re + self.axes[1] * vector.im
    }

    /// Transforms the position and the direction of `minutia`.
    pub fn apply_to_minutia(&self, minutia: &Minutia) -> Minutia {
        let direction =
            Direction::from_vector(self.apply_to_vector(minutia.direction.unit_vector()));
        Minutia { position: self.apply(minutia.position), direction, ..*minutia }
    }
}

impl From<Pose> for PixelMap {
    fn from(pose: Pose) -> Self {
        let rotation = pose.rotation_vector();
        Self {
            axes: [rotation, rotation * Complex32::I],
            translation: pose.apply(Point::default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_and_mirroring_map_a_block_centre_to_its_pixel() {
        let map = PixelMap::from_scale([0.5, 0.5]).mirrored(10);
        let (position, direction) = (Point::new(0.5, 2.5), Direction::new(0.5));
        let mapped = map.apply_to_minutia(&Minutia { position, direction, reliability: 1.0 });
        assert_eq!(mapped.position, Point::new(9.0, 1.0));
        assert!(
            mapped.direction.angular_distance(Direction::new(std::f32::consts::PI - 0.5)) < 1e-5
        );
        assert_eq!(map.inverse().apply(mapped.position), position);
        assert_eq!(map.ppi(), [1000.0; 2]);
    }

    #[test]
    fn composition_with_a_pose_equals_sequential_application() {
        let pose = Pose::from_correspondence(
            Point::new(3.0, 4.0),
            Point::new(-9.0, 7.0),
            Direction::new(2.0),
        );
        let (scaling, point) = (PixelMap::from_scale([2.0, 0.5]), Point::new(10.0, -30.0));
        let composed = scaling.then(pose.into());
        assert!(composed.apply(point).distance(pose.apply(scaling.apply(point))) < 1e-4);
        assert!(composed.inverse().apply(composed.apply(point)).distance(point) < 1e-4);
    }
}
