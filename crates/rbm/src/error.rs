/// Why a machine could not be fitted, loaded or evaluated.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A slice has the wrong length.
    #[error("expected {expected} {what}, found {found}")]
    Length {
        /// What was counted.
        what: &'static str,
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// An input is NaN, infinite, or so large that the result overflows.
    #[error("an input is not a number, infinite or too large")]
    NotFinite,
    /// A named input is not among the features.
    #[error("the RBM input {name:?} is missing; the available features are {available:?}")]
    MissingInput {
        /// The input's name.
        name: String,
        /// The names of the features that were given.
        available: Vec<String>,
    },
    /// The training pairs are all of one class.
    #[error("training needs both mated and non-mated pairs")]
    OneClass,
    /// A training setting is out of range.
    #[error("cannot train: {0}")]
    Setting(&'static str),
    /// Training produced parameters that are not finite.
    #[error("training diverged; lower the learning rate")]
    Diverged,
    /// Stored or supplied parameters do not describe a machine.
    #[error("invalid RBM: {0}")]
    Malformed(&'static str),
}

impl Error {
    pub(crate) fn check_length(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }
}
