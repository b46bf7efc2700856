//! Errors that identify their file.

use std::path::{Path, PathBuf};

use super::{Origin, SkippedRecord};

/// A file, or one print in it, that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct FileError {
    /// The file or print that failed.
    pub origin: Origin,
    /// The reason for the failure.
    pub cause: Cause,
}

/// Why a file or a print cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It cannot be read or decoded.
    #[error(transparent)]
    Unreadable(#[from] ridgepair_io::Error),
    /// A transaction has no usable record for the role. Holds the skipped records.
    #[error("it holds no usable print{}", .0.iter().map(|record| format!("; {record}")).collect::<String>())]
    NoPrints(Vec<SkippedRecord>),
    /// Exactly one print is required. Holds the number of prints in the file.
    #[error("it holds {0} prints, where one is needed")]
    SeveralPrints(usize),
    /// The ridges' spacing contradicts the resolution in use.
    #[error(
        "it was read at {used:.0} ppi, but its ridges are spaced as at about {:.0} ppi; \
         set ppi to the true resolution",
        (estimate / 10.0).round() * 10.0
    )]
    WrongScale {
        /// The resolution in use, in pixels per inch.
        used: f32,
        /// The resolution estimated from the ridge spacing.
        estimate: f32,
    },
    /// It has no ridges to match. This says nothing about any mate.
    #[error("no usable ridges were found, so it cannot be compared with any print")]
    NoRidges,
    /// The region mask's size differs from the image's.
    #[error("the image is {}×{}, but the region's mask is {}×{}", image[0], image[1], mask[0], mask[1])]
    MaskSize {
        /// The image's width and height.
        image: [usize; 2],
        /// The mask's width and height.
        mask: [usize; 2],
    },
    /// A region or minutiae were given for a file that holds this many prints.
    #[error("it holds {0} prints, but the given region or minutiae can mark only one")]
    AmbiguousMarkup(usize),
    /// A region mask or a file of marked minutiae cannot be used with the image.
    #[error("{}: {cause}", path.display())]
    MarkupFile {
        /// The path of the mask or the minutia file.
        path: PathBuf,
        /// The read error.
        cause: Box<ridgepair_io::Error>,
    },
    /// Extraction failed in another way.
    #[error(transparent)]
    Extraction(crate::Error),
    /// Its id names another print in the gallery.
    #[cfg(feature = "storage")]
    #[error(transparent)]
    Conflict(#[from] ridgepair_gallery::Conflict),
    /// Its features must be rebuilt, but its stored data is corrupt.
    #[cfg(feature = "storage")]
    #[error(transparent)]
    Damaged(#[from] ridgepair_gallery::Problem),
    /// Its features must be rebuilt, but the gallery does not have its image.
    #[cfg(feature = "storage")]
    #[error(
        "its features are not this model's and pipeline's, and its image was not kept; \
         enrol it again"
    )]
    SourceNotKept,
}

impl Origin {
    /// Creates an error for the print at this origin.
    pub fn error(&self, cause: impl Into<Cause>) -> FileError {
        FileError { origin: self.clone(), cause: cause.into() }
    }
}

impl Cause {
    pub(super) fn from_markup_file(path: &Path, cause: ridgepair_io::Error) -> Self {
        Self::MarkupFile { path: path.to_owned(), cause: cause.into() }
    }
}
