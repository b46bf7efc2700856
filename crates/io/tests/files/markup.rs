use ridgepair_core::Point;
use ridgepair_io::ansi_nist::{Annotation, Mirrored, Transaction, parse};

use crate::transactions::{numbered, tagged};

/// One minutia in each block: an inch from the left, half an inch down, and pointing up and right.
pub const BLOCKS: [&str; 4] = [
    "300:2540/1270/1270/254/0,0-2540,0-0,1270 301:-36/30 314:N 315:L 331:1270/1016/60/E",
    "130:2 131:197 132:197 137:001/500/250/30/1/100",
    "012:001/25403810240/00/A",
    "023:001/25401270060/00/A",
];

/// A latent of two inches a side at 1000 ppi, with these Type-9 fields.
pub fn marked(fields: &str) -> Transaction {
    let image = tagged(13, "6:2000 7:2000 8:1 9:1000 10:1000 11:PNG", Some(b"\x89PNG\r\n\x1a\n"));
    parse(&numbered(&[(1, tagged(9, fields, None)), (1, image)])).unwrap()
}

fn annotation(fields: &str) -> Annotation {
    marked(fields).images.remove(0).annotations.remove(0)
}

#[test]
fn every_block_gives_the_same_minutia() {
    for block in BLOCKS {
        let [minutia] = annotation(block).minutiae[..] else { panic!("{block}") };
        assert_eq!(minutia.position, Point::new(1000.0, 500.0), "{block}");
        assert!((minutia.direction.radians().to_degrees() + 60.0).abs() < 0.01, "{block}");
    }
}

#[test]
fn extended_features_give_the_region_the_orientation_and_the_reversals() {
    let corners = |annotation: Annotation| {
        annotation.region.unwrap().iter().map(|corner| (corner.x, corner.y)).collect::<Vec<_>>()
    };
    let degrees = |annotation: &Annotation| {
        let (turn, uncertainty) = annotation.orientation?;
        Some([turn.radians(), uncertainty].map(|angle| angle.to_degrees().round()))
    };
    let full = annotation(BLOCKS[0]);
    assert_eq!((full.light_ridges, full.mirrored), (true, Mirrored::Yes));
    assert_eq!(degrees(&full), Some([-36.0, 30.0]));
    assert_eq!(corners(full), [(500.0, 100.0), (1500.0, 100.0), (500.0, 600.0)]);

    let bare = annotation("300:254/508// 314:P 315:U");
    assert_eq!(
        (bare.light_ridges, bare.mirrored, degrees(&bare)),
        (false, Mirrored::Unknown, None)
    );
    assert_eq!(corners(bare), [(0.0, 0.0), (100.0, 0.0), (100.0, 200.0), (0.0, 200.0)]);
    assert_eq!(degrees(&annotation("301:90")), Some([90.0, 15.0]));
}

#[test]
fn unusable_markup_is_skipped_and_its_image_kept() {
    for (fields, reason) in [("331:1/x/3/E", "9.331 is malformed"), ("031:vendor", "no EFS")] {
        let Transaction { images, skipped, .. } = marked(fields);
        assert!(images[0].annotations.is_empty());
        assert!(skipped[0].reason.contains(reason), "{skipped:?}");
    }
}
