//! From a path to the prints in it, and to their features.
//!
//! Each step is separate, so that a caller can stop early: an [`Input`] is read into [`Source`]s,
//! which are still encoded; a source is [`Decoded`] to a print; and that is extracted.
//!
//! ```no_run
//! use ridgepair::files::{Input, Role};
//! use ridgepair::{Model, Pipeline, Preset};
//!
//! let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
//! let contents = Input::new("case.lffs").read(Role::Latent)?;
//! for record in &contents.skipped {
//!     eprintln!("{record}");
//! }
//! for source in contents.prints {
//!     let template = source.decode()?.extract(&pipeline.latent)?;
//!     println!("{} minutiae", template.minutiae().len());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annotation;
mod error;
mod extracted;
mod file_print;
mod input;
mod origin;
mod overrides;
mod role;
mod source;
mod transaction;

pub use error::{Cause, FileError};
pub use input::{Contents, Input};
pub use origin::Origin;
pub use overrides::MarkupOverrides;
pub use ridgepair_io::ansi_nist::SkippedRecord;
pub use ridgepair_io::{Error as ReadError, RawSize, Resolution, Scan, manifest, minutiae};
pub use role::Role;
pub use source::{Decoded, MinutiaFile, Source};
