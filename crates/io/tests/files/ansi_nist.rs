use ridgepair_io::ansi_nist::{Kind, is_transaction, parse};
use ridgepair_io::{Error, Resolution, decode};

use crate::transactions::{numbered, tagged};
use crate::{LEVELS, levels, wsq};

/// Says that it is 3×2.
fn binary(record_type: u8, position: u8, native: u8, code: u8, data: &[u8]) -> (u8, Vec<u8>) {
    let header = [0, 0, position, 255, 255, 255, 255, 255, native, 0, 3, 0, 2, code];
    (record_type, [&(18 + data.len() as u32).to_be_bytes()[..], &header, data].concat())
}

/// Numbers its records from 0.
fn transaction(records: &[(u8, Vec<u8>)]) -> Vec<u8> {
    numbered(&records.iter().cloned().enumerate().collect::<Vec<_>>())
}

pub fn sample() -> Vec<u8> {
    let deep = LEVELS.map(|level| [level; 2]);
    let colour = LEVELS.map(|level| [level; 3]);
    transaction(&[
        tagged(2, "002:00 003:text", None),
        binary(4, 2, 0, 0, &LEVELS),
        binary(7, 0, 1, 0, &LEVELS),
        tagged(13, "6:3 7:2 8:2 9:197 10:197 11:NONE 12:16 13:21|7", Some(deep.as_flattened())),
        tagged(14, "6:3 7:2 8:0 9:500 10:500 11:NONE 12:24 13:11", Some(colour.as_flattened())),
    ])
}

#[test]
fn raw_records_give_their_pixels_position_and_resolution() {
    let transaction = parse(&sample()).unwrap();
    assert_eq!(transaction.skipped, []);
    let mut found = Vec::new();
    for image in &transaction.images {
        let scan = decode(&image.bytes).unwrap();
        assert_eq!((scan.pixels.dim(), levels(&scan)), ((2, 3), LEVELS.to_vec()));
        found.push((image.record_type, image.idc, image.kind, image.position, image.ppi));
    }
    let at = |ppi| Some(Resolution::square(ppi));
    let expected = [
        (4, 1, Kind::Reference, Some(2), at(500.0)),
        (7, 2, Kind::Latent, None, at(1000.0)),
        (13, 3, Kind::Latent, Some(7), at(500.0)),
        (14, 4, Kind::Reference, Some(11), None),
    ];
    assert_eq!(found, expected);
}

#[test]
fn compressed_data_comes_out_as_it_went_in() {
    let wsq = wsq::sample();
    let records = [binary(4, 1, 0, 1, &wsq), tagged(14, "11:WSQ20 13:1", Some(&wsq))];
    let images = parse(&transaction(&records)).unwrap().images;
    assert_eq!(
        images.into_iter().map(|image| image.bytes.to_vec()).collect::<Vec<_>>(),
        [&wsq[..], &wsq]
    );
}

#[test]
fn pixels_that_look_like_separators_are_pixels() {
    let pixels = b"\x1d\x1c:\x1e\x1f\x1c";
    let parsed = parse(&transaction(&[tagged(13, "6:3 7:2 11:NONE", Some(pixels))])).unwrap();
    assert_eq!(levels(&decode(&parsed.images[0].bytes).unwrap()), pixels);
}

#[test]
fn every_unused_record_is_reported_and_the_rest_still_read() {
    let cases = [
        (binary(4, 13, 0, 0, &LEVELS), "a slap of several fingers (position 13)"),
        (tagged(14, "6:3 7:2 11:NONE 13:40", Some(&LEVELS)), "slap"),
        (tagged(13, "6:3 7:2 11:NONE 13:25", Some(&LEVELS)), "palm"),
        (tagged(15, "6:3 7:2 11:NONE 13:21", Some(&LEVELS)), "palm"),
        (binary(8, 0, 0, 0, &LEVELS), "signature"),
        (tagged(9, "002:01", None), "markup"),
        (binary(7, 0, 0, 0, b"free-form"), "user-defined"),
        (binary(4, 1, 0, 3, &LEVELS), "lossless JPEG"),
        (binary(4, 1, 0, 1, &LEVELS), "not WSQ20"),
        (tagged(14, "11:ZIP 13:1", Some(&LEVELS)), "ZIP"),
        (tagged(14, "13:1 18:1/XX", None), "no image"),
        (tagged(14, "6:4 7:2 11:NONE 13:1", Some(&LEVELS)), "6 bytes are not 4×2"),
    ];
    for (record, reason) in cases {
        let record_type = record.0;
        let parsed = parse(&transaction(&[record, binary(4, 1, 0, 0, &LEVELS)])).unwrap();
        assert_eq!((parsed.images.len(), parsed.skipped.len()), (1, 1), "{reason}");
        let message = parsed.skipped[0].to_string();
        assert!(message.contains(&format!("Type-{record_type} record with IDC 0")), "{message}");
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_file_cut_short_or_run_on_is_an_error() {
    let bytes = sample();
    for length in 1..bytes.len() {
        assert!(matches!(parse(&bytes[..length]), Err(Error::Truncated { .. })), "{length}");
    }
    assert!(matches!(parse(&bytes.repeat(2)), Err(Error::Damaged { .. })));
    assert_eq!(parse(&[&bytes, &b"\r\n\0"[..]].concat()).unwrap(), parse(&bytes).unwrap());
}

#[test]
fn transactions_are_told_from_other_files() {
    assert!(is_transaction(&sample()));
    assert!(is_transaction(b"1.01:158\x1d1.02:0300"));
    for other in [&b""[..], b"1.001: a list", b"2.001:57\x1d", &wsq::sample()] {
        assert!(!is_transaction(other));
    }
}
