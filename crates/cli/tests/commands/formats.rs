//! The forms that one print can be saved in.

use std::fs::File;

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::imageops::{FilterType, resize};
use image::{DynamicImage, GrayImage, ImageFormat};

use super::fixture::{TestFixture, assert_contains, get_candidate_ids};

#[test]
fn every_lossless_form_gives_the_candidates_of_the_clean_file() {
    let fixture = TestFixture::new();
    let grey = DynamicImage::from(fixture.read_image("a2.png"));
    let forms = [
        ("SCAN.TIF", DynamicImage::from(grey.to_luma16()), ImageFormat::Tiff),
        ("отпечаток-指紋.jpg", grey.to_rgba8().into(), ImageFormat::Png),
        ("بصمة", grey.to_rgb8().into(), ImageFormat::Bmp),
    ];
    let mut arguments = "search g --json a2.png".to_owned();
    for (name, image, format) in forms {
        image.save_with_format(fixture.get_path(name), format).unwrap();
        arguments += &format!(" {name}");
    }
    let lines = fixture.run(&arguments, 0).parse_json();
    assert!(
        lines.len() == 4 && lines.iter().all(|line| line["candidates"] == lines[0]["candidates"])
    );
}

#[test]
fn raw_pixels_are_read_at_a_given_size_and_rebuilt_without_it() {
    let fixture = TestFixture::new();
    let image = fixture.read_image("a1.png");
    let size = format!("{}x{}", image.width(), image.height());
    fixture.write("in/a1.gray", image.as_raw());
    let score = |arguments: &str| {
        fixture.run(&format!("{arguments} --json"), 0).parse_json()[0]["score"].clone()
    };
    let raw = format!("compare in/a1.gray in/a1.gray --raw {size} --reference-raw {size}");
    assert_eq!(score(&raw), score("compare a1.png a1.png"));

    fixture.run(&format!("enroll new in --raw {size} --pipeline paper"), 0);
    assert_eq!(fixture.list_extractor_ids("new"), ["stft-1"]);
    let line = &fixture.run("search new a2.png --json", 0).parse_json()[0];
    assert_eq!(line["candidates"][0]["score"], score("compare a2.png a1.png"));
    assert_eq!(fixture.list_extractor_ids("new"), fixture.list_extractor_ids("g")[..1]);

    fixture.write("m.csv", format!("path,raw\nin/a1.gray,{size}\n"));
    assert_eq!(fixture.run("enroll new m.csv", 0).stdout, "already enrolled a1\n");
    assert_contains(
        &fixture.run("enroll new in --raw 80x70", 1).stderr,
        &["a1.gray: its", "not 80×70"],
    );
    fixture.run("enroll new in --raw 80", 2);
}

#[test]
fn a_stated_300_ppi_is_believed_only_if_the_ridges_agree() {
    let fixture = TestFixture::new();
    let save = |name: &str, image: &GrayImage| {
        let mut encoder =
            JpegEncoder::new_with_quality(File::create(fixture.get_path(name)).unwrap(), 95);
        encoder.set_pixel_density(PixelDensity::dpi(300));
        encoder.encode_image(image).unwrap();
    };
    let image = fixture.read_image("a2.png");
    save("photograph.jpg", &image);
    let (width, height) = (image.width() * 3 / 5, image.height() * 3 / 5);
    save("scan.jpg", &resize(&image, width, height, FilterType::Lanczos3));
    let lines = fixture.run("search g photograph.jpg scan.jpg --json", 0).parse_json();
    let read: Vec<_> =
        lines.iter().map(|line| (line["ppi"][0].as_f64(), get_candidate_ids(line)[0])).collect();
    assert_eq!(read, [(Some(500.0), "a1"), (Some(300.0), "a1")]);
}

#[test]
fn prints_of_an_unknown_subject_and_finger_are_each_listed() {
    let fixture = TestFixture::new();
    fixture.write("m.csv", "path,subject,finger\na1.png,NA,NA\nb1.png,NA,NA\n");
    fixture.run("enroll new m.csv", 0);
    assert_eq!(
        get_candidate_ids(&fixture.run("search new b2.png --json", 0).parse_json()[0]),
        ["b1", "a1"]
    );
}
