//! A whole search: the cascade for each segment of a latent, then scoring.

use std::borrow::Cow;
use std::collections::BTreeSet;

use ridgepair_core::{Config, Error, PreparedFeatures};
use ridgepair_extract::IndexCode;
use ridgepair_matcher::{Comparator, LatentSegment, PreparedLatent, prepare_features};

use crate::cascade::{CandidateSource, Cascade};
use crate::collection::Collection;
use crate::config::CascadeConfig;
use crate::progress::{Watch, map_with_progress};
use crate::ranking::{Candidate, Ranking};

/// The stages and the parameters of a search.
#[derive(Clone, Copy)]
pub struct Searcher<'a> {
    /// Scores one pair.
    pub comparator: Comparator<'a>,
    /// The cascade's parameters, or `None` to score every reference.
    pub cascade: Option<&'a CascadeConfig>,
    /// The extractor id that each reference's template must have.
    pub extractor_id: &'a str,
}

impl Searcher<'_> {
    /// Ranks every reference that a search for the `top` ones scores, which is at least that many.
    /// Ties are in the order of their indices.
    pub fn rank(
        &self,
        latent: &PreparedLatent,
        references: &dyn Collection,
        top: usize,
        watch: Watch,
    ) -> Result<Ranking, Error> {
        let source = TemplateSource { references, extractor_id: self.extractor_id };
        let shortlist = self.select_shortlist(latent, &source, top, watch)?;
        let candidates = map_with_progress("scoring", watch, shortlist, |index| {
            let Some(reference) = source.load_features(index)? else { return Ok(None) };
            Ok(Some(Candidate {
                reference: index,
                comparison: self.comparator.compare(latent, &reference)?,
            }))
        })?;
        let mut ranking =
            Ranking::new(candidates.into_iter().flatten().collect(), references.count());
        ranking.sort_by_score(usize::cmp);
        Ok(ranking)
    }

    /// The union of the segments' shortlists. Each segment has its own, so that the impostors of a
    /// high-quality print do not displace the mate of a low-quality one.
    fn select_shortlist(
        &self,
        latent: &PreparedLatent,
        references: &TemplateSource,
        top: usize,
        watch: Watch,
    ) -> Result<Vec<usize>, Error> {
        let count = references.count();
        let Some(config) = self.cascade else { return Ok((0..count).collect()) };
        config.validate()?;
        let cascade = Cascade {
            matcher: self.comparator.matcher,
            references,
            index_config: config.index,
            watch,
        };
        let mut shortlist = BTreeSet::new();
        for LatentSegment { probe, .. } in &latent.segments {
            let sizes = config.compute_stage_sizes(
                count,
                top,
                probe.features().ridges.usable_area(),
                latent.segments.len(),
            );
            shortlist.extend(cascade.select_candidates(probe, sizes)?);
        }
        Ok(Vec::from_iter(shortlist))
    }
}

/// A collection whose templates are checked and dequantised on demand.
struct TemplateSource<'a> {
    references: &'a dyn Collection,
    extractor_id: &'a str,
}

impl CandidateSource for TemplateSource<'_> {
    fn count(&self) -> usize {
        self.references.count()
    }

    fn index_code(&self, index: usize) -> &IndexCode {
        self.references.index_code(index)
    }

    fn load_features(&self, index: usize) -> Result<Option<Cow<'_, PreparedFeatures>>, Error> {
        let Some(template) = self.references.template(index)? else { return Ok(None) };
        template.check_extractor_id(self.extractor_id)?;
        Ok(Some(Cow::Owned(prepare_features(template.features()))))
    }
}
