//! Manifests: CSV files that list reference prints, latents, or probes and their mates.
//!
//! ```no_run
//! for reference in ridgepair_io::manifest::read_references("gallery.csv".as_ref())? {
//!     println!("{} is {}", reference.id, reference.path.display());
//! }
//! # Ok::<(), ridgepair_io::Error>(())
//! ```

mod formula;
mod markup;
mod table;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ridgepair_core::{normalize_finger, normalize_subject};

pub use self::formula::defused;
pub use self::markup::{MarkupColumns, parse_polygon};
use crate::{Error, RawSize, Resolution};
use markup::MARKUP_COLUMNS;
use table::{Row, Table};

/// A row of `path[,id,subject,finger,ppi,raw]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// The image, joined to the manifest's directory.
    pub path: PathBuf,
    /// The image's name, unique in the manifest. Without an `id` column it is the file's stem.
    pub id: String,
    /// Whether `id` comes from an `id` column.
    pub has_explicit_id: bool,
    /// Whose finger it is.
    pub subject: Option<String>,
    /// Which of the subject's fingers it is, after [`normalize_finger`].
    pub finger: Option<String>,
    /// The image's resolution, overriding the file's own.
    pub ppi: Option<f32>,
    /// The image's size, if it is raw pixels.
    pub raw: Option<RawSize>,
}

/// A row of `path,mate[,ppi,raw,roi,polygon,minutiae,…]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The image, joined to the manifest's directory.
    pub path: PathBuf,
    /// The id of the reference that it should find, or `None` if the gallery lacks its finger.
    pub mate: Option<String>,
    /// The image's resolution, overriding the file's own.
    pub ppi: Option<f32>,
    /// The image's size, if it is raw pixels.
    pub raw: Option<RawSize>,
    /// An examiner's markup of the image.
    pub markup: MarkupColumns,
    /// Every other column's name, in lower case, and value.
    pub columns: Vec<(String, String)>,
}

/// A row of `path[,id,ppi,raw,roi,polygon,minutiae,…]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Latent {
    /// The image, joined to the manifest's directory.
    pub path: PathBuf,
    /// The value of the `id` column, which need not be unique.
    pub id: Option<String>,
    /// The image's resolution, overriding the file's own.
    pub ppi: Option<f32>,
    /// The image's size, if it is raw pixels.
    pub raw: Option<RawSize>,
    /// An examiner's markup of the image.
    pub markup: MarkupColumns,
}

/// Reads a manifest of references. The images are not opened.
pub fn read_references(manifest: &Path) -> Result<Vec<Reference>, Error> {
    let table = Table::read(manifest, &["path"])?;
    let has_explicit_id = table.has_column("id");
    let mut lines_by_id = HashMap::new();
    let reference = |row: Row| {
        let path = get_image_path(&row)?;
        let id = if has_explicit_id {
            row.required("id")?.to_owned()
        } else {
            let stem = path.file_stem().ok_or_else(|| row.error("the path names no file"))?;
            stem.to_string_lossy().into_owned()
        };
        if let Some(first) = lines_by_id.insert(id.clone(), row.line()) {
            return Err(row.error(format!("the id \"{id}\" is already used on line {first}")));
        }
        Ok(Reference {
            path,
            id,
            has_explicit_id,
            subject: row.get("subject").and_then(normalize_subject).map(str::to_owned),
            finger: row.get("finger").and_then(normalize_finger).map(Cow::into_owned),
            ppi: parse_ppi(&row)?,
            raw: parse_raw_size(&row)?,
        })
    };
    table.rows().map(reference).collect()
}

/// Reads a manifest of probes. The images are not opened.
pub fn read_probes(manifest: &Path) -> Result<Vec<Probe>, Error> {
    let table = Table::read(manifest, &["path", "mate"])?;
    let probe = |row: Row| {
        let others = row.cells().filter(|(name, _)| {
            !matches!(*name, "path" | "mate" | "ppi" | "raw") && !MARKUP_COLUMNS.contains(name)
        });
        Ok(Probe {
            path: get_image_path(&row)?,
            mate: row.get("mate").map(str::to_owned),
            markup: MarkupColumns::parse(&row)?,
            ppi: parse_ppi(&row)?,
            raw: parse_raw_size(&row)?,
            columns: others.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        })
    };
    table.rows().map(probe).collect()
}

/// Reads a manifest of latents to search, which may also be one of references or of probes. The
/// images are not opened.
pub fn read_latents(manifest: &Path) -> Result<Vec<Latent>, Error> {
    let parse_row = |row: Row| {
        Ok(Latent {
            path: get_image_path(&row)?,
            id: row.get("id").map(str::to_owned),
            markup: MarkupColumns::parse(&row)?,
            ppi: parse_ppi(&row)?,
            raw: parse_raw_size(&row)?,
        })
    };
    Table::read(manifest, &["path"])?.rows().map(parse_row).collect()
}

fn get_image_path(row: &Row) -> Result<PathBuf, Error> {
    row.get_path("path").ok_or_else(|| row.error("the path is empty"))
}

fn parse_raw_size(row: &Row) -> Result<Option<RawSize>, Error> {
    row.get("raw").map(str::parse).transpose().map_err(|error: Error| row.error(error.to_string()))
}

fn parse_ppi(row: &Row) -> Result<Option<f32>, Error> {
    let Some(text) = row.get("ppi") else { return Ok(None) };
    // A thousands separator read as a decimal one leaves the range, so it is never misread.
    match text.replace(',', ".").parse() {
        Ok(ppi) if Resolution::USABLE.contains(&ppi) => Ok(Some(ppi)),
        _ => {
            let (min, max) = Resolution::USABLE.into_inner();
            Err(row
                .error(format!("ppi must be a plain number from {min} to {max}, not \"{text}\"")))
        }
    }
}
