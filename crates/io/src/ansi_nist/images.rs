//! The fields and the image data of binary (Type 4, 7) and tagged (Type 13, 14) records.

use ridgepair_core::PPI;

use super::Kind;
use super::codes::{BodyPart, classify_impression};
use super::records::{DATA_FIELD, Fields, IMPRESSION_FIELD, NAME, Record, parse_number};
use crate::cursor::Cursor;
use crate::formats::{is_image, reset_orientation};
use crate::resolution::PER_MILLIMETRE;
use crate::{Error, RawSize, Resolution};

// Fields of the Type-1 record.
const SCANNING_RESOLUTION: u32 = 11;
const TRANSMITTING_RESOLUTION: u32 = 12;

// Fields of a tagged image record.
const WIDTH: u32 = 6;
const HEIGHT: u32 = 7;
const SCALE_UNITS: u32 = 8;
const HORIZONTAL_SCALE: u32 = 9;
const VERTICAL_SCALE: u32 = 10;
const COMPRESSION: u32 = 11;
const BITS_PER_PIXEL: u32 = 12;
const POSITIONS: u32 = 13;

/// The labels of tagged records, indexed by the codes of binary records.
const COMPRESSIONS: [&str; 7] = ["NONE", "WSQ20", "JPEGB", "JPEGL", "JP2", "JP2L", "PNG"];
/// The depths that the data length is tested against if a record states none.
const COMMON_BITS_PER_PIXEL: [u8; 4] = [8, 16, 24, 48];

/// The fields that both layouts have.
pub struct ImageFields<'a> {
    record_type: u8,
    impression: Option<u8>,
    positions: Vec<u8>,
    pub ppi: Option<Resolution>,
    pub size: [u32; 2],
    bits_per_pixel: Option<u8>,
    /// In upper case. Empty if the field is absent.
    compression: String,
    data: &'a [u8],
}

impl<'a> ImageFields<'a> {
    /// The error is the reason to skip the record.
    pub fn parse(record: &Record<'a>, header: &Fields) -> Result<Self, String> {
        match record.record_type {
            4 => Self::parse_binary(record, header)
                .map_err(|_| "it is too short to hold an image".to_owned()),
            // Type 7 is user-defined, so data that does not fit is another layout, not corruption.
            7 => Self::parse_binary(record, header)
                .ok()
                .filter(|fields| fields.extract_image().is_ok())
                .ok_or("it is user-defined, and not a readable image in the Type-4 layout".into()),
            _ => Self::parse_tagged(record),
        }
    }

    fn parse_binary(record: &Record<'a>, header: &Fields) -> Result<Self, Error> {
        let mut cursor = Cursor::new(record.bytes, NAME);
        let _length = cursor.u32()?;
        let [_idc, impression] = cursor.array()?;
        let positions = cursor.take(6)?.iter().copied().filter(|&code| code != u8::MAX).collect();
        let parse_header_ppi = |field| {
            let density = header.parse_number(field)?;
            Resolution::stated(density, density, PER_MILLIMETRE)
        };
        let ppi = match cursor.u8()? {
            0 => Some(Resolution::square(PPI)),
            _ => parse_header_ppi(TRANSMITTING_RESOLUTION)
                .or_else(|| parse_header_ppi(SCANNING_RESOLUTION)),
        };
        Ok(Self {
            record_type: record.record_type,
            impression: Some(impression),
            positions,
            ppi,
            size: [cursor.u16()?.into(), cursor.u16()?.into()],
            bits_per_pixel: Some(8),
            compression: cursor.u8()?.to_string(),
            data: cursor.rest(),
        })
    }

    fn parse_tagged(record: &Record<'a>) -> Result<Self, String> {
        let fields = Fields::parse(record.bytes).ok_or("one of its fields has no tag")?;
        let compression = fields.get(COMPRESSION).unwrap_or_default().trim_ascii().escape_ascii();
        Ok(Self {
            record_type: record.record_type,
            impression: fields.parse_number(IMPRESSION_FIELD),
            positions: fields.subfields(POSITIONS).flatten().filter_map(parse_number).collect(),
            ppi: fields.parse_resolution(SCALE_UNITS, HORIZONTAL_SCALE, VERTICAL_SCALE),
            size: [WIDTH, HEIGHT].map(|field| fields.parse_number(field).unwrap_or(0)),
            bits_per_pixel: fields.parse_number(BITS_PER_PIXEL),
            compression: compression.to_string().to_uppercase(),
            data: fields.get(DATA_FIELD).unwrap_or_default(),
        })
    }

    /// The impression type takes precedence over the record type. The exception is 0, which
    /// writers also use for a field that was not set.
    pub fn classify_kind(&self) -> Kind {
        let impression = self.impression.filter(|&impression| impression != 0);
        impression.and_then(classify_impression).unwrap_or(get_default_kind(self.record_type))
    }

    pub fn classify_body_part(&self) -> BodyPart {
        match BodyPart::from_positions(&self.positions) {
            part if part.can_be_finger() => {
                self.impression.and_then(BodyPart::from_impression).unwrap_or(part)
            }
            part => part,
        }
    }

    /// Returns an image for [`decode`](crate::decode), in the record's own pixel coordinates.
    pub fn extract_image(&self) -> Result<Vec<u8>, String> {
        if self.data.is_empty() {
            return Err("it holds no image".to_owned());
        }
        let by_code = self.compression.parse().ok().and_then(|code: usize| COMPRESSIONS.get(code));
        match by_code.copied().unwrap_or(&self.compression) {
            // The length is tested first, since raw pixels can start with a format's signature.
            "" | "NONE" => self
                .convert_raw_pixels()
                .or_else(|error| self.copy_encoded_image().ok_or_else(|| error.to_string())),
            "JPEGL" => Err("its compression, lossless JPEG, is not supported".to_owned()),
            // Vendors' labels vary (WSQ, JPG), so the format is detected from the data.
            label => self.copy_encoded_image().ok_or_else(|| {
                if COMPRESSIONS.contains(&label) {
                    format!("its data is not {label}")
                } else {
                    format!("its compression, {label}, is not supported")
                }
            }),
        }
    }

    fn convert_raw_pixels(&self) -> Result<Vec<u8>, Error> {
        let [width, height] = self.size;
        let convert = |bits_per_pixel| RawSize { width, height }.to_pnm(self.data, bits_per_pixel);
        match self.bits_per_pixel {
            Some(bits_per_pixel) => convert(bits_per_pixel),
            None => COMMON_BITS_PER_PIXEL
                .into_iter()
                .find_map(|bits_per_pixel| convert(bits_per_pixel).ok())
                .map_or_else(|| convert(8), Ok),
        }
    }

    fn copy_encoded_image(&self) -> Option<Vec<u8>> {
        let mut image = is_image(self.data).then(|| self.data.to_vec())?;
        reset_orientation(&mut image);
        Some(image)
    }
}

/// The kind of print that the standard defines an image record type for.
pub fn get_default_kind(record_type: u8) -> Kind {
    if matches!(record_type, 7 | 13) { Kind::Latent } else { Kind::Reference }
}
