//! The difference between two orientation fields under a pose.

use ridgepair_core::{Complex32, OrientationField, Point, Pose, define_config};

define_config! {
    /// Parameters of [`compute_orientation_cost`].
    pub struct OrientationCostConfig {
        /// The weight above which a block is foreground.
        min_weight: f32 = 0.3, 0.0..=1.0;
        /// One block of the probe in this many is used along each axis.
        stride: usize = 2, 1..=64;
    }
}

impl OrientationCostConfig {
    /// The unit doubled orientation of `field` at `point`, or `None` in the background.
    #[inline]
    pub(crate) fn sample_foreground(
        &self,
        field: &OrientationField,
        point: Point,
    ) -> Option<Complex32> {
        self.normalize(field.sample(point))
    }

    #[inline]
    fn normalize(&self, vector: Complex32) -> Option<Complex32> {
        let length = vector.norm_sqr().sqrt();
        (length > self.min_weight).then(|| vector / length)
    }
}

/// Half the angle between two unit vectors, to within 0.005°.
#[inline]
pub(crate) fn compute_half_angle(a: Complex32, b: Complex32) -> f32 {
    // Abramowitz and Stegun 4.4.45, since `acos` would dominate the cost of a pose.
    let cos = (a.re * b.re + a.im * b.im).clamp(-1.0, 1.0);
    let x = cos.abs();
    let acute =
        (1.0 - x).sqrt() * (1.570_728_8 + x * (-0.212_114_4 + x * (0.074_261 - 0.018_729_3 * x)));
    0.5 * if cos < 0.0 { std::f32::consts::PI - acute } else { acute }
}

/// Foreground blocks of a probe's field, each as position, unit vector and weight.
pub(crate) struct OrientationSamples {
    config: OrientationCostConfig,
    blocks: Vec<(Point, Complex32, f32)>,
}

impl OrientationSamples {
    pub fn new(field: &OrientationField, config: OrientationCostConfig) -> Self {
        let blocks = (field.values.indexed_iter())
            .filter(|((row, column), _)| {
                row.is_multiple_of(config.stride) && column.is_multiple_of(config.stride)
            })
            .filter_map(|((row, column), &vector)| {
                Some((field.position(row, column), config.normalize(vector)?, vector.norm_sqr()))
            });
        Self { config, blocks: blocks.collect() }
    }

    /// The mean difference in radians, and the fraction of the blocks that overlap `reference`.
    pub fn compute_cost(&self, reference: &OrientationField, pose: &Pose) -> Option<(f32, f32)> {
        let doubled_rotation = pose.rotation_vector() * pose.rotation_vector();
        let (mut sum, mut overlap, mut total) = (0.0, 0.0, 0.0);
        for &(point, vector, weight) in &self.blocks {
            total += weight;
            if let Some(target) = self.config.sample_foreground(reference, pose.apply(point)) {
                sum += weight * compute_half_angle(vector * doubled_rotation, target);
                overlap += weight;
            }
        }
        (overlap > 0.0).then(|| (sum / overlap, overlap / total))
    }
}

/// The mean orientation difference over the overlap in radians, or `None` without an overlap.
pub fn compute_orientation_cost(
    probe: &OrientationField,
    reference: &OrientationField,
    pose: &Pose,
    config: &OrientationCostConfig,
) -> Option<f32> {
    OrientationSamples::new(probe, *config).compute_cost(reference, pose).map(|(cost, _)| cost)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximate_angle_is_close_to_the_exact_one() {
        for step in 1..31 {
            let angle = step as f32 / 10.0;
            let actual = compute_half_angle(Complex32::cis(0.4), Complex32::cis(0.4 + angle));
            assert!((actual - angle / 2.0).abs() < 1e-4);
        }
    }
}
