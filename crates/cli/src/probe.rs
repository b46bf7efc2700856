//! Reading and extracting the prints that `search` and `compare` match.

use std::path::PathBuf;

use clap::Args;
use ridgepair::files::{FileError, Input, Resolution, Role, Source};
use ridgepair::{Extractor, Pipeline, PixelMap, Template};

use crate::console::Console;
use crate::inputs::{ReadOptions, read_prints};
use crate::markup::{MarkupOptions, MateLimits};

/// The options of the commands that match latents.
#[derive(Args, Default)]
pub struct LatentOptions {
    /// Print a line of JSON for each latent
    #[arg(long)]
    pub json: bool,
    /// Write a self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub read: ReadOptions,
    #[command(flatten)]
    pub markup: MarkupOptions,
    #[command(flatten)]
    pub limits: MateLimits,
}

impl LatentOptions {
    /// Reads the latents of `input` without decoding them. A failure is the only element.
    pub fn read_latents(&self, input: &Input, console: &Console) -> Vec<Result<Source, FileError>> {
        let apply_limits = |mut source: Source| {
            self.limits.apply_to(&mut source.markup);
            Ok(source)
        };
        match read_prints(input, Role::Latent, console) {
            Ok(sources) => sources.into_iter().map(apply_limits).collect(),
            Err(error) => vec![Err(error)],
        }
    }
}

/// A print's features and its encoded image. Its pixels are dropped, to bound memory.
pub struct LoadedPrint {
    /// The encoded image, with the markup that was used.
    pub source: Source,
    /// The resolution that it was read at.
    pub ppi: Resolution,
    /// From the file's pixels to those of the features.
    pub pixel_map: PixelMap,
    /// Its features.
    pub template: Template,
    /// Its quality from 0 to 100, if it is a latent.
    pub quality: Option<u8>,
}

impl LoadedPrint {
    /// Decodes and extracts `source`.
    pub fn extract(source: Source, extractor: &Extractor) -> Result<Self, FileError> {
        let decoded = source.decode()?;
        let (template, pixel_map) = (decoded.extract(extractor)?, decoded.pixel_map());
        Ok(Self { source: decoded.source, ppi: decoded.ppi, pixel_map, template, quality: None })
    }

    /// Extracts `source` as a latent, and computes its quality.
    pub fn extract_latent(source: Source, pipeline: &Pipeline) -> Result<Self, FileError> {
        let latent = Self::extract(source, &pipeline.latent)?;
        Ok(Self { quality: pipeline.quality(&latent.template), ..latent })
    }
}
