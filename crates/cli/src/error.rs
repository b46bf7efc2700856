//! Usage errors, and errors that name their file.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use ridgepair::store::{self, Gallery};

/// An error in the arguments that their parser cannot detect.
#[derive(Debug)]
pub struct UsageError(pub String);

impl fmt::Display for UsageError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

/// Adds a path to an error.
pub trait PathContext<T> {
    /// Prefixes the error with `path`.
    fn with_path(self, path: &Path) -> Result<T>;
}

impl<T, E> PathContext<T> for Result<T, E>
where
    Self: Context<T, E>,
{
    fn with_path(self, path: &Path) -> Result<T> {
        self.with_context(|| path.display().to_string())
    }
}

/// As [`PathContext::with_path`] for a gallery's errors, some of which already name their file.
pub fn add_gallery_path<T>(
    result: Result<T, impl Into<ridgepair::Error>>,
    path: &Path,
) -> Result<T> {
    use store::Error::{InvalidShards, NewerFormat, NotAGallery, NotFound, Open};
    match result.map_err(Into::into) {
        Err(ridgepair::Error::Storage(error)) => match error.downcast_ref() {
            Some(InvalidShards(message)) => Err(UsageError(message.clone()).into()),
            Some(NotFound(_) | NotAGallery(_) | NewerFormat { .. } | Open { .. }) => {
                Err(anyhow!(error))
            }
            _ => Err(anyhow!(error)).with_path(path),
        },
        other => other.with_path(path),
    }
}

/// Opens an existing gallery.
pub fn open_gallery(path: &Path) -> Result<Gallery> {
    add_gallery_path(Gallery::open(path), path)
}
