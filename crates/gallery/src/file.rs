//! Opening and creating the file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};
use tempfile::TempPath;

use crate::draft::{DirectoryLock, create_draft, remove_drafts};
use crate::schema::{
    create_auxiliary_tables, create_required_tables, has_gallery_layout, validate_schema,
};
use crate::{Error, Problem};

const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

/// An open gallery. Any number of processes may have the same file open.
#[derive(Debug)]
pub struct Gallery {
    pub(crate) connection: Connection,
    /// Absolute, so that it survives a change of the working directory.
    pub(crate) path: PathBuf,
    /// How many times the connection was replaced.
    pub(crate) generation: u64,
    /// The file, if it is a repaired copy that is deleted with this value.
    pub(crate) temporary_copy: Option<TempPath>,
    owner: ConnectionOwner,
    busy_timeout: Duration,
}

/// The process and the file for which a connection is valid.
#[derive(Debug, PartialEq)]
struct ConnectionOwner {
    process_id: u32,
    /// The device and inode. Windows cannot replace an open file.
    file_id: Option<(u64, u64)>,
}

impl ConnectionOwner {
    fn read(path: &Path) -> Result<Self, Error> {
        let metadata = match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => metadata,
            Ok(_) => return Err(Error::NotAGallery(path.into())),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(Error::NotFound(path.into()));
            }
            Err(cause) => return Err(Error::from_io(path, cause)),
        };
        let file_id = cfg_select! {
            unix => {{
                use std::os::unix::fs::MetadataExt;
                Some((metadata.dev(), metadata.ino()))
            }}
            _ => {{
                drop(metadata);
                None
            }}
        };
        Ok(Self { process_id: std::process::id(), file_id })
    }
}

impl Gallery {
    /// Opens an existing gallery, for reading only if the file or its directory is read-only.
    /// Creates nothing, and does not modify a file that it rejects.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let owner = ConnectionOwner::read(path)?;
        let connection = open_connection(path)?;
        validate_schema(&connection, path).map_err(|error| match error {
            Error::NotAGallery(_) | Error::Database(_) if has_gallery_layout(path) => {
                Error::Damaged(Problem::Structure("its first page is not valid".into()))
            }
            other => other,
        })?;
        // EXTRA also syncs the journal's deletion, which is the commit. Without MEMORY, statement
        // journals that hold prints would spill into the system's temporary directory.
        connection.execute_batch(
            "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;
             PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;",
        )?;
        Ok(Self {
            connection,
            path: std::path::absolute(path).map_err(|cause| Error::from_io(path, cause))?,
            generation: 0,
            temporary_copy: None,
            owner,
            busy_timeout: BUSY_TIMEOUT,
        })
    }

    /// Opens the gallery at `path`, first creating it if there is no file or an empty one. On Unix
    /// a new gallery is readable by its owner only.
    pub fn create_or_open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => create_file(path)?,
            Ok(metadata) if metadata.is_file() && metadata.len() == 0 => {
                #[cfg(unix)]
                fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))
                    .map_err(|cause| Error::from_io(path, cause))?;
                // SQLite itself discards a journal that it finds beside an empty file.
                create_required_tables(&mut open_connection(path)?)?;
            }
            _ => {}
        }
        Self::open(path)
    }

    /// Opens the path again if it now names another file, or if the process has forked: SQLite
    /// does not allow a connection to be used across `fork`.
    pub fn reconnect_if_stale(&mut self) -> Result<(), Error> {
        if ConnectionOwner::read(&self.path)? != self.owner {
            let mut reopened = Self::open(&self.path)?;
            reopened.set_busy_timeout(self.busy_timeout)?;
            reopened.generation = self.generation + 1;
            reopened.temporary_copy = self.temporary_copy.take();
            *self = reopened;
        }
        Ok(())
    }

    /// Sets how long to wait for another process's lock before [`Error::Busy`]. The default is 60 s.
    pub fn set_busy_timeout(&mut self, timeout: Duration) -> Result<(), Error> {
        self.busy_timeout = timeout.min(Duration::from_millis(i32::MAX as u64));
        Ok(self.connection.busy_timeout(self.busy_timeout)?)
    }

    /// Starts a transaction in which every read sees one state of the gallery.
    pub(crate) fn begin_read(&self) -> Result<Transaction<'_>, Error> {
        Ok(self.connection.unchecked_transaction()?)
    }

    /// Takes the write lock immediately, because SQLite cannot wait for it within a transaction.
    pub(crate) fn begin_write(&mut self) -> Result<Transaction<'_>, Error> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        create_auxiliary_tables(&transaction)?;
        Ok(transaction)
    }
}

pub(crate) fn open_connection(path: &Path) -> Result<Connection, Error> {
    // SQLite gives special meanings to relative names such as `:memory:` and `file:…`.
    let absolute_path = std::path::absolute(path).map_err(|cause| Error::from_io(path, cause))?;
    // READ_WRITE falls back to reading only if the file is write-protected.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(absolute_path, flags).map_err(|error| {
        // The operating system names the cause, such as a missing permission; SQLite does not.
        Error::from_io(path, fs::File::open(path).err().unwrap_or_else(|| io::Error::other(error)))
    })?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// Builds the gallery as a draft, so that a kill never leaves a partial one at `path`.
