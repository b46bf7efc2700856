//! A fingerprint image at the working resolution.

use image::{GrayImage, Luma};
use ndarray::{Array2, ArrayView2};

/// The resolution of every [`Print`], in pixels per inch. Ridges are then about 9 px apart.
pub const PPI: f32 = 500.0;

/// Returns [`PPI`] if `ppi` is within 1% of it, and otherwise `ppi`.
///
/// Scanners are certified to 1%, and resampling by less would only blur.
pub fn snap_to_working(ppi: f32) -> f32 {
    if (ppi - PPI).abs() <= PPI / 100.0 { PPI } else { ppi }
}

/// A grey image at [`PPI`], indexed `[y, x]`, from 0 (black) to 1 (white).
#[derive(Clone, Debug, PartialEq)]
pub struct Print {
    pixels: Array2<f32>,
}

/// An invalid image.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PrintError {
    /// There are no pixels.
    #[error("the image has no pixels")]
    Empty,
    /// There are more than [`Print::MAX_PIXELS`].
    #[error(
        "the image is {width}×{height} at 500 ppi, over the limit of {} pixels",
        Print::MAX_PIXELS
    )]
    TooLarge {
        /// Columns.
        width: usize,
        /// Rows.
        height: usize,
    },
    /// A pixel is not a number from 0 to 1.
    #[error("pixels must be from 0 to 1, but one is {0}")]
    OutOfRange(f32),
}

impl Print {
    /// The maximum pixel count, which exceeds an A4 page.
    pub const MAX_PIXELS: usize = 25_000_000;

    /// Checks that a print of this size is allowed, so that callers can reject it before allocating.
    pub fn check_size(width: usize, height: usize) -> Result<(), PrintError> {
        match width.saturating_mul(height) {
            0 => Err(PrintError::Empty),
            1..=Self::MAX_PIXELS => Ok(()),
            _ => Err(PrintError::TooLarge { width, height }),
        }
    }

    /// Wraps pixels that are already at [`PPI`].
    pub fn new(pixels: Array2<f32>) -> Result<Self, PrintError> {
        Self::check_size(pixels.ncols(), pixels.nrows())?;
        if let Some(&invalid) = pixels.iter().find(|value| !(0.0..=1.0).contains(*value)) {
            return Err(PrintError::OutOfRange(invalid));
        }
        let pixels = if pixels.is_standard_layout() {
            pixels
        } else {
            pixels.as_standard_layout().into_owned()
        };
        Ok(Self { pixels })
    }

    /// The pixels, row by row.
    pub fn pixels(&self) -> ArrayView2<'_, f32> {
        self.pixels.view()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.pixels.ncols()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.pixels.nrows()
    }
}

impl TryFrom<ArrayView2<'_, u8>> for Print {
    type Error = PrintError;

    /// Converts 8-bit pixels that are already at [`PPI`].
    fn try_from(pixels: ArrayView2<u8>) -> Result<Self, PrintError> {
        Self::check_size(pixels.ncols(), pixels.nrows())?;
        Self::new(pixels.mapv(|level| f32::from(level) / 255.0))
    }
}

impl TryFrom<Array2<u8>> for Print {
    type Error = PrintError;

    fn try_from(pixels: Array2<u8>) -> Result<Self, PrintError> {
        pixels.view().try_into()
    }
}

impl TryFrom<&GrayImage> for Print {
    type Error = PrintError;

    /// Converts an image that is already at [`PPI`].
    fn try_from(image: &GrayImage) -> Result<Self, PrintError> {
        let shape = (image.height() as usize, image.width() as usize);
        ArrayView2::from_shape(shape, image.as_raw()).map_err(|_| PrintError::Empty)?.try_into()
    }
}

impl TryFrom<GrayImage> for Print {
    type Error = PrintError;

    fn try_from(image: GrayImage) -> Result<Self, PrintError> {
        (&image).try_into()
    }
}

impl From<&Print> for GrayImage {
    fn from(print: &Print) -> Self {
        Self::from_fn(print.width() as u32, print.height() as u32, |x, y| {
            Luma([(print.pixels[[y as usize, x as usize]] * 255.0).round() as u8])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::array;

    #[test]
    fn eight_bit_images_convert_row_by_row() {
        let image = GrayImage::from_raw(3, 2, vec![0, 51, 102, 153, 204, 255]).unwrap();
        let print = Print::try_from(&image).unwrap();
        assert_eq!(print.pixels(), array![[0.0, 0.2, 0.4], [0.6, 0.8, 1.0]]);
        assert_eq!(Print::try_from(array![[0u8, 51, 102], [153, 204, 255]]).unwrap(), print);
        assert_eq!(GrayImage::from(&print), image);
        assert_eq!(Print::try_from(GrayImage::new(0, 3)), Err(PrintError::Empty));
    }

    #[test]
    fn invalid_pixels_are_rejected() {
        assert_eq!(Print::new(Array2::zeros((0, 4))), Err(PrintError::Empty));
        assert_eq!(Print::new(array![[0.0, 255.0]]), Err(PrintError::OutOfRange(255.0)));
        assert!(Print::new(array![[f32::NAN]]).is_err());
    }
}
