//! Storage for reference prints: one SQLite file that holds each print's details, its source
//! image, and the features derived from it.
//!
//! ```
//! use ridgepair_gallery::{Entry, Gallery, IndexState, NewPrint, Outcome, StoredFeatures};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path().join("prints.gallery");
//! let mut gallery = Gallery::create_or_open(&path)?;
//! let entry = Entry {
//!     id: "a001_02".into(),
//!     subject: Some("001".into()),
//!     finger: Some("2".into()),
//!     origin: "a001_02.png".into(),
//!     ppi: [500.0, 500.0],
//! };
//! let features =
//!     StoredFeatures { extractor_id: "extractor 1".into(), index_code: vec![1], data: vec![2, 3] };
//! let print = NewPrint { entry, source: b"the image file".to_vec(), keep_source: true, features };
//! assert_eq!(gallery.add(&[print])?, [Outcome::Added]);
//!
//! let decode = |bytes: &[u8]| Some(bytes.to_vec());
//! let changes = gallery.read_changes("extractor 1", None, decode)?;
//! assert_eq!(changes.prints[0].1, IndexState::Current(vec![1]));
//! assert!(gallery.read_changes("extractor 1", Some(changes.revision), decode)?.prints.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Images and features are opaque bytes here. Features are a cache that is labelled with its
//! extractor's id, so that those of different extractors are never compared. After an upgrade,
//! [`Gallery::read_image`] and [`Gallery::set_features`] rebuild them.
//!
//! Every read is verified against a hash, and damage fails only the reads of the damaged prints.

mod catalog;
mod changes;
mod check;
mod draft;
mod entry;
mod error;
mod features;
mod file;
mod identity;
mod merge;
mod read;
mod remove;
mod rescue;
mod rows;
mod schema;
mod shard;
#[cfg(test)]
mod testing;
mod write;

pub use catalog::{Catalog, StoredPrint};
pub use changes::{Changes, IndexState, MissingReplica, Revision};
pub use entry::{Conflict, Entry};
pub use error::{DatabaseError, Error, Problem};
pub use features::{FeatureRow, StoredFeatures};
pub use file::Gallery;
pub use merge::CopyResult;
pub use schema::FORMAT_VERSION;
pub use shard::assign_shard;
pub use write::{NewPrint, Outcome};
