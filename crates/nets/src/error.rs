//! The crate's error type.

use std::ops::RangeInclusive;

/// A failure to build or run a network.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A config field has an unsupported value.
    #[error("invalid network config: {field} must be {expected}, but is {actual}")]
    InvalidConfig {
        /// The field's name.
        field: &'static str,
        /// The constraint on it.
        expected: String,
        /// Its value.
        actual: usize,
    },
    /// The input's shape does not match the layers.
    #[error("layer {layer} cannot process an input of shape {shape:?}: {reason}")]
    InputShape {
        /// The index of the first layer that fails.
        layer: usize,
        /// The network input's `[images, rows, columns, channels]`.
        shape: [usize; 4],
        /// The mismatch.
        reason: String,
    },
    /// The target of [`expand_network`](crate::expand_network) lacks layers or channels of the source.
    #[error("the target network must contain every source layer, with at least as many channels")]
    IncompatibleExpansion,
    /// `ridgepair-infer` rejected the layers, weights or input.
    #[error(transparent)]
    Network(#[from] ridgepair_infer::Error),
}

impl From<ndarray::ShapeError> for Error {
    fn from(error: ndarray::ShapeError) -> Self {
        Self::Network(error.into())
    }
}

pub(crate) fn check_range(
    field: &'static str,
    actual: usize,
    range: RangeInclusive<usize>,
) -> Result<(), Error> {
    if range.contains(&actual) {
        return Ok(());
    }
    let expected = format!("from {} to {}", range.start(), range.end());
    Err(Error::InvalidConfig { field, expected, actual })
}

pub(crate) fn check_multiple(
    field: &'static str,
    actual: usize,
    factor: usize,
) -> Result<(), Error> {
    if actual.is_multiple_of(factor) {
        return Ok(());
    }
    Err(Error::InvalidConfig { field, expected: format!("a multiple of {factor}"), actual })
}
