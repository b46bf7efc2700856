//! From two prints to a calibrated score.

use ridgepair_core::{Error, Fusion, PairScorer, PreparedFeatures};

use crate::calibration::Calibration;
use crate::comparison::Comparison;
use crate::matcher::Matcher;
use crate::probe::{LatentSegment, PreparedLatent};
use crate::scoring::{PairScore, compute_pair_score};

/// The stages that compare a latent with a reference.
#[derive(Clone, Copy)]
pub struct Comparator<'a> {
    /// Registers the pair.
    pub matcher: &'a Matcher,
    /// Scores the registered pair.
    pub scorer: &'a dyn PairScorer,
    /// Fuses those scores with the registration's features.
    pub fusion: &'a dyn Fusion,
    /// Converts the fused score to a false-match rate.
    pub calibration: &'a Calibration,
}

impl Comparator<'_> {
    /// The highest-scoring of the top registrations of any segment of `latent`.
    pub fn compare(
        &self,
        latent: &PreparedLatent,
        reference: &PreparedFeatures,
    ) -> Result<Comparison, Error> {
        let estimate_rate =
            |score| self.calibration.estimate_false_match_rate(score, latent.print_count);
        let mut best = Comparison {
            score: Comparison::MIN_SCORE,
            false_match_rate: estimate_rate(Comparison::MIN_SCORE),
            registration_result: None,
            region: None,
            correspondences: Vec::new(),
            networks: Vec::new(),
        };
        let probes = latent.segments.iter().map(|segment| &segment.probe);
        for (index, mut result) in self.matcher.select_top_poses(probes, reference)? {
            let LatentSegment { probe, minutia_indices } = &latent.segments[index];
            let pair = probe.to_pair(reference, &result.registration);
            let PairScore { features, score } = compute_pair_score(
                self.scorer,
                self.fusion,
                pair,
                result.compute_fusion_features(),
            )?;
            let score = score.max(Comparison::MIN_SCORE);
            if best.registration_result.is_some() && score <= best.score {
                continue;
            }
            let region = pair.overlap_bounds();
            let (from, to) = (&probe.features().minutiae, &reference.features.minutiae);
            let correspondences =
                result.pairs.iter().map(|pair| (from[pair.0], to[pair.1])).collect();
            result.pairs.iter_mut().for_each(|pair| pair.0 = minutia_indices[pair.0]);
            best = Comparison {
                score,
                false_match_rate: estimate_rate(score),
                registration_result: Some(result),
                region,
                correspondences,
                networks: features.scores,
            };
        }
        Ok(best)
    }
}
