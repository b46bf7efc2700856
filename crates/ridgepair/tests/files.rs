//! The prints, ids, subjects and markup that files give, on generated prints.

#[path = "../../io/tests/files/transactions.rs"]
mod transactions;

use std::collections::HashSet;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, GrayImage, ImageEncoder};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ridgepair::files::{Cause, Input, Origin, Resolution, Role, Source};
use ridgepair::{Markup, Point, Region};
use ridgepair_synth::{Finger, Pressing, seeded};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;
use transactions::{numbered, tagged};

/// A record's type and bytes.
type Record = (u8, Vec<u8>);

const WIDTH: u32 = 120;
const HEIGHT: u32 = 80;
const SCALE_500_PPI: &str = "8:1 9:500 10:500";
/// Field 9.300 for a square of 0.1 inch at the origin, and for one 0.1 inch to its right.
const LEFT_REGION: &str = "300:254/254/0/0";
const RIGHT_REGION: &str = "300:254/254/254/0";

/// Crops of three generated fingers.
static PRINTS: LazyLock<[GrayImage; 3]> = LazyLock::new(|| {
    [0, 1, 2].map(|index| {
        let rng = &mut seeded(1, &[index]);
        let print = Finger::random(rng).press(Pressing::Plain, rng).unwrap().print;
        GrayImage::from_fn(WIDTH, HEIGHT, |x, y| {
            [(print.pixels()[[y as usize + 120, x as usize + 80]] * 255.0).round() as u8].into()
        })
    })
});

fn encode_print(mut encoder: impl ImageEncoder, index: usize, exif: Option<&[u8]>) {
    if let Some(exif) = exif {
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
    }
    encoder.write_image(&PRINTS[index], WIDTH, HEIGHT, ExtendedColorType::L8).unwrap();
}

fn encode_tiff(print_indices: &[usize], orientation: u16) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for &index in print_indices {
        let mut page = encoder.new_image::<colortype::Gray8>(WIDTH, HEIGHT).unwrap();
        page.encoder().write_tag(Tag::Orientation, orientation).unwrap();
        page.write_data(&PRINTS[index]).unwrap();
    }
    file.into_inner()
}

/// A tagged record of raw pixels at 500 ppi, with these additional fields.
fn create_image_record(record_type: u8, fields: &str, print_index: usize) -> Record {
    let fields = format!("6:{WIDTH} 7:{HEIGHT} {SCALE_500_PPI} 11:NONE {fields}");
    tagged(record_type, &fields, Some(&PRINTS[print_index]))
}

fn create_binary_record(record_type: u8, impression: u8, print_index: usize) -> Record {
    let length = (18 + WIDTH * HEIGHT).to_be_bytes();
    let fields = [1, impression, 2, 255, 255, 255, 255, 255, 0, 0, WIDTH as u8, 0, HEIGHT as u8, 0];
    (record_type, [&length[..], &fields, &PRINTS[print_index]].concat())
}

fn create_markup_record(fields: &str) -> Record {
    tagged(9, fields, None)
}

/// A transaction in which every record has IDC 1.
fn create_input(records: impl IntoIterator<Item = Record>) -> Input {
    let records: Vec<_> = records.into_iter().map(|record| (1, record)).collect();
    Input::from_bytes("case.an2", numbered(&records))
}

/// A transaction of fingers 2 and 3 whose TCN is `T1`.
fn create_card(print_indices: [usize; 2]) -> Vec<u8> {
    let header = tagged(1, "002:0500 003:1/2|14/2|14/3 009:T1", None);
    let [first, second] = print_indices;
    [header.1, create_image_record(14, "13:2", first).1, create_image_record(14, "13:3", second).1]
        .concat()
}

fn read_prints(input: &Input, role: Role) -> Vec<Source> {
    input.read(role).unwrap().prints
}

fn read_error(input: &Input, role: Role) -> String {
    input.read(role).unwrap_err().to_string()
}

fn list_ids(sources: &[Source]) -> Vec<&str> {
    sources.iter().map(|source| source.id.as_str()).collect()
}

