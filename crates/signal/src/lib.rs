//! Image processing that ridgepair's components share: filters, resampling, the structure tensor
//! and the ridge signal.
//!
//! Planes are `f32` arrays indexed `[y, x]`. Filters replicate the edge pixels.
//!
//! ```
//! use ndarray::Array2;
//!
//! // Vertical ridges with a period of 4.5 samples have a signal of constant amplitude.
//! let wave = |(_, x)| (x as f32 * std::f32::consts::TAU / 4.5).cos();
//! let signal = ridgepair_signal::compute_phasors(Array2::from_shape_fn((20, 20), wave).view());
//! assert!((signal[[10, 7]].amplitude() - 1.0).abs() < 0.05);
//! ```

mod blur;
mod frequency;
mod gradient;
mod resample;
mod ridge_signal;
mod smoothstep;
mod zero;

pub use blur::{
    convolve_channels, convolve_separable, gaussian_blur, gaussian_blur_complex, gaussian_kernel,
};
pub use frequency::{NOMINAL_WAVENUMBER, estimate_ridge_period, estimate_wavenumbers};
pub use gradient::{StructureTensor, estimate_block_orientation, map_gradients};
pub use resample::{downsample_mean, downsample_to_grid, to_half_resolution, upsample_bilinear};
pub use ridge_signal::{compute_phasors, compute_ridge_signal, normalize_amplitude};
pub use smoothstep::{smoothstep, smoothstep_over};
pub use zero::{Zero, find_zero_in_cell};
