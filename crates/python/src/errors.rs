//! Conversion of the library's errors to the package's exceptions.

use pyo3::PyErr;
use ridgepair::Error;
use ridgepair::files::{Cause, FileError, ReadError};

pyo3::import_exception!(ridgepair.errors, InputError);
pyo3::import_exception!(ridgepair.errors, NoRidgesError);
pyo3::import_exception!(ridgepair.errors, WrongScaleError);
pyo3::import_exception!(ridgepair.errors, GalleryError);
pyo3::import_exception!(ridgepair.errors, StageError);

/// An exception that a Python stage raised is raised again unchanged.
pub fn convert_error(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        Error::NoRidges => NoRidgesError::new_err(message),
        Error::Storage(_) => GalleryError::new_err(message),
        Error::InvalidStageOutput { .. } => StageError::new_err(message),
        Error::Stage(cause) => {
            cause.downcast().map_or_else(|_| StageError::new_err(message), |exception| *exception)
        }
        _ => InputError::new_err(message),
    }
}

pub fn create_input_error(cause: impl ToString) -> PyErr {
    InputError::new_err(cause.to_string())
}

pub fn convert_file_error(error: FileError) -> PyErr {
    let message = error.to_string();
    match error.cause {
        Cause::NoRidges => NoRidgesError::new_err(message),
        Cause::WrongScale { .. } => WrongScaleError::new_err(message),
        Cause::Extraction(error @ (Error::Stage(_) | Error::InvalidStageOutput { .. })) => {
            convert_error(error)
        }
        Cause::Unreadable(ReadError::Unreadable(cause)) => {
            std::io::Error::new(cause.kind(), message).into()
        }
        _ => create_input_error(message),
    }
}
