//! Recognises an image's format by its content, and hands it to the right decoder.

mod common;
mod density;
mod grey;
mod jpeg;
mod jpeg2000;
mod orientation;
mod tiff;

use image::ImageFormat;

pub(crate) use self::orientation::reset_orientation;
pub use self::tiff::split_tiff_pages;
use crate::{Error, Resolution, Scan, ansi_nist, wsq};

/// An image's metadata, which is available without decoding its pixels.
#[derive(Clone, Copy)]
pub(crate) struct ImageHeader {
    /// Width and height as stored, before any EXIF orientation.
    pub size: [u32; 2],
    pub ppi: Option<Resolution>,
}

/// Decodes a PNG, JPEG, JPEG 2000, TIFF, BMP, PNM, WebP or WSQ image to grey.
///
/// Colour becomes its luma, transparency is laid over white, and EXIF rotation is applied. Of a
/// TIFF file it decodes the first image; [`split_tiff_pages`] gives the others.
pub fn decode(bytes: &[u8]) -> Result<Scan, Error> {
    match Format::detect(bytes) {
        Some(Format::Wsq) => wsq::decode(bytes),
        Some(Format::Jpeg2000) => jpeg2000::decode(bytes),
        Some(Format::Common(ImageFormat::Tiff, _)) => tiff::decode(bytes),
        Some(Format::Common(format, name)) => common::decode(bytes, format, name),
        None if bytes.is_empty() => Err(Error::Empty),
        None if ansi_nist::is_transaction(bytes) => Err(Error::NotASingleImage),
        None => Err(Error::UnknownFormat),
    }
}

pub(crate) fn read_header(bytes: &[u8]) -> Result<ImageHeader, Error> {
    match Format::detect(bytes).ok_or(Error::UnknownFormat)? {
        Format::Wsq => wsq::read_header(bytes),
        Format::Jpeg2000 => jpeg2000::read_header(bytes),
        Format::Common(ImageFormat::Tiff, _) => tiff::read_header(bytes),
        Format::Common(format, name) => common::read_header(bytes, format, name),
    }
}

/// Whether the bytes start like an image that [`decode`] reads.
pub fn is_image(bytes: &[u8]) -> bool {
    Format::detect(bytes).is_some()
}

enum Format {
    Wsq,
    Jpeg2000,
    /// One that the `image` crate reads, and its name.
    Common(ImageFormat, &'static str),
}

impl Format {
    fn detect(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(wsq::SIGNATURE) {
            return Some(Self::Wsq);
        }
        if jpeg2000::has_signature(bytes) {
            return Some(Self::Jpeg2000);
        }
        let format = if tiff::is_big_tiff(bytes) {
            ImageFormat::Tiff
        } else {
            image::guess_format(bytes).ok()?
        };
        let name = match format {
            ImageFormat::Bmp => "BMP",
            ImageFormat::Jpeg => jpeg::NAME,
            ImageFormat::Png => "PNG",
            ImageFormat::Pnm => "PNM",
            ImageFormat::Tiff => tiff::NAME,
            ImageFormat::WebP => "WebP",
            _ => return None,
        };
        Some(Self::Common(format, name))
    }
}
