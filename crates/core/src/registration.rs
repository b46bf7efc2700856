//! The non-rigid transform between two prints.

use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::{Grid, Point, Pose};

/// A pose and the residual skin distortion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    /// The rigid part.
    pub pose: Pose,
    /// The displacement added to the pose's result, sampled over the probe. `None` is zero.
    pub displacement_field: Option<Grid<Complex32>>,
}

impl Registration {
    /// Maps `point` from the probe to the reference.
    #[inline]
    pub fn apply(&self, point: Point) -> Point {
        let rigid = self.pose.apply(point);
        (self.displacement_field.as_ref())
            .map_or(rigid, |field| rigid.translated(field.sample(point)))
    }

    /// [`apply`](Self::apply) for many points.
    pub fn apply_all(&self, points: &[Point]) -> Vec<Point> {
        let mut mapped = Vec::from_iter(points.iter().map(|&point| self.pose.apply(point)));
        if let Some(field) = &self.displacement_field {
            for (mapped, &point) in mapped.iter_mut().zip(points) {
                *mapped = mapped.translated(field.sample(point));
            }
        }
        mapped
    }
}

impl From<Pose> for Registration {
    fn from(pose: Pose) -> Self {
        Self { pose, displacement_field: None }
    }
}
