//! Markup that a caller supplies for a file, overriding the file's own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ridgepair_io::{decode, read_file};

use super::manifest::MarkupColumns;
use super::{Cause, MinutiaFile, ReadError, Source};
use crate::{Grid, Region};

/// Markup in the pixels of a file's image. The default overrides nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkupOverrides {
    /// The region to use.
    pub region: Option<Region>,
    /// An image whose light pixels are the region to use. It overrides `region`.
    pub roi_path: Option<PathBuf>,
    /// An ISO, ANSI or `.xyt` file of marked minutiae.
    pub minutiae_path: Option<PathBuf>,
    /// Whether left and right are swapped.
    pub mirrored: bool,
    /// Whether the ridges are lighter than the valleys.
    pub light_ridges: bool,
}

impl From<MarkupColumns> for MarkupOverrides {
    fn from(MarkupColumns { roi, polygon, minutiae }: MarkupColumns) -> Self {
        let region = polygon.map(Region::Polygon);
        Self { region, roi_path: roi, minutiae_path: minutiae, ..Self::default() }
    }
}

impl MarkupOverrides {
    /// Lists the files that it names.
    pub fn list_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.roi_path.iter().chain(&self.minutiae_path)
    }

    /// Applies it to the `sources` of one file. Positions can mark only one print.
    pub(super) fn apply_to(&self, sources: &mut Vec<Source>) -> Result<(), Cause> {
        let print_count = sources.chunk_by(|a, b| a.origin == b.origin).count();
        if print_count > 1 && (self.region.is_some() || self.list_paths().next().is_some()) {
            return Err(Cause::AmbiguousMarkup(print_count));
        }
        let read_mask = |path: &Path| {
            let pixels = decode(&read_file(path)?)?.pixels;
            Ok(Region::Mask(Grid::new(pixels.mapv(|level| level >= 0.5), 1.0)))
        };
        let read_minutiae =
            |path: &Path| Ok(Arc::new(MinutiaFile { path: path.into(), bytes: read_file(path)? }));
        let region = read_optional(&self.roi_path, read_mask)?.or_else(|| self.region.clone());
        let minutia_file = read_optional(&self.minutiae_path, read_minutiae)?;
        for source in &mut *sources {
            source.markup.region = region.clone().or(source.markup.region.take());
            source.markup.mirrored |= self.mirrored;
            source.markup.light_ridges |= self.light_ridges;
            source.minutia_file.clone_from(&minutia_file);
        }
        // A latent whose lateral reversal was unknown has two sources, which may now be equal.
        sources.dedup();
        Ok(())
    }
}

fn read_optional<T>(
    path: &Option<PathBuf>,
    read: impl Fn(&Path) -> Result<T, ReadError>,
) -> Result<Option<T>, Cause> {
    let read_path =
        |path: &PathBuf| read(path).map_err(|cause| Cause::from_markup_file(path, cause));
    path.as_ref().map(read_path).transpose()
}
