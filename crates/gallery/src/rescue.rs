//! Reading a gallery whose first page, which holds the header and the schema, is damaged.
//!
//! The required tables always have the same root pages, because `VACUUM` also creates them in the
//! schema's order. A new gallery's first page therefore describes any other gallery.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use crate::draft::create_draft;
use crate::file::open_connection;
use crate::schema::{PAGE_BYTES, create_required_tables};
use crate::{Error, Gallery};

/// The header's page count. If it is zero, SQLite uses the file's size.
const PAGE_COUNT_FIELD: Range<usize> = 28..32;

impl Gallery {
    /// Opens a temporary copy of the gallery at `path` with a new first page, to merge from when
    /// [`Gallery::open`] fails with [`Error::Damaged`]. The copy is beside `target_path`, the gallery
    /// that is to receive the prints, and is deleted when the result is dropped.
    pub fn open_repaired_copy(path: &Path, target_path: &Path) -> Result<Self, Error> {
        let draft =
            create_draft(target_path).map_err(|cause| Error::from_io(target_path, cause))?;
        create_required_tables(&mut open_connection(&draft)?)?;
        copy_after_first_page(path, &draft).map_err(|cause| Error::from_io(path, cause))?;
        let mut gallery = Self::open(&draft)?;
        gallery.temporary_copy = Some(draft);
        Ok(gallery)
    }
}

fn copy_after_first_page(source_path: &Path, draft_path: &Path) -> io::Result<()> {
    let mut first_page = fs::read(draft_path)?;
    first_page.resize(PAGE_BYTES, 0);
    first_page[PAGE_COUNT_FIELD].fill(0);
    let (mut source, mut draft) = (File::open(source_path)?, File::create(draft_path)?);
    source.seek(SeekFrom::Start(PAGE_BYTES as u64))?;
    draft.write_all(&first_page)?;
    io::copy(&mut source, &mut draft).map(drop)
}
