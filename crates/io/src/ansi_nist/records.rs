//! The framing of a transaction: records, and the fields of tagged records.

use std::str::FromStr;

use crate::cursor::Cursor;
use crate::{Error, Resolution};

pub const NAME: &str = "ANSI/NIST-ITL";

const RECORD_END: u8 = 0x1C;
const FIELD_SEPARATOR: u8 = 0x1D;
const SUBFIELD_SEPARATOR: u8 = 0x1E;
const ITEM_SEPARATOR: u8 = 0x1F;

/// 500, 1000 and 2000 ppi. Without a scale-units field, other values are pixels per inch.
const STANDARD_PIXELS_PER_CENTIMETRE: [f64; 3] = [197.0, 394.0, 787.0];

/// Of the Type-1 record.
const CONTENTS_FIELD: u32 = 3;
/// Of Type-9 records and tagged image records.
pub const IMPRESSION_FIELD: u32 = 3;
/// Always the last field, and the only one whose bytes may look like separators.
pub const DATA_FIELD: u32 = 999;

pub struct Record<'a> {
    pub record_type: u8,
    pub idc: u32,
    pub bytes: &'a [u8],
}

/// The Type-1 record's fields, and the records that it lists.
pub fn split(bytes: &[u8]) -> Result<(Fields<'_>, Vec<Record<'_>>), Error> {
    if bytes.is_empty() {
        return Err(Error::Empty);
    }
    let damaged = |cause| Error::damaged(NAME, cause);
    let mut file = Cursor::new(bytes, NAME);
    let header = Fields::parse(take_record(&mut file, 1)?);
    let header = header.ok_or_else(|| damaged("a field of its Type-1 record has no tag"))?;
    header.get(CONTENTS_FIELD).ok_or_else(|| damaged("it has no list of contents"))?;

    let mut records = Vec::new();
    // The first entry only counts the others.
    for mut items in header.subfields(CONTENTS_FIELD).skip(1) {
        let entry = items.next().and_then(parse_number).zip(items.next().and_then(parse_number));
        let (record_type, idc) = entry.ok_or_else(|| damaged("its list of contents is garbled"))?;
        records.push(Record { record_type, idc, bytes: take_record(&mut file, record_type)? });
    }
    // Padding is harmless, but anything else may be prints that would go missing unnoticed.
    if file.rest().iter().any(|&byte| byte > b' ') {
        return Err(damaged("there is more after the last record in its list of contents"));
    }
    Ok((header, records))
}

fn take_record<'a>(file: &mut Cursor<'a>, record_type: u8) -> Result<&'a [u8], Error> {
    let damaged = |fault| Error::damaged(NAME, format!("a Type-{record_type} record {fault}"));
    if (3..=8).contains(&record_type) {
        let mut ahead = *file;
        return match ahead.u32()? as usize {
            0..5 => Err(damaged("has an impossible length")),
            length => file.take(length),
        };
    }
    let record = match length_field(file.rest()) {
        Some((found, length)) if found == record_type => file.take(length)?,
        None if file.rest().len() < MAX_LENGTH_FIELD_BYTES => {
            return Err(Error::Truncated { format: NAME });
        }
        _ => return Err(damaged("is not where it should be")),
    };
    record.strip_suffix(&[RECORD_END]).ok_or_else(|| damaged("has the wrong length"))
}

const MAX_LENGTH_FIELD_BYTES: usize = 32;

/// The type and length of the tagged record that starts here.
pub fn length_field(bytes: &[u8]) -> Option<(u8, usize)> {
    let (record_type, 1, rest) = tag(&bytes[..bytes.len().min(MAX_LENGTH_FIELD_BYTES)])? else {
        return None;
    };
    let end = rest.iter().position(|&byte| matches!(byte, FIELD_SEPARATOR | RECORD_END))?;
    Some((record_type, parse_number(&rest[..end])?))
}

/// The record type and field number of a tag such as `14.003:`, and what follows it.
fn tag(bytes: &[u8]) -> Option<(u8, u32, &[u8])> {
    let (tag, rest) = split_once(bytes, b':')?;
    let (record_type, field) = split_once(tag, b'.')?;
    Some((parse_number(record_type)?, parse_number(field)?, rest))
}

fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let index = bytes.iter().position(|&byte| byte == separator)?;
    Some((&bytes[..index], &bytes[index + 1..]))
}

pub fn parse_number<T: FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.trim().parse().ok()
}

/// The fields of a tagged record, by number.
pub struct Fields<'a>(Vec<(u32, &'a [u8])>);

impl<'a> Fields<'a> {
    pub fn parse(mut record: &'a [u8]) -> Option<Self> {
        let mut fields = Vec::new();
        while !record.is_empty() {
            let (_, field, rest) = tag(record)?;
            let split = if field == DATA_FIELD { None } else { split_once(rest, FIELD_SEPARATOR) };
            let (value, next) = split.unwrap_or((rest, &[]));
            fields.push((field, value));
            record = next;
        }
        Some(Self(fields))
    }

    pub fn get(&self, field: u32) -> Option<&'a [u8]> {
        self.0.iter().find(|(number, _)| *number == field).map(|&(_, value)| value)
    }

    pub fn parse_number<T: FromStr>(&self, field: u32) -> Option<T> {
        parse_number(self.get(field)?)
    }

    /// Combines a scale-units field with two pixel-scale fields, either of which may be absent.
    pub fn parse_resolution(&self, units: u32, x_scale: u32, y_scale: u32) -> Option<Resolution> {
        let (x, y) = (self.parse_number::<f64>(x_scale), self.parse_number(y_scale));
        let (x, y) = (x.or(y)?, y.or(x)?);
        let is_metric = STANDARD_PIXELS_PER_CENTIMETRE.contains(&x);
        let units = self.parse_number(units).unwrap_or(if is_metric { 2 } else { 1 });
        Resolution::from_density_fields(x, y, units)
    }

    /// The items of each subfield.
    pub fn subfields(&self, field: u32) -> impl Iterator<Item = impl Iterator<Item = &'a [u8]>> {
        let subfields = self.get(field).unwrap_or_default().split(|&b| b == SUBFIELD_SEPARATOR);
        subfields.map(|subfield| subfield.split(|&byte| byte == ITEM_SEPARATOR))
    }
}
