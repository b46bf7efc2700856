//! The labelled pairs that the scoring model is trained on.

use ridgepair_core::{Pair, PreparedFeatures};
use ridgepair_matcher::{PreparedProbe, RegistrationResult};

use crate::error::Error;

/// A latent registered to a reference.
pub(super) struct LabeledPair<'a> {
    pub probe: &'a PreparedProbe,
    pub reference: &'a PreparedFeatures,
    pub result: RegistrationResult,
    pub is_mated: bool,
}

impl LabeledPair<'_> {
    pub fn as_pair(&self) -> Pair<'_> {
        self.probe.to_pair(self.reference, &self.result.registration)
    }
}

/// The pairs of one latent.
pub(super) struct MinedPairs<'a> {
    /// The mate, if its registration is correct. A wrong one would only add label noise.
    pub mate: Option<LabeledPair<'a>>,
    /// The hardest impostors, hardest first.
    pub hard_negatives: Vec<LabeledPair<'a>>,
    pub random_negative: Option<LabeledPair<'a>>,
    /// Number of impostors that were searched.
    pub impostor_count: usize,
    pub finger_id: usize,
}

impl<'a> MinedPairs<'a> {
    /// The mate, the hard negatives and the random negative, in that order.
    pub fn iter(&self) -> impl Iterator<Item = &LabeledPair<'a>> {
        self.mate.iter().chain(&self.hard_negatives).chain(&self.random_negative)
    }
}

/// The mated and the non-mated pairs whose prints overlap. Neither list is empty.
pub(super) fn partition_by_label<'a>(
    mined: &'a [MinedPairs],
) -> Result<[Vec<&'a LabeledPair<'a>>; 2], Error> {
    let overlapping = (mined.iter().flat_map(MinedPairs::iter))
        .filter(|pair| pair.as_pair().overlap_points().next().is_some());
    let (mated, non_mated): (Vec<_>, Vec<_>) = overlapping.partition(|pair| pair.is_mated);
    if mated.is_empty() || non_mated.is_empty() {
        return Err(Error::InsufficientData(format!(
            "{} mated and {} non-mated pairs were registered: train the earlier stages for more steps",
            mated.len(),
            non_mated.len()
        )));
    }
    Ok([mated, non_mated])
}
