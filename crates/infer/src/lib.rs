//! Runs frozen convolutional networks near the processor's peak rate.
//!
//! General frameworks reach a fraction of that rate on networks as narrow as ours, and are slow to
//! compile. Here one SIMD kernel, chosen at run time, does all the arithmetic; bias, skip
//! connection, ReLU and pooling are applied while a band of rows is still in the cache. Tensors are
//! `[image, row, column, channel]`. The crate knows no architecture: a [`Network`] is a list of
//! layers. The Cargo feature `backward` adds each layer's gradients, for training.
//!
//! ```
//! use ndarray::Array4;
//! use ridgepair_infer::{Layer, LayerSpec, Network};
//!
//! let sum_of_nine = Layer::new(LayerSpec::convolution(3, 1, 1), vec![1.0; 9], vec![0.0])?;
//! let network = Network::new(vec![sum_of_nine])?;
//! let outputs = network.run(Array4::ones((1, 4, 4, 1)).view())?;
//! assert_eq!(outputs[0], Array4::from_elem((1, 2, 2, 1), 9.0));
//! # Ok::<(), ridgepair_infer::Error>(())
//! ```

#[cfg(feature = "backward")]
mod backward;
mod band;
mod file;
mod kernel;
mod layer;
mod network;
mod spec;
mod winograd;

#[cfg(feature = "backward")]
pub use backward::{Gradients, max_pool, max_pool_gradient};
pub use file::{FORMAT_VERSION, ModelFile};
pub use layer::Layer;
pub use network::Network;
pub use spec::{Activation, LayerSpec, Resample, network_outputs};

/// Why a network cannot be built, read or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Layers, weights or inputs do not fit together.
    #[error("{0}")]
    Shape(String),
    /// The bytes are not a model.
    #[error("not a ridgepair model: {0}")]
    Malformed(String),
    /// The model was written by a later release.
    #[error(
        "the model has format {0}, and this release reads up to {FORMAT_VERSION}: upgrade ridgepair"
    )]
    NewerFormat(u32),
}

impl From<ndarray::ShapeError> for Error {
    fn from(error: ndarray::ShapeError) -> Self {
        Self::Shape(error.to_string())
    }
}
