//! Connected components of a block mask.

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};
use ndarray::ArrayView2;

/// The `(row, column)` indices of each 4-connected component of the values above `threshold`.
pub(crate) fn find_components(values: ArrayView2<f32>, threshold: f32) -> Vec<Vec<(usize, usize)>> {
    // One more background column, since `connected_components` needs more pixels than labels.
    let image = GrayImage::from_fn(values.ncols() as u32 + 1, values.nrows() as u32, |x, y| {
        Luma([values.get((y as usize, x as usize)).is_some_and(|&value| value > threshold).into()])
    });
    let labels = connected_components(&image, Connectivity::Four, Luma([0]));
    let mut components = vec![Vec::new(); labels.iter().max().map_or(0, |&max| max as usize)];
    for (x, y, &Luma([label])) in labels.enumerate_pixels().filter(|pixel| pixel.2[0] > 0) {
        components[label as usize - 1].push((y as usize, x as usize));
    }
    components
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    #[test]
    fn diagonal_neighbours_are_separate_components() {
        let values = array![[1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]];
        assert_eq!(
            find_components(values.view(), 0.5),
            [vec![(0, 0), (1, 0)], vec![(0, 2), (1, 2)], vec![(2, 1)]]
        );
        assert_eq!(find_components(array![[1.0]].view(), 0.5), [[(0, 0)]]);
        assert!(find_components(Array2::zeros((0, 3)).view(), 0.5).is_empty());
    }
}
