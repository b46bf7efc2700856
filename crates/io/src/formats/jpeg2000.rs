//! JPEG 2000, as a JP2 file or a bare codestream.

use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
use ndarray::Array2;

use super::{ImageHeader, grey};
use crate::cursor::Cursor;
use crate::limits::check_pixels;
use crate::resolution::PER_METRE;
use crate::{Error, Resolution, Scan};

const NAME: &str = "JPEG 2000";
const FILE_SIGNATURE: &[u8] = b"\0\0\0\x0CjP  ";
const CODESTREAM_SIGNATURE: &[u8] = b"\xFF\x4F\xFF\x51";
const END_OF_CODESTREAM: &[u8] = b"\xFF\xD9";

pub fn has_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(FILE_SIGNATURE) || bytes.starts_with(CODESTREAM_SIGNATURE)
}

pub fn read_header(bytes: &[u8]) -> Result<ImageHeader, Error> {
    let image = Image::new(bytes, &DecodeSettings::default());
    let image = image.map_err(|error| Error::damaged(NAME, error))?;
    let ppi = if bytes.starts_with(FILE_SIGNATURE) { resolution(bytes) } else { None };
    Ok(ImageHeader { size: [image.width(), image.height()], ppi })
}

pub fn decode(bytes: &[u8]) -> Result<Scan, Error> {
    let is_file = bytes.starts_with(FILE_SIGNATURE);
    check_complete(if is_file { find_box(bytes, b"jp2c").unwrap_or_default() } else { bytes })?;

    let damaged = |error| Error::damaged(NAME, error);
    let image = Image::new(bytes, &DecodeSettings::default()).map_err(damaged)?;
    let (width, height) = (image.width() as usize, image.height() as usize);
    check_pixels(width, height)?;
    if !matches!(image.color_space().num_channels(), 1 | 3) {
        return Err(Error::unsupported(NAME, "it is neither grey nor RGB"));
    }

    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(damaged)?;
    let planes: Vec<(&[f32], f64)> = decoded
        .components()
        .iter()
        .map(|plane| (plane.samples(), 2f64.powi(plane.bit_depth().into()) - 1.0))
        .collect();
    let is_whole =
        |&(samples, white): &(&[f32], f64)| samples.len() == width * height && white > 0.0;
    if !(1..=4).contains(&planes.len()) || !planes.iter().all(is_whole) {
        return Err(Error::damaged(NAME, "its components do not match its header"));
    }

    let white = planes[0].1;
    let pixels = Array2::from_shape_fn((height, width), |(y, x)| {
        let sample = |channel: usize| {
            let (samples, own_white) = planes[channel];
            // Unlike `clamp`, this also turns NaN into a number.
            let level = f64::from(samples[y * width + x]).round().max(0.0);
            level.min(own_white) * (white / own_white)
        };
        grey::from_channels(planes.len(), sample, white)
    });
    Ok(Scan { pixels, ppi: if is_file { resolution(bytes) } else { None } })
}

/// The decoder would give a blurred or partial image from a truncated codestream.
fn check_complete(codestream: &[u8]) -> Result<(), Error> {
    let unpadded = codestream.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    if codestream[..unpadded].ends_with(END_OF_CODESTREAM) {
        Ok(())
    } else {
        Err(Error::Truncated { format: NAME })
    }
}

/// The capture resolution, or else the display resolution, which is all that some scanners write.
fn resolution(file: &[u8]) -> Option<Resolution> {
    let boxes = find_box(find_box(file, b"jp2h")?, b"res ")?;
    [b"resc", b"resd"].into_iter().find_map(|name| {
        let mut fields = Cursor::new(find_box(boxes, name)?, NAME);
        let mut ratio = || Some(f64::from(fields.u16().ok()?) / f64::from(fields.u16().ok()?));
        let (y, x) = (ratio()?, ratio()?);
        let [y_scale, x_scale] =
            fields.array().ok()?.map(|exponent| 10f64.powi(exponent.cast_signed().into()));
        Resolution::stated(x * x_scale, y * y_scale, PER_METRE)
    })
}

/// The content of the first box of this name in a sequence of boxes, if it is all there.
fn find_box<'a>(boxes: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    let mut boxes = Cursor::new(boxes, NAME);
    loop {
        let (length, name) = (boxes.u32().ok()?, boxes.array().ok()?);
        let content_length = match length {
            0 => boxes.rest().len() as u64,
            1 => u64::from_be_bytes(boxes.array().ok()?).checked_sub(16)?,
            _ => u64::from(length).checked_sub(8)?,
        };
        let content = boxes.take(content_length.try_into().ok()?).ok()?;
        if name == *wanted {
            return Some(content);
        }
    }
}
