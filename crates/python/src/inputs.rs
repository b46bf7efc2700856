//! Prints as Python passes them.

use std::path::PathBuf;

use pyo3::prelude::*;
use ridgepair::files::{Input, RawSize, Role, manifest};

use crate::errors::create_input_error;

/// Path, contents, id, subject, finger, ppi, and the size of raw pixels.
pub type Row = (
    PathBuf,
    Option<Vec<u8>>,
    Option<String>,
    Option<String>,
    Option<String>,
    Option<f32>,
    Option<(u32, u32)>,
);

pub fn parse_row((path, bytes, id, subject, finger, ppi, raw): Row) -> Input {
    let raw = raw.map(|(width, height)| RawSize { width, height });
    Input { bytes, id, subject, finger, ppi, raw, ..Input::new(path) }
}

/// Each row of a manifest, and whether its id is from an `id` column.
#[pyfunction]
pub fn read_manifest(path: PathBuf) -> PyResult<Vec<(Row, bool)>> {
    let to_row = |manifest::Reference { path, id, has_explicit_id, subject, finger, ppi, raw }| {
        let raw = raw.map(|size: RawSize| (size.width, size.height));
        ((path, None, Some(id), subject, finger, ppi, raw), has_explicit_id)
    };
    Ok(manifest::read_references(&path)
        .map_err(create_input_error)?
        .into_iter()
        .map(to_row)
        .collect())
}

/// The ids under which each file's prints would be enrolled. An unreadable file has none.
#[pyfunction]
pub fn list_print_ids(py: Python, rows: Vec<Row>) -> Vec<Vec<String>> {
    let list_ids = |row| {
        let prints = parse_row(row).read(Role::Reference).into_iter().flat_map(|file| file.prints);
        prints.map(|source| source.id).collect()
    };
    py.detach(|| rows.into_iter().map(list_ids).collect())
}
