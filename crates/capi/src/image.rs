//! Images as C gives them.

use std::ffi::c_char;

use ridgepair::files::{Input, RawSize};

use crate::pointers::{create_argument_error, read_slice, read_text};
use crate::status::Failure;

/// A file, a file's bytes, or bare pixels. Set the fields that do not apply to zero.
#[repr(C)]
pub struct RpImage {
    /// The file to read, or with `data` a name for messages.
    pub path: *const c_char,
    /// The bytes of a file in any format that ridgepair reads, or 8-bit grey pixels by rows.
    pub data: *const u8,
    /// How many bytes `data` has.
    pub size: usize,
    /// The columns, if the bytes are bare pixels.
    pub width: u32,
    /// The rows, if the bytes are bare pixels.
    pub height: u32,
    /// Pixels per inch. With 0 it is the file's, or else 500.
    pub ppi: f32,
    /// Its name in a gallery, if that is not the stem of `path`.
    pub id: *const c_char,
    /// Whose it is.
    pub subject: *const c_char,
    /// Which of the subject's fingers it is.
    pub finger: *const c_char,
}

impl RpImage {
    /// # Safety
    /// Its pointers keep the crate's contract.
    pub(crate) unsafe fn to_input(&self) -> Result<Input, Failure> {
        // SAFETY: guaranteed by the caller.
        let (path, id, subject, finger, data) = unsafe {
            (
                read_text(self.path)?,
                read_text(self.id)?,
                read_text(self.subject)?,
                read_text(self.finger)?,
                read_slice(self.data, self.size)?,
            )
        };
        let input = match (path, self.data.is_null()) {
            (Some(path), true) => Input::new(path),
            (None, true) => {
                return Err(create_argument_error("an image has neither a path nor data"));
            }
            (path, false) => Input::from_bytes(path.or(id).unwrap_or("image"), data.to_vec()),
        };
        let (width, height) = (self.width, self.height);
        Ok(Input {
            id: id.map(str::to_owned),
            subject: subject.map(str::to_owned),
            finger: finger.map(str::to_owned),
            ppi: (self.ppi != 0.0).then_some(self.ppi),
            raw: (width > 0 || height > 0).then_some(RawSize { width, height }),
            ..input
        })
    }
}
