//! A directory to work in, holding generated prints and a gallery of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use image::imageops::{FilterType, overlay, resize};
use image::{GrayImage, Luma};
use serde_json::Value;
use tempfile::TempDir;

use crate::common::{CommandOutput, create_command};

/// Files that are made once and copied for each test.
static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let fixture = TestFixture(tempfile::tempdir().unwrap());
    fixture.run("synth prints --count 3 --impressions 2 --pressing plain --out made", 0);
    let mut names = vec!["g".to_owned(), "blank.png".to_owned(), "broken.png".to_owned()];
    for (letter, number) in ["a", "b", "c"].into_iter().zip(1..) {
        for impression in 1..=2 {
            let name = format!("{letter}{impression}.png");
            fixture.write(&name, fixture.read(&format!("made/s1-0000{number}_{impression}.png")));
            names.push(name);
        }
    }
    GrayImage::from_pixel(200, 200, Luma([255])).save(fixture.get_path("blank.png")).unwrap();
    fixture.write("broken.png", &fixture.read("a1.png")[..500]);
    fixture.run("enroll g a1.png b1.png c1.png", 0);
    names.into_iter().map(|name| (name.clone(), fixture.read(&name))).collect()
});

/// Holds two prints of each of three fingers, `a1.png` to `c2.png`; the gallery `g` of the first
/// ones; `blank.png` and `broken.png`.
pub struct TestFixture(TempDir);

impl TestFixture {
    pub fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        FILES.iter().for_each(|(name, bytes)| fixture.write(name, bytes));
        fixture
    }

    pub fn get_root(&self) -> &Path {
        self.0.path()
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.get_root().join(name)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> CommandOutput {
        CommandOutput::run(&mut create_command(self.get_root(), arguments), status)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.get_path(name)).unwrap()
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.get_path(name).parent().unwrap()).unwrap();
        fs::write(self.get_path(name), contents).unwrap();
    }

    pub fn read_image(&self, name: &str) -> GrayImage {
        image::open(self.get_path(name)).unwrap().into_luma8()
    }

    /// `a2` and `c2` side by side, in 800×520 pixels.
    pub fn create_two_finger_image(&self) -> GrayImage {
        let mut image = GrayImage::from_pixel(800, 520, Luma([250]));
        overlay(&mut image, &self.read_image("a2.png"), 0, 0);
        overlay(&mut image, &self.read_image("c2.png"), 410, 0);
        image
    }

    /// The ids in a gallery.
    pub fn list_ids(&self, gallery: &str) -> Vec<String> {
        let listing = self.run(&format!("gallery list {gallery}"), 0).stdout;
        listing.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect()
    }

    /// The extractor id of each print's stored features, in the order of the prints' ids.
    pub fn list_extractor_ids(&self, gallery: &str) -> Vec<String> {
        let gallery = ridgepair::store::Gallery::open(self.get_path(gallery)).unwrap();
        let prints = gallery.read_catalog().unwrap().prints.into_iter();
        prints.map(|print| gallery.read_features(&print).unwrap().unwrap().extractor_id).collect()
    }

    /// Writes an ANSI/NIST-ITL file of `(type, position, image)` records, numbered from 1. Markup
    /// is `(9, IDC, fields)`, with spaces between fields and `/` between items.
    pub fn write_transaction(&self, name: &str, records: &[(u8, u8, &str)]) {
        let record = |kind: u8, body: Vec<u8>| {
            let length = format!("{kind}.001:").len() + 8 + body.len() + 1;
            [format!("{kind}.001:{length:08}").as_bytes(), &body, b"\x1c"].concat()
        };
        let (mut contents, mut images) = (String::new(), Vec::new());
        for (&(kind, position, image), idc) in records.iter().zip(1..) {
            let (idc, fields, data) = match kind {
                9 => (position, image.replace('/', "\x1f"), Vec::new()),
                _ => (
                    idc,
                    format!("008:1 009:500 010:500 011:PNG 013:{position} 999:"),
                    self.read(image),
                ),
            };
            contents += &format!("\x1e{kind}\x1f{idc}");
            let fields = format!(" 002:{idc} {fields}").replace(' ', &format!("\x1d{kind}."));
            images.extend(record(kind, [fields.into_bytes(), data].concat()));
        }
        let header = format!("\x1d1.002:0500\x1d1.003:1\x1f{}{contents}", records.len());
        self.write(name, [record(1, header.into_bytes()), images].concat());
    }
}

/// The same at twice the resolution.
pub fn upscale_twice(image: &GrayImage) -> GrayImage {
    resize(image, 2 * image.width(), 2 * image.height(), FilterType::CatmullRom)
}

/// The candidates in a line of `search --json`.
pub fn get_candidate_ids(line: &Value) -> Vec<&str> {
    line["candidates"].as_array().unwrap().iter().map(|one| one["id"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:.3000}");
    }
}
