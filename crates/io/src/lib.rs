//! Reads the files that fingerprints come in: images, ANSI/NIST-ITL transactions, minutia records
//! and manifests.
//!
//! ```
//! use ridgepair_io::{Resolution, decode, to_png};
//!
//! // A grey PGM of 4×2 pixels. The format has no place for a resolution.
//! let scan = decode(b"P5 4 2 255 \x00\x00\xff\xff\x00\x00\xff\xff")?;
//! assert_eq!(scan.ppi, None);
//!
//! let print = scan.to_print(scan.ppi.unwrap_or(Resolution::square(1000.0)))?;
//! assert_eq!((print.width(), print.height()), (2, 1));
//!
//! let png = to_png(print.pixels())?;
//! assert_eq!(decode(&png)?.ppi, Some(Resolution::square(500.0)));
//! # Ok::<(), ridgepair_io::Error>(())
//! ```
//!
//! Reading is split from decoding so that a gallery can keep an image's bytes as they came, and
//! decoding from rescaling so that the caller decides which resolution to believe.

pub mod ansi_nist;
mod cursor;
mod error;
mod formats;
mod limits;
pub mod manifest;
pub mod minutiae;
mod raw;
mod resolution;
mod scan;
mod write;
mod wsq;

pub use error::Error;
pub use formats::{decode, is_image, split_tiff_pages};
pub use limits::{MAX_FILE_BYTES, MAX_IMAGE_PIXELS, MAX_TIFF_IMAGES, read_file};
pub use raw::RawSize;
pub use resolution::Resolution;
pub use scan::Scan;
pub use write::to_png;
