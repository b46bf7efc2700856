use std::io::Cursor;

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{DynamicImage, ExtendedColorType, GrayImage, ImageEncoder, ImageFormat, RgbaImage};
use ndarray::{Array2, array};
use ridgepair_io::{Error, MAX_FILE_BYTES, Resolution, decode, read_file, to_png};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype};

use crate::{LEVELS, levels, wsq};

/// [`LEVELS`], encoded losslessly by OpenJPEG.
const CODESTREAM: &str = "\
    ff4fff510029000000000003000000020000000000000000000000030000000200000000000000000001070101ff52\
    000c00000001000004040001ff5c00044040ff640005000178ff90000a0000000000190001ff93df804007c53efc9d\
    d99e55ffd9";

fn clean() -> Array2<f32> {
    array![[0.0, 0.2, 0.4], [0.6, 0.8, 1.0]]
}

fn grey() -> DynamicImage {
    GrayImage::from_raw(3, 2, LEVELS.to_vec()).unwrap().into()
}

fn encode(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn codestream() -> Vec<u8> {
    let byte = |start| u8::from_str_radix(&CODESTREAM[start..start + 2], 16).unwrap();
    (0..CODESTREAM.len()).step_by(2).map(byte).collect()
}

/// At 19685 pixels a metre downwards and 3937×10 across.
pub fn jp2() -> Vec<u8> {
    let boxed = |name: &[u8], content: &[u8]| {
        [&(content.len() as u32 + 8).to_be_bytes(), name, content].concat()
    };
    let header = [
        boxed(b"ihdr", &[0, 0, 0, 2, 0, 0, 0, 3, 0, 1, 7, 7, 0, 0]),
        boxed(b"colr", &[1, 0, 0, 0, 0, 0, 17]),
        boxed(b"res ", &boxed(b"resc", &[0x4C, 0xE5, 0, 1, 0x0F, 0x61, 0, 1, 0, 1])),
    ];
    [
        boxed(b"jP  ", b"\r\n\x87\n"),
        boxed(b"ftyp", b"jp2 \0\0\0\0jp2 "),
        boxed(b"jp2h", &header.concat()),
        boxed(b"jp2c", &codestream()),
    ]
    .concat()
}

/// A little-endian TIFF structure of SHORT fields, with `data` at offset 8. The two resolution
/// fields are written as whole rationals.
fn tiff_structure(fields: &[(u16, &[u16])], data: &[u8]) -> Vec<u8> {
    let mut fields = fields.to_vec();
    fields.sort();
    let (mut heap, mut directory) = (data.to_vec(), (fields.len() as u16).to_le_bytes().to_vec());
    for (tag, values) in fields {
        let (kind, words) = match tag {
            282 | 283 => (5u16, vec![values[0], 0, 1, 0]),
            _ => (3, values.to_vec()),
        };
        let mut value: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        if value.len() > 4 {
            let offset = 8 + heap.len() as u32;
            heap.append(&mut value);
            value.extend(offset.to_le_bytes());
        }
        value.resize(4, 0);
        directory.extend([tag.to_le_bytes(), kind.to_le_bytes()].concat());
        directory.extend((values.len() as u32).to_le_bytes().into_iter().chain(value));
    }
    [b"II*\0", &(8 + heap.len() as u32).to_le_bytes(), &heap[..], &directory, &[0; 4]].concat()
}

fn tiff(bits: &[u16], photometric: u16, extra: &[(u16, &[u16])], data: &[u8]) -> Vec<u8> {
    let (photometric, samples, length) = ([photometric], [bits.len() as u16], [data.len() as u16]);
    let fields: [(u16, &[u16]); 8] = [
        (256, &[3]),
        (257, &[2]),
        (258, bits),
        (262, &photometric),
        (273, &[8]),
        (277, &samples),
        (278, &[2]),
        (279, &length),
    ];
    tiff_structure(&[&fields, extra].concat(), data)
}

pub fn palette_tiff() -> Vec<u8> {
    let mut ramp = [0; 16];
    ramp[..6].copy_from_slice(&[0xFFFF, 0xCCCC, 0x9999, 0x6666, 0x3333, 0]);
    tiff(&[4], 3, &[(320, &ramp.repeat(3))], &[0x54, 0x30, 0x21, 0x00])
}

/// Black on the left and white on the right, 16×8.
fn jpeg(density: u16, exif: &[(u16, &[u16])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
    encoder.set_pixel_density(PixelDensity::dpi(density));
    if !exif.is_empty() {
        encoder.set_exif_metadata(tiff_structure(exif, b"\xFF\xD9")).unwrap();
    }
    let pixels = [[0; 8], [255; 8]].concat().repeat(8);
    encoder.write_image(&pixels, 16, 8, ExtendedColorType::L8).unwrap();
    bytes
}

#[test]
fn every_lossless_layout_gives_the_same_pixels() {
    use ImageFormat::{Bmp, Png, Pnm, Tiff, WebP};
    let grey = grey();
    let layouts: [(DynamicImage, &[ImageFormat]); 8] = [
        (grey.clone(), &[Png, Tiff, Bmp, Pnm, WebP]),
        (grey.to_rgb8().into(), &[Png, Tiff, Bmp, Pnm, WebP]),
        (grey.to_rgba8().into(), &[Png, Tiff, Bmp, WebP]),
        (grey.to_luma_alpha8().into(), &[Png]),
        (grey.to_luma16().into(), &[Png, Tiff]),
        (grey.to_rgb16().into(), &[Png, Tiff]),
        (grey.to_rgba16().into(), &[Png, Tiff]),
        (grey.to_rgb32f().into(), &[Tiff]),
    ];
    for (image, formats) in layouts {
        for &format in formats {
            let scan = decode(&encode(&image, format)).unwrap();
            assert_eq!((scan.pixels, scan.ppi), (clean(), None), "{format:?} {:?}", image.color());
        }
    }
    for bytes in [codestream(), jp2(), b"P2 3 2 5 0 1 2 3 4 5".to_vec()] {
        assert_eq!(decode(&bytes).unwrap().pixels, clean());
    }
}

#[test]
fn a_palette_png_gives_its_colours() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 2);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(LEVELS.iter().rev().flat_map(|&level| [level; 3]).collect::<Vec<_>>());
    encoder.write_header().unwrap().write_image_data(&[5, 4, 3, 2, 1, 0]).unwrap();
    assert_eq!(decode(&bytes).unwrap().pixels, clean());
}

