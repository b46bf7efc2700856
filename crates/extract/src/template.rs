//! Quantised features, in the form that is stored.

use ndarray::Array2;
use ridgepair_core::{Complex32, Error, Features, Grid, Minutia, Ridges};
use serde::{Deserialize, Serialize};

use crate::byte_arrays;
use crate::index_code::IndexCode;

/// The first byte of a stored template.
const VERSION: u8 = 1;
/// Descriptor values are small, so they are scaled by this to use the range of a byte.
const DESCRIPTOR_GAIN: f32 = 2.0;

/// A print's features at one byte for each value, with the id of the extractor that made them.
///
/// Every comparison starts from templates, so a stored print scores exactly as a fresh one does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    #[serde(rename = "stamp")]
    extractor_id: String,
    #[serde(with = "byte_arrays::grid")]
    map: Grid<i8>,
    orientation: Grid<[i8; 2]>,
    model_orientation: Grid<[i8; 2]>,
    #[serde(with = "byte_arrays::grid")]
    quality: Grid<i8>,
    minutiae: Vec<Minutia>,
    #[serde(rename = "fillers")]
    virtual_minutiae: Vec<Minutia>,
    #[serde(rename = "sketch")]
    index_code: IndexCode,
    #[serde(with = "byte_arrays::array")]
    descriptors: Array2<i8>,
}

fn quantize(value: f32) -> i8 {
    (value * 127.0 + 0.5f32.copysign(value)) as i8
}

fn dequantize(byte: i8) -> f32 {
    f32::from(byte) * (1.0 / 127.0)
}

impl Template {
    /// Quantises `features`, which the extractor with `extractor_id` made.
    pub fn new(features: &Features, extractor_id: &str) -> Self {
        let quantize_field = |field: &Grid<Complex32>| {
            field.map(|vector| [quantize(vector.re), quantize(vector.im)])
        };
        Self {
            extractor_id: extractor_id.to_owned(),
            map: features.ridges.map.map(|&value| quantize(value)),
            orientation: quantize_field(&features.ridges.orientation),
            model_orientation: quantize_field(&features.model_orientation),
            quality: features.ridges.quality.map(|&value| quantize(value)),
            minutiae: features.minutiae.clone(),
            virtual_minutiae: features.virtual_minutiae.clone(),
            index_code: IndexCode::from_features(features),
            descriptors: features.descriptors.mapv(|value| quantize(value * DESCRIPTOR_GAIN)),
        }
    }

    /// The dequantised features.
    pub fn features(&self) -> Features {
        let dequantize_field = |field: &Grid<[i8; 2]>| {
            field.map(|&[re, im]| Complex32::new(dequantize(re), dequantize(im)))
        };
        Features {
            ridges: Ridges {
                map: self.map.map(|&byte| dequantize(byte)),
                orientation: dequantize_field(&self.orientation),
                quality: self.quality.map(|&byte| dequantize(byte)),
            },
            model_orientation: dequantize_field(&self.model_orientation),
            minutiae: self.minutiae.clone(),
            virtual_minutiae: self.virtual_minutiae.clone(),
            descriptors: self.descriptors.mapv(|byte| dequantize(byte) / DESCRIPTOR_GAIN),
        }
    }

    /// The [id](crate::Extractor::id) of the extractor that made it.
    pub fn extractor_id(&self) -> &str {
        &self.extractor_id
    }

    /// Fails with [`Error::ExtractorMismatch`] unless its extractor id is `expected`.
    pub fn check_extractor_id(&self, expected: &str) -> Result<(), Error> {
        if self.extractor_id == expected {
            return Ok(());
        }
        Err(Error::ExtractorMismatch {
            expected: expected.to_owned(),
            actual: self.extractor_id.clone(),
        })
    }

    /// The minutiae, in descending order of reliability.
    pub fn minutiae(&self) -> &[Minutia] {
        &self.minutiae
    }

    /// The part that the first stage of a search reads.
    pub fn index_code(&self) -> &IndexCode {
        &self.index_code
    }

    /// Versioned bytes, for a gallery or a database of your own.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Serialising plain data to a vector cannot fail.
        postcard::to_vec(&(VERSION, self)).unwrap_or_default()
    }

    /// Reads what [`Template::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let [VERSION, body @ ..] = bytes else { return Err(Error::InvalidTemplate) };
        postcard::from_bytes(body).ok().filter(Self::is_valid).ok_or(Error::InvalidTemplate)
    }

    fn is_valid(&self) -> bool {
        fn is_valid_grid<T>(grid: &Grid<T>, step: usize) -> bool {
            grid.step == step as f32 && !grid.values.is_empty() && grid.origin.is_valid()
        }
        is_valid_grid(&self.map, Ridges::MAP_STEP)
            && is_valid_grid(&self.quality, Ridges::FIELD_STEP)
            && self.orientation.has_same_layout(&self.quality)
            && is_valid_grid(&self.model_orientation, Ridges::FIELD_STEP)
            && self.descriptors.nrows() == self.minutiae.len() + self.virtual_minutiae.len()
            && self.minutiae.iter().chain(&self.virtual_minutiae).all(Minutia::is_finite)
    }
}
