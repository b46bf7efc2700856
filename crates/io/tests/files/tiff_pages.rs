use std::io::{Cursor, Seek, Write};

use ridgepair_io::{Error, Resolution, decode, split_tiff_pages};
use tiff::encoder::{Compression, Rational, TiffEncoder, TiffKind, colortype};
use tiff::tags::{ResolutionUnit, Tag};

use crate::{levels, wsq};

/// The width, height and ppi of each page.
const PAGES: [(u32, u32, u32); 3] = [(12, 9, 500), (7, 3, 1000), (10, 11, 600)];

fn generate_pixels(width: u32, height: u32) -> Vec<u8> {
    wsq::ridges(width as usize, height as usize)
}

/// Writes strips of four rows.
fn write_image<W: Write + Seek, K: TiffKind>(
    encoder: &mut TiffEncoder<W, K>,
    (width, height, ppi): (u32, u32, u32),
    subfile_type: u32,
) {
    let mut image = encoder.new_image::<colortype::Gray8>(width, height).unwrap();
    image.encoder().write_tag(Tag::NewSubfileType, subfile_type).unwrap();
    image.resolution(ResolutionUnit::Inch, Rational { n: ppi, d: 1 });
    image.rows_per_strip(4).unwrap();
    image.write_data(&generate_pixels(width, height)).unwrap();
}

/// Each image has its NewSubfileType beside it.
fn encode_images(images: &[((u32, u32, u32), u32)], is_big_tiff: bool) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    if is_big_tiff {
        let mut encoder = TiffEncoder::new_big(&mut file).unwrap();
        images.iter().for_each(|&(page, subfile)| write_image(&mut encoder, page, subfile));
    } else {
        let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(Compression::Lzw);
        images.iter().for_each(|&(page, subfile)| write_image(&mut encoder, page, subfile));
    }
    file.into_inner()
}

pub fn encode_three_pages(is_big_tiff: bool) -> Vec<u8> {
    encode_images(&PAGES.map(|page| (page, 2)), is_big_tiff)
}

/// A big-endian file whose pages each have one 16×16 tile, all at offset 8.
fn encode_shared_tile(page_count: usize, tile: &[u8]) -> Vec<u8> {
    let mut file = [b"MM\0*", &(8 + tile.len() as u32).to_be_bytes(), tile].concat();
    let fields = [(256, 16), (257, 16), (258, 8), (262, 1), (322, 16), (323, 16), (324, 8)];
    for page in 1..=page_count {
        file.extend(8u16.to_be_bytes());
        for (tag, value) in fields.into_iter().chain([(325, tile.len() as u16)]) {
            file.extend([tag, 3, 0, 1, value, 0].map(u16::to_be_bytes).concat());
        }
        let next_offset = if page == page_count { 0 } else { file.len() as u32 + 4 };
        file.extend(next_offset.to_be_bytes());
    }
    file
}

fn assert_is_page(bytes: &[u8], (width, height, ppi): (u32, u32, u32)) {
    let scan = decode(bytes).unwrap();
    assert_eq!(levels(&scan), generate_pixels(width, height));
    assert_eq!(scan.ppi, Some(Resolution::square(ppi as f32)));
}

#[test]
fn each_page_is_self_contained_and_the_whole_file_decodes_to_page_one() {
    for is_big_tiff in [false, true] {
        let file = encode_three_pages(is_big_tiff);
        let pages = split_tiff_pages(&file).unwrap();
        assert_eq!(pages.len(), 3);
        for (bytes, page) in pages.iter().zip(PAGES) {
            assert_is_page(bytes, page);
            assert!(bytes.len() < (page.0 * page.1) as usize + 400, "{}", bytes.len());
        }
        assert_is_page(&file, PAGES[0]);
    }
}

#[test]
fn big_endian_tiled_pages_are_split() {
    let tile = generate_pixels(16, 16);
    let file = encode_shared_tile(2, &tile);
    let pages = split_tiff_pages(&file).unwrap();
    let decoded: Vec<_> = pages.iter().map(|page| levels(&decode(page).unwrap())).collect();
    assert_eq!(decoded, [&tile[..], &tile]);
}

#[test]
fn thumbnails_and_masks_are_not_pages() {
    let (thumbnail, mask) = (((4, 4, 500), 1), ((12, 9, 500), 4));
    let file = encode_images(&[(PAGES[0], 0), thumbnail, mask], false);
    assert_eq!(split_tiff_pages(&file).unwrap(), [&file[..]]);

    let file = encode_images(&[thumbnail, (PAGES[0], 0), mask, (PAGES[1], 0)], false);
    let pages = split_tiff_pages(&file).unwrap();
    assert_eq!(pages.len(), 2);
    pages.iter().zip(PAGES).for_each(|(bytes, page)| assert_is_page(bytes, page));
}

#[test]
fn an_invalid_page_does_not_affect_the_others() {
    let original = encode_three_pages(false);
    // The ImageWidth entries: tag 256, type LONG, one value.
    let entry_prefix = [256u16.to_ne_bytes(), 4u16.to_ne_bytes()].concat();
    let entry_prefix = [&entry_prefix[..], &1u32.to_ne_bytes()].concat();
    let entries = (0..original.len()).filter(|&at| original[at..].starts_with(&entry_prefix));
    assert_eq!(entries.clone().count(), 3);
    for (invalid_index, entry_offset) in entries.enumerate() {
        let mut file = original.clone();
        file[entry_offset + 8..][..4].fill(0);
        let pages = split_tiff_pages(&file).unwrap();
        assert_eq!(pages.len(), 3);
        for (index, bytes) in pages.iter().enumerate() {
            if index == invalid_index {
                assert!(decode(bytes).is_err());
            } else {
                assert_is_page(bytes, PAGES[index]);
            }
        }
    }
}

#[test]
fn a_truncated_file_gives_its_complete_pages_and_an_error() {
    let file = encode_three_pages(false);
    let pages = split_tiff_pages(&file[..file.len() - 100]).unwrap();
    assert_eq!(pages.len(), 3);
    pages[..2].iter().zip(PAGES).for_each(|(bytes, page)| assert_is_page(bytes, page));
    assert!(matches!(decode(&pages[2]), Err(Error::Truncated { .. })));
}

#[test]
fn a_cycle_ends_the_pages_and_shared_data_is_bounded() {
    let mut file = encode_shared_tile(2, &[0; 256]);
    let last_link = file.len() - 4;
    file.copy_within(4..8, last_link);
    assert_eq!(split_tiff_pages(&file).unwrap().len(), 2);

    let file = encode_shared_tile(100, &[0; 60_000]);
    assert!(matches!(split_tiff_pages(&file), Err(Error::Unsupported { .. })));
}
