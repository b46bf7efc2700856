//! Reading index codes: all of them, or only those that changed since an earlier read.

use std::collections::BTreeSet;

use rusqlite::{Connection, Row};

use crate::catalog::{find_key, is_key_in_use, read_catalog, read_print};
use crate::features::compute_index_checksum;
use crate::read::read_features;
use crate::rows::{ignore_damage, look_up_row, scan_table, visit_rows};
use crate::schema::has_auxiliary_tables;
use crate::{Catalog, Error, Gallery, StoredPrint};

/// A state of a gallery, to pass to the next [`Gallery::read_changes`] of the same [`Gallery`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Revision {
    /// The sequence number and token of the last log entry, if the log is present and readable.
    log_position: Option<(i64, i64)>,
    /// The connection's generation and SQLite's `data_version`, which every commit changes.
    data_version: (u64, i64),
}

/// The state of a print's index code.
#[derive(Debug, Clone, PartialEq)]
pub enum IndexState<Code> {
    /// It is verified, and was made by the requested extractor.
    Current(Code),
    /// It was made by another extractor, or cannot be decoded.
    Stale,
    /// It is unreadable or does not match its checksum.
    Damaged,
}

/// A print whose index code could be verified only by hashing its whole template.
#[derive(Debug, Clone, PartialEq)]
pub struct MissingReplica(pub(crate) StoredPrint);

/// The difference between two revisions.
#[derive(Debug, Clone, PartialEq)]
pub struct Changes<Code> {
    /// The revision that was read.
    pub revision: Revision,
    /// The keys that changed, or `None` if `prints` and `lost_ids` describe the whole gallery.
    pub changed_keys: Option<BTreeSet<i64>>,
    /// The prints that those keys now hold, in the order of their keys.
    pub prints: Vec<(StoredPrint, IndexState<Code>)>,
    /// As [`Catalog::lost_ids`].
    pub lost_ids: Vec<String>,
    /// Pass these to [`Gallery::write_replicas`] to speed up later reads.
    pub missing_replicas: Vec<MissingReplica>,
}

impl Gallery {
    /// Reads the prints that changed after `since`, or all of them, with their index codes as
    /// `decode` converts them.
    ///
    /// The cost is proportional to the change. The whole gallery is read if the log does not
    /// continue from `since`, as when the file was replaced.
    pub fn read_changes<Code>(
        &mut self,
        extractor_id: &str,
        since: Option<Revision>,
        decode: fn(&[u8]) -> Option<Code>,
    ) -> Result<Changes<Code>, Error> {
        self.reconnect_if_stale()?;
        let connection = &*self.begin_read()?;
        let revision = read_revision(connection, self.generation)?;
        let changed = since.map(|since| read_changed_prints(connection, since, revision));
        let (changed_keys, Catalog { prints, lost_ids }) = match changed.transpose()?.flatten() {
            Some((keys, prints)) => (Some(keys), Catalog { prints, lost_ids: Vec::new() }),
            None => (None, read_catalog(connection)?),
        };

        let reader = IndexReader { extractor_id, decode };
        let mut states = match changed_keys {
            Some(_) => prints
                .iter()
                .map(|print| reader.look_up_code(connection, print))
                .collect::<Result<_, _>>()?,
            None => reader.scan_codes(connection, &prints)?,
        };
        let mut missing_replicas = Vec::new();
        for (print, state) in prints.iter().zip(&mut states) {
            if matches!(state, IndexState::Damaged)
                && let Some(features) = read_features(connection, print.key)?
            {
                let (stored_id, index_code) = (&features.extractor_id, &features.index_code);
                let index_checksum =
                    Some(compute_index_checksum(&print.row_hash, stored_id, index_code));
                missing_replicas
                    .push(MissingReplica(StoredPrint { index_checksum, ..print.clone() }));
                *state = reader.decode_verified(stored_id, index_code);
            }
        }
        let prints = prints.into_iter().zip(states).collect();
        Ok(Changes { revision, changed_keys, prints, lost_ids, missing_replicas })
    }
}

