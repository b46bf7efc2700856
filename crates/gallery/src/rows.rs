//! Table reads that skip damaged rows and pages.

use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::Error;
use crate::error::is_damage;

/// The tables that have one row for every print, with the print's key as rowid.
pub(crate) const PER_PRINT_TABLES: [&str; 3] = ["prints", "sketches", "features"];
/// A lower bound on the bytes that one print occupies in the file.
const MIN_PRINT_BYTES: i64 = 100;

/// The result of reading one row.
#[derive(PartialEq)]
pub(crate) enum Lookup<T> {
    Found(T),
    Absent,
    Damaged,
}

impl<T> Lookup<T> {
    pub fn into_option(self) -> Option<T> {
        if let Self::Found(value) = self { Some(value) } else { None }
    }
}

/// Returns `None` in place of an error that means damage.
pub(crate) fn ignore_damage<T>(result: rusqlite::Result<T>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if is_damage(&error) => Ok(None),
        result => Ok(Some(result?)),
    }
}

/// Reads the first row of `sql`.
pub(crate) fn look_up_row<T>(
    connection: &Connection,
    sql: &str,
    parameters: impl Params,
    parse: impl FnOnce(&Row) -> rusqlite::Result<T>,
) -> Result<Lookup<T>, Error> {
    let row = connection.prepare_cached(sql)?.query_row(parameters, parse).optional();
    Ok(ignore_damage(row)?.map_or(Lookup::Damaged, |row| row.map_or(Lookup::Absent, Lookup::Found)))
}

/// Visits the rows of `sql` up to the first damaged page, and returns whether there was none.
pub(crate) fn visit_rows(
    connection: &Connection,
    sql: &str,
    parameters: impl Params,
    mut visit: impl FnMut(&Row) -> Result<(), Error>,
) -> Result<bool, Error> {
    let mut query = connection.prepare_cached(sql)?;
    let mut rows = query.query(parameters)?;
    loop {
        match ignore_damage(rows.next())? {
            Some(Some(row)) => visit(row)?,
            Some(None) => return Ok(true),
            None => return Ok(false),
        }
    }
}

/// Visits every reachable row of `table` with its key, and returns whether all pages were readable.
///
/// A damaged page ends SQLite's scan, so the scan restarts at each following key until one succeeds.
pub(crate) fn scan_table(
    connection: &Connection,
    table: &str,
    mut visit: impl FnMut(i64, &Row) -> Result<(), Error>,
) -> Result<bool, Error> {
    let sql = format!("SELECT * FROM {table} WHERE rowid >= ?1");
    let (mut next_key, mut max_key) = (0, None);
    loop {
        let first_key = next_key;
        let is_finished = visit_rows(connection, &sql, [first_key], |row| {
            let key: i64 = row.get(0)?;
            next_key = key.saturating_add(1);
            visit(key, row)
        })?;
        if is_finished {
            return Ok(max_key.is_none());
        }
        next_key = next_key.max(first_key + 1);
        let limit = max_key.map_or_else(|| find_max_key(connection), Ok)?;
        if next_key > *max_key.insert(limit) {
            return Ok(false);
        }
    }
}

/// The largest key in any readable table. The file's size bounds it, since it may be damaged too.
pub(crate) fn find_max_key(connection: &Connection) -> Result<i64, Error> {
    let mut max_key = 0;
    for table in PER_PRINT_TABLES.into_iter().chain(["sources"]) {
        let sql = format!("SELECT rowid FROM {table} ORDER BY rowid DESC LIMIT 1");
        let last_key = look_up_row(connection, &sql, [], |row| row.get(0))?;
        max_key = max_key.max(last_key.into_option().unwrap_or(0));
    }
    let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let file_bytes: i64 = connection.query_row(sql, [], |row| row.get(0))?;
    Ok(max_key.min(file_bytes / MIN_PRINT_BYTES))
}
