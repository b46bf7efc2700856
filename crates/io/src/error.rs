//! The crate's one error type.

use std::fmt::Display;
use std::path::PathBuf;

use ridgepair_core::PrintError;

use crate::{MAX_FILE_BYTES, MAX_IMAGE_PIXELS, RawSize, Resolution};

/// Why an input cannot be used. Only a manifest's errors name their file: the caller knows the rest.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system could not read the file.
    #[error("cannot read the file: {0}")]
    Unreadable(std::io::Error),
    /// The file is larger than [`MAX_FILE_BYTES`].
    #[error("the file is over the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The bytes start like no image that is read here.
    #[error("not an image in a known format (PNG, JPEG, JPEG 2000, TIFF, BMP, PNM, WebP or WSQ)")]
    UnknownFormat,
    /// A whole transaction was given where one image was expected.
    #[error("this is an ANSI/NIST-ITL transaction, not a single image")]
    NotASingleImage,
    /// The file ends before its content does.
    #[error("the {format} file is truncated")]
    Truncated {
        /// The format's name.
        format: &'static str,
    },
    /// The file breaks its format's rules.
    #[error("the {format} file is damaged: {cause}")]
    Damaged {
        /// The format's name.
        format: &'static str,
        /// What is wrong.
        cause: String,
    },
    /// The file may be valid, but uses a part of its format that is not implemented.
    #[error("this kind of {format} file is not supported: {cause}")]
    Unsupported {
        /// The format's name.
        format: &'static str,
        /// What it uses.
        cause: String,
    },
    /// The image has more than [`MAX_IMAGE_PIXELS`].
    #[error("the image is {width}×{height}, over the limit of {MAX_IMAGE_PIXELS} pixels")]
    TooManyPixels {
        /// Columns.
        width: usize,
        /// Rows.
        height: usize,
    },
    /// A resolution is not within [`Resolution::USABLE`].
    #[error(
        "the resolution must be from {min} to {max} ppi, not {0}",
        min = Resolution::USABLE.start(),
        max = Resolution::USABLE.end()
    )]
    BadResolution(f32),
    /// The text is not a [`RawSize`].
    #[error("a raw image's size must be WIDTHxHEIGHT, such as 800x750, not {0:?}")]
    BadRawSize(String),
    /// The text is not a polygon.
    #[error("a polygon must be three or more vertices, such as 10,20,300,20,150,400, not {0:?}")]
    BadPolygon(String),
    /// Raw pixels are not as many as their size says.
    #[error("its {length} bytes are not {}×{} pixels of {bits} bits", size.width, size.height)]
    RawLength {
        /// The bytes that there are.
        length: usize,
        /// The size that was given.
        size: RawSize,
        /// The bits in a pixel.
        bits: u8,
    },
    /// Minutiae do not fit their file or their image.
    #[error("{0}")]
    Minutiae(String),
    /// The pixels do not make a print.
    #[error(transparent)]
    Print(#[from] PrintError),
    /// Rescaling or encoding failed.
    #[error("cannot convert the image: {0}")]
    Conversion(String),
    /// A manifest cannot be read, or is not a valid one.
    #[error("{}{}: {cause}", path.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
    Manifest {
        /// The manifest.
        path: PathBuf,
        /// The line at fault, counted from 1, if one is.
        line: Option<usize>,
        /// What is wrong.
        cause: String,
    },
}

impl Error {
    pub(crate) fn damaged(format: &'static str, cause: impl Display) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }

    pub(crate) fn unsupported(format: &'static str, cause: impl Display) -> Self {
        Self::Unsupported { format, cause: cause.to_string() }
    }

    pub(crate) fn conversion(cause: impl Display) -> Self {
        Self::Conversion(cause.to_string())
    }
}