fn read_revision(connection: &Connection, generation: u64) -> Result<Revision, Error> {
    let sql = "SELECT sequence, token FROM changes ORDER BY sequence DESC LIMIT 1";
    let log_position = match has_auxiliary_tables(connection)? {
        true => look_up_row(connection, sql, [], |row| row.try_into())?.into_option(),
        false => None,
    };
    let data_version = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
    Ok(Revision { log_position, data_version: (generation, data_version) })
}

type ChangedPrints = (BTreeSet<i64>, Vec<StoredPrint>);

/// Returns `None` if the log does not account for every change from `since` to `now`.
fn read_changed_prints(
    connection: &Connection,
    since: Revision,
    now: Revision,
) -> Result<Option<ChangedPrints>, Error> {
    let (Some(start), Some((last_sequence, _))) = (since.log_position, now.log_position) else {
        return Ok((since == now).then(ChangedPrints::default));
    };
    let mut entries: Vec<(i64, i64, Option<i64>)> = Vec::new();
    let sql = "SELECT sequence, token, print FROM changes WHERE sequence >= ?1";
    visit_rows(connection, sql, [start.0], |row| {
        entries.extend(ignore_damage(<(i64, i64, Option<i64>)>::try_from(row))?);
        Ok(())
    })?;
    let is_continuous = entries.first().is_some_and(|first| (first.0, first.1) == start)
        && entries.iter().map(|entry| entry.0).eq(start.0..=last_sequence);
    if !is_continuous {
        return Ok(None);
    }
    let keys: BTreeSet<i64> = entries[1..].iter().filter_map(|entry| entry.2).collect();
    let mut prints = Vec::new();
    for &key in &keys {
        match read_print(connection, key)? {
            Some(print) => prints.push(print),
            None if is_key_in_use(connection, key)? => return Ok(None),
            None => {}
        }
    }
    Ok(Some((keys, prints)))
}

/// Reads the index codes of one extractor.
struct IndexReader<'a, Code> {
    extractor_id: &'a str,
    decode: fn(&[u8]) -> Option<Code>,
}

