//! A print's details, and conflicts between two prints of one id.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;

pub(crate) type Hash = [u8; 32];

pub(crate) fn compute_sha256(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// The details of one reference print.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Names the image; unique in its gallery and not empty.
    pub id: String,
    /// Whose print it is.
    pub subject: Option<String>,
    /// Which of the subject's fingers it is.
    pub finger: Option<String>,
    /// The name of the file it came from.
    pub origin: String,
    /// The horizontal and vertical resolution it was read at, in pixels per inch.
    pub ppi: [f32; 2],
}

impl Entry {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let reason = if self.id.is_empty() {
            "the id is empty"
        } else if !self.ppi.iter().all(|ppi| ppi.is_finite() && *ppi > 0.0) {
            "the resolution is not a positive number"
        } else {
            return Ok(());
        };
        Err(Error::InvalidEntry { id: self.id.clone(), reason })
    }

    /// Hashes the details with `source_hash`: a damaged field would attribute the print to someone else.
    pub(crate) fn compute_row_hash(&self, source_hash: &Hash) -> Hash {
        let mut hasher = Sha256::new();
        let texts =
            [Some(&self.id), self.subject.as_ref(), self.finger.as_ref(), Some(&self.origin)];
        for text in texts {
            hasher.update(text.map_or(u64::MAX, |text| text.len() as u64).to_le_bytes());
            hasher.update(text.map_or("", String::as_str));
        }
        for ppi in self.ppi {
            hasher.update(ppi.to_le_bytes());
        }
        hasher.update(source_hash);
        hasher.finalize().into()
    }
}

/// A print rejected because its id names a different image, or the same with different details.
#[derive(Debug, Clone, PartialEq)]
pub struct Conflict {
    /// The print in the gallery.
    pub enrolled: Box<Entry>,
    /// The print that was rejected.
    pub offered: Box<Entry>,
    /// Whether the images are the same, so that only details differ.
    pub same_image: bool,
}

impl Conflict {
    /// The origin is not compared: a file may be moved or renamed.
    pub(crate) fn detect(enrolled: &Entry, offered: &Entry, same_image: bool) -> Option<Self> {
        let same_details = enrolled.subject == offered.subject
            && enrolled.finger == offered.finger
            && enrolled.ppi == offered.ppi;
        (!(same_image && same_details)).then(|| Self {
            enrolled: Box::new(enrolled.clone()),
            offered: Box::new(offered.clone()),
            same_image,
        })
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entry { id, origin, .. } = &*self.enrolled;
        if !self.same_image {
            return write!(
                f,
                "the id {id:?} already names a different image, from {origin:?}; \
                 use another id or remove that print first"
            );
        }
        let details = |entry: &Entry| {
            let optional = |name: &str, value: &Option<String>| match value {
                Some(value) => format!("{name} {value:?}"),
                None => format!("no {name}"),
            };
            let ppi = match entry.ppi {
                [x, y] if x == y => format!("{x} ppi"),
                [x, y] => format!("{x}x{y} ppi"),
            };
            [optional("subject", &entry.subject), optional("finger", &entry.finger), ppi]
        };
        let both = details(&self.enrolled).into_iter().zip(details(&self.offered));
        let (old, new): (Vec<_>, Vec<_>) = both.filter(|(old, new)| old != new).unzip();
        write!(
            f,
            "{id:?} is already enrolled with {}, but was given with {}; remove it first to change it",
            old.join(" and "),
            new.join(" and ")
        )
    }
}

impl std::error::Error for Conflict {}
