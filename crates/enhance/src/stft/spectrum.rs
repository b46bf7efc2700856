//! Fourier transforms of overlapping windows.

use std::f32::consts::PI;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use ridgepair_core::Complex32;
use rustfft::{Fft, FftPlanner};

use super::config::StftConfig;

/// A frequency bin in the pass band.
pub(super) struct Bin {
    /// The index in a spectrum.
    pub index: usize,
    /// Cycles per pixel.
    pub frequency: f32,
    /// The doubled orientation of this wave's crests.
    pub doubled: Complex32,
}

/// Analysis and overlap-add synthesis of the window around each block.
pub(super) struct WindowedFft {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
    block_size: usize,
    margin: usize,
    analysis_window: Vec<f32>,
    /// Overlapping copies sum to the inverse transform's normalisation factor.
    synthesis_window: Vec<f32>,
    pub bins: Vec<Bin>,
}

impl WindowedFft {
    pub fn new(config: &StftConfig) -> Self {
        let StftConfig { block_size, margin, fft_size, periods, .. } = *config;
        let window_size = block_size + 2 * margin;
        let edge_distances =
            (0..window_size).map(|index| index.min(window_size - 1 - index) as f32 + 0.5);
        let to_frequency =
            |index: usize| ((index + fft_size / 2) % fft_size) as f32 / fft_size as f32 - 0.5;
        let bins = (0..fft_size * fft_size).filter_map(|index| {
            // `transform_2d` leaves the spectrum transposed.
            let wave =
                Complex32::new(to_frequency(index / fft_size), to_frequency(index % fft_size));
            let frequency = wave.norm();
            periods.contains(frequency.recip()).then(|| Bin {
                index,
                frequency,
                doubled: -wave * wave / wave.norm_sqr(),
            })
        });
        let mut planner = FftPlanner::new();
        Self {
            forward: planner.plan_fft_forward(fft_size),
            inverse: planner.plan_fft_inverse(fft_size),
            block_size,
            margin,
            analysis_window: (edge_distances.clone())
                .map(|distance| 0.5 - 0.5 * (PI * (distance / margin as f32).min(1.0)).cos())
                .collect(),
            synthesis_window: edge_distances
                .map(|distance| distance.min((2 * margin) as f32) / (2 * margin * fft_size) as f32)
                .collect(),
            bins: bins.collect(),
        }
    }

    /// The image coordinates of a window along one axis, which may be outside the image.
    fn get_coordinates(&self, block_index: usize) -> std::ops::Range<isize> {
        let start = (block_index * self.block_size) as isize - self.margin as isize;
        start..start + self.analysis_window.len() as isize
    }

    /// The spectrum of a block's darkness, with its mean removed.
    pub fn compute_spectrum(
        &self,
        pixels: ArrayView2<f32>,
        (row, column): (usize, usize),
    ) -> Vec<Complex32> {
        let (fft_size, window) = (self.forward.len(), &self.analysis_window);
        let clamp = |coordinate: isize, length: usize| (coordinate.max(0) as usize).min(length - 1);
        let mut spectrum = vec![Complex32::ZERO; fft_size * fft_size];
        let mut sum = 0.0;
        for ((line, y), y_weight) in
            spectrum.chunks_exact_mut(fft_size).zip(self.get_coordinates(row)).zip(window)
        {
            let source = pixels.row(clamp(y, pixels.nrows()));
            for ((value, x), x_weight) in
                line.iter_mut().zip(self.get_coordinates(column)).zip(window)
            {
                value.re = source[clamp(x, source.len())];
                sum += value.re * y_weight * x_weight;
            }
        }
        let mean = sum / window.iter().sum::<f32>().powi(2);
        for (line, y_weight) in spectrum.chunks_exact_mut(fft_size).zip(window) {
            for (value, x_weight) in line.iter_mut().zip(window) {
                value.re = (mean - value.re) * y_weight * x_weight;
            }
        }
        transform_2d(&*self.forward, &mut spectrum);
        spectrum
    }

    /// Adds the windowed inverse transform of `spectrum` to `image`.
    pub fn overlap_add(
        &self,
        image: &mut Array2<f32>,
        (row, column): (usize, usize),
        mut spectrum: Vec<Complex32>,
    ) {
        transform_2d(&*self.inverse, &mut spectrum);
        let (lines, window) = (spectrum.chunks_exact(self.inverse.len()), &self.synthesis_window);
        for ((line, y), y_weight) in lines.zip(self.get_coordinates(row)).zip(window) {
            for ((value, x), x_weight) in line.iter().zip(self.get_coordinates(column)).zip(window)
            {
                if let Some(pixel) = image.get_mut((y as usize, x as usize)) {
                    *pixel += value.re * y_weight * x_weight;
                }
            }
        }
    }
}

fn transform_2d(fft: &dyn Fft<f32>, values: &mut [Complex32]) {
    let size = fft.len();
    fft.process(values);
    for y in 0..size {
        (0..y).for_each(|x| values.swap(y * size + x, x * size + y));
    }
    fft.process(values);
}
