//! Which prints are enrolled, decided from `prints`, its index and `replicas` together, so that
//! damage to one of them neither hides a print nor attributes it to another.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rusqlite::{Connection, Row};

use crate::entry::{Hash, compute_sha256};
use crate::rows::{
    Lookup, PER_PRINT_TABLES, find_max_key, ignore_damage, look_up_row, scan_table, visit_rows,
};
use crate::schema::has_auxiliary_tables;
use crate::{Entry, Error};

/// The verified details of an enrolled print.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredPrint {
    /// Its row number, which a later print may reuse once this one is removed.
    pub key: i64,
    /// Its details.
    pub entry: Entry,
    pub(crate) source_hash: Hash,
    pub(crate) row_hash: Hash,
    /// `None` if it has no valid replica.
    pub(crate) index_checksum: Option<u32>,
}

impl StoredPrint {
    /// Whether it was enrolled from exactly these bytes.
    pub fn has_source(&self, source: &[u8]) -> bool {
        compute_sha256(source) == self.source_hash
    }

    /// Whether `other` has the same key, details and image.
    pub fn is_same_print(&self, other: &Self) -> bool {
        (self.key, self.row_hash) == (other.key, other.row_hash)
    }
}

/// Every enrolled print.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalog {
    /// The prints with readable details, in the byte order of their ids.
    pub prints: Vec<StoredPrint>,
    /// The ids of the others, or `#KEY` where the id is unreadable too.
    pub lost_ids: Vec<String>,
}

/// A table that holds prints' details.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DetailsTable {
    Replicas,
    Prints,
}

impl DetailsTable {
    /// The tables that the gallery has. `replicas` is first because it also verifies the key.
    pub fn list(connection: &Connection) -> Result<&'static [Self], Error> {
        let has_replicas = has_auxiliary_tables(connection)?;
        Ok(if has_replicas { &[Self::Replicas, Self::Prints] } else { &[Self::Prints] })
    }

    pub fn get_name(self) -> &'static str {
        if self == Self::Replicas { "replicas" } else { "prints" }
    }

    /// Returns `None` if `row` does not match its hash.
    pub fn parse_row(self, row: &Row) -> rusqlite::Result<Option<StoredPrint>> {
        let entry = Entry {
            id: row.get(1)?,
            subject: row.get(2)?,
            finger: row.get(3)?,
            origin: row.get(4)?,
            ppi: [row.get(5)?, row.get(6)?],
        };
        let (key, source_hash, row_hash) = (row.get(0)?, row.get(7)?, row.get(8)?);
        let (key_copy, index_checksum) = match self {
            Self::Replicas => (row.get(9)?, Some(row.get(10)?)),
            Self::Prints => (key, None),
        };
        let is_valid = key == key_copy && entry.compute_row_hash(&source_hash) == row_hash;
        Ok(is_valid.then_some(StoredPrint { key, entry, source_hash, row_hash, index_checksum }))
    }
}

