//! Extraction of a source, with the data that reports in its file's pixels need.

use super::{FileError, Role, Source};
use crate::{Extracted, Pipeline};

impl Source {
    /// Decodes the print, and extracts it with the extractor that `pipeline` has for `role`.
    pub fn extract(self, role: Role, pipeline: &Pipeline) -> Result<Extracted, FileError> {
        let extractor = if role == Role::Latent { &pipeline.latent } else { &pipeline.reference };
        let decoded = self.decode()?;
        let (template, pixel_map) = (decoded.extract(extractor)?, decoded.pixel_map());
        Ok(Extracted { template, pixel_map, markup: decoded.source.markup })
    }
}
