//! Assigns each Type-9 record to an image record.
//!
//! The IDC normally identifies the image. If several images have the same IDC, the impression type
//! selects between latents and references, and the order of the records selects among the rest.

use std::collections::HashMap;

use super::Kind;

/// The properties of a record that pairing depends on.
#[derive(Clone, Copy)]
pub struct PairingKey {
    /// The record's position in the file.
    pub record_index: usize,
    pub idc: u32,
    /// `None` for a Type-9 record whose impression type implies neither kind.
    pub kind: Option<Kind>,
}

/// Maps the record index of each Type-9 record that has an image to that image's record index.
/// Both slices are in file order.
pub fn pair_records(images: &[PairingKey], markups: &[PairingKey]) -> HashMap<usize, usize> {
    let images_by_idc = group_by_idc(images);
    let mut pairs = HashMap::new();
    for (idc, markups) in group_by_idc(markups) {
        let Some(images) = images_by_idc.get(&idc) else { continue };
        let is_reference = |key: &PairingKey| key.kind == Some(Kind::Reference);
        let (references, latents): (Vec<_>, Vec<_>) =
            images.iter().copied().partition(is_reference);
        let (reference_markups, latent_markups): (Vec<_>, Vec<_>) =
            markups.iter().copied().partition(is_reference);
        if references.is_empty() || latents.is_empty() {
            pairs.extend(pair_by_order(images, &markups));
        } else if latent_markups.is_empty() && markups.len() <= latents.len() {
            // Writers also give a latent's markup a reference's impression type, such as 0.
            pairs.extend(pair_by_order(&latents, &markups));
        } else if latent_markups.is_empty() {
            pairs.extend(pair_by_order(images, &markups));
        } else {
            pairs.extend(pair_by_order(&latents, &latent_markups));
            pairs.extend(pair_by_order(&references, &reference_markups));
        }
    }
    pairs
}

fn group_by_idc(keys: &[PairingKey]) -> HashMap<u32, Vec<PairingKey>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for &key in keys {
        groups.entry(key.idc).or_default().push(key);
    }
    groups
}

/// Equal counts are paired one to one. Otherwise a markup belongs to the next image if the first
/// record is a markup, and to the previous image if not. `images` must not be empty.
fn pair_by_order(images: &[PairingKey], markups: &[PairingKey]) -> Vec<(usize, usize)> {
    let count_preceding_images = |markup: &PairingKey| {
        images.partition_point(|image| image.record_index < markup.record_index)
    };
    let is_markup_first = markups.first().map(count_preceding_images) == Some(0);
    let pair = |(markup_index, markup): (usize, &PairingKey)| {
        let image_index = if images.len() == markups.len() {
            markup_index
        } else if is_markup_first {
            count_preceding_images(markup).min(images.len() - 1)
        } else {
            count_preceding_images(markup) - 1
        };
        (markup.record_index, images[image_index].record_index)
    };
    markups.iter().enumerate().map(pair).collect()
}
