//! Errors of model fitting.

use ridgepair_core::{InvalidConfig, InvalidData};

/// A failure to fit a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Every block has zero weight.
    #[error("the orientation field has no foreground block")]
    EmptyField,
    /// A parameter is invalid.
    #[error(transparent)]
    InvalidConfig(#[from] InvalidConfig),
    /// The angles or the mask have a wrong shape or a NaN.
    #[error(transparent)]
    InvalidInput(#[from] InvalidData),
    /// The normal equations are singular or not finite.
    #[error("the normal equations of the orientation field are singular or not finite")]
    Unsolvable,
}