/// Reads the catalog, with the prints in the order of their keys. Must run in a transaction.
pub(crate) fn read_catalog(connection: &Connection) -> Result<Catalog, Error> {
    let mut unverified_ids = BTreeMap::new();
    let mut scan_details = |table: DetailsTable, known_prints: &[StoredPrint]| {
        let mut valid_rows = Vec::new();
        let is_intact = scan_table(connection, table.get_name(), |key, row| {
            if find_key(known_prints, key).is_none() {
                match ignore_damage(table.parse_row(row))?.flatten() {
                    Some(print) => valid_rows.push(print),
                    None => _ = unverified_ids.insert(key, row.get::<_, String>(1).ok()),
                }
            }
            Ok(())
        });
        is_intact.map(|is_intact| (valid_rows, is_intact))
    };
    let (replicas, are_replicas_intact) = match has_auxiliary_tables(connection)? {
        true => scan_details(DetailsTable::Replicas, &[])?,
        false => (Vec::new(), true),
    };
    let mut prints = sort_by_unique_key(replicas);
    // SQLite counts the entries of the index, so an equal count means that no replica is missing.
    let count = look_up_row(connection, "SELECT count(*) FROM prints", [], |row| row.get(0))?;
    if are_replicas_intact && !prints.is_empty() && count == Lookup::Found(prints.len() as i64) {
        return Ok(Catalog { prints, lost_ids: Vec::new() });
    }

    let (unconfirmed_prints, are_prints_intact) = scan_details(DetailsTable::Prints, &prints)?;
    let mut is_intact = are_replicas_intact && are_prints_intact;
    let mut keys_by_id = HashMap::<String, i64>::new();
    let sql = "SELECT id, key FROM prints INDEXED BY sqlite_autoindex_prints_1";
    is_intact &= visit_rows(connection, sql, [], |row| {
        keys_by_id.extend(ignore_damage(<(String, i64)>::try_from(row))?);
        Ok(())
    })?;
    for print in unconfirmed_prints {
        // The row's hash does not cover its key, so the index must not contradict that.
        match keys_by_id.get(&print.entry.id).is_none_or(|&key| key == print.key) {
            true => prints.push(print),
            false => _ = unverified_ids.insert(print.key, Some(print.entry.id)),
        }
    }
    let prints = sort_by_unique_key(prints);
    let indexed = keys_by_id.into_iter().filter(|&(_, key)| find_key(&prints, key).is_none());
    unverified_ids.extend(indexed.map(|(id, key)| (key, Some(id))));
    if !is_intact {
        let last_key = prints.last().map_or(0, |print| print.key);
        // The key after the last readable one stands for a tail that is lost from every table.
        for key in (1..=find_max_key(connection)?).chain([last_key.saturating_add(1)]) {
            unverified_ids.entry(key).or_default();
        }
    }
    unverified_ids.retain(|&key, _| find_key(&prints, key).is_none());
    let lost_ids = list_lost_ids(connection, unverified_ids, &prints)?;
    Ok(Catalog { prints, lost_ids })
}

/// The index of the print with `key`, in `prints` that are sorted by key.
pub(crate) fn find_key(prints: &[StoredPrint], key: i64) -> Option<usize> {
    prints.binary_search_by_key(&key, |print| print.key).ok()
}

/// A damaged page can return its rows out of order, or one of them twice.
fn sort_by_unique_key(mut prints: Vec<StoredPrint>) -> Vec<StoredPrint> {
    prints.sort_unstable_by_key(|print| print.key);
    prints.dedup_by_key(|print| print.key);
    prints
}

fn list_lost_ids(
    connection: &Connection,
    unverified_ids: BTreeMap<i64, Option<String>>,
    prints: &[StoredPrint],
) -> Result<Vec<String>, Error> {
    let mut lost_ids = BTreeSet::new();
    for (key, id) in unverified_ids {
        if is_key_in_use(connection, key)? {
            lost_ids.insert((id, key));
        }
    }
    // A damaged id can equal another print's, which is not lost.
    let mut used_ids = HashSet::<&str>::from_iter(prints.iter().map(|print| &*print.entry.id));
    let names = lost_ids.iter().map(|(id, key)| match id {
        Some(id) if used_ids.insert(id) => id.clone(),
        _ => format!("#{key}"),
    });
    Ok(names.collect())
}

/// Whether most per-print tables have, or may have, a row with `key`.
pub(crate) fn is_key_in_use(connection: &Connection, key: i64) -> Result<bool, Error> {
    let mut table_count = 0;
    for table in PER_PRINT_TABLES {
        let sql = format!("SELECT 1 FROM {table} WHERE rowid = ?1");
        let lookup = look_up_row(connection, &sql, [key], |_| Ok(()))?;
        table_count += usize::from(lookup != Lookup::Absent);
    }
    Ok(2 * table_count > PER_PRINT_TABLES.len())
}

/// The details under `key`, from the first table in which they are valid.
pub(crate) fn read_print(connection: &Connection, key: i64) -> Result<Option<StoredPrint>, Error> {
    for &table in DetailsTable::list(connection)? {
        let sql = format!("SELECT * FROM {} WHERE rowid = ?1", table.get_name());
        let lookup = look_up_row(connection, &sql, [key], |row| table.parse_row(row))?;
        if let Lookup::Found(Some(print)) = lookup {
            return Ok(Some(print));
        }
    }
    Ok(None)
}

/// Whether `print` has been neither removed nor replaced since it was read.
pub(crate) fn is_enrolled(connection: &Connection, print: &StoredPrint) -> Result<bool, Error> {
    match read_print(connection, print.key)? {
        Some(current) => Ok(current.is_same_print(print)),
        None => is_key_in_use(connection, print.key),
    }
}
