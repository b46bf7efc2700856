//! The finger and latent images of ANSI/NIST-ITL transactions (`.an2`, `.eft`, `.lff`, `.lffs`) in
//! the traditional encoding, and their markup.
//!
//! ```no_run
//! use ridgepair_io::{Resolution, ansi_nist, decode, read_file};
//!
//! let transaction = ansi_nist::parse(&read_file("card.an2".as_ref())?)?;
//! for record in &transaction.images {
//!     let scan = decode(&record.bytes)?;
//!     let ppi = record.ppi.or(scan.ppi).unwrap_or(Resolution::square(500.0));
//!     println!("IDC {}: {} pixels wide", record.idc, scan.to_print(ppi)?.width());
//! }
//! for record in &transaction.skipped {
//!     eprintln!("{record}");
//! }
//! # Ok::<(), ridgepair_io::Error>(())
//! ```

mod annotation;
mod codes;
mod images;
mod marked_image;
mod pairing;
mod records;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use crate::{Error, Resolution};
pub use annotation::{Annotation, Mirrored};
use images::ImageFields;
use pairing::PairingKey;
use records::{Fields, IMPRESSION_FIELD, Record};

/// The type of the records that hold markup.
pub const MARKUP_TYPE: u8 = 9;
const DESCRIPTIVE_TEXT_TYPE: u8 = 2;
/// Field 1.009.
const CONTROL_NUMBER_FIELD: u32 = 9;

/// The contents of a transaction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transaction {
    /// The transaction control number (TCN). Writers do not always make it unique.
    pub control_number: Option<String>,
    /// The images that show a single finger or have one marked, in file order.
    pub images: Vec<ImageRecord>,
    /// Every unused record, except the header (Type 1) and descriptive text (Type 2).
    pub skipped: Vec<SkippedRecord>,
}

/// The image of a reference print or of a latent.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageRecord {
    /// 4, 7, 13 or 14.
    pub record_type: u8,
    /// The information designation character. Several records can have the same one.
    pub idc: u32,
    /// Whether it is a reference print or a latent.
    pub kind: Kind,
    /// The standard's code for the most probable finger, if known: 1 to 10 from the right thumb to
    /// the left little finger, 11 and 12 for plain thumbs, 16 and 17 for extra digits, 19 for a tip
    /// or joint image.
    pub position: Option<u8>,
    /// The width and height in the record's fields.
    pub size: [u32; 2],
    /// The record's resolution. It takes precedence over the image's own, which can be wrong.
    pub ppi: Option<Resolution>,
    /// The markup of each of its Type-9 records, in file order.
    pub annotations: Vec<Annotation>,
    /// Why the image is usable only with one of `annotations`: it is a slap, for example.
    pub exclusion_reason: Option<String>,
    /// An image for [`decode`](crate::decode): raw pixels as PNM, or the compressed data with its
    /// EXIF or TIFF orientation reset.
    pub bytes: Arc<[u8]>,
}

/// The kind of print in an image, by its impression type or else by its record type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A print taken from a known person. The default for Types 4 and 14.
    Reference,
    /// A print left on a surface. The default for Types 7 and 13.
    Latent,
}

/// An unused record, to report to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkippedRecord {
    /// Its type.
    pub record_type: u8,
    /// Its information designation character.
    pub idc: u32,
    /// Why it is not used.
    pub reason: String,
}

impl SkippedRecord {
    fn new(&Record { record_type, idc, .. }: &Record, reason: impl Into<String>) -> Self {
        Self { record_type, idc, reason: reason.into() }
    }

    fn for_unpaired_markup(record: &Record) -> Self {
        Self::new(record, "it is markup, and no usable image has its IDC")
    }
}

impl fmt::Display for SkippedRecord {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { record_type, idc, reason } = self;
        write!(formatter, "skipped the Type-{record_type} record with IDC {idc}: {reason}")
    }
}

