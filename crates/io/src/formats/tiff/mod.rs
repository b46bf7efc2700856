//! TIFF: its resolution, and the layouts that the `image` crate rejects or misreads.

mod extra_samples;
mod ifd;
mod pages;

use std::io::{Cursor, ErrorKind};

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageFormat, Rgb};
use tiff::decoder::ifd::Value;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use self::extra_samples::SampleLayout;
pub use self::pages::split_tiff_pages;
use super::{ImageHeader, common};
use crate::limits::check_pixels;
use crate::{Error, Resolution, Scan};

pub const NAME: &str = "TIFF";

// Values of the PhotometricInterpretation field.
const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const TRANSPARENCY_MASK: u16 = 4;

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

pub fn is_big_tiff(bytes: &[u8]) -> bool {
    bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+")
}

pub fn read_header(bytes: &[u8]) -> Result<ImageHeader, Error> {
    let mut decoder = open_decoder(bytes)?;
    let size = decoder.dimensions().map_err(convert_error)?.into();
    Ok(ImageHeader { size, ppi: read_resolution(&mut decoder) })
}

pub fn decode(bytes: &[u8]) -> Result<Scan, Error> {
    let mut decoder = open_decoder(bytes)?;
    let ppi = read_resolution(&mut decoder);
    let orientation =
        decoder.get_tag_unsigned(Tag::Orientation).ok().and_then(Orientation::from_exif);
    let photometric = decoder.get_tag_unsigned(Tag::PhotometricInterpretation).ok();

    let image = if photometric == Some(PALETTE) {
        let palette = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(convert_error)?;
        read_indexed(&mut open_decoder(&relabel_as_grey(bytes)?)?, &palette)?
    } else if let Some(layout) = SampleLayout::detect(&mut decoder, photometric) {
        layout.read_image(&mut open_decoder(&relabel_as_grey(bytes)?)?)?
    } else {
        match decoder.colortype().map_err(convert_error)? {
            ColorType::Gray(bits @ (2 | 4)) => {
                let white = (1 << bits) - 1;
                let ramp: Vec<u16> = (0..=white).map(|level| level * (u16::MAX / white)).collect();
                read_indexed(&mut decoder, &ramp.repeat(3))?
            }
            ColorType::YCbCr(8) => read_luma(&mut decoder)?,
            _ => return common::decode_with_ppi(bytes, ImageFormat::Tiff, NAME, ppi),
        }
    };
    common::apply_orientation(image, orientation.unwrap_or(Orientation::NoTransforms), ppi)
}

fn open_decoder(bytes: &[u8]) -> Result<Decoder<'_>, Error> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = common::MAX_DECODER_BYTES;
    limits.intermediate_buffer_size = common::MAX_DECODER_BYTES;
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(convert_error)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map_err(convert_error)?;
    check_pixels(width as usize, height as usize)?;
    Ok(decoder)
}

fn read_resolution(decoder: &mut Decoder) -> Option<Resolution> {
    let unit = decoder.get_tag_unsigned(Tag::ResolutionUnit).ok();
    let mut density = |tag| match decoder.get_tag(tag).ok()? {
        Value::Rational(numerator, denominator) => {
            Some(f64::from(numerator) / f64::from(denominator))
        }
        _ => None,
    };
    Resolution::from_tiff_fields(density(Tag::XResolution)?, density(Tag::YResolution)?, unit)
}

/// Returns a copy whose photometric interpretation is black-is-zero, for which the `tiff` crate
/// returns every sample unchanged.
fn relabel_as_grey(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut copy = bytes.to_vec();
    ifd::overwrite_field(&mut copy, Tag::PhotometricInterpretation, BLACK_IS_ZERO)
        .ok_or_else(|| Error::damaged(NAME, "its PhotometricInterpretation field is invalid"))?;
    Ok(copy)
}

/// Sets the first image's `Orientation` field, if it has one, to the identity.
pub fn reset_orientation(bytes: &mut [u8]) {
    ifd::overwrite_field(bytes, Tag::Orientation, Orientation::NoTransforms.to_exif().into());
}

/// `palette` holds every red, then every green, then every blue.
fn read_indexed(decoder: &mut Decoder, palette: &[u16]) -> Result<DynamicImage, Error> {
    let ColorType::Gray(bits @ (1 | 2 | 4 | 8)) = decoder.colortype().map_err(convert_error)?
    else {
        return Err(Error::unsupported(NAME, "a palette with alpha, or of this depth"));
    };
    let (bits, colours) = (usize::from(bits), 1 << bits);
    let (width, height) = decoder.dimensions().map_err(convert_error)?;
    let row_length = (width as usize * bits).div_ceil(8);
    let DecodingResult::U8(packed) = decoder.read_image().map_err(convert_error)? else {
        return Err(sample_format_error());
    };
    if palette.len() != 3 * colours || packed.len() < row_length * height as usize {
        return Err(Error::damaged(NAME, "its palette or pixels are incomplete"));
    }
    Ok(DynamicImage::ImageRgb16(ImageBuffer::from_fn(width, height, |x, y| {
        let bit = x as usize * bits;
        let byte = usize::from(packed[y as usize * row_length + bit / 8]);
        let index = (byte >> (8 - bits - bit % 8)) % colours;
        Rgb([0, 1, 2].map(|channel| palette[channel * colours + index]))
    })))
}

/// The Y of YCbCr, which is how JPEG-compressed colour is stored.
fn read_luma(decoder: &mut Decoder) -> Result<DynamicImage, Error> {
    let (width, height) = decoder.dimensions().map_err(convert_error)?;
    let DecodingResult::U8(samples) = decoder.read_image().map_err(convert_error)? else {
        return Err(sample_format_error());
    };
    let luma = samples.into_iter().step_by(3).collect();
    let image = ImageBuffer::from_raw(width, height, luma);
    image.map(DynamicImage::ImageLuma8).ok_or_else(sample_format_error)
}

fn sample_format_error() -> Error {
    Error::unsupported(NAME, "samples of this type or arrangement")
}

fn convert_error(error: TiffError) -> Error {
    match error {
        TiffError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Error::Truncated { format: NAME }
        }
        TiffError::UnsupportedError(cause) => Error::unsupported(NAME, cause),
        error => Error::damaged(NAME, error),
    }
}
