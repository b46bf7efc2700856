//! How calls fail.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ridgepair::Error;
use ridgepair::files::{Cause, FileError};

/// The outcome of a call. `rp_last_error` has the details.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RpStatus {
    /// It was done.
    Ok,
    /// A pointer is null, text is not UTF-8, or an image lacks its path, data or id.
    BadArgument,
    /// A file, a template or a model cannot be read or used.
    BadInput,
    /// The image has no usable ridges. This says nothing about any mate.
    NoRidges,
    /// The ridges' spacing contradicts the resolution.
    WrongScale,
    /// The id names another print in the gallery.
    Conflict,
    /// The gallery cannot be opened, read or written.
    Gallery,
    /// A fault in the library.
    Internal,
}

pub(crate) struct Failure(pub RpStatus, pub String);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status =
            if matches!(error, Error::Storage(_)) { RpStatus::Gallery } else { RpStatus::BadInput };
        Self(status, error.to_string())
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        let status = match error.cause {
            Cause::NoRidges => RpStatus::NoRidges,
            Cause::WrongScale { .. } => RpStatus::WrongScale,
            Cause::Conflict(_) => RpStatus::Conflict,
            _ => RpStatus::BadInput,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// C text cannot hold a NUL, so one is escaped.
pub(crate) fn to_c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Runs the body of a call, so that no panic leaves it.
pub(crate) fn catch_failure(body: impl FnOnce() -> Result<(), Failure>) -> RpStatus {
    let panicked = |_| Err(Failure(RpStatus::Internal, "ridgepair panicked".to_owned()));
    match catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(panicked) {
        Ok(()) => RpStatus::Ok,
        Err(Failure(status, message)) => {
            // The storage is gone if the thread is ending.
            let _ = LAST_ERROR.try_with(|last| last.replace(to_c_string(&message)));
            status
        }
    }
}

/// The message of this thread's latest failure. It is valid until the thread's next one.
#[unsafe(no_mangle)]
pub extern "C" fn rp_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(catch_failure(|| panic!("on purpose")), RpStatus::Internal);
        assert_eq!(LAST_ERROR.with_borrow(Clone::clone), c"ridgepair panicked".to_owned());
    }
}
