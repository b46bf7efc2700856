//! The true registration of a latent to its mate.

use std::cmp::Reverse;

use itertools::Itertools;
use ridgepair_align::{DloConfig, MDlo};
use ridgepair_core::{Aligner, Complex32, Direction, Features, Grid, Point, Pose, Registration};
use ridgepair_matcher::{Matcher, PreparedProbe, prepare_features};
use ridgepair_synth::Warp;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// Minimum phase-coherence score of a registration that is accepted as ground truth.
const MIN_PHASE_SCORE: f32 = 4.0;
/// Minimum number of paired minutiae of such a registration.
const MIN_MINUTIA_PAIRS: usize = 8;
/// Number of M-DLO poses that are proposed for it.
const HYPOTHESIS_COUNT: usize = 200;
/// Number of those, with the most paired minutiae, whose phase coherence is measured.
const VERIFIED_POSE_COUNT: usize = 8;
/// A registration is correct if its error is below this at most overlap points.
const MAX_REGISTRATION_ERROR_PX: f32 = 14.0;
/// Minimum block quality, in both prints, of an overlap point.
const MIN_OVERLAP_QUALITY: f32 = 0.2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GroundTruth {
    pub registration: Registration,
    /// Centres of the latent's blocks where both it and the mate show the finger's ridges.
    pub overlap_points: Vec<Point>,
}

/// Registers two good-quality prints of one finger, or returns `None` if the result is uncertain.
///
/// It uses no descriptors, because the descriptor network is trained on its results.
pub(crate) fn register_mates(
    probe: &Features,
    reference: &Features,
) -> Result<Option<Registration>, Error> {
    let config =
        DloConfig { hypothesis_count: HYPOTHESIS_COUNT, min_overlap: 0.3, ..Default::default() };
    let alignments = MDlo::new(config)?.align(probe, reference, HYPOTHESIS_COUNT)?;
    let matcher = Matcher::default();
    let probe = PreparedProbe::new(probe.clone(), matcher.config())?;
    let reference = prepare_features(reference.clone());
    // The index breaks ties in favour of the lower orientation cost.
    let results: Vec<_> = (alignments.into_iter().enumerate())
        .k_smallest_by_key(VERIFIED_POSE_COUNT, |(index, alignment)| {
            (Reverse(alignment.pairs.len()), *index)
        })
        .map(|(_, alignment)| matcher.fit_alignment(&probe, &reference, alignment))
        .try_collect()?;
    let scored =
        results.into_iter().filter_map(|result| Some((result.phase_coherence?.score, result)));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0));
    let accepted = best
        .filter(|(score, best)| *score > MIN_PHASE_SCORE && best.pairs.len() >= MIN_MINUTIA_PAIRS);
    Ok(accepted.map(|(_, best)| best.registration))
}

/// Composes a simulated `latent`'s `warp` to its source impression with `source_to_mate`.
pub(crate) fn compose_registration(
    warp: &Warp,
    source_to_mate: &Registration,
    latent: &Features,
) -> Registration {
    let map_to_mate = |point| source_to_mate.apply(warp.source_of(point));
    let centre = latent.ridges.map.bounds().centre();
    let rotation = warp.carry(centre, Complex32::ONE) * source_to_mate.pose.rotation_vector();
    let pose =
        Pose::from_correspondence(centre, map_to_mate(centre), Direction::from_vector(rotation));
    let displacement_field =
        latent.ridges.quality.map_points(|point| map_to_mate(point).relative_to(pose.apply(point)));
    Registration { pose, displacement_field: Some(displacement_field) }
}

impl GroundTruth {
    /// `None` if the prints do not overlap. `is_foreground` selects the finger's points of `latent`.
    pub fn new(
        registration: Registration,
        is_foreground: impl Fn(Point) -> bool,
        latent: &Features,
        mate: &Features,
    ) -> Option<Self> {
        let has_ridges = |quality: &Grid<f32>, point| {
            quality.nearest(point).is_some_and(|&quality| quality > MIN_OVERLAP_QUALITY)
        };
        let is_in_overlap = |&point: &Point| {
            is_foreground(point)
                && has_ridges(&latent.ridges.quality, point)
                && has_ridges(&mate.ridges.quality, registration.apply(point))
        };
        let overlap_points: Vec<Point> =
            latent.ridges.quality.points().map(|(point, _)| point).filter(is_in_overlap).collect();
        (!overlap_points.is_empty()).then_some(Self { registration, overlap_points })
    }

    /// Maps `vector` at `point` of the latent to the mate, by central differences.
    pub fn transform_vector(&self, point: Point, vector: Complex32) -> Complex32 {
        const STEP_PX: f32 = 6.0;
        let [forward, backward] = [STEP_PX, -STEP_PX]
            .map(|step| self.registration.apply(point.translated(vector * step)));
        forward.relative_to(backward) / (2.0 * STEP_PX)
    }

    /// Whether `estimate` is a correct registration.
    pub fn agrees_with(&self, estimate: &Registration) -> bool {
        let inliers = self.overlap_points.iter().filter(|&&point| {
            estimate.apply(point).distance(self.registration.apply(point))
                < MAX_REGISTRATION_ERROR_PX
        });
        2 * inliers.count() > self.overlap_points.len()
    }
}
