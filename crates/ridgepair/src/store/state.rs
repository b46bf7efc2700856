//! The in-memory part of a loaded gallery, and its updating from the file.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use ridgepair_gallery::{Changes, IndexState, MissingReplica, Revision, StoredPrint};

use super::{Entry, Error, Gallery, Problem};
use crate::files::Cause;
use crate::{IndexCode, Template};

/// An enrolled print that cannot be searched.
#[derive(Debug, thiserror::Error)]
#[error("{id:?} is not searched: {cause}")]
pub struct UnsearchablePrint {
    /// Its id.
    pub id: String,
    /// Its details, unless they are lost.
    pub entry: Option<Entry>,
    /// Why it cannot be searched.
    pub cause: Cause,
}

/// How many prints are searched with features that were rebuilt in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RebuildCounts {
    /// The stored features are another extractor's.
    pub stale: usize,
    /// The stored features are damaged.
    pub damaged: usize,
}

/// Why a print's stored features cannot be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RebuildReason {
    Stale,
    Damaged,
}

/// A print that can be searched.
#[derive(Debug)]
pub(super) struct LoadedPrint {
    pub stored: StoredPrint,
    pub index_code: IndexCode,
    /// Set if the template was rebuilt and is not in the file.
    pub rebuilt_template: OnceLock<Box<Template>>,
}

/// Each print is in exactly one of the three maps, by id.
#[derive(Debug, Default)]
pub(super) struct PrintMaps {
    pub searchable: BTreeMap<Arc<str>, Arc<LoadedPrint>>,
    pub pending: BTreeMap<Arc<str>, (StoredPrint, RebuildReason)>,
    pub unsearchable: BTreeMap<Arc<str>, Arc<UnsearchablePrint>>,
    ids_by_key: HashMap<i64, Arc<str>>,
}

/// A gallery and what was last read from it.
#[derive(Debug)]
pub(super) struct State {
    pub gallery: Gallery,
    pub prints: PrintMaps,
    pub rebuild_counts: RebuildCounts,
    revision: Option<Revision>,
}

impl State {
    pub fn new(gallery: Gallery) -> Self {
        let (prints, rebuild_counts) = Default::default();
        Self { gallery, prints, rebuild_counts, revision: None }
    }

    /// Applies the changes since the last call. Returns the replicas that are safe to add.
    pub fn apply_changes(&mut self, extractor_id: &str) -> Result<Vec<MissingReplica>, Error> {
        let Changes { revision, changed_keys, prints, lost_ids, missing_replicas } =
            self.gallery.read_changes(extractor_id, self.revision, IndexCode::from_bytes)?;
        self.revision = Some(revision);
        let mut previous = match changed_keys {
            Some(keys) => keys.into_iter().filter_map(|key| self.prints.remove_key(key)).collect(),
            None => std::mem::take(&mut self.prints).searchable,
        };
        let is_damaged = !lost_ids.is_empty()
            || prints.iter().any(|(_, state)| matches!(state, IndexState::Damaged));
        self.prints.insert_all(prints, &mut previous);
        for id in lost_ids {
            let cause = Problem::Details(id.clone()).into();
            let print = UnsearchablePrint { id: id.clone(), entry: None, cause };
            self.prints.unsearchable.insert(id.into(), Arc::new(print));
        }
        // A write to a damaged file can damage it further.
        Ok(if is_damaged { Vec::new() } else { missing_replicas })
    }

    pub fn count_rebuild(&mut self, reason: RebuildReason) {
        match reason {
            RebuildReason::Stale => self.rebuild_counts.stale += 1,
            RebuildReason::Damaged => self.rebuild_counts.damaged += 1,
        }
    }
}

impl PrintMaps {
    /// Forgets the print under `key`, and returns it if it was searchable.
    fn remove_key(&mut self, key: i64) -> Option<(Arc<str>, Arc<LoadedPrint>)> {
        let id = self.ids_by_key.remove(&key)?;
        self.pending.remove(&id);
        self.unsearchable.remove(&id);
        self.searchable.remove_entry(&id)
    }

    /// Adds `prints`. `previous` holds those that were searchable before the change.
    fn insert_all(
        &mut self,
        prints: Vec<(StoredPrint, IndexState<IndexCode>)>,
        previous: &mut BTreeMap<Arc<str>, Arc<LoadedPrint>>,
    ) {
        self.ids_by_key.reserve(prints.len());
        let searchable = prints.into_iter().filter_map(|(stored, state)| {
            let id = Arc::<str>::from(&*stored.entry.id);
            self.ids_by_key.insert(stored.key, id.clone());
            let reason = match state {
                IndexState::Current(index_code) => {
                    let rebuilt_template = OnceLock::new();
                    return Some((
                        id,
                        Arc::new(LoadedPrint { stored, index_code, rebuilt_template }),
                    ));
                }
                IndexState::Stale => RebuildReason::Stale,
                IndexState::Damaged => RebuildReason::Damaged,
            };
            // If another extractor has replaced the stored features, the index code in memory is
            // still valid, and the template is rebuilt only if a search needs it.
            let previous = previous.remove(&id).filter(|print| print.stored.is_same_print(&stored));
            if previous.is_none() {
                self.pending.insert(id.clone(), (stored, reason));
            }
            Some((id, previous?))
        });
        // Building a map at once is faster than inserting into it.
        match self.searchable.is_empty() {
            true => self.searchable = searchable.collect(),
            false => self.searchable.extend(searchable),
        }
    }

    /// Records the result of rebuilding `stored`, unless the print has since been replaced.
    pub fn resolve(&mut self, stored: &StoredPrint, result: Result<LoadedPrint, Cause>) {
        let id = stored.entry.id.as_str();
        let pending = self.pending.get(id).map(|(print, _)| print);
        let current = pending.or_else(|| self.searchable.get(id).map(|print| &print.stored));
        if !current.is_some_and(|current| current.is_same_print(stored)) {
            return;
        }
        self.pending.remove(id);
        match result {
            Ok(print) => _ = self.searchable.insert(id.into(), Arc::new(print)),
            Err(cause) => {
                self.searchable.remove(id);
                let entry = Some(stored.entry.clone());
                let print = UnsearchablePrint { id: id.into(), entry, cause };
                self.unsearchable.insert(id.into(), Arc::new(print));
            }
        }
    }
}