fn create_file(path: &Path) -> Result<(), Error> {
    let to_error = |cause| Error::from_io(path, cause);
    let lock = DirectoryLock::acquire(path);
    if path.exists() {
        return Ok(());
    }
    remove_drafts(path).map_err(to_error)?;
    let draft = create_draft(path).map_err(to_error)?;
    create_required_tables(&mut open_connection(&draft)?)?;
    match lock.publish(draft, path) {
        // Without a directory lock, another process may have created an equivalent gallery.
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(to_error(cause)),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{TestDirectory, list_ids, make_print};

    #[test]
    fn opening_a_missing_path_creates_nothing() {
        let directory = TestDirectory::new();
        assert!(matches!(Gallery::open(&directory.path), Err(Error::NotFound(_))));
        assert!(matches!(
            Gallery::create_or_open(directory.path.join("deeper")),
            Err(Error::Open { .. })
        ));
        assert_eq!(directory.read_files().len(), 0);
    }

    #[test]
    fn other_files_are_rejected_and_not_modified() {
        let collect_errors = |directory: &TestDirectory| {
            let before = directory.read_files();
            let errors = [Gallery::open(&directory.path), Gallery::create_or_open(&directory.path)];
            assert_eq!(directory.read_files(), before);
            errors.map(Result::unwrap_err)
        };
        let is_rejected = |directory: &TestDirectory| {
            collect_errors(directory).iter().all(|e| matches!(e, Error::NotAGallery(_)))
        };
        for text in ["x".to_owned(), "path,id\n".repeat(500)] {
            let directory = TestDirectory::new();
            fs::write(&directory.path, text).unwrap();
            assert!(is_rejected(&directory));
        }
        for sql in ["PRAGMA user_version = 1", "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"] {
            let directory = TestDirectory::new();
            Connection::open(&directory.path).unwrap().execute_batch(sql).unwrap();
            assert!(is_rejected(&directory));
        }
        let directory = TestDirectory::new();
        directory.open_gallery().connection.execute_batch("PRAGMA user_version = 2").unwrap();
        assert!(
            collect_errors(&directory)
                .iter()
                .all(|e| matches!(e, Error::NewerFormat { version: 2, .. }))
        );
        assert!(matches!(
            Gallery::create_or_open(directory.get_root()),
            Err(Error::NotAGallery(_))
        ));
    }

    #[cfg(unix)]
    #[test]
    fn a_new_gallery_is_one_private_file() {
        use std::os::unix::fs::PermissionsExt;
        for starts_as_empty_file in [false, true] {
            let directory = TestDirectory::new();
            if starts_as_empty_file {
                fs::write(&directory.path, "").unwrap();
                assert!(matches!(Gallery::open(&directory.path), Err(Error::NotAGallery(_))));
            }
            let mut gallery = directory.open_gallery();
            gallery.add(&[make_print("a")]).unwrap();
            assert_eq!(fs::metadata(&directory.path).unwrap().permissions().mode() & 0o777, 0o600);
            assert_eq!(directory.read_files().len(), 1);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_read_only_gallery_can_be_read() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        let chmod =
            |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
        for (file_mode, directory_mode) in [(0o400, 0o700), (0o600, 0o500), (0o400, 0o500)] {
            let directory = TestDirectory::new();
            directory.open_gallery().add(&[make_print("a")]).unwrap();
            let before = directory.read_files();
            chmod(&directory.path, file_mode);
            chmod(directory.get_root(), directory_mode);
            let mut gallery = Gallery::open(&directory.path).unwrap();
            assert_eq!(list_ids(&gallery), ["a"]);
            assert_eq!(gallery.check().unwrap(), []);
            assert_eq!(directory.read_files(), before);
            // Permissions do not bind the superuser.
            if fs::metadata(&directory.path).unwrap().uid() != 0 {
                assert!(matches!(gallery.add(&[make_print("b")]), Err(Error::ReadOnly)));
            }
            chmod(directory.get_root(), 0o700);
        }
    }

    #[test]
    fn racing_creators_share_one_gallery() {
        let directory = TestDirectory::new();
        std::thread::scope(|scope| {
            for id in ["a", "b", "c", "d"] {
                let directory = &directory;
                scope.spawn(move || directory.open_gallery().add(&[make_print(id)]).unwrap());
            }
        });
        assert_eq!(list_ids(&directory.open_gallery()), ["a", "b", "c", "d"]);
        assert_eq!(directory.read_files().len(), 1);
    }

    #[test]
    fn a_deleted_gallerys_journal_is_not_applied_to_a_new_one() {
        for starts_as_empty_file in [false, true] {
            let directory = TestDirectory::with_interrupted_write().0;
            match starts_as_empty_file {
                true => fs::write(&directory.path, "").unwrap(),
                false => fs::remove_file(&directory.path).unwrap(),
            }
            let mut gallery = directory.open_gallery();
            gallery.add(&[make_print("new")]).unwrap();
            assert_eq!(list_ids(&gallery), ["new"]);
            assert_eq!(gallery.check().unwrap(), []);
            assert!(directory.read_files().len() == 1 && !directory.contains(b"subject of a"));
        }
    }
}
