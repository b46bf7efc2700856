//! The location of a print: its file, and its page or record in that file.

use std::fmt;
use std::path::PathBuf;

/// The location of a print. It differs between any two prints read from one file, except the
/// unmirrored and the mirrored source of a latent whose lateral reversal is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The file's path, as it was given.
    pub path: PathBuf,
    /// The page, counted from 1, if the file is a TIFF of several pages.
    pub page: Option<u32>,
    /// The record's IDC, if the file is an ANSI/NIST-ITL transaction.
    pub idc: Option<u32>,
    /// 2 for the second print with this IDC, 3 for the third, and so on. `None` for the first.
    pub ordinal: Option<u32>,
}

impl Origin {
    /// The origin of a whole file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), page: None, idc: None, ordinal: None }
    }

    /// A name for the print that is unique within its file and valid as a file name: `page-2`,
    /// `idc-3` or `idc-3-2`. `None` for a file that is a single image.
    pub fn to_label(&self) -> Option<String> {
        let prefix = if self.idc.is_some() { "idc" } else { "page" };
        self.to_id_suffix().map(|suffix| format!("{prefix}-{suffix}"))
    }

    /// The part of the print's id after the colon.
    pub(super) fn to_id_suffix(&self) -> Option<String> {
        let number = self.idc.or(self.page)?;
        Some(self.ordinal.map_or(number.to_string(), |ordinal| format!("{number}-{ordinal}")))
    }

    #[cfg(feature = "storage")]
    pub(crate) fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// As `scan.png`, `cards.tif, page 2`, `case.lffs, IDC 3` or `case.lffs, IDC 3, print 2`.
impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        for (name, number) in [("page", self.page), ("IDC", self.idc), ("print", self.ordinal)] {
            if let Some(number) = number {
                write!(formatter, ", {name} {number}")?;
            }
        }
        Ok(())
    }
}
