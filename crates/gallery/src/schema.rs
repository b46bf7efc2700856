//! Creating and validating the tables.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rusqlite::Connection;

use crate::{Error, Problem};

/// The format that this version writes, and the newest that it reads.
pub const FORMAT_VERSION: i32 = 1;
/// Large enough for several index codes, so that little of a page is unused.
pub(crate) const PAGE_BYTES: usize = 8192;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"RPGL");
const REQUIRED_TABLES: &str = include_str!("schema.sql");
const AUXILIARY_TABLES: &str = include_str!("auxiliary.sql");
/// The first byte of a B-tree page: interior or leaf.
const TABLE_PAGE: [u8; 2] = [5, 13];
const INDEX_PAGE: [u8; 2] = [2, 10];
/// The types of pages 2 to 8, in the order of `schema.sql`.
const ROOT_PAGES: [[u8; 2]; 7] =
    [TABLE_PAGE, INDEX_PAGE, TABLE_PAGE, TABLE_PAGE, TABLE_PAGE, TABLE_PAGE, INDEX_PAGE];

/// Whether the pages after the first have the types of a gallery's root pages.
pub(crate) fn has_gallery_layout(path: &Path) -> bool {
    let mut pages = vec![0; (1 + ROOT_PAGES.len()) * PAGE_BYTES];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut pages)).is_ok()
        && pages
            .chunks(PAGE_BYTES)
            .skip(1)
            .zip(ROOT_PAGES)
            .all(|(page, types)| types.contains(&page[0]))
}

/// Creates the required tables, unless another process has done so.
pub(crate) fn create_required_tables(connection: &mut Connection) -> Result<(), Error> {
    connection.pragma_update(None, "page_size", PAGE_BYTES as i64)?;
    let transaction =
        connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    if read_definitions(&transaction)?.is_empty() {
        transaction.execute_batch(REQUIRED_TABLES)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    Ok(transaction.commit()?)
}

/// Creates `replicas` and `changes` if they are absent. Must run in a write transaction.
pub(crate) fn create_auxiliary_tables(connection: &Connection) -> Result<(), Error> {
    if !has_auxiliary_tables(connection)? {
        connection.execute_batch(AUXILIARY_TABLES)?;
    }
    Ok(())
}

pub(crate) fn has_auxiliary_tables(connection: &Connection) -> Result<bool, Error> {
    let sql = "SELECT 1 FROM sqlite_schema WHERE name IN ('replicas', 'changes')";
    Ok(connection.prepare_cached(sql)?.exists([])?)
}

/// Checks the header's application id and format, and the definition of every table.
pub(crate) fn validate_schema(connection: &Connection, path: &Path) -> Result<(), Error> {
    let read_header =
        |field| connection.pragma_query_value(None, field, |row| row.get::<_, i32>(0));
    let application_id =
        read_header("application_id").map_err(|error| match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::NotADatabase) => Error::NotAGallery(path.into()),
            _ => error.into(),
        })?;
    match (application_id, read_header("user_version")?) {
        (APPLICATION_ID, FORMAT_VERSION) => {}
        (APPLICATION_ID, version) if version > FORMAT_VERSION => {
            return Err(Error::NewerFormat { path: path.into(), version });
        }
        _ => return Err(Error::NotAGallery(path.into())),
    }
    let template = Connection::open_in_memory()?;
    template.execute_batch(REQUIRED_TABLES)?;
    if has_auxiliary_tables(connection)? {
        template.execute_batch(AUXILIARY_TABLES)?;
    }
    match read_definitions(&template)?.difference(&read_definitions(connection)?).min() {
        Some((name, _)) => Err(Error::Damaged(Problem::Structure(format!(
            "the definition of {name:?} differs from that of format {FORMAT_VERSION}"
        )))),
        None => Ok(()),
    }
}

/// The name and SQL of every table, index and trigger.
fn read_definitions(connection: &Connection) -> Result<HashSet<(String, Option<String>)>, Error> {
    let mut query = connection.prepare("SELECT name, sql FROM sqlite_schema")?;
    Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}
