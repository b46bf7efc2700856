//! Writes output files: atomically, readable by their owner only, and replacing only files that
//! ridgepair wrote and that are unmodified since.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ridgepair::sha256;
use ridgepair_io::read_file;
use serde::Serialize;

use crate::error::UsageError;

/// Lists an output directory's generated files, in the format of `sha256sum`.
const CHECKSUM_FILE: &str = ".ridgepair-outputs";
/// Precedes the SHA-256 of the rest of a page, in the comment that ends it.
const SIGNATURE_START: &str = "\n<!-- ridgepair sha256 ";

/// The existing input files of a command, which no output may replace.
#[derive(Clone, Default)]
pub struct InputSet(HashSet<PathBuf>);

impl<P: AsRef<Path>> FromIterator<P> for InputSet {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        Self(paths.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()).collect())
    }
}

impl InputSet {
    /// Fails unless `path` is absent, empty, or not an input and accepted by `is_own_output`.
    fn check_replaceable(&self, path: &Path, is_own_output: impl Fn(&[u8]) -> bool) -> Result<()> {
        let Ok(resolved) = path.canonicalize() else { return Ok(()) };
        let is_replaceable = |bytes: Vec<u8>| bytes.is_empty() || is_own_output(&bytes);
        let reason = if self.0.contains(&resolved) {
            "is an input"
        } else if resolved.is_file() && read_file(&resolved).is_ok_and(is_replaceable) {
            return Ok(());
        } else {
            "is not an unmodified output of ridgepair"
        };
        bail!(UsageError(format!("{} {reason}, and will not be overwritten", path.display())))
    }
}

/// The directory of `--out`.
pub struct OutputDirectory {
    path: PathBuf,
    inputs: InputSet,
    /// The lines of the checksum file when the command started.
    checksums: BTreeSet<String>,
}

impl OutputDirectory {
    /// Creates nothing until the first write.
    pub fn new(path: &Path, inputs: InputSet) -> Self {
        Self { path: path.to_owned(), inputs, checksums: read_checksums(path) }
    }

    /// Fails if a file of these `names` must not be replaced. Call it before the work begins.
    pub fn check_replaceable(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        names.into_iter().try_for_each(|name| {
            let is_listed =
                |bytes: &[u8]| self.checksums.contains(&format_checksum(name.as_ref(), bytes));
            self.inputs.check_replaceable(&self.path.join(name.as_ref()), is_listed)
        })
    }

    /// Writes the file with the relative path `name`, and returns its full path.
    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        self.check_replaceable([name])?;
        let (path, contents) = (self.path.join(name), contents.as_ref());
        // The checksum comes first, so that a kill never leaves an unlisted output.
        self.append_checksum(&format_checksum(name, contents))
            .and_then(|()| write_atomically(&path, contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// Writes indented JSON.
    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<PathBuf> {
        self.write_file(name, serde_json::to_string_pretty(value)? + "\n")
    }

    fn append_checksum(&self, line: &str) -> io::Result<()> {
        create_private_directory(&self.path)?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.append(true).create(true).open(self.path.join(CHECKSUM_FILE))?;
        file.write_all(format!("{line}\n").as_bytes())
    }
}

impl Drop for OutputDirectory {
    /// Sorts the checksum file, so that it does not depend on the order in which threads finished.
    fn drop(&mut self) {
        let lines =
            String::from_iter(read_checksums(&self.path).into_iter().map(|line| line + "\n"));
        if !lines.is_empty() {
            // The unsorted file is equally valid.
            let _ = write_atomically(&self.path.join(CHECKSUM_FILE), lines.as_bytes());
        }
    }
}

fn format_checksum(name: &str, contents: &[u8]) -> String {
    format!("{}  {name}", sha256(contents))
}

fn read_checksums(directory: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(directory.join(CHECKSUM_FILE)).unwrap_or_default();
    text.lines().map(str::to_owned).collect()
}

/// The file of `--report`. It carries its own checksum, so that nothing is written beside it.
pub struct OutputPage {
    path: PathBuf,
    inputs: InputSet,
}

impl OutputPage {
    /// Fails if the file at `path` must not be replaced.
    pub fn new(path: &Path, inputs: InputSet) -> Result<Self> {
        let page = Self { path: path.to_owned(), inputs };
        page.check_replaceable().map(|()| page)
    }

    /// Writes `html` and its checksum.
    pub fn write_html(&self, html: &str) -> Result<()> {
        self.check_replaceable()?;
        let page = sign_page(html);
        match self.is_stream() {
            true => fs::write(&self.path, page),
            false => write_atomically(&self.path, page.as_bytes()),
        }
        .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Whether the path is a pipe or a device, such as `/dev/stdout`.
    fn is_stream(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
    }

    fn check_replaceable(&self) -> Result<()> {
        let is_signed = |bytes: &[u8]| {
            let parts =
                str::from_utf8(bytes).ok().and_then(|page| page.rsplit_once(SIGNATURE_START));
            parts.is_some_and(|(html, _)| sign_page(html).as_bytes() == bytes)
        };
        if self.is_stream() { Ok(()) } else { self.inputs.check_replaceable(&self.path, is_signed) }
    }
}

fn sign_page(html: &str) -> String {
    format!("{html}{SIGNATURE_START}{} -->\n", sha256(html.as_bytes()))
}

fn create_private_directory(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces the file that `path` resolves to. A temporary file has mode 0600.
fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let directory = path.parent().unwrap_or(&path);
    create_private_directory(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(contents)?;
    file.persist(&path)?;
    Ok(())
}
