//! A template with the coordinate system and the markup of its file.

use ridgepair_core::PixelMap;
use serde::{Deserialize, Serialize};

use crate::markup::Markup;
use crate::template::Template;

/// A template, and the data of its file that searching and reporting need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extracted {
    /// The template.
    pub template: Template,
    /// The map from the file's pixels to the template's.
    pub pixel_map: PixelMap,
    /// The file's markup, of which a search uses the rotation limit and the fingers.
    pub markup: Markup,
}

impl From<Template> for Extracted {
    /// Without a file, coordinates are pixels at 500 ppi.
    fn from(template: Template) -> Self {
        Self { template, pixel_map: PixelMap::IDENTITY, markup: Markup::default() }
    }
}
