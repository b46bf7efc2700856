//! Whatever is done to a file, its reader returns an error or something that keeps its promises.

use std::collections::HashSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use ridgepair_core::Minutia;
use ridgepair_io::manifest::read_references;
use ridgepair_io::{Error, decode};

use crate::{ansi_nist, images, manifests, markup, minutiae, tiff_pages, wsq};

static WSQ: LazyLock<Vec<u8>> = LazyLock::new(wsq::sample);

#[derive(Clone, Debug)]
enum Edit {
    Replace(u8),
    Insert(u8),
    Remove,
    Truncate,
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let meaningful = proptest::sample::select(&b"\0\x01\xff\x1c\x1d\x1e\x1f09:.,;\"\n"[..]);
    let byte = prop_oneof![any::<u8>(), meaningful];
    let edit = prop_oneof![
        12 => byte.clone().prop_map(Edit::Replace),
        1 => byte.prop_map(Edit::Insert),
        1 => Just(Edit::Remove),
        1 => Just(Edit::Truncate),
    ];
    proptest::collection::vec((any::<Index>(), edit), 1..4)
}

fn damage(bytes: &[u8], edits: &[(Index, Edit)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (place, edit) in edits {
        if bytes.is_empty() {
            break;
        }
        let place = place.index(bytes.len());
        match *edit {
            Edit::Replace(byte) => bytes[place] = byte,
            Edit::Insert(byte) => bytes.insert(place, byte),
            Edit::Remove => _ = bytes.remove(place),
            Edit::Truncate => bytes.truncate(place),
        }
    }
    bytes
}

fn is_rejected_or_in_range(bytes: &[u8]) -> bool {
    decode(bytes).ok().is_none_or(|scan| {
        !scan.pixels.is_empty() && scan.pixels.iter().all(|value| (0.0..=1.0).contains(value))
    })
}

fn is_valid(minutia: &Minutia) -> bool {
    minutia.position.x.is_finite()
        && minutia.position.y.is_finite()
        && minutia.direction.radians().abs() < 3.15
        && (0.0..=1.0).contains(&minutia.reliability)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn wsq_images(edits in edits()) {
        prop_assert!(is_rejected_or_in_range(&damage(&WSQ, &edits)));
    }

    #[test]
    fn palette_tiffs(edits in edits()) {
        prop_assert!(is_rejected_or_in_range(&damage(&images::palette_tiff(), &edits)));
    }

    #[test]
    fn multi_page_tiffs(is_big_tiff: bool, edits in edits()) {
        let file = damage(&tiff_pages::encode_three_pages(is_big_tiff), &edits);
        let pages = ridgepair_io::split_tiff_pages(&file).unwrap();
        prop_assert!(!pages.is_empty() && pages.iter().all(|page| is_rejected_or_in_range(page)));
    }

    #[test]
    fn jp2_boxes(edits in edits()) {
        let file = images::jp2();
        let codestream = file.windows(4).position(|name| name == b"jp2c").unwrap() + 4;
        let (boxes, codestream) = file.split_at(codestream);
        prop_assert!(is_rejected_or_in_range(&[&damage(boxes, &edits), codestream].concat()));
    }

    #[test]
    fn transactions(edits in edits()) {
        if let Ok(parsed) = ridgepair_io::ansi_nist::parse(&damage(&ansi_nist::sample(), &edits)) {
            prop_assert_eq!(parsed.images.len() + parsed.skipped.len(), 4);
            prop_assert!(parsed.images.iter().all(|image| is_rejected_or_in_range(&image.bytes)));
        }
    }

    #[test]
    fn markup_blocks(block in 0..markup::BLOCKS.len(), edits in edits()) {
        let fields = damage(markup::BLOCKS[block].as_bytes(), &edits);
        let mut parsed = markup::marked(&String::from_utf8_lossy(&fields));
        match parsed.images.pop().and_then(|mut image| image.annotations.pop()) {
            Some(annotation) => prop_assert!(annotation.minutiae.iter().all(is_valid)),
            None => prop_assert!(!parsed.skipped.is_empty()),
        }
    }

    #[test]
    fn minutia_files(format in 0..minutiae::FILES.len(), edits in edits()) {
        let file = damage(minutiae::FILES[format].1, &edits);
        let found = ridgepair_io::minutiae::read(&file, minutiae::SIZE);
        prop_assert!(found.ok().is_none_or(|found| found.iter().all(is_valid)));
    }

    #[test]
    fn reference_manifests(edits in edits()) {
        let content = damage(manifests::CLEAN.as_bytes(), &edits);
        match manifests::with_manifest(content, read_references) {
            Ok(references) => {
                let ids: HashSet<_> = references.iter().map(|reference| &reference.id).collect();
                prop_assert_eq!(ids.len(), references.len());
                prop_assert!(!ids.is_empty() && ids.iter().all(|id| !id.is_empty()));
            }
            Err(error) => prop_assert!(matches!(error, Error::Manifest { .. }), "{}", error),
        }
    }
}
