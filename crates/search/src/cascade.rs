//! The cascade that selects the references worth scoring.

use std::borrow::Cow;

use ridgepair_core::{Alignment, Error, PreparedFeatures};
use ridgepair_extract::IndexCode;
use ridgepair_matcher::{Matcher, PreparedProbe, select_top_k};

use crate::config::{IndexConfig, StageSizes};
use crate::progress::{Watch, map_with_progress};
use crate::query::IndexQuery;

/// Index codes scanned between two progress reports.
const SCAN_BATCH_SIZE: usize = 512;

/// The references that a [`Cascade`] reads.
pub trait CandidateSource: Sync {
    /// The number of references.
    fn count(&self) -> usize;

    /// The index code at `index`, which is less than [`count`](Self::count).
    fn index_code(&self, index: usize) -> &IndexCode;

    /// The features at `index`, or `None` if they are no longer available.
    fn load_features(&self, index: usize) -> Result<Option<Cow<'_, PreparedFeatures>>, Error>;
}

impl CandidateSource for Vec<(&IndexCode, &PreparedFeatures)> {
    fn count(&self) -> usize {
        self.len()
    }

    fn index_code(&self, index: usize) -> &IndexCode {
        self[index].0
    }

    fn load_features(&self, index: usize) -> Result<Option<Cow<'_, PreparedFeatures>>, Error> {
        Ok(self.get(index).map(|reference| Cow::Borrowed(reference.1)))
    }
}

/// A reference that remains in the cascade, with its best pose once a stage has found it.
struct CascadeCandidate {
    index: usize,
    alignment: Option<Alignment>,
}

/// Three stages of increasing cost: the index scan, alignment, and refinement.
#[derive(Clone, Copy)]
pub struct Cascade<'a> {
    /// Aligns and refines.
    pub matcher: &'a Matcher,
    /// The references.
    pub references: &'a dyn CandidateSource,
    /// The parameters of the scan.
    pub index_config: IndexConfig,
    /// The progress callback.
    pub watch: Watch<'a>,
}

impl Cascade<'_> {
    /// The indices of at most `sizes.scored` references, best first by the last stage that ran. A
    /// stage is skipped if it would keep all of its input.
    pub fn select_candidates(
        &self,
        probe: &PreparedProbe,
        sizes: StageSizes,
    ) -> Result<Vec<usize>, Error> {
        let indices = self.scan_index(probe, sizes.aligned)?;
        let candidates =
            indices.into_iter().map(|index| CascadeCandidate { index, alignment: None }).collect();
        let candidates =
            self.retain_top_k("aligning", candidates, sizes.refined, |reference, alignment| {
                let best = self.matcher.find_best_pose(probe, reference)?;
                let score = best.as_ref().map(|best| best.coarse_score);
                *alignment = best.map(|best| best.alignment);
                Ok(score)
            })?;
        let candidates =
            self.retain_top_k("refining", candidates, sizes.scored, |reference, alignment| {
                let alignment = match alignment.take() {
                    None => {
                        self.matcher.find_best_pose(probe, reference)?.map(|best| best.alignment)
                    }
                    known => known,
                };
                let result = alignment
                    .map(|alignment| self.matcher.refine_alignment(probe, reference, alignment));
                Ok(result.transpose()?.map(|result| result.refined_score))
            })?;
        Ok(candidates.into_iter().map(|candidate| candidate.index).collect())
    }

    /// The indices of the `count` references with the highest index scores, best first. Returns all
    /// indices if there are no more than `count`, or if the probe's descriptors cannot be indexed.
    pub fn scan_index(&self, probe: &PreparedProbe, count: usize) -> Result<Vec<usize>, Error> {
        let indices = Vec::from_iter(0..self.references.count());
        if indices.len() <= count {
            return Ok(indices);
        }
        let Some(query) = IndexQuery::from_features(probe.features(), self.index_config)? else {
            return Ok(indices);
        };
        let batches =
            map_with_progress(
                "scanning",
                self.watch,
                indices.chunks(SCAN_BATCH_SIZE).collect(),
                |batch| {
                    Ok(Vec::from_iter(batch.iter().map(|&index| {
                        (query.score_code(self.references.index_code(index)), index)
                    })))
                },
            )?;
        Ok(select_top_k(batches.concat(), count).collect())
    }

    /// The `count` candidates with the highest results of `compute_score`. `None` ranks last.
    fn retain_top_k(
        &self,
        step: &'static str,
        candidates: Vec<CascadeCandidate>,
        count: usize,
        compute_score: impl Fn(&PreparedFeatures, &mut Option<Alignment>) -> Result<Option<f32>, Error>
        + Sync,
    ) -> Result<Vec<CascadeCandidate>, Error> {
        if candidates.len() <= count {
            return Ok(candidates);
        }
        let scored = map_with_progress(step, self.watch, candidates, |mut candidate| {
            let score = match self.references.load_features(candidate.index)? {
                Some(reference) => compute_score(&reference, &mut candidate.alignment)?,
                None => None,
            };
            Ok((score.unwrap_or(f32::NEG_INFINITY), candidate))
        })?;
        Ok(select_top_k(scored, count).collect())
    }
}
