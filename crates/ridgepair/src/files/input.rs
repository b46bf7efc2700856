//! Reads a file into its prints, and assigns their ids, subjects and fingers.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use ridgepair_core::{normalize_finger, normalize_subject};
use ridgepair_io::ansi_nist::{self, ParseOptions, Transaction};

use super::file_print::FilePrint;
use super::{
    Cause, FileError, MarkupOverrides, Origin, RawSize, ReadError, Resolution, Role, SkippedRecord,
    Source, manifest, transaction,
};
use crate::{Extracted, Markup, Pipeline};

/// An image or an ANSI/NIST-ITL file, and the caller's metadata for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The file's path.
    pub path: PathBuf,
    /// The file's contents, if they are in memory. `path` is then only a name.
    pub bytes: Option<Vec<u8>>,
    /// The id; by default the file's stem. The prints of a file that has several are `id:PAGE` or
    /// `id:IDC`. Without an id, a transaction's only print is also `stem:IDC`.
    pub id: Option<String>,
    /// The subject. A transaction's default is `id`, or else its TCN and a digest of the file.
    pub subject: Option<String>,
    /// The finger, as [`normalize_finger`] reads it. Ignored if the file has several prints.
    pub finger: Option<String>,
    /// The resolution, overriding the file's own.
    pub ppi: Option<f32>,
    /// The image size, if the file is 8-bit grey pixels without a header.
    pub raw: Option<RawSize>,
    /// Whether a transaction's Type-9 records are skipped.
    pub ignores_markup: bool,
    /// The caller's markup of the image.
    pub overrides: MarkupOverrides,
}

/// The contents of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// At least one print, in file order.
    pub prints: Vec<Source>,
    /// The unused records, to report to the user.
    pub skipped: Vec<SkippedRecord>,
}

impl From<manifest::Reference> for Input {
    fn from(row: manifest::Reference) -> Self {
        let manifest::Reference { path, id, has_explicit_id, subject, finger, ppi, raw } = row;
        Self { id: has_explicit_id.then_some(id), subject, finger, ppi, raw, ..Self::new(path) }
    }
}

impl From<&manifest::Probe> for Input {
    fn from(row: &manifest::Probe) -> Self {
        Self {
            ppi: row.ppi,
            raw: row.raw,
            overrides: row.markup.clone().into(),
            ..Self::new(&row.path)
        }
    }
}

impl From<manifest::Latent> for Input {
    fn from(manifest::Latent { path, id, ppi, raw, markup }: manifest::Latent) -> Self {
        Self { id, ppi, raw, overrides: markup.into(), ..Self::new(path) }
    }
}

