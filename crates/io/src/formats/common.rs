//! The formats that the `image` crate decodes.

use std::io::{Cursor, ErrorKind};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::{ImageHeader, density, grey, jpeg};
use crate::limits::check_pixels;
use crate::{Error, MAX_IMAGE_PIXELS, Resolution, Scan};

/// Room for the largest image with four channels of 16 bits.
pub const MAX_DECODER_BYTES: usize = MAX_IMAGE_PIXELS * 8;

pub fn decode(bytes: &[u8], format: ImageFormat, name: &'static str) -> Result<Scan, Error> {
    decode_with_ppi(bytes, format, name, read_native_resolution(bytes, format, name)?)
}

pub fn read_header(
    bytes: &[u8],
    format: ImageFormat,
    name: &'static str,
) -> Result<ImageHeader, Error> {
    let ppi = read_native_resolution(bytes, format, name)?;
    let mut decoder = open_decoder(bytes, format, name)?;
    let ppi = ppi.or_else(|| read_exif_resolution(&mut decoder));
    Ok(ImageHeader { size: decoder.dimensions().into(), ppi })
}

/// `ppi` is the value in the format's own header. EXIF is the fallback.
pub fn decode_with_ppi(
    bytes: &[u8],
    format: ImageFormat,
    name: &'static str,
    ppi: Option<Resolution>,
) -> Result<Scan, Error> {
    let mut decoder = open_decoder(bytes, format, name)?;
    // Invalid metadata does not invalidate the pixels.
    let ppi = ppi.or_else(|| read_exif_resolution(&mut decoder));
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let image = DynamicImage::from_decoder(decoder).map_err(|error| convert_error(error, name))?;
    apply_orientation(image, orientation, ppi)
}

/// Also detects the truncations that the JPEG and WebP decoders do not report.
fn read_native_resolution(
    bytes: &[u8],
    format: ImageFormat,
    name: &'static str,
) -> Result<Option<Resolution>, Error> {
    match format {
        ImageFormat::Bmp => Ok(density::of_bmp(bytes)),
        ImageFormat::Jpeg => jpeg::check_complete(bytes),
        ImageFormat::Png => Ok(density::of_png(bytes)),
        ImageFormat::WebP if !is_complete_riff(bytes) => Err(Error::Truncated { format: name }),
        _ => Ok(None),
    }
}

fn read_exif_resolution(decoder: &mut impl ImageDecoder) -> Option<Resolution> {
    density::of_exif(&decoder.exif_metadata().ok()??)
}

fn open_decoder(
    bytes: &[u8],
    format: ImageFormat,
    name: &'static str,
) -> Result<impl ImageDecoder, Error> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODER_BYTES as u64);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| convert_error(error, name))?;
    let (width, height) = decoder.dimensions();
    check_pixels(width as usize, height as usize)?;
    Ok(decoder)
}

/// Rotates and flips an image, and swaps the axes of its resolution to match.
pub fn apply_orientation(
    mut image: DynamicImage,
    orientation: Orientation,
    ppi: Option<Resolution>,
) -> Result<Scan, Error> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    image.apply_orientation(orientation);
    let ppi = match orientation {
        Rotate90 | Rotate90FlipH | Rotate270 | Rotate270FlipH => {
            ppi.map(|Resolution { x, y }| Resolution { x: y, y: x })
        }
        _ => ppi,
    };
    Ok(Scan { pixels: grey::from_image(&image)?, ppi })
}

fn is_complete_riff(bytes: &[u8]) -> bool {
    let length = bytes.get(4..).and_then(<[u8]>::split_first_chunk);
    length.is_some_and(|(&length, rest)| u32::from_le_bytes(length) as usize <= rest.len())
}

fn convert_error(error: ImageError, format: &'static str) -> Error {
    match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Error::Truncated { format }
        }
        ImageError::Unsupported(error) => Error::unsupported(format, error),
        ImageError::Limits(error) => Error::unsupported(format, error),
        // The source says the same without repeating the format.
        ImageError::Decoding(error) => match std::error::Error::source(&error) {
            Some(source) => Error::damaged(format, source),
            None => Error::damaged(format, error),
        },
        error => Error::damaged(format, error),
    }
}
