//! The markup columns of a manifest of latents.

use std::path::PathBuf;

use ridgepair_core::Point;

use super::table::Row;
use crate::Error;

/// The names of the columns.
pub(super) const MARKUP_COLUMNS: [&str; 3] = ["roi", "polygon", "minutiae"];

/// An examiner's markup of one row's image, in that image's pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkupColumns {
    /// An image of the same size, whose light pixels are the region to use.
    pub roi: Option<PathBuf>,
    /// The vertices of the region to use.
    pub polygon: Option<Vec<Point>>,
    /// A file of marked minutiae.
    pub minutiae: Option<PathBuf>,
}

impl MarkupColumns {
    pub(super) fn parse(row: &Row) -> Result<Self, Error> {
        let polygon = row.get("polygon").map(parse_polygon).transpose();
        let polygon = polygon.map_err(|error| row.error(error.to_string()))?;
        let [roi, minutiae] = ["roi", "minutiae"].map(|column| row.get_path(column));
        if roi.is_some() && polygon.is_some() {
            return Err(row.error("roi and polygon both give the region; leave one empty"));
        }
        Ok(Self { roi, polygon, minutiae })
    }
}

/// Parses three or more vertices as `X,Y,X,Y,X,Y…`. Spaces and semicolons also separate numbers.
pub fn parse_polygon(text: &str) -> Result<Vec<Point>, Error> {
    let parse_finite = |word: &str| word.parse().ok().filter(|value: &f32| value.is_finite());
    let words = text.split([',', ' ', ';']).filter(|word| !word.is_empty());
    let numbers: Vec<f32> = words.map(parse_finite).collect::<Option<_>>().unwrap_or_default();
    match numbers.as_chunks() {
        (vertices @ [_, _, _, ..], []) => {
            Ok(vertices.iter().map(|&[x, y]| Point::new(x, y)).collect())
        }
        _ => Err(Error::BadPolygon(text.to_owned())),
    }
}
