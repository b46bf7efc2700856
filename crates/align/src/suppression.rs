//! Non-maximum suppression of poses.

use ridgepair_core::{Point, Pose, define_config};

define_config! {
    /// The thresholds within which a pose duplicates a better one.
    pub struct SuppressionConfig {
        /// The distance between the two images of the probe's centre, in pixels.
        max_distance: f32 = 10.0, 0.0..=1e4;
        /// The cosine of the difference in rotation.
        min_rotation_cosine: f32 = 0.995, -1.0..=1.0;
    }
}

impl SuppressionConfig {
    /// The `limit` highest-scoring `hypotheses` that do not duplicate a better one at `centre`.
    pub(crate) fn select_distinct<T>(
        &self,
        mut hypotheses: Vec<T>,
        get_score_and_pose: impl Fn(&T) -> (f32, Pose),
        centre: Point,
        limit: usize,
    ) -> Vec<T> {
        hypotheses.sort_by(|a, b| get_score_and_pose(b).0.total_cmp(&get_score_and_pose(a).0));
        let mut selected = Vec::new();
        for hypothesis in hypotheses {
            let pose = get_score_and_pose(&hypothesis).1;
            let is_duplicate = |better: Pose| {
                better.apply(centre).distance(pose.apply(centre)) < self.max_distance
                    && (better.rotation_vector() * pose.rotation_vector().conj()).re
                        > self.min_rotation_cosine
            };
            if selected.len() < limit
                && !selected.iter().any(|better| is_duplicate(get_score_and_pose(better).1))
            {
                selected.push(hypothesis);
            }
        }
        selected
    }
}
