//! Size limits, checked before memory is spent.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use ridgepair_core::PrintError;

use crate::Error;

/// The largest file that [`read_file`] reads: 1 GiB.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The largest image that [`decode`](crate::decode) reads: about 7×7 inches at 2000 ppi.
pub const MAX_IMAGE_PIXELS: usize = 200_000_000;

/// The most images, including thumbnails and masks, in a file for
/// [`split_tiff_pages`](crate::split_tiff_pages).
pub const MAX_TIFF_IMAGES: usize = 10_000;

/// Reads a whole file, unless it is larger than [`MAX_FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(Error::Unreadable)?;
    let length = file.metadata().map_err(Error::Unreadable)?.len();
    if length > MAX_FILE_BYTES {
        return Err(Error::FileTooLarge);
    }
    let mut bytes = Vec::with_capacity(length as usize);
    // A pipe has no length to check beforehand.
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::Unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::FileTooLarge);
    }
    Ok(bytes)
}

pub(crate) fn check_pixels(width: usize, height: usize) -> Result<(), Error> {
    match width.saturating_mul(height) {
        0 => Err(PrintError::Empty.into()),
        1..=MAX_IMAGE_PIXELS => Ok(()),
        _ => Err(Error::TooManyPixels { width, height }),
    }
}