/// Decodes `source` as a gallery does when it rebuilds features: from its bytes and ppi alone.
fn decode_stored(source: &Source) -> Vec<u8> {
    let stored = Source { origin: Origin::new(""), markup: Markup::default(), ..source.clone() };
    let print = stored.decode().unwrap().print;
    print.pixels().iter().map(|value| (value * 255.0).round() as u8).collect()
}

fn find_print_index(source: &Source) -> usize {
    let pixels = decode_stored(source);
    PRINTS.iter().position(|print| *print.as_raw() == pixels).unwrap()
}

/// The right edge of the marked region, in pixels.
fn get_region_right(source: &Source) -> Option<u32> {
    let Some(Region::Polygon(vertices)) = &source.markup.region else { return None };
    vertices.iter().map(|vertex| vertex.x.round() as u32).max()
}

fn list_images_and_regions(input: &Input) -> Vec<(usize, Option<u32>)> {
    let sources = read_prints(input, Role::Latent);
    sources.iter().map(|source| (find_print_index(source), get_region_right(source))).collect()
}

#[test]
fn every_tiff_page_is_a_print() {
    let input = Input::from_bytes("cards.tif", encode_tiff(&[0, 1, 2], 1));
    let input = Input { subject: Some("ann".into()), finger: Some("2".into()), ..input };
    let sources = read_prints(&input, Role::Reference);
    assert_eq!(list_ids(&sources), ["cards:1", "cards:2", "cards:3"]);
    for (index, source) in sources.iter().enumerate() {
        assert_eq!(find_print_index(source), index);
        assert!(source.bytes.len() < (WIDTH * HEIGHT) as usize + 300);
        assert_eq!((source.subject.as_deref(), source.finger.as_deref()), (Some("ann"), None));
    }
    assert_eq!(sources[1].origin.to_string(), "cards.tif, page 2");
    assert_eq!(sources[1].origin.to_label().as_deref(), Some("page-2"));
}

#[test]
fn a_one_page_tiff_keeps_its_bytes_and_id() {
    let bytes = encode_tiff(&[0], 1);
    let input = Input::from_bytes("card.tif", bytes.clone());
    let source = input.read_single_print(Role::Reference).unwrap();
    assert_eq!((&*source.id, &*source.bytes), ("card", &bytes[..]));
    assert_eq!(source.origin.to_label(), None);
}

#[test]
fn each_type_9_record_gives_a_source_that_shares_the_image() {
    let input = create_input([
        create_markup_record(LEFT_REGION),
        create_markup_record(&format!("{RIGHT_REGION} 315:U")),
        create_image_record(13, "13:0", 0),
    ]);
    assert_eq!(list_images_and_regions(&input), [(0, Some(50)), (0, Some(100)), (0, Some(100))]);
    let [left, right, mirrored] = &read_prints(&input, Role::Latent)[..] else { panic!() };
    assert!(Arc::ptr_eq(&left.bytes, &right.bytes) && Arc::ptr_eq(&left.bytes, &mirrored.bytes));
    assert_eq!((right.markup.mirrored, mirrored.markup.mirrored), (false, true));
    assert_eq!(right.origin, mirrored.origin);
    assert_eq!(right.origin.to_string(), "case.an2, IDC 1, print 2");
    assert_eq!([left, right].map(|source| source.origin.to_label().unwrap()), ["idc-1", "idc-1-2"]);

    let ignoring = Input { ignores_markup: true, ..input };
    assert_eq!(list_images_and_regions(&ignoring), [(0, None)]);
}

#[test]
fn a_malformed_type_9_record_is_replaced_by_the_whole_image() {
    let input = create_input([
        create_markup_record("300:x"),
        create_markup_record(RIGHT_REGION),
        create_image_record(13, "13:0", 0),
    ]);
    assert_eq!(list_images_and_regions(&input), [(0, None), (0, Some(100))]);
    assert_eq!(input.read(Role::Latent).unwrap().skipped.len(), 1);
}

