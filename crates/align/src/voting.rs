//! Poses from anchors with similar descriptors.

use ridgepair_core::{
    Aligner, Alignment, Config, Features, InvalidConfig, Minutia, Point, Pose, StageError,
    define_config,
};

use crate::accumulator::{Correspondence, PoseHypothesis, VoteAccumulator};
use crate::pairing::are_disjoint;
use crate::similarity::find_top_matches;
use crate::similarity_fit::{SimilarityFit, SimilarityFitConfig};
use crate::suppression::SuppressionConfig;

type Accumulator = VoteAccumulator<64>;

define_config! {
    /// Parameters of [`Voting`].
    pub struct VotingConfig {
        /// The number of most similar correspondences that each give a pose hypothesis.
        hypothesis_count: usize = 32, 1..=Accumulator::CAPACITY;
        /// The number of most similar correspondences that vote.
        correspondence_count: usize = 128, 1..=Accumulator::CAPACITY;
        /// The maximum number of correspondences of one reference anchor.
        max_per_anchor: usize = 3, 1..=64;
        /// The descriptor similarity at which a correspondence's weight is 0.
        min_similarity: f32 = 0.2, -1.0..=0.99;
        /// The maximum residual of an inlier at the hypothesis's centre, in pixels.
        tolerance: f32 = 12.0, 0.1..=1e3;
        /// The increase of that tolerance for each pixel from the centre, which allows for
        /// distortion and rotation error.
        tolerance_slope: f32 = 0.14, 0.0..=10.0;
        /// The factor on `tolerance_slope` after the pose is refitted to its inliers.
        refit_slope_factor: f32 = 0.6, 0.0..=10.0;
        /// The minimum cosine of an inlier's rotation error. The default is cos 30°.
        min_rotation_cosine: f32 = 0.866, -1.0..=1.0;
        /// Hypotheses refitted beyond the number requested, since refitting can reorder them.
        extra_refit_count: usize = 3, 0..=1000;
        /// The refit.
        similarity: SimilarityFitConfig = SimilarityFitConfig::default();
        /// The removal of duplicate poses.
        suppression: SuppressionConfig = SuppressionConfig::default();
    }
}

/// Each of the most similar anchor pairs gives a pose hypothesis, and the other pairs vote on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Voting {
    config: VotingConfig,
}

/// The index of a correspondence, and its vote.
type Inlier = (usize, f32);

/// The correspondences between two prints, in descending order of similarity.
struct Correspondences<'a> {
    config: &'a VotingConfig,
    accumulator: Accumulator,
    indices: Vec<(usize, usize)>,
    anchors: Vec<(&'a Minutia, &'a Minutia)>,
}

impl<'a> Correspondences<'a> {
    fn new(probe: &'a Features, reference: &'a Features, config: &'a VotingConfig) -> Self {
        let VotingConfig { min_similarity, max_per_anchor, correspondence_count, .. } = *config;
        let matches = find_top_matches(
            probe,
            reference,
            min_similarity,
            max_per_anchor,
            correspondence_count,
        );
        let mut all = Self {
            config,
            accumulator: Accumulator::default(),
            indices: Vec::with_capacity(matches.len()),
            anchors: Vec::with_capacity(matches.len()),
        };
        for (similarity, pair) in matches {
            let weight = ((similarity - min_similarity) / (1.0 - min_similarity)).powi(2);
            if let Some((from, to)) = probe.anchor(pair.0).zip(reference.anchor(pair.1))
                && weight > 0.0
            {
                let rotation = (to.direction - from.direction).unit_vector();
                all.accumulator.push(Correspondence {
                    probe: from.position,
                    reference: to.position,
                    rotation,
                    weight,
                });
                all.indices.push(pair);
                all.anchors.push((from, to));
            }
        }
        all
    }

    /// The one-to-one inliers of `pose`, whose tolerance grows by `slope` from `centre`.
    fn find_inliers(&self, pose: Pose, centre: Point, slope: f32) -> Vec<Inlier> {
        let VotingConfig { tolerance, min_rotation_cosine, .. } = *self.config;
        let squared_tolerance =
            move |squared_distance: f32| (tolerance + slope * squared_distance.sqrt()).powi(2);
        let hypothesis = PoseHypothesis { pose, centre, min_rotation_cosine, squared_tolerance };
        let votes = self.accumulator.compute_votes(&hypothesis);
        let mut inliers: Vec<Inlier> = Vec::new();
        for (index, vote) in votes.into_iter().enumerate().filter(|(_, vote)| *vote > 0.0) {
            if inliers
                .iter()
                .all(|&(earlier, _)| are_disjoint(self.indices[earlier], self.indices[index]))
            {
                inliers.push((index, vote));
            }
        }
        inliers
    }

