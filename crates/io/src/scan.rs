//! A decoded image, and its rescaling to the working resolution.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::F32;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use ndarray::{Array2, ArrayView2};
use ridgepair_core::{PPI, Print, snap_to_working};

use crate::limits::check_pixels;
use crate::{Error, Resolution};

/// A grey image at the resolution it was made at.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// Indexed `[y, x]`, from 0 (black) to 1 (white).
    pub pixels: Array2<f32>,
    /// The resolution that the file states, if it is believable.
    pub ppi: Option<Resolution>,
}

impl Scan {
    /// Rescales to 500 ppi, taking the pixels to be at `ppi` whatever [`Scan::ppi`] says.
    ///
    /// Within 1% of 500 ppi the pixels are kept as they are.
    pub fn to_print(&self, ppi: Resolution) -> Result<Print, Error> {
        let (rows, columns) = self.pixels.dim();
        check_pixels(columns, rows)?;
        let (width, height) = (rescaled_length(columns, ppi.x)?, rescaled_length(rows, ppi.y)?);
        Print::check_size(width, height)?;
        let pixels = if (width, height) == (columns, rows) {
            self.pixels.clone()
        } else {
            resize(self.pixels.view(), width, height)?
        };
        Ok(Print::new(pixels)?)
    }
}

fn rescaled_length(length: usize, ppi: f32) -> Result<usize, Error> {
    if !Resolution::USABLE.contains(&ppi) {
        return Err(Error::BadResolution(ppi));
    }
    let scale = f64::from(PPI) / f64::from(snap_to_working(ppi));
    Ok(((length as f64 * scale).round() as usize).max(1))
}

/// Both sizes have been checked, so they fit in `u32`.
fn resize(pixels: ArrayView2<f32>, width: usize, height: usize) -> Result<Array2<f32>, Error> {
    let samples: Vec<F32> = pixels.iter().map(|&value| F32::new(value)).collect();
    let source = TypedImageRef::new(pixels.ncols() as u32, pixels.nrows() as u32, &samples)
        .map_err(Error::conversion)?;
    let mut target = TypedImage::<F32>::new(width as u32, height as u32);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Lanczos3));
    Resizer::new().resize_typed(&source, &mut target, &options).map_err(Error::conversion)?;
    // Lanczos overshoots at edges.
    let values = target.pixels().iter().map(|pixel| pixel.0.clamp(0.0, 1.0)).collect();
    Array2::from_shape_vec((height, width), values).map_err(Error::conversion)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ridgepair_core::PrintError;
    use std::f32::consts::TAU;

    fn scan(height: usize, width: usize, value: impl Fn(f32, f32) -> f32) -> Scan {
        let pixels = Array2::from_shape_fn((height, width), |(y, x)| value(x as f32, y as f32));
        Scan { pixels, ppi: None }
    }

    #[test]
    fn ridges_keep_their_place_and_contrast() {
        // Distances are in pixels at 500 ppi, from the image's corner.
        let ridges = |x: f32, y: f32| 0.5 + 0.4 * (TAU * (0.8 * x + 0.6 * y) / 9.0).sin();
        for (x_ppi, y_ppi) in [(1000.0, 1000.0), (400.0, 400.0), (1000.0, 500.0)] {
            let (x_step, y_step) = (PPI / x_ppi, PPI / y_ppi);
            let source = scan((40.0 / y_step) as usize, (60.0 / x_step) as usize, |x, y| {
                ridges((x + 0.5) * x_step, (y + 0.5) * y_step)
            });
            let print = source.to_print(Resolution { x: x_ppi, y: y_ppi }).unwrap();
            assert_eq!((print.width(), print.height()), (60, 40));
            for (x, y) in (5..55).flat_map(|x| (5..35).map(move |y| (x, y))) {
                let expected = ridges(x as f32 + 0.5, y as f32 + 0.5);
                assert!((print.pixels()[[y, x]] - expected).abs() < 0.02, "{x_ppi} {x} {y}");
            }
        }
    }

    #[test]
    fn detail_too_fine_for_500_ppi_does_not_alias() {
        let fine = scan(8, 160, |x, _| 0.5 + 0.5 * (TAU * x / 4.4).sin());
        let print = fine.to_print(Resolution::square(2000.0)).unwrap();
        assert!((4..36).all(|x| (print.pixels()[[0, x]] - 0.5).abs() < 0.01));
    }

    #[test]
    fn near_500_ppi_the_pixels_are_untouched() {
        let source = scan(300, 300, |x, y| (x + y) % 2.0);
        assert_eq!(source.to_print(Resolution::square(504.0)).unwrap().pixels(), source.pixels);
    }

    #[test]
    fn bad_resolutions_and_sizes_are_refused() {
        let source = scan(1001, 1000, |_, _| 0.0);
        for ppi in [f32::NAN, f32::INFINITY, 0.0, -500.0, 72.0, 1e9] {
            let result = source.to_print(Resolution { x: 500.0, y: ppi });
            assert!(matches!(result, Err(Error::BadResolution(_))), "{ppi}");
        }
        let enlarged = source.to_print(Resolution::square(100.0));
        assert!(matches!(enlarged, Err(Error::Print(PrintError::TooLarge { .. }))));
        let empty = scan(0, 5, |_, _| 0.0).to_print(Resolution::square(1000.0));
        assert!(matches!(empty, Err(Error::Print(PrintError::Empty))));
    }
}
