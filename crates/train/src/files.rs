//! Atomic writes, and reads of files that may not exist yet.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, WithPath};

/// Who may read a file, on Unix.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    /// As the umask allows. For files that hold no biometric data.
    Default,
    /// The owner alone. For images and templates of prints.
    OwnerOnly,
}

/// Replaces `path` atomically, so that an interruption leaves either the old contents or the new.
#[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
pub(crate) fn write_file(path: &Path, bytes: &[u8], access: Access) -> Result<(), Error> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(match access {
        Access::Default => 0o666,
        Access::OwnerOnly => 0o600,
    }));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(path)).with_path(path)?;
    file.write_all(bytes).with_path(path)?;
    file.persist(path).map_err(|failure| failure.error).with_path(path)?;
    Ok(())
}

/// The contents of `path`, or `None` if it does not exist.
pub(crate) fn read_optional_file(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_path(path),
    }
}

pub(crate) fn save_value(path: &Path, value: &impl Serialize, access: Access) -> Result<(), Error> {
    write_file(path, &postcard::to_vec(value).with_path(path)?, access)
}

/// The value that [`save_value`] wrote, or `None` if `path` does not exist.
pub(crate) fn load_value<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    read_optional_file(path)?.map(|bytes| postcard::from_bytes(&bytes).with_path(path)).transpose()
}
