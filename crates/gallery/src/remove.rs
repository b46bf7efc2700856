//! Removing prints, including the residual copies of their bytes.

use std::time::Duration;

use rusqlite::backup::Backup;

use crate::catalog::read_catalog;
use crate::draft::{create_draft, remove_drafts};
use crate::file::open_connection;
use crate::{Entry, Error, Gallery, Problem};

impl Gallery {
    /// Removes the prints with these `ids`, as [`Gallery::remove_where`] does.
    pub fn remove(&mut self, ids: &[impl AsRef<str>]) -> Result<Vec<Entry>, Error> {
        let ids: std::collections::HashSet<&str> = ids.iter().map(AsRef::as_ref).collect();
        self.remove_where(|entry| ids.contains(entry.id.as_str()))
    }

    /// Removes and returns the prints that satisfy `predicate`, leaving none of their bytes in the
    /// file and writing none outside its directory.
    ///
    /// This rewrites the whole file, so remove many prints in one call. If the rewrite is
    /// interrupted, the next call finishes it, whatever its `predicate`.
    pub fn remove_where(
        &mut self,
        predicate: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Entry>, Error> {
        let removed = self.delete_rows(predicate)?;
        self.scrub_file().map_err(|cause| Error::NotScrubbed(Box::new(cause)))?;
        Ok(removed)
    }

    fn delete_rows(&mut self, predicate: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>, Error> {
        let transaction = self.begin_write()?;
        let catalog = read_catalog(&transaction)?;
        // A print without readable details may be one of those to remove.
        if let Some(id) = catalog.lost_ids.into_iter().next() {
            return Err(Error::Damaged(Problem::Details(id)));
        }
        let mut removed = Vec::new();
        for print in catalog.prints.into_iter().filter(|print| predicate(&print.entry)) {
            if transaction.execute("DELETE FROM prints WHERE key = ?1", [print.key])? == 0 {
                return Err(Error::Damaged(Problem::Details(print.entry.id)));
            }
            removed.push(print.entry);
        }
        if !removed.is_empty() {
            transaction.execute("INSERT OR IGNORE INTO unfinished VALUES ('scrub')", [])?;
        }
        transaction.commit()?;
        Ok(removed)
    }

    /// `secure_delete` zeroes a row, but not the copies in the unused parts of pages that it was
    /// moved out of. Only rewriting the file removes those.
    fn scrub_file(&mut self) -> Result<(), Error> {
        if !self.connection.prepare("SELECT 1 FROM unfinished WHERE task = 'scrub'")?.exists([])? {
            return Ok(());
        }
        let result = self.rewrite_file();
        // The lock is released at the first read after this.
        self.connection
            .execute_batch("PRAGMA locking_mode = NORMAL; SELECT count(*) FROM sqlite_schema;")?;
        result
    }

    /// Does what `VACUUM` does, with the copy beside the gallery rather than in the system's
    /// temporary directory. The file keeps its inode, so other processes' connections stay valid.
    fn rewrite_file(&mut self) -> Result<(), Error> {
        // The lock outlasts the transaction, so nothing is committed between the two copies.
        self.connection.execute_batch(
            "BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_size_limit = 0; COMMIT;",
        )?;
        let to_error = |cause| Error::from_io(&self.path, cause);
        let path = self.path.canonicalize().map_err(to_error)?;
        remove_drafts(&path).map_err(to_error)?;
        let draft = create_draft(&path).map_err(to_error)?;
        // The cast passes a path that is not UTF-8 unchanged.
        let sql = "VACUUM INTO CAST(?1 AS TEXT)";
        self.connection.execute(sql, [draft.as_os_str().as_encoded_bytes()])?;
        let compacted = open_connection(&draft)?;
        Backup::new(&compacted, &mut self.connection)?.run_to_completion(
            i32::MAX,
            Duration::ZERO,
            None,
        )?;
        // In NORMAL mode this commit deletes the journal, which EXCLUSIVE mode only truncates.
        Ok(self.connection.execute_batch(
            "PRAGMA locking_mode = NORMAL; DELETE FROM unfinished WHERE task = 'scrub';",
        )?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entry::compute_sha256;
    use crate::testing::{TestDirectory, list_ids, make_features, make_print};

    #[test]
    fn nothing_of_a_removed_print_remains() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        // Enough prints, out of order, for pages to split and rows to move.
        let ids: Vec<_> = (0..300).map(|n| format!("person-{:03}", n * 113 % 300)).collect();
        let mut prints: Vec<_> = ids.iter().map(|id| make_print(id)).collect();
        for (index, print) in prints.iter_mut().enumerate() {
            print.source.truncate(if index % 50 == 0 { 9000 } else { 200 });
        }
        gallery.add(&prints).unwrap();
        let first = gallery.find_print(&ids[0]).unwrap().unwrap();
        gallery.set_features(&[(first, make_features("next", 0))]).unwrap();
        // The draft that a removal leaves if it is killed.
        std::fs::copy(&directory.path, create_draft(&directory.path).unwrap().keep().unwrap())
            .unwrap();
        assert!(directory.contains(ids[0].as_bytes()));

        let removed_ids: Vec<_> = ids.iter().step_by(10).collect();
        assert_eq!(gallery.remove(&removed_ids).unwrap().len(), 30);
        assert_eq!(directory.read_files().len(), 1);
        // A print's image, features and details all contain its id.
        for print in prints.iter().step_by(10) {
            assert!(!directory.contains(print.entry.id.as_bytes()));
            assert!(!directory.contains(&compute_sha256(&print.source)));
        }
        let gallery = Gallery::open(&directory.path).unwrap();
        assert_eq!(list_ids(&gallery).len(), 270);
        assert_eq!(gallery.check().unwrap(), []);
    }

    #[test]
    fn unknown_and_repeated_ids_remove_nothing_more() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        gallery.add(&["a", "b"].map(make_print)).unwrap();
        assert_eq!(gallery.remove(&["a", "%", "a"]).unwrap(), [make_print("a").entry]);
        assert_eq!(list_ids(&gallery), ["b"]);
    }

    #[test]
    fn repeating_an_interrupted_removal_finishes_it() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        gallery.add(&["a", "b"].map(make_print)).unwrap();
        gallery.delete_rows(|entry| entry.id == "a").unwrap();
        let get_size = || std::fs::metadata(&directory.path).unwrap().len();
        let size_before = get_size();
        assert_eq!(gallery.remove(&["a"]).unwrap(), []);
        assert!(get_size() < size_before);
    }

    #[test]
    fn removals_lose_no_print_that_another_connection_enrols_meanwhile() {
        let directory = TestDirectory::new();
        let (mut remover, mut writer) = (directory.open_gallery(), directory.open_gallery());
        let make_ids = |prefix| Vec::from_iter((10..25).map(|number| format!("{prefix}{number}")));
        let (old_ids, new_ids) = (make_ids("old"), make_ids("new"));
        writer.add(&Vec::from_iter(old_ids.iter().map(|id| make_print(id)))).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| old_ids.iter().for_each(|id| drop(remover.remove(&[id]).unwrap())));
            new_ids.iter().for_each(|id| drop(writer.add(&[make_print(id)]).unwrap()));
        });
        assert_eq!(list_ids(&writer), new_ids);
        assert_eq!(writer.check().unwrap(), []);
    }
}
