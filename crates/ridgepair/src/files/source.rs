//! One print, from its bytes to its features.

use std::path::PathBuf;
use std::sync::Arc;

use ridgepair_core::PPI;

use super::{Cause, FileError, Origin, Resolution, Scan, minutiae};
use crate::{Error, Extractor, Markup, PixelMap, Print, Region, ResolutionConfig, Template};

/// One print's encoded image and its metadata.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// Its location in the input.
    pub origin: Origin,
    /// Its id in a gallery.
    pub id: String,
    /// The subject, if known.
    pub subject: Option<String>,
    /// The subject's finger, if known.
    pub finger: Option<String>,
    /// The resolution that the caller or its record gives, overriding the image's own.
    pub ppi: Option<Resolution>,
    /// An examiner's markup, in the image's own pixels.
    pub markup: Markup,
    /// Marked minutiae, which replace those of `markup` when the image is decoded.
    pub minutia_file: Option<Arc<MinutiaFile>>,
    /// The encoded image, which together with `ppi` determines the pixels. The sources of one
    /// record share it.
    pub bytes: Arc<[u8]>,
}

/// A file of marked minutiae. It is parsed with its image, because `.xyt` counts rows from the
/// image's bottom edge.
#[derive(Clone, Debug, PartialEq)]
pub struct MinutiaFile {
    /// Its path, for messages.
    pub path: PathBuf,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// A source, and its pixels at 500 ppi.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoded {
    /// The source that was decoded.
    pub source: Source,
    /// The rescaled image.
    pub print: Print,
    /// The resolution that it was read at.
    pub ppi: Resolution,
    /// Its width and height before rescaling.
    pub size: [usize; 2],
}

/// The header's resolution, unless it is a camera's nominal value that the ridge spacing
/// contradicts.
fn validate_header_resolution(scan: &Scan) -> Option<Resolution> {
    scan.ppi.filter(|&ppi| {
        !ppi.is_nominal()
            || scan
                .to_print(ppi)
                .is_ok_and(|print| ResolutionConfig::default().confirms_resolution(&print))
    })
}

impl Source {
    /// An encoded image without metadata.
    pub fn new(origin: Origin, id: String, bytes: Arc<[u8]>) -> Self {
        let (subject, finger, ppi, markup, minutia_file) = Default::default();
        Self { origin, id, subject, finger, ppi, markup, minutia_file, bytes }
    }

    /// Decodes and rescales the image. If nothing gives its resolution, that is 500 ppi.
    pub fn decode(mut self) -> Result<Decoded, FileError> {
        let to_file_error = |cause| self.origin.error(cause);
        let scan = ridgepair_io::decode(&self.bytes).map_err(to_file_error)?;
        let ppi = self
            .ppi
            .or_else(|| validate_header_resolution(&scan))
            .unwrap_or(Resolution::square(PPI));
        let print = scan.to_print(ppi).map_err(to_file_error)?;
        let size = [scan.pixels.ncols(), scan.pixels.nrows()];
        if let Some(file) = self.minutia_file.take() {
            self.markup.minutiae = minutiae::read(&file.bytes, size)
                .map_err(|cause| self.origin.error(Cause::from_markup_file(&file.path, cause)))?;
        }
        Ok(Decoded { source: self, print, ppi, size })
    }
}

impl Decoded {
    /// The features of the print, under its source's markup.
    pub fn extract(&self, extractor: &Extractor) -> Result<Template, FileError> {
        let Source { origin, markup, .. } = &self.source;
        if let Some(Region::Mask(mask)) = &markup.region
            && let mask = [mask.values.ncols(), mask.values.nrows()]
            && mask != self.size
        {
            return Err(origin.error(Cause::MaskSize { image: self.size, mask }));
        }
        let template = extractor.extract_rescaled(&self.print, markup, self.to_scale_map());
        template.map_err(|error| origin.error(self.convert_error(error)))
    }

    /// From the pixels of the source's image to those of its features.
    pub fn pixel_map(&self) -> PixelMap {
        self.source.markup.pixel_map(&self.print, self.to_scale_map())
    }

    fn to_scale_map(&self) -> PixelMap {
        PixelMap::from_scale(self.ppi.scale())
    }

    fn convert_error(&self, error: Error) -> Cause {
        let used = self.ppi.x.midpoint(self.ppi.y);
        match error {
            Error::WrongScale { factor } => Cause::WrongScale { used, estimate: used * factor },
            Error::NoRidges => Cause::NoRidges,
            other => Cause::Extraction(other),
        }
    }
}
