//! The crate's error type.

use std::path::{Path, PathBuf};

use ridgepair_core::StageError;

/// A failure of training.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, parsed or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file's path.
        path: PathBuf,
        /// The underlying error.
        cause: StageError,
    },
    /// The recipe is invalid.
    #[error("invalid recipe: {0}")]
    InvalidConfig(String),
    /// The corpus yields too few examples for a stage.
    #[error("insufficient training data: {0}")]
    InsufficientData(String),
    /// A stage needs the result of one that has not run.
    #[error("the {0} stage has no result: run it first, or start from a model that has it")]
    MissingStage(String),
    /// A checkpoint's config hash differs from the job's.
    #[error(
        "{}: the checkpoint was made with another recipe or other data: delete it, or use another output directory",
        .0.display()
    )]
    CheckpointMismatch(PathBuf),
    /// The loss became infinite or NaN.
    #[error("{job} diverged at step {step}: lower its learning_rate")]
    Diverged {
        /// The job's name.
        job: String,
        /// The index of the step.
        step: usize,
    },
    /// A pipeline stage failed.
    #[error(transparent)]
    Stage(#[from] StageError),
    /// Extraction, matching or search failed.
    #[error(transparent)]
    Pipeline(#[from] ridgepair::Error),
    /// A pipeline parameter is invalid.
    #[error(transparent)]
    PipelineConfig(#[from] ridgepair::InvalidConfig),
    /// The RBM could not be fitted or evaluated.
    #[error("the RBM failed: {0}")]
    Fusion(#[from] ridgepair_rbm::Error),
    /// A frozen network could not be built, read or run.
    #[error(transparent)]
    Network(#[from] ridgepair_infer::Error),
    /// A trainable network could not be built or run.
    #[error(transparent)]
    Architecture(#[from] ridgepair_nets::Error),
    /// An array has an unexpected shape.
    #[error(transparent)]
    Shape(#[from] ndarray::ShapeError),
    /// A simulated print is invalid.
    #[error(transparent)]
    Print(#[from] ridgepair_core::PrintError),
}

/// Converts an error to [`Error::File`].
pub(crate) trait WithPath<T> {
    fn with_path(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<StageError>> WithPath<T> for Result<T, E> {
    fn with_path(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::File { path: path.to_owned(), cause: cause.into() })
    }
}