impl Input {
    /// A file without metadata.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            bytes: None,
            id: None,
            subject: None,
            finger: None,
            ppi: None,
            raw: None,
            ignores_markup: false,
            overrides: MarkupOverrides::default(),
        }
    }

    /// A file in memory. `name` is used in messages and for the default id.
    pub fn from_bytes(name: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { bytes: Some(bytes), ..Self::new(name) }
    }

    /// Returns one input for each row of a manifest, without opening the images.
    ///
    /// References must have unique ids. Latents need only a `path` column, so a manifest of
    /// references or of probes is also one of latents.
    pub fn read_manifest(path: &Path, role: Role) -> Result<Vec<Self>, ReadError> {
        Ok(match role {
            Role::Reference => {
                manifest::read_references(path)?.into_iter().map(Self::from).collect()
            }
            Role::Latent => manifest::read_latents(path)?.into_iter().map(Self::from).collect(),
        })
    }

    /// Lists the files that [`Input::read`] may open.
    pub fn list_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(self.overrides.list_paths())
    }

    /// Overrides the resolution, unless `ppi` is `None`.
    pub fn with_ppi(self, ppi: Option<f32>) -> Self {
        Self { ppi: ppi.or(self.ppi), ..self }
    }

    /// Reads the file, without decoding its images. Memory use is proportional to the file's size.
    pub fn read(&self, role: Role) -> Result<Contents, FileError> {
        self.read_contents(role).map_err(|cause| Origin::new(&self.path).error(cause))
    }

    /// Reads a file that must have exactly one print in this role.
    pub fn read_single_print(&self, role: Role) -> Result<Source, FileError> {
        self.require_single_print(self.read(role)?.prints)
    }

    /// Returns the only element of `prints`, which were [read](Self::read) from this file.
    pub fn require_single_print(&self, prints: Vec<Source>) -> Result<Source, FileError> {
        let [print] = <[_; 1]>::try_from(prints)
            .map_err(|prints| Origin::new(&self.path).error(Cause::SeveralPrints(prints.len())))?;
        Ok(print)
    }

    /// Reads, decodes and extracts a file that must have exactly one print in this role.
    pub fn extract(&self, role: Role, pipeline: &Pipeline) -> Result<Extracted, FileError> {
        self.read_single_print(role)?.extract(role, pipeline)
    }

    fn read_contents(&self, role: Role) -> Result<Contents, Cause> {
        let mut bytes = match &self.bytes {
            Some(bytes) => Cow::Borrowed(bytes.as_slice()),
            None => Cow::Owned(ridgepair_io::read_file(&self.path)?),
        };
        if let Some(size) = self.raw {
            bytes = size.to_pnm(&bytes, 8)?.into();
        }
        let mut contents = match ansi_nist::is_transaction(&bytes) {
            true => self.read_transaction(&bytes, role)?,
            false => self.read_pages(&bytes)?,
        };
        self.overrides.apply_to(&mut contents.prints)?;
        Ok(contents)
    }

    fn read_pages(&self, bytes: &[u8]) -> Result<Contents, Cause> {
        let pages = ridgepair_io::split_tiff_pages(bytes)?;
        let is_multi_page = pages.len() > 1;
        let prints = pages.into_iter().zip(1..).map(|(bytes, page)| FilePrint {
            origin: Origin { page: is_multi_page.then_some(page), ..Origin::new(&self.path) },
            finger: None,
            ppi: None,
            markups: vec![Markup::default()],
            bytes: bytes.into(),
        });
        let prints = self.create_sources(prints.collect(), self.get_subject());
        Ok(Contents { prints, skipped: Vec::new() })
    }

    fn read_transaction(&self, bytes: &[u8], role: Role) -> Result<Contents, Cause> {
        let options = ParseOptions {
            ignores_markup: self.ignores_markup,
            fallback_ppi: self.ppi.map(Resolution::square),
        };
        let Transaction { control_number, images, mut skipped } =
            ansi_nist::parse_with_options(bytes, options)?;
        let images = transaction::select_images(images, role, &mut skipped);
        skipped.sort_by_key(|record| record.idc);
        if images.is_empty() {
            return Err(Cause::NoPrints(skipped));
        }
        let subject = self.get_subject().or(self.id.as_deref()).map_or_else(
            || transaction::derive_subject(control_number.as_deref(), bytes),
            str::to_owned,
        );
        let prints = transaction::list_prints(images, &self.path);
        Ok(Contents { prints: self.create_sources(prints, Some(&subject)), skipped })
    }

    fn get_subject(&self) -> Option<&str> {
        self.subject.as_deref().and_then(normalize_subject)
    }

    fn create_sources(&self, prints: Vec<FilePrint>, subject: Option<&str>) -> Vec<Source> {
        let is_single_print = prints.len() == 1;
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let base_id = self.id.as_deref().unwrap_or(&stem);
        let keeps_base_id = is_single_print && self.id.is_some();
        let given_finger = self.finger.as_deref().filter(|_| is_single_print);
        let given_finger = given_finger.and_then(normalize_finger).map(Cow::into_owned);

        let mut sources = Vec::new();
        for FilePrint { origin, finger, ppi, markups, bytes } in prints {
            let id = match origin.to_id_suffix() {
                Some(suffix) if !keeps_base_id => format!("{base_id}:{suffix}"),
                _ => base_id.to_owned(),
            };
            sources.extend(markups.into_iter().map(|markup| Source {
                origin: origin.clone(),
                id: id.clone(),
                subject: subject.map(str::to_owned),
                finger: given_finger.clone().or_else(|| finger.map(|finger| finger.to_string())),
                ppi: self.ppi.map(Resolution::square).or(ppi),
                markup,
                minutia_file: None,
                bytes: bytes.clone(),
            }));
        }
        sources
    }
}
