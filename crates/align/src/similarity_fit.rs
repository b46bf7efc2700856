//! The least-squares similarity transform between corresponding minutiae.

use ridgepair_core::{Complex32, Direction, Interval, Minutia, Point, Pose, define_config};

define_config! {
    /// Parameters of the least-squares similarity fit.
    pub struct SimilarityFitConfig {
        /// A minutia's direction constrains the rotation as much as a position at this distance
        /// from the centroid does, in pixels.
        direction_radius: f32 = 22.0, 0.01..=1e4;
        /// The range of the scale.
        scale: Interval = Interval::new(0.85, 1.15);
    }
}

/// A pose, and a scale about the probe's centroid.
pub(crate) struct SimilarityFit {
    pub pose: Pose,
    pub centroid: Point,
    pub scale: f32,
}

impl SimilarityFitConfig {
    /// Fits `(probe, reference, weight)` triples. Returns `None` if their total weight is 0.
    pub(crate) fn fit_similarity<'a>(
        &self,
        pairs: impl Iterator<Item = (&'a Minutia, &'a Minutia, f32)> + Clone,
    ) -> Option<SimilarityFit> {
        let total: f32 = pairs.clone().map(|pair| pair.2).sum();
        if total <= 0.0 {
            return None;
        }
        let zero = Point::default();
        let (from, to) =
            pairs.clone().fold((zero, zero), |(from, to), (probe, reference, weight)| {
                (
                    from.translated(probe.position.relative_to(zero) * (weight / total)),
                    to.translated(reference.position.relative_to(zero) * (weight / total)),
                )
            });
        let direction_weight = self.direction_radius * self.direction_radius;
        let (mut covariance, mut variance) = (Complex32::ZERO, 0.0);
        for (probe, reference, weight) in pairs {
            let offset = probe.position.relative_to(from);
            covariance += (reference.position.relative_to(to) * offset.conj()
                + (reference.direction - probe.direction).unit_vector() * direction_weight)
                * weight;
            variance += (offset.norm_sqr() + direction_weight) * weight;
        }
        Some(SimilarityFit {
            pose: Pose::from_correspondence(from, to, Direction::from_vector(covariance)),
            centroid: from,
            scale: (covariance.norm() / variance).clamp(self.scale.min, self.scale.max),
        })
    }
}
