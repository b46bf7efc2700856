//! In-place removal of an encoded image's EXIF or TIFF orientation.

use image::ImageFormat;
use image::metadata::Orientation;

use super::{Format, jpeg, tiff};

const EXIF_PREFIX: &[u8] = b"Exif\0\0";
const PNG_SIGNATURE_BYTES: usize = 8;
const RIFF_HEADER_BYTES: usize = 12;

/// Sets the orientation to the identity, so that the image decodes as it is stored. No other
/// metadata changes. A malformed image is left for the decoder to report.
pub fn reset_orientation(bytes: &mut [u8]) {
    match Format::detect(bytes) {
        Some(Format::Common(ImageFormat::Jpeg, _)) => reset_in_jpeg(bytes),
        Some(Format::Common(ImageFormat::Png, _)) => _ = reset_in_png(bytes),
        Some(Format::Common(ImageFormat::WebP, _)) => _ = reset_in_webp(bytes),
        Some(Format::Common(ImageFormat::Tiff, _)) => tiff::reset_orientation(bytes),
        _ => {}
    }
}

/// Returns whether `exif` has an orientation field.
fn reset_in_exif(exif: &mut [u8]) -> bool {
    let start = if exif.starts_with(EXIF_PREFIX) { EXIF_PREFIX.len() } else { 0 };
    Orientation::remove_from_exif_chunk(&mut exif[start..]).is_some()
}

fn reset_in_jpeg(bytes: &mut [u8]) {
    let mut exif_ranges = Vec::new();
    _ = jpeg::visit_segments(bytes, |marker, range| {
        exif_ranges.extend((marker == jpeg::APPLICATION_1).then_some(range));
    });
    for range in exif_ranges {
        reset_in_exif(&mut bytes[range]);
    }
}

/// Returns `None` at the first incomplete chunk.
fn reset_in_png(bytes: &mut [u8]) -> Option<()> {
    let mut rest = bytes.get_mut(PNG_SIGNATURE_BYTES..)?;
    while !rest.is_empty() {
        let length = u32::from_be_bytes(*rest.split_off_mut(..4)?.first_chunk()?) as usize;
        let type_and_data = rest.split_off_mut(..length.checked_add(4)?)?;
        let checksum = rest.split_off_mut(..4)?;
        if type_and_data.starts_with(b"eXIf") && reset_in_exif(&mut type_and_data[4..]) {
            checksum.copy_from_slice(&crc32fast::hash(type_and_data).to_be_bytes());
        }
    }
    Some(())
}

/// Returns `None` at the first incomplete chunk.
fn reset_in_webp(bytes: &mut [u8]) -> Option<()> {
    let mut rest = bytes.get_mut(RIFF_HEADER_BYTES..)?;
    while !rest.is_empty() {
        let is_exif = rest.split_off_mut(..4)? == b"EXIF";
        let length = u32::from_le_bytes(*rest.split_off_mut(..4)?.first_chunk()?) as usize;
        let data = rest.split_off_mut(..length)?;
        if is_exif {
            reset_in_exif(data);
        }
        let _padding = rest.split_off_mut(..length % 2)?;
    }
    Some(())
}
