//! Combines an image record with its Type-9 records.

use std::sync::Arc;

use ridgepair_core::PPI;

use super::annotation::{self, Annotation, ImageGeometry};
use super::codes::BodyPart;
use super::images::ImageFields;
use super::records::{Fields, IMPRESSION_FIELD, Record, parse_number};
use super::{ImageRecord, SkippedRecord};
use crate::Resolution;
use crate::formats::read_header;

/// Field 9.302: the possible fingers, palms or feet of the marked region.
const EFS_POSITIONS: u32 = 302;

/// Builds the image record, and appends the Type-9 records that it does not use to `skipped`. The
/// error is the reason to skip the image.
pub fn build_image_record(
    record: &Record,
    fields: &ImageFields,
    markups: &[&Record],
    fallback_ppi: Option<Resolution>,
    skipped: &mut Vec<SkippedRecord>,
) -> Result<ImageRecord, String> {
    let image_part = fields.classify_body_part();
    let mut exclusion_reason = (!image_part.can_be_finger()).then(|| format!("it is {image_part}"));
    let bytes: Arc<[u8]> = match fields.extract_image() {
        Ok(bytes) => bytes.into(),
        Err(reason) => {
            skipped.extend(markups.iter().map(|markup| SkippedRecord::for_unpaired_markup(markup)));
            return Err(exclusion_reason.unwrap_or(reason));
        }
    };

    let mut geometry = None;
    let (mut annotations, mut excluded_parts) = (Vec::new(), Vec::new());
    let mut has_unmarked_annotation = false;
    for markup in markups {
        let geometry =
            *geometry.get_or_insert_with(|| resolve_geometry(fields, &bytes, fallback_ppi));
        let reason = match parse_markup(markup, image_part, geometry) {
            Ok(annotation) => {
                annotations.push(annotation);
                continue;
            }
            Err(MarkupError::NotFinger(part)) => {
                excluded_parts.push(part);
                format!("it marks {part}")
            }
            Err(MarkupError::Empty) => "it has no EFS, M1, IAFIS or legacy markup".to_owned(),
            Err(MarkupError::Malformed(reason)) => {
                // The print that it marked is still in the image, so search the whole image once.
                if markups.len() > 1 && exclusion_reason.is_none() && !has_unmarked_annotation {
                    annotations.push(Annotation::default());
                    has_unmarked_annotation = true;
                }
                reason
            }
        };
        skipped.push(SkippedRecord::new(markup, reason));
    }
    if let Some(part) = excluded_parts.first()
        && excluded_parts.len() == markups.len()
    {
        exclusion_reason.get_or_insert_with(|| format!("its markup identifies it as {part}"));
    }
    if let Some(reason) = exclusion_reason.take_if(|_| annotations.is_empty()) {
        return Err(reason);
    }
    Ok(ImageRecord {
        record_type: record.record_type,
        idc: record.idc,
        kind: fields.classify_kind(),
        position: if let BodyPart::Finger(position) = image_part { position } else { None },
        size: fields.size,
        ppi: fields.ppi,
        annotations,
        exclusion_reason,
        bytes,
    })
}

/// Values that the record lacks come from the caller or from the image's own header.
fn resolve_geometry(
    fields: &ImageFields,
    image: &[u8],
    fallback_ppi: Option<Resolution>,
) -> ImageGeometry {
    let [_, height] = fields.size;
    let ppi = fields.ppi.or(fallback_ppi);
    let header = if ppi.is_none() || height == 0 { read_header(image).ok() } else { None };
    ImageGeometry {
        height: header.map_or(height, |header| header.size[1]),
        ppi: ppi.or_else(|| header?.ppi).unwrap_or(Resolution::square(PPI)),
        is_ppi_in_record: fields.ppi.is_some(),
    }
}

enum MarkupError {
    NotFinger(BodyPart),
    Empty,
    Malformed(String),
}

fn parse_markup(
    record: &Record,
    image_part: BodyPart,
    geometry: ImageGeometry,
) -> Result<Annotation, MarkupError> {
    let fields = Fields::parse(record.bytes)
        .ok_or_else(|| MarkupError::Malformed("one of its fields has no tag".to_owned()))?;
    let positions = fields.subfields(EFS_POSITIONS).filter_map(|mut items| items.next());
    let positions: Vec<u8> = positions.filter_map(parse_number).collect();
    let impression_part = fields.parse_number(IMPRESSION_FIELD).and_then(BodyPart::from_impression);
    let part = match BodyPart::from_positions(&positions) {
        BodyPart::Unspecified => impression_part.unwrap_or(image_part),
        // Writers also use position 0 for a field that was not set.
        BodyPart::Finger(None) => match impression_part.unwrap_or(image_part) {
            BodyPart::Slap(_) => BodyPart::Finger(None),
            part => part,
        },
        part => part,
    };
    let is_slap = |part| matches!(part, BodyPart::Slap(_));
    if !part.can_be_finger() && !is_slap(part) {
        return Err(MarkupError::NotFinger(part));
    }

    let annotation = annotation::parse(&fields, geometry).map_err(MarkupError::Malformed)?;
    // Only a region selects one finger of a simultaneous impression.
    if let Some(slap) = [part, image_part].into_iter().find(|&part| is_slap(part))
        && annotation.region.is_none()
    {
        return Err(MarkupError::NotFinger(slap));
    }
    if annotation == Annotation::default() {
        return Err(MarkupError::Empty);
    }
    Ok(annotation)
}
