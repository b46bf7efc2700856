//! Quality as the coherence of gradients.

use ndarray::Array2;
use ridgepair_core::Print;
use ridgepair_signal::{StructureTensor, convolve_separable};

/// The coherence above which the paper calls a reference's quality good.
pub const GOOD_COHERENCE: f32 = 0.9;

/// The coherence of the gradients in the 17×17 window around each pixel, from 0 to 1.
pub fn compute_coherence(print: &Print) -> Array2<f32> {
    const WINDOW: [f32; 17] = [1.0; 17];
    StructureTensor::new(print.pixels(), |plane| convolve_separable(plane, &WINDOW, &WINDOW))
        .coherent_orientation()
        .mapv(|vector| vector.norm_sqr().sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_centre_coherence(image: fn(f32, f32) -> f32) -> f32 {
        let pixels =
            Array2::from_shape_fn((41, 41), |(y, x)| 0.5 + 0.2 * image(x as f32, y as f32));
        compute_coherence(&Print::new(pixels).unwrap())[[20, 20]]
    }

    #[test]
    fn stripes_are_coherent_and_plaid_and_blank_are_not() {
        assert!(compute_centre_coherence(|x, y| (0.5 * x + 0.4 * y).sin()) > 0.99);
        assert!(compute_centre_coherence(|x, y| (0.74 * x).sin() + (0.74 * y).sin()) < 0.05);
        assert_eq!(compute_centre_coherence(|_, _| 0.0), 0.0);
    }
}