    /// The inliers of an accurate `pose`, within the stricter tolerance that follows a refit.
    fn find_strict_inliers(&self, pose: Pose, centroid: Point) -> Vec<Inlier> {
        self.find_inliers(
            pose,
            centroid,
            self.config.refit_slope_factor * self.config.tolerance_slope,
        )
    }

    fn fit_inliers(&self, inliers: &[Inlier]) -> Option<SimilarityFit> {
        let weighted = inliers
            .iter()
            .map(|&(index, vote)| (self.anchors[index].0, self.anchors[index].1, vote));
        self.config.similarity.fit_similarity(weighted)
    }

    fn get_pairs(&self, inliers: &[Inlier]) -> Vec<(usize, usize)> {
        inliers.iter().map(|&(index, _)| self.indices[index]).collect()
    }

    /// The inliers of each hypothesis, in descending order of score. An inlier of one hypothesis
    /// does not give another.
    fn generate_hypotheses(&self) -> Vec<(f32, Vec<Inlier>)> {
        let mut is_used = vec![false; self.anchors.len()];
        let mut hypotheses = Vec::new();
        for (index, (from, to)) in
            self.anchors.iter().enumerate().take(self.config.hypothesis_count)
        {
            if !is_used[index] {
                let pose = Pose::from_correspondence(
                    from.position,
                    to.position,
                    to.direction - from.direction,
                );
                let inliers = self.find_inliers(pose, from.position, self.config.tolerance_slope);
                inliers.iter().for_each(|&(inlier, _)| is_used[inlier] = true);
                hypotheses.push((sum_votes(&inliers), inliers));
            }
        }
        hypotheses.sort_by(|a, b| b.0.total_cmp(&a.0));
        hypotheses
    }
}

fn sum_votes(inliers: &[Inlier]) -> f32 {
    inliers.iter().map(|inlier| inlier.1).sum()
}

impl Voting {
    /// Validates `config`.
    pub fn new(config: VotingConfig) -> Result<Self, InvalidConfig> {
        config.validate().map(|()| Self { config })
    }

    /// Sets the [`inlier_score`](Alignment::inlier_score) of each of another aligner's `alignments`
    /// that has none. If such an alignment has no pairs, its inliers become its pairs.
    pub fn score_alignments(
        &self,
        probe: &Features,
        reference: &Features,
        alignments: &mut [Alignment],
    ) {
        if alignments.iter().all(|alignment| alignment.inlier_score.is_some()) {
            return;
        }
        let correspondences = Correspondences::new(probe, reference, &self.config);
        let centre = probe.ridges.map.bounds().centre();
        for alignment in alignments.iter_mut().filter(|alignment| alignment.inlier_score.is_none())
        {
            let inliers =
                correspondences.find_inliers(alignment.pose, centre, self.config.tolerance_slope);
            let inliers = (correspondences.fit_inliers(&inliers)).map_or_default(|fit| {
                correspondences.find_strict_inliers(alignment.pose, fit.centroid)
            });
            alignment.inlier_score = Some(sum_votes(&inliers).max(0.0));
            if alignment.pairs.is_empty() {
                alignment.pairs = correspondences.get_pairs(&inliers);
            }
        }
    }
}

impl Aligner for Voting {
    fn align(
        &self,
        probe: &Features,
        reference: &Features,
        limit: usize,
    ) -> Result<Vec<Alignment>, StageError> {
        let correspondences = Correspondences::new(probe, reference, &self.config);
        let hypotheses = correspondences.generate_hypotheses();
        let refit_count = limit.saturating_add(self.config.extra_refit_count);
        let alignments = hypotheses.iter().take(refit_count).filter_map(|(_, inliers)| {
            let fit = correspondences.fit_inliers(inliers)?;
            let inliers = correspondences.find_strict_inliers(fit.pose, fit.centroid);
            Some(Alignment {
                pose: correspondences.fit_inliers(&inliers)?.pose,
                inlier_score: Some(sum_votes(&inliers)),
                pairs: correspondences.get_pairs(&inliers),
            })
        });
        Ok(self.config.suppression.select_distinct(
            alignments.collect(),
            |alignment| (alignment.inlier_score.unwrap_or_default(), alignment.pose),
            probe.ridges.map.bounds().centre(),
            limit,
        ))
    }
}
