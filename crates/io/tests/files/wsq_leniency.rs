//! Nonconforming WSQ files that NBIS decodes, and corrupt ones that must remain errors.

use std::ops::Range;

use ridgepair_io::{Resolution, decode};

use crate::{levels, wsq};

const FRAME: u8 = 0xA2;
const BLOCK: u8 = 0xA3;
const TRANSFORM_TABLE: u8 = 0xA4;
const QUANTIZATION_TABLE: u8 = 0xA5;

/// The marker and byte range of each segment. A block's range includes its coded data.
fn list_segments(file: &[u8]) -> Vec<(u8, Range<usize>)> {
    let (mut segments, mut start) = (Vec::new(), 2);
    while start + 2 < file.len() {
        let mut end = start + 2 + usize::from(file[start + 2]) * 256 + usize::from(file[start + 3]);
        while file[end] != 0xFF || file[end + 1] == 0 {
            end += 1;
        }
        segments.push((file[start + 1], start..end));
        start = end;
    }
    segments
}

fn find_segments(file: &[u8], marker: u8) -> Vec<Range<usize>> {
    let segments = list_segments(file).into_iter();
    segments.filter_map(|(found, range)| (found == marker).then_some(range)).collect()
}

fn replace_range(file: &[u8], range: Range<usize>, replacement: &[u8]) -> Vec<u8> {
    [&file[..range.start], replacement, &file[range.end..]].concat()
}

/// Appends a block whose Huffman table, number 7, has the one-bit code 0 for `symbol`.
fn append_block(file: &[u8], symbol: u8, data: &[u8]) -> Vec<u8> {
    let table = [&[0xFF, 0xA6, 0, 20, 7, 1][..], &[0; 15], &[symbol]].concat();
    let block = [&table, &[0xFF, BLOCK, 0, 3, 7][..], data].concat();
    replace_range(file, file.len() - 2..file.len() - 2, &block)
}

fn decode_levels(file: &[u8]) -> Vec<u8> {
    levels(&decode(file).unwrap())
}

#[test]
fn whole_bytes_of_padding_may_end_any_block() {
    let file = wsq::sample();
    let blocks = find_segments(&file, BLOCK);
    assert_eq!(blocks.len(), 3);
    for Range { end, .. } in blocks {
        for byte_count in 1..=3 {
            let padded = replace_range(&file, end..end, &[0xFF, 0].repeat(byte_count));
            assert_eq!(decode_levels(&padded), decode_levels(&file));
        }
    }
}

#[test]
fn length_fields_of_fixed_size_segments_are_ignored() {
    let file = wsq::sample();
    for marker in [FRAME, BLOCK, TRANSFORM_TABLE, QUANTIZATION_TABLE] {
        let start = find_segments(&file, marker)[0].start;
        for length in [0u16, 5, 1000] {
            let edited = replace_range(&file, start + 2..start + 4, &length.to_be_bytes());
            assert_eq!(decode_levels(&edited), decode_levels(&file), "{marker:X} {length}");
        }
    }
}

#[test]
fn one_surplus_coefficient_is_ignored_and_two_are_an_error() {
    let file = wsq::sample();
    assert_eq!(decode_levels(&append_block(&file, 181, &[0x7F])), decode_levels(&file));
    assert!(decode(&append_block(&file, 181, &[0, 0])).is_err());
}

#[test]
fn coefficients_of_the_last_four_subbands_are_ignored() {
    let file = wsq::sample();
    let with_zero_runs = append_block(&file, 10, &[0, 0x7F]);
    assert!(decode(&with_zero_runs).is_err());
    let last_quantizer = find_segments(&file, QUANTIZATION_TABLE)[0].end - 6;
    let edited = replace_range(&with_zero_runs, last_quantizer..last_quantizer + 3, &[0, 0, 9]);
    assert_eq!(decode_levels(&edited), decode_levels(&file));
}

#[test]
fn omitted_trailing_coefficients_are_zero() {
    let file = wsq::sample();
    let blocks = find_segments(&file, BLOCK);
    let two_blocks = replace_range(&file, blocks[2].clone(), &[]);
    // Subbands 52 to 59 of a 97×102 image have 48×51 + 49×51 coefficients: 49 runs of 100, and 47.
    let mostly_coded = append_block(&two_blocks, 100, &[0, 0, 0, 0, 0, 0, 0x7F]);
    let complete = append_block(&mostly_coded, 47, &[0x7F]);
    assert_eq!(decode_levels(&two_blocks), decode_levels(&complete));
    assert_eq!(decode_levels(&mostly_coded), decode_levels(&complete));

    let misaligned = replace_range(&file, blocks[0].end - 40..blocks[0].end, &[]);
    assert!(decode(&misaligned).is_err());
}

#[test]
fn filters_may_be_longer_than_the_specification_allows() {
    let file = wsq::sample();
    let table = find_segments(&file, TRANSFORM_TABLE).remove(0);
    // Zero taps extend the 9-tap filter to 41 taps, and the 7-tap filter to 39.
    let (lowpass, highpass) = file[table.start + 6..table.end].split_at(5 * 6);
    let header = [0xFF, TRANSFORM_TABLE, 0, 250, 41, 39];
    let extended = [&header, lowpass, &[0; 16 * 6], highpass, &[0; 16 * 6]].concat();
    assert_eq!(decode_levels(&replace_range(&file, table, &extended)), decode_levels(&file));
}

#[test]
fn the_comment_may_have_tabs_and_units() {
    let comment = b"NIST_COM 2\nPPI\t1000dpi\r\n";
    let segment = [&[0xFF, 0xA8, 0, comment.len() as u8 + 2][..], comment].concat();
    let scan = decode(&replace_range(&wsq::sample(), 2..2, &segment)).unwrap();
    assert_eq!(scan.ppi, Some(Resolution::square(1000.0)));
}