/// Options for [`parse_with_options`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ParseOptions {
    /// Whether every Type-9 record is skipped.
    pub ignores_markup: bool,
    /// The resolution at which markup is converted to pixels if its image record has no scale.
    /// Without it, that is the resolution in the image's header, or else 500 ppi.
    pub fallback_ppi: Option<Resolution>,
}

/// Whether the bytes start like a transaction: with the length field of a Type-1 record.
pub fn is_transaction(bytes: &[u8]) -> bool {
    records::length_field(bytes).is_some_and(|(record_type, _)| record_type == 1)
}

/// Lists a transaction's images, without decoding them.
///
/// An unusable record is skipped. Only invalid framing is an error.
pub fn parse(bytes: &[u8]) -> Result<Transaction, Error> {
    parse_with_options(bytes, ParseOptions::default())
}

/// [`parse`] with options for the markup.
pub fn parse_with_options(bytes: &[u8], options: ParseOptions) -> Result<Transaction, Error> {
    let (header, records) = records::split(bytes)?;
    let mut skipped = Vec::new();
    let (mut image_fields, mut image_keys, mut markup_keys) = (Vec::new(), Vec::new(), Vec::new());
    for (record_index, record) in records.iter().enumerate() {
        let create_key = |kind| PairingKey { record_index, idc: record.idc, kind };
        match record.record_type {
            DESCRIPTIVE_TEXT_TYPE => {}
            MARKUP_TYPE if options.ignores_markup => {
                skipped.push(SkippedRecord::new(record, "markup is to be ignored"));
            }
            MARKUP_TYPE => markup_keys.push(create_key(classify_markup(record))),
            // An unusable image is paired too, so that its markup is not applied to another one.
            4 | 7 | 13 | 14 => {
                let fields = ImageFields::parse(record, &header);
                let default_kind = images::get_default_kind(record.record_type);
                let kind = fields.as_ref().map_or(default_kind, ImageFields::classify_kind);
                image_keys.push(create_key(Some(kind)));
                image_fields.push(fields);
            }
            other => skipped.push(SkippedRecord::new(record, describe_unused_type(other))),
        }
    }

    let pairs = pairing::pair_records(&image_keys, &markup_keys);
    let mut markups_by_image = HashMap::<usize, Vec<&Record>>::new();
    for PairingKey { record_index, .. } in markup_keys {
        let markup = &records[record_index];
        match pairs.get(&record_index) {
            Some(&image_index) => markups_by_image.entry(image_index).or_default().push(markup),
            None => skipped.push(SkippedRecord::for_unpaired_markup(markup)),
        }
    }

    let mut images = Vec::new();
    for (PairingKey { record_index, .. }, fields) in image_keys.into_iter().zip(image_fields) {
        let record = &records[record_index];
        let markups = markups_by_image.remove(&record_index).unwrap_or_default();
        if fields.is_err() {
            skipped.extend(markups.iter().copied().map(SkippedRecord::for_unpaired_markup));
        }
        let image = fields.and_then(|fields| {
            let fallback_ppi = options.fallback_ppi;
            marked_image::build_image_record(record, &fields, &markups, fallback_ppi, &mut skipped)
        });
        match image {
            Ok(image) => images.push(image),
            Err(reason) => skipped.push(SkippedRecord::new(record, reason)),
        }
    }
    Ok(Transaction { control_number: parse_control_number(&header), images, skipped })
}

fn classify_markup(record: &Record) -> Option<Kind> {
    codes::classify_impression(Fields::parse(record.bytes)?.parse_number(IMPRESSION_FIELD)?)
}

fn parse_control_number(header: &Fields) -> Option<String> {
    let value = header.get(CONTROL_NUMBER_FIELD)?.trim_ascii();
    (!value.is_empty()).then(|| String::from_utf8_lossy(value).into_owned())
}

fn describe_unused_type(record_type: u8) -> &'static str {
    match record_type {
        3 | 5 | 6 => "it is a low-resolution or black-and-white print, of a withdrawn type",
        8 => "it is a signature",
        10 => "it is a photograph of a face or body",
        15 => "it is a palm",
        17 => "it is an iris",
        19 => "it is a foot",
        _ => "records of this type are not read",
    }
}
