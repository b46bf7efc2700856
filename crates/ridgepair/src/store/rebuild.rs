//! Keeping a loaded gallery current, and rebuilding features from stored images.
//!
//! No rayon call is made while the state is locked: a waiting worker runs other jobs, which could
//! be searches that take the same lock.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;
use ridgepair_gallery::StoredPrint;

use super::state::{LoadedPrint, RebuildReason, State};
use super::{Entry, Error, Gallery, Problem, get_batch_size, to_stored_features};
use crate::files::{Cause, Origin, Resolution, Source};
use crate::{Extractor, Preset, Progress, Template, Watch};

/// Whether loading may write to the gallery, which holds one set of features for each print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cache {
    /// Rebuilt features replace those of another extractor, if the gallery can be written.
    Update,
    /// The gallery is not modified.
    Leave,
}

impl Cache {
    /// The policy of the command line and the bindings: only the built-in model's default pipeline
    /// writes, so that an experiment does not evict the features that other processes use.
    pub fn select(is_built_in_model: bool, preset: Preset) -> Self {
        if is_built_in_model && preset == Preset::Default { Self::Update } else { Self::Leave }
    }
}

/// Supplies the current prints of a gallery with the features of one extractor.
pub(super) struct FeatureCache {
    state: Mutex<State>,
    extractor: Extractor,
    extractor_id: String,
    policy: Cache,
}

impl FeatureCache {
    pub fn new(gallery: Gallery, extractor: Extractor, policy: Cache) -> Self {
        Self {
            state: Mutex::new(State::new(gallery)),
            extractor_id: extractor.id(),
            extractor,
            policy,
        }
    }

    pub fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies every committed change. Returns the locked state, in which no print is pending.
    pub fn refresh(&self, watch: Watch) -> Result<MutexGuard<'_, State>, crate::Error> {
        let mut state = self.lock_state();
        let missing_replicas = state.apply_changes(&self.extractor_id)?;
        let mut is_writable = self.policy == Cache::Update;
        if is_writable && !missing_replicas.is_empty() {
            is_writable = is_written(state.gallery.write_replicas(&missing_replicas))?;
        }
        let mut done = 0;
        while !state.prints.pending.is_empty() {
            let total = done + state.prints.pending.len();
            let batch = state.prints.pending.values().take(get_batch_size()).cloned().collect();
            drop(state);
            done += self.rebuild_batch(batch, &mut is_writable)?;
            Progress { step: "rebuilding features", done, total }.report_to(watch)?;
            state = self.lock_state();
        }
        Ok(state)
    }

    fn rebuild_batch(
        &self,
        batch: Vec<(StoredPrint, RebuildReason)>,
        is_writable: &mut bool,
    ) -> Result<usize, Error> {
        let rebuild = |(print, reason): &(_, _)| self.rebuild_template(print, *reason);
        let templates: Vec<_> = batch.par_iter().map(rebuild).collect::<Result<_, _>>()?;
        // A write to a damaged file can damage it further.
        *is_writable &= batch.iter().all(|(_, reason)| *reason == RebuildReason::Stale);
        let mut state = self.lock_state();
        if *is_writable {
            let updates = batch.iter().zip(&templates).filter_map(|((print, _), template)| {
                Some((print.clone(), to_stored_features(template.as_ref().ok()?)))
            });
            let updates = Vec::from_iter(updates);
            *is_writable = updates.is_empty() || is_written(state.gallery.set_features(&updates))?;
        }
        for ((stored, reason), template) in batch.iter().zip(templates) {
            let print = template.map(|template| {
                let index_code = template.index_code().clone();
                let mut rebuilt_template = OnceLock::new();
                if !*is_writable {
                    state.count_rebuild(*reason);
                    rebuilt_template = Box::new(template).into();
                }
                LoadedPrint { stored: stored.clone(), index_code, rebuilt_template }
            });
            state.prints.resolve(stored, print);
        }
        Ok(batch.len())
    }

    /// Reads the template of `print`, rebuilding it if the stored one is damaged or was replaced by
    /// another extractor's. Returns `None` if the print is removed, or is now unsearchable.
    pub fn read_template<'a>(
        &self,
        print: &'a LoadedPrint,
    ) -> Result<Option<Cow<'a, Template>>, Error> {
        if let Some(template) = print.rebuilt_template.get() {
            return Ok(Some(Cow::Borrowed(template)));
        }
        let row = self.lock_state().gallery.read_feature_row(&print.stored)?;
        let data = row.and_then(|row| row.verify(&self.extractor_id, print.index_code.as_bytes()));
        if let Some(template) = data.and_then(|data| Template::from_bytes(&data).ok()) {
            return Ok(Some(Cow::Owned(template)));
        }
        let features = self.lock_state().gallery.read_features(&print.stored)?;
        let reason = features.map_or(RebuildReason::Damaged, |_| RebuildReason::Stale);
        let result = self.rebuild_template(&print.stored, reason)?;
        let mut state = self.lock_state();
        if !state.gallery.is_enrolled(&print.stored)? {
            return Ok(None);
        }
        match result {
            Ok(template) => Ok(Some(Cow::Borrowed(print.rebuilt_template.get_or_init(|| {
                state.count_rebuild(reason);
                Box::new(template)
            })))),
            Err(cause) => {
                state.prints.resolve(&print.stored, Err(cause));
                Ok(None)
            }
        }
    }

    /// Reads the image of `print`, if it was kept.
    pub fn read_source(&self, print: &StoredPrint) -> Result<Option<Source>, Error> {
        let image = self.lock_state().gallery.read_image(print)?;
        let Entry { id, subject, finger, origin, ppi: [x, y] } = print.entry.clone();
        let ppi = Some(Resolution { x, y });
        Ok(image.map(|bytes| Source {
            subject,
            finger,
            ppi,
            ..Source::new(Origin::new(origin), id, bytes.into())
        }))
    }

    /// The outer error is the gallery's, and the inner one this print's alone.
    fn rebuild_template(
        &self,
        print: &StoredPrint,
        reason: RebuildReason,
    ) -> Result<Result<Template, Cause>, Error> {
        let source = match self.read_source(print) {
            Err(Error::Damaged(problem)) => return Ok(Err(problem.into())),
            source => source?,
        };
        let source = source.ok_or_else(|| match reason {
            RebuildReason::Stale => Cause::SourceNotKept,
            RebuildReason::Damaged => Problem::Features(print.entry.id.clone()).into(),
        });
        Ok(source.and_then(|source| {
            let template = source.decode().and_then(|decoded| decoded.extract(&self.extractor));
            template.map_err(|error| error.cause)
        }))
    }
}

/// Whether an optional write succeeded. A search does not depend on it.
fn is_written(result: Result<(), Error>) -> Result<bool, Error> {
    match result {
        Err(Error::ReadOnly | Error::Busy | Error::Full | Error::Damaged(_)) => Ok(false),
        result => result.map(|()| true),
    }
}