#[test]
fn orientation_metadata_does_not_rotate_an_image_in_a_record() {
    // One IFD entry: Orientation (0x112), SHORT, one value, 6.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let encode_formats = |exif: Option<&[u8]>| {
        let [mut jpeg, mut png, mut webp] = [Vec::new(), Vec::new(), Vec::new()];
        encode_print(JpegEncoder::new(&mut jpeg), 0, exif);
        encode_print(PngEncoder::new(&mut png), 0, exif);
        encode_print(WebPEncoder::new_lossless(&mut webp), 0, exif);
        [jpeg, png, webp, encode_tiff(&[0], if exif.is_some() { 6 } else { 1 })]
    };
    for (rotated, unrotated) in encode_formats(Some(exif)).into_iter().zip(encode_formats(None)) {
        let read_file =
            |bytes| Input::from_bytes("image", bytes).read_single_print(Role::Reference).unwrap();
        let input = create_input([tagged(14, SCALE_500_PPI, Some(&rotated))]);
        let source = input.read_single_print(Role::Reference).unwrap();
        assert_eq!(decode_stored(&source), decode_stored(&read_file(unrotated)));
        let size = read_file(rotated).decode().unwrap().size;
        assert_eq!(size, [HEIGHT as usize, WIDTH as usize]);
    }
}

