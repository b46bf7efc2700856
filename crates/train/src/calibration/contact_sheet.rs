//! Draws latents beside their ridge maps.

use ndarray::{Array2, s};
use ridgepair_core::{Grid, Point};

use crate::samples::GrayPixels;

const MAX_CELL_COUNT: usize = 24;
const COLUMN_COUNT: usize = 4;

pub(super) struct SheetCell<'a> {
    pub image: Option<&'a GrayPixels>,
    pub ridge_map: Option<&'a Grid<f32>>,
}

/// The first of `cells`, each as two squares of `size` pixels.
pub(super) fn draw_contact_sheet(cells: &[SheetCell], size: usize) -> Array2<f32> {
    let cells = &cells[..cells.len().min(MAX_CELL_COUNT)];
    let mut sheet =
        Array2::ones((cells.len().div_ceil(COLUMN_COUNT) * size, COLUMN_COUNT * 2 * size));
    for (index, SheetCell { image, ridge_map }) in cells.iter().enumerate() {
        let (top, left) = (index / COLUMN_COUNT * size, index % COLUMN_COUNT * 2 * size);
        let mut cell = sheet.slice_mut(s![top..top + size, left..left + 2 * size]);
        for ((y, x), level) in cell.indexed_iter_mut() {
            *level = match x.checked_sub(size) {
                None => image
                    .and_then(|image| image.get((y, x)))
                    .map_or(1.0, |&gray| f32::from(gray) / 255.0),
                Some(x) => {
                    0.5 - 0.5
                        * ridge_map.map_or(0.0, |map| map.sample(Point::new(x as f32, y as f32)))
                }
            };
        }
    }
    sheet
}
