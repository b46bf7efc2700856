//! Stacks two aligned prints into one tensor, and cuts the paper's patches and macro-patches.
//!
//! [`build_fit`] and [`build_oft`] take two aligned arrays. Tensors are
//! `[order, row, column, channel]`: order 0 has the probe's channels first, and order 1 the
//! reference's. [`extract_patches`] cuts them at any [`PatchConfig`].
//!
//! ```
//! use ndarray::Array2;
//! use ridgepair_patch::{PatchConfig, build_fit, extract_patches};
//!
//! let (probe, reference) = (Array2::zeros((100, 120)), Array2::ones((100, 120)));
//! let tensor = build_fit(probe.view(), reference.view())?;
//! let config = PatchConfig { size: 50, stride: 25, macro_spacing: 0 };
//! let patches = extract_patches(tensor.view(), &config)?;
//! assert_eq!(patches.dim(), (3 * 3, 1, 2, 50, 50, 2));
//! # Ok::<(), ridgepair_core::Error>(())
//! ```
//!
//! The pipeline does not cut patches: its networks run once over a [`TensorFrame`], which gives one
//! output for each window of their [`PatchSpec`].

mod frame;
mod gate;
mod patches;
mod spec;
mod tensor;

pub use frame::TensorFrame;
pub use gate::{GateConfig, apply_quality_gate, compute_window_means};
pub use patches::{PatchConfig, extract_patches};
pub use spec::{InvalidPatchSpec, PatchLayout, PatchSpec, TensorKind, WINDOW_STRIDE};
pub use tensor::{build_fit, build_oft, sample_fit, sample_oft};
