//! Selects the prints of an ANSI/NIST-ITL transaction for a role, and identifies its subject.

use std::collections::HashMap;
use std::path::Path;

use ridgepair_io::ansi_nist::{Annotation, ImageRecord, Kind, MARKUP_TYPE};
use sha2::{Digest, Sha256};

use super::annotation::convert_annotation;
use super::file_print::FilePrint;
use super::{Origin, Role, SkippedRecord};

/// Among a million transactions with one TCN, 64 bits collide with a probability of 3e-8.
const SUBJECT_DIGEST_BYTES: usize = 8;
const MAX_CONTROL_NUMBER_CHARS: usize = 64;

/// Returns the images that `role` uses, and appends the other records to `skipped`.
pub(super) fn select_images(
    mut images: Vec<ImageRecord>,
    role: Role,
    skipped: &mut Vec<SkippedRecord>,
) -> Vec<ImageRecord> {
    let has_latent = images.iter().any(|image| image.kind == Kind::Latent);
    let (expected_kind, kind_mismatch) = match role {
        Role::Latent if has_latent => (Kind::Latent, "it is a reference print, not a latent"),
        _ => (Kind::Reference, "it is a latent, not a reference print"),
    };
    images.retain_mut(|image| {
        let (record_type, idc) = (image.record_type, image.idc);
        let skip_reason = if image.kind != expected_kind {
            Some(kind_mismatch.to_owned())
        } else {
            image.exclusion_reason.take_if(|_| role == Role::Reference)
        };
        let is_selected = skip_reason.is_none();
        skipped.extend(skip_reason.map(|reason| SkippedRecord { record_type, idc, reason }));
        let reason = match role {
            Role::Reference => "markup is used only when searching with its image",
            Role::Latent if is_selected => return true,
            Role::Latent => "it is the markup of a skipped record",
        };
        let markup = SkippedRecord { record_type: MARKUP_TYPE, idc, reason: reason.to_owned() };
        skipped.extend(image.annotations.drain(..).map(|_| markup.clone()));
        is_selected
    });
    images
}

/// Returns one print for each annotation, or for each image that has none.
pub(super) fn list_prints(images: Vec<ImageRecord>, path: &Path) -> Vec<FilePrint> {
    let mut counts_by_idc = HashMap::<u32, u32>::new();
    let mut prints = Vec::new();
    for ImageRecord { idc, position, ppi, mut annotations, bytes, .. } in images {
        if annotations.is_empty() {
            annotations.push(Annotation::default());
        }
        for annotation in annotations {
            let count = counts_by_idc.entry(idc).or_default();
            *count += 1;
            let ordinal = (*count > 1).then_some(*count);
            prints.push(FilePrint {
                origin: Origin { idc: Some(idc), ordinal, ..Origin::new(path) },
                finger: position.and_then(position_to_finger),
                ppi,
                markups: convert_annotation(annotation),
                bytes: bytes.clone(),
            });
        }
    }
    prints
}

/// Returns `TCN-DIGEST`. The digest of `file` separates transactions that have the same TCN.
pub(super) fn derive_subject(control_number: Option<&str>, file: &[u8]) -> String {
    let characters = control_number.unwrap_or("transaction").chars();
    let prefix = characters.filter(|character| !character.is_control());
    let prefix: String = prefix.take(MAX_CONTROL_NUMBER_CHARS).collect();
    let digest = &Sha256::digest(file)[..SUBJECT_DIGEST_BYTES];
    let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{prefix}-{digest}")
}

/// Plain thumbs have their own position codes, and a tip or joint image can be of any finger.
fn position_to_finger(position: u8) -> Option<u8> {
    match position {
        11 => Some(1),
        12 => Some(6),
        19 => None,
        other => Some(other),
    }
}
