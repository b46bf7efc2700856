//! C's pointers as Rust's values. A null one is an error, and never followed.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::status::{Failure, RpStatus};

pub(crate) fn create_argument_error(cause: &str) -> Failure {
    Failure(RpStatus::BadArgument, cause.to_owned())
}

pub(crate) fn require_pointer<T>(pointer: Option<T>) -> Result<T, Failure> {
    pointer.ok_or_else(|| create_argument_error("a required pointer is null"))
}

/// Hands `value` to the caller, who must give it back to [`free_boxed`].
pub(crate) fn write_boxed<T>(value: T, output: &mut MaybeUninit<*mut T>) {
    output.write(Box::into_raw(Box::new(value)));
}

/// # Safety
/// `output` is null or can be written.
pub(crate) unsafe fn get_output<'a, T>(output: *mut T) -> Result<&'a mut MaybeUninit<T>, Failure> {
    // SAFETY: guaranteed by the caller. What it holds now is never read.
    require_pointer(unsafe { output.cast::<MaybeUninit<T>>().as_mut() })
}

/// # Safety
/// `pointer` is null, or came from [`write_boxed`] and is not used again.
pub(crate) unsafe fn free_boxed<T>(pointer: *mut T) {
    if !pointer.is_null() {
        // SAFETY: guaranteed by the caller.
        drop(unsafe { Box::from_raw(pointer) });
    }
}

/// # Safety
/// `text` is null or NUL-terminated.
pub(crate) unsafe fn read_text<'a>(text: *const c_char) -> Result<Option<&'a str>, Failure> {
    // SAFETY: guaranteed by the caller.
    let read = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    read.transpose().map_err(|_| create_argument_error("text is not UTF-8"))
}

/// # Safety
/// `first` is null, or points to `count` values.
pub(crate) unsafe fn read_slice<'a, T>(first: *const T, count: usize) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: guaranteed by the caller.
    require_pointer((!first.is_null()).then(|| unsafe { std::slice::from_raw_parts(first, count) }))
}
