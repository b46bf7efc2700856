//! Assigning prints to shards, and splitting a gallery by that rule.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::Path;

use tempfile::TempPath;

use crate::draft::{DirectoryLock, create_draft, remove_drafts};
use crate::{Error, Gallery, Problem, StoredPrint};

/// The index of the shard for the print with this `id`: its CRC-32 modulo `shard_count`.
pub fn assign_shard(id: &str, shard_count: NonZeroUsize) -> usize {
    crc32fast::hash(id.as_bytes()) as usize % shard_count
}

impl Gallery {
    /// Copies every print to the new gallery that [`assign_shard`] selects from `shard_paths`, and
    /// returns each shard's print count.
    ///
    /// No shard appears until all are complete. An existing file is accepted only if it holds
    /// exactly its shard's prints, so a split that was killed can be repeated.
    pub fn split(&self, shard_paths: &[impl AsRef<Path>]) -> Result<Vec<usize>, Error> {
        let shard_paths = Vec::from_iter(shard_paths.iter().map(AsRef::as_ref));
        check_distinct_paths(&shard_paths)?;
        let catalog = self.read_catalog()?;
        if let Some(id) = catalog.lost_ids.into_iter().next() {
            return Err(Error::Damaged(Problem::Details(id)));
        }
        let (print_count, path_count) = (catalog.prints.len(), shard_paths.len());
        let shard_count = NonZeroUsize::new(path_count).filter(|_| path_count <= print_count);
        let shard_count = shard_count.ok_or_else(|| {
            Error::InvalidShards(format!(
                "cannot split {print_count} prints into {path_count} shards"
            ))
        })?;
        let mut shards = vec![Vec::new(); path_count];
        for print in &catalog.prints {
            shards[assign_shard(&print.entry.id, shard_count)].push(print);
        }

        let mut pending = Vec::new();
        for (&path, prints) in shard_paths.iter().zip(&shards) {
            if path.symlink_metadata().is_err() {
                pending.push((path, prints));
            } else if !holds_exactly(path, prints) {
                return Err(Error::InvalidShards(format!("{} is not a new file", path.display())));
            }
        }
        let drafts =
            pending.iter().map(|(path, prints)| Ok((*path, self.build_shard(path, prints)?)));
        publish_all(drafts.collect::<Result<_, Error>>()?)?;
        Ok(shards.iter().map(Vec::len).collect())
    }

    fn build_shard(&self, path: &Path, prints: &[&StoredPrint]) -> Result<TempPath, Error> {
        let draft = remove_drafts(path).and_then(|()| create_draft(path));
        let draft = draft.map_err(|cause| Error::from_io(path, cause))?;
        let results = Gallery::create_or_open(&draft)?.copy_prints(self, prints.iter().copied())?;
        let loss = results.into_iter().find_map(|result| result.loss);
        loss.map_or(Ok(draft), |problem| Err(Error::Damaged(problem)))
    }
}

fn check_distinct_paths(paths: &[&Path]) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for path in paths {
        if !seen.insert(std::path::absolute(path).map_err(|cause| Error::from_io(path, cause))?) {
            return Err(Error::InvalidShards(format!("{} is given twice", path.display())));
        }
    }
    Ok(())
}

fn holds_exactly(path: &Path, prints: &[&StoredPrint]) -> bool {
    Gallery::open(path).and_then(|shard| shard.read_catalog()).is_ok_and(|catalog| {
        let row_hashes = catalog.prints.iter().map(|print| print.row_hash);
        catalog.lost_ids.is_empty() && row_hashes.eq(prints.iter().map(|print| print.row_hash))
    })
}

/// Publishes every draft, or removes those already published if one fails.
fn publish_all(drafts: Vec<(&Path, TempPath)>) -> Result<(), Error> {
    let mut published = Vec::new();
    for (path, draft) in drafts {
        if let Err(cause) = DirectoryLock::acquire(path).publish(draft, path) {
            // A shard that cannot be removed is complete, so a rerun accepts it.
            published.into_iter().for_each(|path| drop(std::fs::remove_file(path)));
            return Err(Error::from_io(path, cause));
        }
        published.push(path);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{TestDirectory, list_ids, make_print};

    #[test]
    fn the_rule_is_the_standard_crc_32() {
        let shard_count = NonZeroUsize::new(1000).unwrap();
        assert_eq!(assign_shard("123456789", shard_count), 0xCBF4_3926 % 1000);
    }

    #[test]
    fn a_split_is_all_or_nothing_and_repeatable() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        gallery.add(&["a", "b", "c", "d", "e"].map(make_print)).unwrap();
        let [first, second, unreachable] =
            ["0", "1", "absent/1"].map(|name| directory.get_root().join(name));
        assert!(matches!(gallery.split(&[&first, &unreachable]), Err(Error::Open { .. })));
        assert_eq!(directory.read_files().len(), 1);

        assert_eq!(gallery.split(&[&first, &second]).unwrap(), [2, 3]);
        // The state after a kill between the two renames.
        std::fs::rename(&second, create_draft(&second).unwrap().keep().unwrap()).unwrap();
        assert_eq!(gallery.split(&[&first, &second]).unwrap(), [2, 3]);
        assert_eq!(list_ids(&Gallery::open(&second).unwrap()), ["a", "b", "c"]);
        assert_eq!(directory.read_files().len(), 3);
        assert!(matches!(gallery.split(&[&second, &first]), Err(Error::InvalidShards(_))));
    }
}
