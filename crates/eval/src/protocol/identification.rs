//! One-to-many searches of probes whose mates are known, or known to be absent.

use std::collections::{BTreeSet, HashMap};

use super::ProtocolError;
use crate::Search;

/// An attribute with more distinct values than this groups the probes only on request.
const MAX_AUTOMATIC_GROUPS: usize = 8;

/// The identity of a reference.
#[derive(Debug, Clone, PartialEq)]
pub struct ReferenceLabel {
    /// Its unique id.
    pub id: String,
    /// A key that is equal for the references of one finger.
    pub finger: String,
}

/// The ground truth of a probe.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProbeLabel {
    /// The id of one reference of its finger, or `None` if the gallery has none.
    pub mate: Option<String>,
    /// Names and values by which results can be grouped, such as a grade.
    pub attributes: Vec<(String, String)>,
}

impl ProbeLabel {
    pub(super) fn get_attribute(&self, name: &str) -> &str {
        let attribute = self.attributes.iter().find(|attribute| attribute.0 == name);
        attribute.map_or("", |(_, value)| value)
    }
}

/// The score of one reference in one probe's search.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScoredReference {
    /// Its index among the references.
    pub index: usize,
    /// Its score.
    pub score: f32,
    /// Whether the search would report a hit if this reference ranked first.
    pub is_hit: bool,
}

/// A validated set of references and probes.
///
/// ```
/// use ridgepair_eval::protocol::{Identification, ProbeLabel, ReferenceLabel, ScoredReference};
///
/// let references = ["a", "b"].map(|id| ReferenceLabel { id: id.into(), finger: id.into() });
/// let probes = [Some("b"), None].map(|mate| ProbeLabel { mate: mate.map(Into::into), ..Default::default() });
/// let protocol = Identification::new(references.into(), probes.into(), &[])?;
///
/// let scored = |index, score| ScoredReference { index, score, is_hit: score > 5.0 };
/// let report = protocol.compute_report(&[vec![scored(1, 9.0), scored(0, 1.0)], vec![scored(0, 2.0)]]);
/// assert_eq!((report.all.summary.rank1, report.open_set.unwrap().false_alarm_rate), (1.0, 0.0));
/// # Ok::<(), ridgepair_eval::protocol::ProtocolError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Identification {
    references: Vec<ReferenceLabel>,
    probes: Vec<ProbeLabel>,
    group_attributes: Vec<String>,
    indices_by_id: HashMap<String, usize>,
    print_counts_by_finger: HashMap<String, usize>,
}

impl Identification {
    /// Validates the labels. Results are grouped by each of `group_attributes` or, if that is
    /// empty, by each attribute that divides the probes into a few groups.
    pub fn new(
        references: Vec<ReferenceLabel>,
        probes: Vec<ProbeLabel>,
        group_attributes: &[String],
    ) -> Result<Self, ProtocolError> {
        let group_attributes = select_group_attributes(&probes, group_attributes)?;
        let indices_by_id: HashMap<_, _> =
            references.iter().map(|reference| reference.id.clone()).zip(0..).collect();
        let mates = probes.iter().filter_map(|probe| probe.mate.clone());
        let unknown_mates = BTreeSet::from_iter(mates.filter(|id| !indices_by_id.contains_key(id)));
        if !unknown_mates.is_empty() {
            return Err(ProtocolError::UnknownMates(Vec::from_iter(unknown_mates)));
        }
        let mut print_counts_by_finger = HashMap::new();
        for reference in &references {
            *print_counts_by_finger.entry(reference.finger.clone()).or_default() += 1;
        }
        Ok(Self { references, probes, group_attributes, indices_by_id, print_counts_by_finger })
    }

    /// The references, which [`ScoredReference::index`] indexes.
    pub fn references(&self) -> &[ReferenceLabel] {
        &self.references
    }

    /// The probes.
    pub fn probes(&self) -> &[ProbeLabel] {
        &self.probes
    }

    /// The attributes by which results are grouped.
    pub fn group_attributes(&self) -> &[String] {
        &self.group_attributes
    }

    /// The index of the reference with this `id`.
    pub fn find_reference(&self, id: &str) -> Option<usize> {
        self.indices_by_id.get(id).copied()
    }

    /// Whether the reference at `reference_index` is of the finger of `probe`.
    pub fn is_mate(&self, probe: &ProbeLabel, reference_index: usize) -> bool {
        let reference = self.references.get(reference_index);
        reference.is_some_and(|reference| Some(&reference.finger) == self.get_mate_finger(probe))
    }

    /// One probe's scores as a row with a column for each reference, and NaN where it has none.
    pub fn to_dense_row(&self, scores: &[ScoredReference]) -> Vec<f32> {
        let mut row = vec![f32::NAN; self.references.len()];
        for scored in scores {
            if let Some(cell) = row.get_mut(scored.index) {
                *cell = scored.score;
            }
        }
        row
    }

    pub(super) fn tally_search(&self, probe: &ProbeLabel, scores: &[ScoredReference]) -> Search {
        let finger = self.get_mate_finger(probe);
        let mate_count = finger.map_or(0, |finger| self.print_counts_by_finger[finger]);
        Search::tally(
            scores.iter().map(|scored| (scored.score, self.is_mate(probe, scored.index))),
            self.references.len() - mate_count,
            finger.cloned().unwrap_or_default(),
        )
    }

    fn get_mate_finger(&self, probe: &ProbeLabel) -> Option<&String> {
        Some(&self.references[self.find_reference(probe.mate.as_ref()?)?].finger)
    }
}

fn select_group_attributes(
    probes: &[ProbeLabel],
    requested: &[String],
) -> Result<Vec<String>, ProtocolError> {
    let first_attributes = probes.iter().take(1).flat_map(|probe| &probe.attributes);
    let mut available = Vec::from_iter(first_attributes.map(|(name, _)| name.clone()));
    if requested.is_empty() {
        available.retain(|name| {
            let values = BTreeSet::from_iter(probes.iter().map(|probe| probe.get_attribute(name)));
            (2..=MAX_AUTOMATIC_GROUPS).contains(&values.len()) && values.len() < probes.len()
        });
        return Ok(available);
    }
    let requested = Vec::from_iter(requested.iter().map(|name| name.to_lowercase()));
    match requested.iter().find(|name| !available.contains(name)) {
        Some(name) => Err(ProtocolError::UnknownAttribute { name: name.clone(), available }),
        None => Ok(requested),
    }
}
