//! The errors that the stages share.

use crate::{InvalidConfig, Point, Preset, PrintError};

/// The error of a replaceable stage or of a storage backend, whose type the pipeline cannot know.
pub type StageError = Box<dyn std::error::Error + Send + Sync>;

/// An array or a value with a wrong shape, a wrong range or a NaN.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidData(pub String);

impl InvalidData {
    /// Fails with the result of `describe` unless `condition` holds.
    pub fn ensure(condition: bool, describe: impl FnOnce() -> String) -> Result<(), Self> {
        if condition { Ok(()) } else { Err(Self(describe())) }
    }

    /// Reports this as the output of `stage`.
    pub fn in_stage(self, stage: &'static str) -> Error {
        Error::InvalidStageOutput { stage, cause: self }
    }
}

/// Markup that does not fit its image.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MarkupError {
    /// The region contains no pixel.
    #[error("the region covers none of the image")]
    EmptyRegion,
    /// A minutia is outside the image, or has a value that is not finite.
    #[error("the marked minutia at ({:.0}, {:.0}) is not in the image", .0.x, .0.y)]
    MinutiaOutOfBounds(Point),
    /// There are too many minutiae.
    #[error("{count} minutiae are marked, over the limit of {limit}")]
    TooManyMinutiae {
        /// The number of marked minutiae.
        count: usize,
        /// The maximum number.
        limit: usize,
    },
}

/// A failure of extraction, comparison, search or model loading.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The image has too little ridge area to search. This says nothing about any mate.
    #[error("no usable ridges were found")]
    NoRidges,
    /// The ridge period contradicts the resolution at which the image was read.
    #[error(
        "the ridges are spaced as if the image had about {factor:.1} times the resolution that it was read at"
    )]
    WrongScale {
        /// The estimated resolution divided by the assumed one.
        factor: f32,
    },
    /// The markup does not fit the print.
    #[error(transparent)]
    Markup(#[from] MarkupError),
    /// The image is invalid.
    #[error(transparent)]
    Print(#[from] PrintError),
    /// An argument has a wrong shape, a wrong range or a NaN.
    #[error("invalid input: {0}")]
    InvalidInput(InvalidData),
    /// A configuration parameter is invalid.
    #[error(transparent)]
    InvalidConfig(#[from] InvalidConfig),
    /// A replaceable stage returned an error.
    #[error(transparent)]
    Stage(StageError),
    /// A replaceable stage returned a wrong shape, a wrong range or a NaN.
    #[error("invalid output of the {stage} stage: {cause}")]
    InvalidStageOutput {
        /// The stage, such as `enhancer`.
        stage: &'static str,
        /// The violated constraint.
        cause: InvalidData,
    },
    /// A model file cannot be read, or one of its networks is missing or has a wrong shape.
    #[error(transparent)]
    Model(StageError),
    /// The model does not contain this preset.
    #[error("the model does not contain the {:?} pipeline", .0.name())]
    MissingPreset(Preset),
    /// The bytes are not a template that this release reads.
    #[error("the template is damaged or has an unsupported version")]
    InvalidTemplate,
    /// A template was made by another extractor than the pipeline's.
    #[error(
        "template extractor id {actual:?} does not match the pipeline's {expected:?}; extract the template again"
    )]
    ExtractorMismatch {
        /// The id of the pipeline's extractor.
        expected: String,
        /// The id in the template.
        actual: String,
    },
    /// The progress callback cancelled the operation.
    #[error("the operation was cancelled")]
    Cancelled,
    /// The storage behind a collection of references failed. Downcast it for the cause.
    #[error(transparent)]
    Storage(StageError),
}

impl Error {
    /// Converts a stage's error. A boxed [`Error`] keeps its variant.
    pub fn from_stage(error: StageError) -> Self {
        error.downcast().map_or_else(Self::Stage, |error| *error)
    }

    /// Wraps the cause of a failure to read or build a model.
    pub fn from_model(error: impl Into<StageError>) -> Self {
        Self::Model(error.into())
    }
}

impl From<InvalidData> for Error {
    fn from(cause: InvalidData) -> Self {
        Self::InvalidInput(cause)
    }
}
