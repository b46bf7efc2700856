//! The whole method: extraction, registration, scoring and search.

mod analysis;
mod assembly;
mod preparation;

use std::borrow::Borrow;
use std::sync::Arc;

use ridgepair_core::{Error, Fusion, PairScorer, Segmenter};
use ridgepair_extract::{Extractor, Template};
use ridgepair_matcher::{Calibration, Comparison, Matcher};
use ridgepair_search::{CascadeConfig, Collection, Ranking, Searcher, UNWATCHED, Watch};

/// Every stage from a print to a score. Work runs on the caller's rayon pool.
#[derive(Clone)]
pub struct Pipeline {
    /// Extracts latents.
    pub latent: Extractor,
    /// Extracts references.
    pub reference: Extractor,
    /// Splits a latent image into separate prints. `None` matches it whole.
    pub segmenter: Option<Arc<dyn Segmenter>>,
    /// Registers a latent to a reference.
    pub matcher: Matcher,
    /// Scores the registered pair.
    pub scorer: Arc<dyn PairScorer>,
    /// Fuses those scores with the registration's features.
    pub fusion: Arc<dyn Fusion>,
    /// Converts scores to rates. It is valid only for the stages that it was measured with, so
    /// reset it to its default when you replace one.
    pub calibration: Calibration,
    /// Selects the references that a search scores.
    pub cascade: CascadeConfig,
    /// Whether a search scores every reference, without the cascade.
    pub exhaustive: bool,
}

impl Pipeline {
    /// Scores one pair. If the latent's image has several prints, the best one gives the score.
    pub fn compare(&self, latent: &Template, reference: &Template) -> Result<Comparison, Error> {
        self.comparator()
            .compare(&self.prepare_latent(latent)?, &self.prepare_reference(reference)?)
    }

    /// The `top` references that are most similar to `latent`. Ties keep their order.
    pub fn search(
        &self,
        latent: &Template,
        references: &[impl Borrow<Template> + Sync],
        top: usize,
    ) -> Result<Ranking, Error> {
        let id = self.reference.id();
        references.iter().try_for_each(|reference| reference.borrow().check_extractor_id(&id))?;
        let mut ranking = self.rank(latent, &references, top, UNWATCHED)?;
        ranking.candidates.truncate(top);
        Ok(ranking)
    }

    /// Every reference that a search for the `top` ones scores, which is at least that many.
    pub fn rank(
        &self,
        latent: &Template,
        references: &dyn Collection,
        top: usize,
        watch: Watch,
    ) -> Result<Ranking, Error> {
        let cascade = (!self.exhaustive).then_some(&self.cascade);
        Searcher { comparator: self.comparator(), cascade, extractor_id: &self.reference.id() }
            .rank(&self.prepare_latent(latent)?, references, top, watch)
    }
}
