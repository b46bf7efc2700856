//! Enrolling files into a gallery on disk, and searching it.
//!
//! ```
//! use ridgepair::files::{Input, Role};
//! use ridgepair::store::{Cache, Enrolment, Gallery, References};
//! use ridgepair::{Model, Pipeline, Preset, UNWATCHED};
//! # use ridgepair_synth::{Finger, Pressing, seeded};
//! # let directory = tempfile::tempdir()?;
//! # let to_path = |name: &str| directory.path().join(name);
//! # for (seed, impression, name) in [(1, 0, "ann.png"), (2, 0, "bob.png"), (2, 1, "mark.png")] {
//! #     let finger = Finger::random(&mut seeded(seed, &[]));
//! #     let print = finger.press(Pressing::Plain, &mut seeded(seed, &[impression]))?.print;
//! #     std::fs::write(to_path(name), ridgepair_io::to_png(print.pixels())?)?;
//! # }
//!
//! let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
//! let cards = [Input::new(to_path("ann.png")), Input::new(to_path("bob.png"))];
//! Enrolment::new(&pipeline.reference).run(&to_path("my.gallery"), &cards, |event| println!("{event:?}"))?;
//!
//! let references = References::load(Gallery::open(to_path("my.gallery"))?, &pipeline.reference, Cache::Update, UNWATCHED)?;
//! assert!(references.list_unsearchable().is_empty());
//! let latent = Input::new(to_path("mark.png")).extract(Role::Latent, &pipeline)?.template;
//! let ranking = references.search(&pipeline, &latent, 10)?;
//! assert_eq!(ranking.candidates[0].reference.id, "bob");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod enrol;
mod rebuild;
mod references;
mod state;

pub use enrol::{Enrolment, Event};
pub use rebuild::Cache;
pub use references::References;
pub use ridgepair_gallery::{
    Catalog, Conflict, CopyResult, Entry, Error, Gallery, Outcome, Problem, assign_shard,
};
pub use state::{RebuildCounts, UnsearchablePrint};

use crate::Template;

/// The number of prints in one transaction, which bounds memory and the work that a kill undoes.
fn get_batch_size() -> usize {
    8 * rayon::current_num_threads()
}

fn to_stored_features(template: &Template) -> ridgepair_gallery::StoredFeatures {
    ridgepair_gallery::StoredFeatures {
        extractor_id: template.extractor_id().to_owned(),
        index_code: template.index_code().as_bytes().to_vec(),
        data: template.to_bytes(),
    }
}