impl<Code> IndexReader<'_, Code> {
    /// Reads the codes of `prints`, which are sorted by key, in one scan.
    fn scan_codes(
        &self,
        connection: &Connection,
        prints: &[StoredPrint],
    ) -> Result<Vec<IndexState<Code>>, Error> {
        let mut states = Vec::from_iter(prints.iter().map(|_| IndexState::Damaged));
        scan_table(connection, "sketches", |key, row| {
            if let Some(index) = find_key(prints, key)
                && let Some(Some(state)) = ignore_damage(self.parse_row(row, &prints[index]))?
            {
                states[index] = state;
            }
            Ok(())
        })?;
        Ok(states)
    }

    fn look_up_code(
        &self,
        connection: &Connection,
        print: &StoredPrint,
    ) -> Result<IndexState<Code>, Error> {
        let sql = "SELECT * FROM sketches WHERE print = ?1";
        let state = look_up_row(connection, sql, [print.key], |row| self.parse_row(row, print))?;
        Ok(state.into_option().flatten().unwrap_or(IndexState::Damaged))
    }

    /// Parses a row of `sketches`. Returns `None` if the checksum of `print` does not confirm it.
    fn parse_row(
        &self,
        row: &Row,
        print: &StoredPrint,
    ) -> rusqlite::Result<Option<IndexState<Code>>> {
        let (stored_id, bytes) = (row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_blob()?);
        let checksum = compute_index_checksum(&print.row_hash, stored_id, bytes);
        Ok((print.index_checksum == Some(checksum)).then(|| self.decode_verified(stored_id, bytes)))
    }

    fn decode_verified(&self, stored_id: &str, bytes: &[u8]) -> IndexState<Code> {
        let code = (stored_id == self.extractor_id).then(|| (self.decode)(bytes));
        code.flatten().map_or(IndexState::Stale, IndexState::Current)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{EXTRACTOR_ID, TestDirectory, copy_code, make_features, make_print};

    fn list_changed_ids(changes: &Changes<Vec<u8>>) -> Vec<&str> {
        changes.prints.iter().map(|(print, _)| print.entry.id.as_str()).collect()
    }

    #[test]
    fn only_the_changed_prints_are_read() {
        let directory = TestDirectory::new();
        let (mut reader, mut writer) = (directory.open_gallery(), directory.open_gallery());
        writer.add(&["a", "b", "c"].map(make_print)).unwrap();
        let initial = reader.read_changes(EXTRACTOR_ID, None, copy_code).unwrap();
        assert_eq!(
            (list_changed_ids(&initial), &initial.changed_keys),
            (vec!["a", "b", "c"], &None)
        );

        writer.add(&[make_print("d")]).unwrap();
        writer.remove(&["a"]).unwrap();
        writer.set_features(&[(initial.prints[1].0.clone(), make_features("next", 1))]).unwrap();
        let changes = reader.read_changes(EXTRACTOR_ID, Some(initial.revision), copy_code).unwrap();
        assert_eq!(changes.changed_keys, Some([1, 2, 4].into()));
        assert_eq!(list_changed_ids(&changes), ["b", "d"]);
        assert_eq!(changes.prints[0].1, IndexState::Stale);
        assert_eq!(changes.prints[1].1, IndexState::Current(make_print("d").features.index_code));

        let unchanged =
            reader.read_changes(EXTRACTOR_ID, Some(changes.revision), copy_code).unwrap();
        assert_eq!(unchanged.changed_keys, Some([].into()));
    }

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_is_read_whole_and_a_deleted_one_is_an_error() {
        let directory = TestDirectory::new();
        let mut reader = directory.open_gallery();
        reader.add(&[make_print("old")]).unwrap();
        let revision = Some(reader.read_changes(EXTRACTOR_ID, None, copy_code).unwrap().revision);
        std::fs::remove_file(&directory.path).unwrap();
        assert!(matches!(
            reader.read_changes(EXTRACTOR_ID, revision, copy_code),
            Err(Error::NotFound(_))
        ));
        directory.open_gallery().add(&["x", "y"].map(make_print)).unwrap();
        let changes = reader.read_changes(EXTRACTOR_ID, revision, copy_code).unwrap();
        assert_eq!((list_changed_ids(&changes), &changes.changed_keys), (vec!["x", "y"], &None));
    }

    #[test]
    fn with_replicas_a_load_reads_neither_images_nor_templates() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        gallery.add(&["a", "b"].map(make_print)).unwrap();
        directory.drop_auxiliary_tables();
        let slow = gallery.read_changes(EXTRACTOR_ID, None, copy_code).unwrap();
        assert_eq!(slow.missing_replicas.len(), 2);

        gallery.write_replicas(&slow.missing_replicas).unwrap();
        gallery.connection.execute_batch("DROP TABLE sources; DROP TABLE features").unwrap();
        let fast = gallery.read_changes(EXTRACTOR_ID, Some(slow.revision), copy_code).unwrap();
        assert!(fast.missing_replicas.is_empty());
        assert_eq!(fast.prints[1].1, IndexState::Current(make_print("b").features.index_code));
    }

    #[test]
    fn a_writer_that_does_not_know_the_auxiliary_tables_is_followed() {
        for has_auxiliary_tables in [false, true] {
            let directory = TestDirectory::new();
            let mut reader = directory.open_gallery();
            reader.add(&["a", "b"].map(make_print)).unwrap();
            if !has_auxiliary_tables {
                directory.drop_auxiliary_tables();
            }
            let revision = reader.read_changes("next", None, copy_code).unwrap().revision;
            let (writer, features) =
                (directory.open_gallery().connection, make_features("next", 7));
            writer.execute("DELETE FROM prints WHERE id = 'a'", []).unwrap();
            writer.execute("REPLACE INTO sketches VALUES (2, 'next', x'07')", []).unwrap();
            let sql = "REPLACE INTO features VALUES (2, ?1, x'07')";
            writer.execute(sql, [features.compute_hash()]).unwrap();

            let changes = reader.read_changes("next", Some(revision), copy_code).unwrap();
            assert_eq!(list_changed_ids(&changes), ["b"]);
            assert_eq!(changes.prints[0].1, IndexState::Current(vec![7]));
            assert_eq!(changes.changed_keys, has_auxiliary_tables.then(|| [1, 2].into()));
        }
    }
}
