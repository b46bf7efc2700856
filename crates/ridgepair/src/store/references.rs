//! Searching a stored gallery.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::rebuild::FeatureCache;
use super::state::LoadedPrint;
use super::{Cache, Entry, Gallery, RebuildCounts, UnsearchablePrint};
use crate::files::Source;
use crate::{
    Collection, Error, Extractor, IndexCode, Markup, Pipeline, Ranking, Template, UNWATCHED, Watch,
};

/// A gallery's prints, ready to search.
///
/// Index codes are in memory, and templates are read from the file as a search needs them. Each
/// search first applies the changes committed since the last, by any process. No file lock is held
/// between reads.
pub struct References(FeatureCache);

impl fmt::Debug for References {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("References").finish_non_exhaustive()
    }
}

impl References {
    /// Prepares `gallery` for searches, with every print's features as `extractor` makes them.
    ///
    /// Features that are damaged or of another extractor are rebuilt from the stored images, with
    /// progress reported to `watch`. Report the prints that are [unsearchable](Self::list_unsearchable).
    pub fn load(
        gallery: Gallery,
        extractor: &Extractor,
        cache: Cache,
        watch: Watch,
    ) -> Result<Self, Error> {
        let references = Self(FeatureCache::new(gallery, extractor.clone(), cache));
        references.refresh(watch)?;
        Ok(references)
    }

    /// Applies the changes committed since the last search or refresh, at a cost proportional to them.
    pub fn refresh(&self, watch: Watch) -> Result<(), Error> {
        self.0.refresh(watch).map(drop)
    }

    /// The number of searchable prints, as of the last search or refresh.
    pub fn count_searchable(&self) -> usize {
        self.0.lock_state().prints.searchable.len()
    }

    /// The searchable prints in the order of their ids, as of the last search or refresh.
    pub fn list_entries(&self) -> Vec<Entry> {
        let state = self.0.lock_state();
        state.prints.searchable.values().map(|print| print.stored.entry.clone()).collect()
    }

    /// The prints that are enrolled but not searched. A search can add to them, since it is the
    /// first to read some templates.
    pub fn list_unsearchable(&self) -> Vec<Arc<UnsearchablePrint>> {
        self.0.lock_state().prints.unsearchable.values().cloned().collect()
    }

    /// How many prints' features were rebuilt in memory and not saved.
    pub fn get_rebuild_counts(&self) -> RebuildCounts {
        self.0.lock_state().rebuild_counts
    }

    /// Reads the features of the searchable print with this `id`.
    pub fn read_template(&self, id: &str) -> Result<Option<Template>, Error> {
        let Some(print) = self.find_print(id) else { return Ok(None) };
        Ok(self.0.read_template(&print)?.map(Cow::into_owned))
    }

    /// Reads the image of the searchable print with this `id`, if it was kept.
    pub fn read_source(&self, id: &str) -> Result<Option<Source>, Error> {
        let Some(print) = self.find_print(id) else { return Ok(None) };
        Ok(self.0.read_source(&print.stored)?)
    }

    /// The `top` fingers that are most similar to `latent`, each by its best impression.
    pub fn search(
        &self,
        pipeline: &Pipeline,
        latent: &Template,
        top: usize,
    ) -> Result<Ranking<Entry>, Error> {
        self.search_marked(pipeline, latent, &Markup::default(), top, UNWATCHED)
    }

    /// As [`References::search`], within the rotation limit and finger positions of `markup`.
    pub fn search_marked(
        &self,
        pipeline: &Pipeline,
        latent: &Template,
        markup: &Markup,
        top: usize,
        watch: Watch,
    ) -> Result<Ranking<Entry>, Error> {
        let mut print_count = top;
        loop {
            let prints = self.rank(pipeline, latent, markup, print_count, watch)?;
            let scored_count = prints.candidates.len();
            let fingers = Ranking::merge([prints], top);
            if fingers.candidates.len() == top || print_count.max(scored_count) >= fingers.searched
            {
                return Ok(fingers);
            }
            // At the observed impressions per finger, this many prints give `top + 1` fingers.
            let required_count =
                scored_count.saturating_mul(top + 1).div_ceil(fingers.candidates.len().max(1));
            print_count = required_count.max(2 * print_count);
        }
    }

    /// Every print that a search for `top` prints scores, as [`Pipeline::rank`] returns them.
    pub fn rank(
        &self,
        pipeline: &Pipeline,
        latent: &Template,
        markup: &Markup,
        top: usize,
        watch: Watch,
    ) -> Result<Ranking<Entry>, Error> {
        let is_admitted =
            |print: &&Arc<LoadedPrint>| markup.admits(print.stored.entry.finger.as_deref());
        let prints = self
            .0
            .refresh(watch)?
            .prints
            .searchable
            .values()
            .filter(is_admitted)
            .cloned()
            .collect();
        let snapshot = Snapshot { cache: &self.0, prints };
        let ranking = pipeline.guided_by(markup).rank(latent, &snapshot, top, watch)?;
        let mut ranking =
            ranking.map_references(|index| snapshot.prints[index].stored.entry.clone());
        ranking.not_searched =
            self.0.lock_state().prints.unsearchable.keys().map(ToString::to_string).collect();
        ranking.searched -=
            ranking.not_searched.iter().filter(|id| snapshot.contains_id(id)).count();
        Ok(ranking)
    }

    fn find_print(&self, id: &str) -> Option<Arc<LoadedPrint>> {
        self.0.lock_state().prints.searchable.get(id).cloned()
    }
}

/// The prints of one search, in the order of their ids.
struct Snapshot<'a> {
    cache: &'a FeatureCache,
    prints: Vec<Arc<LoadedPrint>>,
}

impl Snapshot<'_> {
    fn contains_id(&self, id: &str) -> bool {
        self.prints.binary_search_by(|print| print.stored.entry.id.as_str().cmp(id)).is_ok()
    }
}

impl Collection for Snapshot<'_> {
    fn count(&self) -> usize {
        self.prints.len()
    }

    fn index_code(&self, index: usize) -> &IndexCode {
        &self.prints[index].index_code
    }

    fn template(&self, index: usize) -> Result<Option<Cow<'_, Template>>, Error> {
        Ok(self.cache.read_template(&self.prints[index])?)
    }
}
