//! Minutia correspondences under a registration.

use ridgepair_core::{Minutia, Registration, define_config};

define_config! {
    /// The tolerances of [`pair_minutiae`].
    pub struct PairingConfig {
        /// The maximum distance between paired minutiae, in pixels.
        max_distance: f32 = 13.0, 0.0..=1e3;
        /// The minimum cosine of the angle between them. The default is cos 30°.
        min_direction_cosine: f32 = 0.866, -1.0..=1.0;
    }
}

/// One-to-one pairs of indices of minutiae within the tolerances, in ascending order of distance.
pub fn pair_minutiae(
    probe: &[Minutia],
    reference: &[Minutia],
    registration: &Registration,
    config: &PairingConfig,
) -> Vec<(usize, usize)> {
    let rotation = registration.pose.rotation();
    let mut candidates = Vec::new();
    for (probe_index, minutia) in probe.iter().enumerate() {
        let position = registration.apply(minutia.position);
        for (reference_index, candidate) in reference.iter().enumerate() {
            let squared_distance = candidate.position.relative_to(position).norm_sqr();
            if squared_distance < config.max_distance * config.max_distance
                && (minutia.direction + rotation - candidate.direction).radians().cos()
                    > config.min_direction_cosine
            {
                candidates.push((squared_distance, (probe_index, reference_index)));
            }
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs = Vec::new();
    for (_, pair) in candidates {
        if pairs.iter().all(|&earlier| are_disjoint(earlier, pair)) {
            pairs.push(pair);
        }
    }
    pairs
}

/// Whether two pairs of indices share neither their probe nor their reference anchor.
pub(crate) fn are_disjoint(a: (usize, usize), b: (usize, usize)) -> bool {
    a.0 != b.0 && a.1 != b.1
}
