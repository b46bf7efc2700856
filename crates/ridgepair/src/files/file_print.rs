//! A print as its file describes it.

use std::sync::Arc;

use super::{Origin, Resolution};
use crate::Markup;

/// A print with only its file's metadata, before the caller's is applied.
pub(super) struct FilePrint {
    pub origin: Origin,
    pub finger: Option<u8>,
    pub ppi: Option<Resolution>,
    /// One for each source that the print gives.
    pub markups: Vec<Markup>,
    pub bytes: Arc<[u8]>,
}