#[test]
fn unusual_tiffs_give_the_same_pixels() {
    let with_alpha = LEVELS.map(|level| [level, 255]);
    let mut files = vec![
        palette_tiff(),
        tiff(&[8], 0, &[], &LEVELS.map(|level| !level)),
        tiff(&[4], 1, &[], &[0x03, 0x60, 0x9C, 0xF0]),
        tiff(&[8, 8], 1, &[(338, &[2])], with_alpha.as_flattened()),
        tiff(&[8], 1, &[(274, &[3])], &[255, 204, 153, 102, 51, 0]),
    ];
    let deflate = Compression::Deflate(DeflateLevel::Fast);
    for compression in [Compression::Lzw, Compression::Packbits, deflate] {
        let mut bytes = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new_big(&mut bytes).unwrap().with_compression(compression);
        encoder.write_image::<colortype::Gray8>(3, 2, &LEVELS).unwrap();
        files.push(bytes.into_inner());
    }
    for (index, bytes) in files.iter().enumerate() {
        assert_eq!(decode(bytes).unwrap().pixels, clean(), "{index}");
    }
}

#[test]
fn an_unspecified_extra_sample_is_not_alpha() {
    let unspecified: (u16, &[u16]) = (338, &[0]);
    let grey = LEVELS.map(|level| [level, 7]);
    let inverted = LEVELS.map(|level| [!level, 7]);
    let rgb = LEVELS.map(|level| [level, level, level, 7]);
    // Horizontal differencing: each row of `rgb` increases by 51 per pixel.
    let step = [51, 51, 51, 0];
    let differences = [rgb[0], step, step, rgb[3], step, step];
    let before_alpha = LEVELS.map(|level| [level, 7, 255]);
    let planar_fields: [(u16, &[u16]); 10] = [
        (256, &[3]),
        (257, &[2]),
        (258, &[8, 8]),
        (262, &[1]),
        (273, &[8, 14]),
        (277, &[2]),
        (278, &[2]),
        (279, &[6, 6]),
        (284, &[2]),
        unspecified,
    ];
    let files = [
        tiff(&[8; 2], 1, &[unspecified], grey.as_flattened()),
        tiff(&[8; 2], 0, &[unspecified], inverted.as_flattened()),
        tiff(&[16; 2], 1, &[unspecified], LEVELS.map(|level| [level, level, 7, 0]).as_flattened()),
        tiff(&[8; 4], 2, &[unspecified], rgb.as_flattened()),
        tiff(&[8; 4], 2, &[unspecified, (317, &[2])], differences.as_flattened()),
        tiff(&[8; 3], 1, &[(338, &[0, 2])], before_alpha.as_flattened()),
        tiff_structure(&planar_fields, &[LEVELS, [7; 6]].concat()),
    ];
    for (index, bytes) in files.iter().enumerate() {
        assert_eq!(decode(bytes).unwrap().pixels, clean(), "{index}");
    }
}

