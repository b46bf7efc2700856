//! From path arguments to input files, and from those to their prints.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use ridgepair::files::{FileError, Input, RawSize, Resolution, Role, Source};
use ridgepair_io::ansi_nist::is_transaction;
use ridgepair_io::is_image;
use walkdir::{DirEntry, WalkDir};

use crate::console::Console;

const MANIFEST_EXTENSIONS: [&str; 3] = ["csv", "tsv", "txt"];
/// A file with one of these extensions is meant as a print, so it is a failure if it is not one.
const PRINT_EXTENSIONS: [&str; 18] = [
    "an2", "an2k", "bmp", "eft", "j2k", "jp2", "jpeg", "jpg", "lff", "lffs", "pgm", "png", "pnm",
    "ppm", "tif", "tiff", "webp", "wsq",
];
/// Enough bytes for any format's signature.
const SIGNATURE_BYTES: u64 = 64;

/// Parses a resolution option.
pub fn parse_ppi(text: &str) -> Result<f32, String> {
    let (min, max) = Resolution::USABLE.into_inner();
    let ppi = text.parse().ok().filter(|ppi| Resolution::USABLE.contains(ppi));
    ppi.ok_or_else(|| format!("expected a number from {min} to {max}"))
}

/// The options that override or supply an image's header.
#[derive(Args, Default)]
pub struct ReadOptions {
    /// The resolution, overriding the file's and a manifest's
    #[arg(long, value_name = "N", value_parser = parse_ppi)]
    pub ppi: Option<f32>,
    /// Read each file as 8-bit grey pixels without a header, of this size
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    pub raw: Option<RawSize>,
}

impl ReadOptions {
    /// Applies these options to `input`.
    pub fn apply_to(&self, input: Input) -> Input {
        Input { raw: self.raw.or(input.raw), ..input }.with_ppi(self.ppi)
    }

    /// Expands the directories and manifests among `paths`, and reports those that are unreadable.
    pub fn expand_paths(&self, paths: &[PathBuf], role: Role, console: &Console) -> Vec<Input> {
        let expand = |path: &PathBuf| {
            if path.is_dir() {
                // Raw pixels have no signature, so any file may be a print.
                let is_print = |path: &Path| self.raw.is_some() || is_print_file(path);
                list_files(path, is_print, console).into_iter().map(Input::new).collect()
            } else if has_extension(path, &MANIFEST_EXTENSIONS) {
                let inputs = Input::read_manifest(path, role);
                inputs.inspect_err(|error| console.report_failure(error)).unwrap_or_default()
            } else {
                vec![Input::new(path)]
            }
        };
        paths.iter().flat_map(expand).map(|input| self.apply_to(input)).collect()
    }
}

/// Reads the prints of `input`, and notes its skipped records.
pub fn read_prints(input: &Input, role: Role, console: &Console) -> Result<Vec<Source>, FileError> {
    let contents = input.read(role)?;
    contents.skipped.iter().for_each(|record| console.print_file_note(&input.path, record));
    Ok(contents.prints)
}

/// As [`read_prints`], for a file that must hold exactly one print.
pub fn read_single_print(input: &Input, role: Role, console: &Console) -> Result<Source> {
    Ok(input.require_single_print(read_prints(input, role, console)?)?)
}

/// Lists the images and transactions in and below `directory`.
pub fn list_print_files(directory: &Path, console: &Console) -> Vec<PathBuf> {
    list_files(directory, is_print_file, console)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let is_listed =
        |actual: &std::ffi::OsStr| extensions.iter().any(|one| actual.eq_ignore_ascii_case(one));
    path.extension().is_some_and(is_listed)
}

fn is_print_file(path: &Path) -> bool {
    let mut signature = Vec::new();
    let read_signature = |file: File| file.take(SIGNATURE_BYTES).read_to_end(&mut signature);
    has_extension(path, &PRINT_EXTENSIONS)
        || File::open(path).and_then(read_signature).is_ok()
            && (is_image(&signature) || is_transaction(&signature))
}

/// Lists regular files by name, without hidden ones. Opening a named pipe would block.
fn list_files(
    directory: &Path,
    is_print: impl Fn(&Path) -> bool,
    console: &Console,
) -> Vec<PathBuf> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(directory).follow_links(true).sort_by_file_name();
    let mut paths = Vec::new();
    for entry in entries.into_iter().filter_entry(is_visible) {
        match entry.map(DirEntry::into_path) {
            Err(error) => console.report_failure(error),
            Ok(path) if path.is_dir() => {}
            Ok(path) if !path.is_file() => {
                console.print_file_note(&path, "skipped: not a regular file")
            }
            Ok(path) if is_print(&path) => paths.push(path),
            Ok(path) => {
                console.print_file_note(&path, "skipped: not an image or an ANSI/NIST file")
            }
        }
    }
    if paths.is_empty() {
        console.report_failure(format!("{}: the directory holds no images", directory.display()));
    }
    paths
}
