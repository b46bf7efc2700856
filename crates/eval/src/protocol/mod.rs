//! The identification and all-pairs protocols, for any matcher: labels and scores in, figures out.

mod all_pairs;
mod identification;
mod report;

pub use all_pairs::{AllPairs, AllPairsReport};
pub use identification::{Identification, ProbeLabel, ReferenceLabel, ScoredReference};
pub use report::{GroupReport, HitRates, IdentificationReport, OpenSetReport};

/// Why a protocol cannot be run on a set of labels.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ProtocolError {
    /// Probes name these mates, which are not among the references.
    #[error("mates that are not in the gallery ({}): {}", .0.len(), format_ids(.0))]
    UnknownMates(Vec<String>),
    /// A grouping attribute is not one of the probes'.
    #[error("there is no column {name:?} to group by, only {available:?}")]
    UnknownAttribute {
        /// The requested name.
        name: String,
        /// The probes' attribute names.
        available: Vec<String>,
    },
    /// No two prints are of one finger.
    #[error("no two prints have the same subject and finger, so there are no mates")]
    NoGenuinePairs,
}

fn format_ids(ids: &[String]) -> String {
    const MAX_SHOWN: usize = 10;
    let shown = ids.iter().take(MAX_SHOWN).map(|id| format!("{id:?}"));
    Vec::from_iter(shown.chain((ids.len() > MAX_SHOWN).then(|| "…".to_owned()))).join(", ")
}
