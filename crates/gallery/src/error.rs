//! Error types.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// Why a gallery could not be opened, read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing exists at the path.
    #[error("there is no gallery at {}", .0.display())]
    NotFound(PathBuf),
    /// The path holds another kind of file.
    #[error("{} is not a ridgepair gallery", .0.display())]
    NotAGallery(PathBuf),
    /// A later version wrote the gallery.
    #[error(
        "{} is a gallery of format {version}, newer than this version reads; upgrade ridgepair",
        path.display()
    )]
    NewerFormat {
        /// The gallery's path.
        path: PathBuf,
        /// Its format version.
        version: i32,
    },
    /// The file could not be created or opened.
    #[error("cannot open {}: {cause}", path.display())]
    Open {
        /// The gallery's path.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// An entry cannot be stored.
    #[error("cannot enrol {id:?}: {reason}")]
    InvalidEntry {
        /// The entry's id.
        id: String,
        /// The violated requirement.
        reason: &'static str,
    },
    /// No print can be searched, so a search would say nothing about any mate.
    #[error("the gallery has no prints to search")]
    Empty,
    /// The shard paths of a split are not usable.
    #[error("{0}")]
    InvalidShards(String),
    /// Another process held the lock for longer than the busy timeout.
    #[error("the gallery is locked by another process")]
    Busy,
    /// There was no space for a change, which was not made.
    #[error("the disk is full")]
    Full,
    /// The file or its directory cannot be written.
    #[error("the gallery or its directory is read-only")]
    ReadOnly,
    /// The stored bytes differ from those that were written.
    #[error(
        "the gallery is damaged: {0}; merging it into a new gallery copies all that is readable"
    )]
    Damaged(Problem),
    /// Prints were removed, but the file could not be rewritten to erase their residual bytes.
    #[error("the prints are removed, but traces may remain until the removal is repeated: {0}")]
    NotScrubbed(Box<Error>),
    /// Any other failure of SQLite.
    #[error(transparent)]
    Database(DatabaseError),
}

/// One instance of damage.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The database's pages or schema are damaged, as described.
    #[error("{0}")]
    Structure(String),
    /// The details of the print with this id are unreadable or do not match their hash.
    #[error("the details of {0:?} are unreadable or do not match their hash")]
    Details(String),
    /// The image of the print with this id is unreadable or does not match its hash.
    #[error("the image of {0:?} is unreadable or does not match its hash")]
    Source(String),
    /// The features of the print with this id are unreadable or do not match their hash.
    #[error("the features of {0:?} are unreadable or do not match their hash")]
    Features(String),
}

/// A failure reported by SQLite.
#[derive(Debug, thiserror::Error)]
#[error("gallery database: {0}")]
pub struct DatabaseError(rusqlite::Error);

impl Error {
    pub(crate) fn from_io(path: &Path, cause: io::Error) -> Self {
        Self::Open { path: path.into(), cause }
    }
}

impl From<Error> for ridgepair_core::Error {
    fn from(error: Error) -> Self {
        Self::Storage(error.into())
    }
}

/// Whether `error`, from a read, means that the stored bytes are damaged.
pub(crate) fn is_damage(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{
        FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error,
    };
    // The tables are strict, so a value of another type or size was not written that way.
    matches!(
        error,
        FromSqlConversionFailure(..)
            | IntegralValueOutOfRange(..)
            | InvalidColumnType(..)
            | Utf8Error(..)
    ) || matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::TooBig)
    )
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            // From a write, this is a value over SQLite's length limit.
            Some(ErrorCode::TooBig) => Self::Database(DatabaseError(error)),
            _ if is_damage(&error) => Self::Damaged(Problem::Structure(error.to_string())),
            _ => Self::Database(DatabaseError(error)),
        }
    }
}