#[test]
fn the_impression_type_decides_between_latent_reference_and_palm() {
    let latents = [
        create_binary_record(4, 6, 0),
        create_image_record(14, "3:4 13:2", 0),
        create_image_record(13, "3:0 13:2", 0),
    ];
    for latent in latents {
        let input = create_input([latent, create_image_record(14, "3:1 13:2", 1)]);
        assert_eq!(find_print_index(&input.read_single_print(Role::Latent).unwrap()), 0);
        assert_eq!(find_print_index(&input.read_single_print(Role::Reference).unwrap()), 1);
    }
    let rolled = create_input([create_binary_record(7, 3, 0)]);
    assert_eq!(read_prints(&rolled, Role::Reference).len(), 1);
    for (fields, expected) in [("3:14 13:0", "a palm (impression type 14)"), ("3:33", "a foot")] {
        let message = read_error(&create_input([create_image_record(13, fields, 0)]), Role::Latent);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn field_9_302_decides_between_finger_and_palm() {
    // The image's position, field 9.302, and whether the region is searched.
    let cases = [
        (18, "25", false),
        (0, "25/DST", false),
        (18, "62", false),
        (25, "18", false),
        (25, "0", false),
        (25, "2", true),
        (18, "25|7", true),
        (18, "18", true),
    ];
    for (position, positions, is_searched) in cases {
        let input = create_input([
            create_markup_record(&format!("{LEFT_REGION} 302:{positions}")),
            create_image_record(13, &format!("13:{position}"), 0),
        ]);
        assert_eq!(input.read(Role::Latent).is_ok(), is_searched, "{position} {positions}");
    }

    let palm = create_markup_record(&format!("{LEFT_REGION} 302:25"));
    let image = create_image_record(13, "13:18", 0);
    let input = create_input([palm.clone(), image.clone()]);
    assert!(read_error(&input, Role::Latent).contains("a palm (position 25)"));
    assert_eq!(list_images_and_regions(&Input { ignores_markup: true, ..input }), [(0, None)]);
    let with_finger = create_input([palm, create_markup_record(RIGHT_REGION), image]);
    assert_eq!(list_images_and_regions(&with_finger), [(0, Some(100))]);
}

#[test]
fn a_region_selects_one_finger_of_a_simultaneous_impression() {
    for fields in [RIGHT_REGION.to_owned(), format!("{RIGHT_REGION} 302:8")] {
        for record_type in [13, 14] {
            let slap = create_image_record(record_type, "13:14", 0);
            let input = create_input([create_markup_record(&fields), slap]);
            assert_eq!(list_images_and_regions(&input), [(0, Some(100))]);
            assert!(input.read(Role::Reference).is_err());
            let ignoring = Input { ignores_markup: true, ..input };
            assert!(read_error(&ignoring, Role::Latent).contains("slap"));
        }
    }
    let without_region = [create_markup_record("301:0 302:8"), create_image_record(13, "13:14", 0)];
    assert!(read_error(&create_input(without_region), Role::Latent).contains("slap"));
}

#[test]
fn a_missing_or_wrong_compression_field_loses_no_print() {
    let mut png = Vec::new();
    encode_print(PngEncoder::new(&mut png), 1, None);
    let rgb: Vec<u8> = PRINTS[1].iter().flat_map(|&level| [level; 3]).collect();
    for compression in ["", " 11:", " 11:NONE"] {
        for data in [&png, PRINTS[1].as_raw(), &rgb] {
            let record = tagged(14, &format!("6:{WIDTH} 7:{HEIGHT}{compression}"), Some(data));
            let source = create_input([record]).read_single_print(Role::Reference).unwrap();
            assert_eq!(find_print_index(&source), 1);
        }
    }
}

#[test]
fn a_missing_scale_loses_no_markup() {
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    encoder.set_pixel_density(image::codecs::jpeg::PixelDensity::dpi(1000));
    encode_print(encoder, 0, None);
    let raw = PRINTS[0].as_raw();
    // The record's fields and data, the caller's ppi, and the expected ppi.
    let cases = [
        ("6:120 7:80", raw, None, 500.0),
        ("6:120 7:80 8:0 9:1 10:1", raw, None, 500.0),
        ("6:120 7:80", raw, Some(600.0), 600.0),
        ("6:120 7:80 9:1000", raw, None, 1000.0),
        ("6:120 7:80 9:197 10:197", raw, None, 500.0),
        ("11:JPEGB", &jpeg, None, 1000.0),
    ];
    for (fields, data, given_ppi, expected_ppi) in cases {
        let read_source = |markup_fields| {
            let records = [create_markup_record(markup_fields), tagged(13, fields, Some(data))];
            create_input(records).with_ppi(given_ppi).read_single_print(Role::Latent).unwrap()
        };
        let source = read_source(LEFT_REGION);
        assert_eq!(get_region_right(&source), Some(expected_ppi as u32 / 10), "{fields}");
        assert_eq!(source.decode().unwrap().ppi, Resolution::square(expected_ppi), "{fields}");
        // A legacy minutia on the bottom edge.
        let minutiae = read_source("012:001/00000000090/00/A").markup.minutiae;
        assert_eq!(minutiae[0].position, Point::new(0.0, HEIGHT as f32), "{fields}");
    }
}

#[test]
fn records_with_one_idc_have_distinct_ids() {
    let input = create_input([create_binary_record(4, 1, 0), create_image_record(14, "13:2", 1)]);
    let sources = read_prints(&input, Role::Reference);
    assert_eq!(list_ids(&sources), ["case:1", "case:1-2"]);
    assert_eq!(sources.iter().map(find_print_index).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn markup_is_paired_with_images_of_one_idc_by_kind_and_order() {
    let [left, right] = [LEFT_REGION, RIGHT_REGION].map(create_markup_record);
    let [first, second] = [0, 1].map(|index| create_image_record(13, "3:4", index));
    let reference = create_image_record(14, "3:1", 2);
    let reference_markup = create_markup_record(&format!("3:1 {RIGHT_REGION}"));
    let one_each = [(0, Some(50)), (1, Some(100))];
    let cases: [(&[&Record], &[_]); 7] = [
        (&[&left, &right, &first, &second], &one_each),
        (&[&left, &first, &right, &second], &one_each),
        (&[&first, &left, &second, &right], &one_each),
        (&[&first, &left, &right, &second, &left], &[(0, Some(50)), (0, Some(100)), (1, Some(50))]),
        (&[&left, &first, &second], &[(0, Some(50)), (1, None)]),
        (&[&left, &reference, &first], &[(0, Some(50))]),
        (&[&reference_markup, &left, &first, &reference], &[(0, Some(50))]),
    ];
    for (index, (records, expected)) in cases.into_iter().enumerate() {
        let input = create_input(records.iter().copied().cloned());
        assert_eq!(list_images_and_regions(&input), expected, "case {index}");
    }
}

#[test]
fn a_transaction_subject_depends_on_the_content_and_not_on_the_path() {
    let read_subject = |input: Input| {
        let [first, second] = &read_prints(&input, Role::Reference)[..] else { panic!() };
        assert_eq!(first.subject, second.subject);
        first.subject.clone().unwrap()
    };
    let card = Input::from_bytes("041/card.an2", create_card([0, 1]));
    let subject = read_subject(card.clone());
    assert!(subject.starts_with("T1-"), "{subject}");
    assert_eq!(subject, read_subject(Input { path: "moved.eft".into(), ..card.clone() }));
    assert_ne!(subject, read_subject(Input { bytes: Some(create_card([0, 2])), ..card.clone() }));
    assert_eq!(subject, read_subject(Input { subject: Some("unknown".into()), ..card.clone() }));

    let with_id = Input { id: Some("alice".into()), ..card };
    assert_eq!(list_ids(&read_prints(&with_id, Role::Reference)), ["alice:2", "alice:3"]);
    assert_eq!(read_subject(with_id.clone()), "alice");
    assert_eq!(read_subject(Input { subject: Some("041".into()), ..with_id }), "041");
}

#[test]
fn only_an_id_column_names_a_one_print_transaction_and_its_subject() {
    let directory = tempfile::tempdir().unwrap();
    let transaction = create_input([create_image_record(14, "13:2", 0)]).bytes.unwrap();
    std::fs::write(directory.path().join("card.an2"), transaction).unwrap();
    let read_row = |content| {
        let manifest = directory.path().join("references.csv");
        std::fs::write(&manifest, content).unwrap();
        let inputs = Input::read_manifest(&manifest, Role::Reference).unwrap();
        let Source { id, subject, .. } = inputs[0].read_single_print(Role::Reference).unwrap();
        (id, subject.unwrap())
    };
    assert_eq!(read_row("path,id\ncard.an2,g001\n"), ("g001".into(), "g001".into()));
    let (id, subject) = read_row("path\ncard.an2\n");
    assert_eq!(id, "card:1");
    assert!(subject.starts_with("transaction-"), "{subject}");
}

#[test]
fn a_given_finger_is_normalized_and_zero_is_unknown() {
    let image = Input::from_bytes("print.tif", encode_tiff(&[0], 1));
    let transaction = create_input([create_image_record(14, "13:7", 0)]);
    let cases = [
        (&image, "2.0", Some("2")),
        (&image, "0", None),
        (&transaction, "02", Some("2")),
        (&transaction, "0", Some("7")),
    ];
    for (input, finger, expected) in cases {
        let input = Input { finger: Some(finger.into()), ..input.clone() };
        assert_eq!(input.read_single_print(Role::Reference).unwrap().finger.as_deref(), expected);
    }
}

#[test]
fn a_latent_manifest_needs_only_paths() {
    let directory = tempfile::tempdir().unwrap();
    let manifest = directory.path().join("latents.csv");
    let content = "path,mate,ppi,raw\na/x.png,,1000,\nb/x.png,g1,,8x9\na/x.png,g1,,\n";
    std::fs::write(&manifest, content).unwrap();
    let [first, second] =
        ["a/x.png", "b/x.png"].map(|path| Input::new(directory.path().join(path)));
    let expected =
        [first.clone().with_ppi(Some(1000.0)), Input { raw: "8x9".parse().ok(), ..second }, first];
    assert_eq!(Input::read_manifest(&manifest, Role::Latent).unwrap(), expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Each record is an IDC, a type and an impression type.
    #[test]
    fn every_record_is_used_or_reported_under_a_unique_id(
        records in prop::collection::vec(
            (1..4usize, prop::sample::select(&[9u8, 9, 13, 14][..]), 0..8u8),
            1..10,
        ),
    ) {
        let build_record = |&(idc, record_type, impression): &(usize, u8, u8)| match record_type {
            9 => (idc, create_markup_record(&format!("3:{impression} {LEFT_REGION}"))),
            _ => (idc, tagged(record_type, &format!("3:{impression} 6:1 7:1"), Some(&[0]))),
        };
        let file = numbered(&records.iter().map(build_record).collect::<Vec<_>>());
        for role in [Role::Latent, Role::Reference] {
            let (prints, skipped) = match Input::from_bytes("case", file.clone()).read(role) {
                Ok(contents) => (contents.prints, contents.skipped),
                Err(error) => match error.cause {
                    Cause::NoPrints(skipped) => (Vec::new(), skipped),
                    cause => panic!("{cause}"),
                },
            };
            let ids: HashSet<_> = prints.iter().map(|source| &source.id).collect();
            let labels: HashSet<_> = prints.iter().map(|source| source.origin.to_label()).collect();
            prop_assert_eq!((ids.len(), labels.len()), (prints.len(), prints.len()));
            let images: HashSet<_> = prints.iter().map(|source| source.bytes.as_ptr()).collect();
            let markup_count = prints.iter().filter_map(get_region_right).count();
            prop_assert_eq!(images.len() + markup_count + skipped.len(), records.len());
        }
    }
}

fn open_data_file(path: &str) -> Input {
    let directory = std::env::var_os("RIDGEPAIR_DATA").expect("RIDGEPAIR_DATA is set");
    Input::new(PathBuf::from(directory).join(path))
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn irregular_images_decode_as_their_controls_do() {
    let decode_file = |path: &str| {
        let sources = read_prints(&open_data_file(path), Role::Reference);
        sources.iter().map(decode_stored).collect::<Vec<_>>()
    };
    for (stem, extension) in
        [("wsq-whole-byte-of-padding", "wsq"), ("grey-unspecified-channel", "tif")]
    {
        let control = decode_file(&format!("cases/{stem}.control.{extension}"));
        assert!(decode_file(&format!("cases/{stem}.{extension}")) == control, "{stem}");
    }
    let pages = [2, 3, 4].map(|finger| decode_file(&format!("minex/a041_0{finger}.png")));
    assert!(decode_file("cases/three-pages.tif") == pages.concat());
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn irregular_transactions_give_their_prints() {
    // The expected size and right region edge of each print.
    let cases: [(&str, Role, &[_]); 5] = [
        ("two-type9.lffs", Role::Latent, &[([700, 340], Some(310)), ([700, 340], Some(680))]),
        ("exif-in-record.lffs", Role::Latent, &[([700, 340], Some(680))]),
        ("slap-with-finger-roi.lffs", Role::Latent, &[([700, 340], Some(680))]),
        ("type14-jpeg-without-compression-field.an2", Role::Reference, &[([342, 434], None)]),
        ("two-records-one-idc.an2", Role::Reference, &[([342, 434], None), ([684, 868], None)]),
    ];
    for (name, role, expected) in cases {
        let sources = read_prints(&open_data_file(&format!("cases/{name}")), role);
        let describe =
            |source: &Source| (source.clone().decode().unwrap().size, get_region_right(source));
        assert_eq!(sources.iter().map(describe).collect::<Vec<_>>(), expected, "{name}");
    }
    assert!(read_error(&open_data_file("cases/palm-302.lffs"), Role::Latent).contains("a palm"));
    let message = read_error(&open_data_file("cases/type4-latent.an2"), Role::Reference);
    assert!(message.contains("it is a latent"), "{message}");

    let manifest = open_data_file("cases/same-file-name/references.csv").path;
    let inputs = Input::read_manifest(&manifest, Role::Reference).unwrap();
    let sources = inputs.iter().flat_map(|input| read_prints(input, Role::Reference));
    let subjects: Vec<_> = sources.filter_map(|source| source.subject).collect();
    assert_eq!(subjects, ["alice", "alice", "bob", "bob"]);
}
