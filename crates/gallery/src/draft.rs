//! Temporary files beside a gallery, and their atomic publication.
//!
//! A draft can hold prints, so it has mode 0600 and is never in the system's temporary directory.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::TempPath;

/// Creates an empty draft for the gallery at `path`. It is deleted when dropped.
pub(crate) fn create_draft(path: &Path) -> io::Result<TempPath> {
    let draft = tempfile::Builder::new().prefix(&get_prefix(path)).tempfile_in(get_directory(path));
    Ok(draft?.into_temp_path())
}

/// Deletes the drafts that killed processes left for the gallery at `path`.
pub(crate) fn remove_drafts(path: &Path) -> io::Result<()> {
    let prefix = get_prefix(path);
    for entry in fs::read_dir(get_directory(path))? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_encoded_bytes()) {
            remove_if_present(&entry.path())?;
        }
    }
    Ok(())
}

/// An exclusive lock on a gallery's directory, which serialises the creation of galleries in it.
pub(crate) struct DirectoryLock(Option<File>);

impl DirectoryLock {
    /// Locks the directory of `path`, if its file system can lock directories.
    pub fn acquire(path: &Path) -> Self {
        Self(File::open(get_directory(path)).ok().filter(|directory| directory.lock().is_ok()))
    }

    /// Renames `draft` to `path`, or fails with `AlreadyExists`.
    pub fn publish(&self, draft: TempPath, path: &Path) -> io::Result<()> {
        if path.symlink_metadata().is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        // SQLite pairs a journal with a database by name alone, so it would roll a deleted
        // gallery's pages back into the new file.
        let mut journal = path.as_os_str().to_owned();
        journal.push("-journal");
        remove_if_present(journal.as_ref())?;
        self.sync_directory()?;
        draft.persist_noclobber(path)?;
        self.sync_directory()
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.0.as_ref().map_or(Ok(()), File::sync_all)
    }
}

fn get_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn get_prefix(path: &Path) -> OsString {
    let mut prefix = OsString::from(".");
    prefix.push(path.file_name().unwrap_or_default());
    prefix.push(".ridgepair-draft-");
    prefix
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