#[test]
fn associated_and_unassociated_alpha_are_composited_over_white() {
    // Level 100 at an opacity of 0.6 over white is 162. Premultiplied, it is stored as 60.
    let cases: [(u16, u16, &[u8]); 6] = [
        (1, 2, &[100, 153]),
        (1, 1, &[60, 153]),
        (0, 2, &[155, 153]),
        (0, 1, &[93, 153]),
        (2, 2, &[100, 100, 100, 153]),
        (2, 1, &[60, 60, 60, 153]),
    ];
    for (photometric, alpha_kind, pixel) in cases {
        let bits = vec![8; pixel.len()];
        let bytes = tiff(&bits, photometric, &[(338, &[alpha_kind])], &pixel.repeat(6));
        assert_eq!(levels(&decode(&bytes).unwrap()), [162; 6], "{photometric} {alpha_kind}");
    }
}

#[test]
fn colour_is_luma_and_transparency_is_white() {
    let pixels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 0], [0, 0, 0, 51]].concat();
    let image = RgbaImage::from_raw(4, 1, pixels).unwrap().into();
    let scan = decode(&encode(&image, ImageFormat::Png)).unwrap();
    assert_eq!(scan.pixels, array![[0.299, 0.587, 1.0, 0.8]]);
}

#[test]
fn exif_turns_the_pixels_and_their_resolution() {
    let scan = decode(&jpeg(72, &[(274, &[6]), (282, &[1000]), (283, &[600])])).unwrap();
    assert_eq!(scan.pixels.dim(), (16, 8));
    assert_eq!(levels(&scan), [[0; 64], [255; 64]].concat());
    assert_eq!(scan.ppi, Some(Resolution { x: 600.0, y: 1000.0 }));
}

#[test]
fn each_format_states_its_resolution() {
    let ppi = |bytes: &[u8]| decode(bytes).unwrap().ppi.map(|ppi| (ppi.x, ppi.y));
    assert_eq!(ppi(&jpeg(1000, &[])), Some((1000.0, 1000.0)));
    assert_eq!(ppi(&jpeg(96, &[(282, &[72]), (283, &[72])])), None);
    assert_eq!(ppi(&jp2()), Some((1000.0, 500.0)));

    let in_unit = |unit| tiff(&[8], 1, &[(282, &[400]), (283, &[250]), (296, &[unit])], &LEVELS);
    assert_eq!(ppi(&in_unit(1)), None);
    assert_eq!(ppi(&in_unit(2)), Some((400.0, 250.0)));
    assert_eq!(ppi(&in_unit(3)), Some((1016.0, 635.0)));

    let mut bmp = encode(&grey(), ImageFormat::Bmp);
    bmp[38..46].copy_from_slice(&[39370u32.to_le_bytes(), 19685u32.to_le_bytes()].concat());
    assert_eq!(ppi(&bmp), Some((1000.0, 500.0)));
}

#[test]
fn a_written_png_is_clipped_and_at_500_ppi() {
    let pixels = array![[-1.0, 0.6], [0.2, 0.8], [0.4, 7.0]];
    let scan = decode(&to_png(pixels.t()).unwrap()).unwrap();
    assert_eq!((scan.pixels, scan.ppi), (clean(), Some(Resolution::square(500.0))));
}

#[test]
fn a_truncated_file_never_gives_other_pixels() {
    use ImageFormat::{Bmp, Png, Pnm, Tiff, WebP};
    let ridges = GrayImage::from_raw(24, 16, wsq::ridges(24, 16)).unwrap().into();
    let mut files = [Bmp, Png, Pnm, Tiff, WebP].map(|format| encode(&ridges, format)).to_vec();
    files.extend([jpeg(500, &[(274, &[1])]), jp2(), codestream(), palette_tiff(), wsq::sample()]);
    for (index, bytes) in files.iter().enumerate() {
        let whole = decode(bytes).unwrap().pixels;
        for length in 0..bytes.len() {
            let cut = decode(&bytes[..length]);
            assert!(cut.ok().is_none_or(|scan| scan.pixels == whole), "file {index} at {length}");
        }
    }
}

#[test]
fn errors_name_their_cause() {
    let message = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
    assert_eq!(message(b""), "the file is empty");
    assert!(message(b"<html>").starts_with("not an image in a known format"));
    assert!(message(b"1.001:20\x1d").contains("ANSI/NIST-ITL transaction"));
    assert_eq!(message(&jpeg(500, &[])[..200]), "the JPEG file is truncated");
    assert_eq!(message(b"P5 9 9 255 abc"), "the PNM file is truncated");
    assert!(message(b"P5 60000 50000 255 ").contains("60000×50000, over the limit"));
}

#[test]
fn files_are_read_up_to_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("отпечаток.PNG");
    assert!(matches!(read_file(&path), Err(Error::Unreadable(_))));
    std::fs::write(&path, LEVELS).unwrap();
    assert_eq!(read_file(&path).unwrap(), LEVELS);
    std::fs::File::create(&path).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(matches!(read_file(&path), Err(Error::FileTooLarge)));
}
