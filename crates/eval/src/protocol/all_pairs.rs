//! One-to-one comparisons of every unordered pair of a set of prints.

use serde::Serialize;

use super::{ProtocolError, ReferenceLabel};
use crate::Det;

/// A validated set of prints.
#[derive(Debug, Clone)]
pub struct AllPairs {
    prints: Vec<ReferenceLabel>,
    pairs: Vec<[usize; 2]>,
}

/// The figures of an all-pairs protocol. A rate is `None` if there are too few impostor pairs.
#[derive(Debug, Clone, Serialize)]
pub struct AllPairsReport {
    /// The number of prints.
    pub prints: usize,
    /// The number of pairs of one finger.
    pub genuine_pairs: usize,
    /// The number of pairs of two fingers.
    pub impostor_pairs: usize,
    /// The equal error rate.
    pub eer: Option<f64>,
    /// The area under the ROC curve.
    pub auc: Option<f64>,
    /// The true accept rate at a false accept rate of 1 in 10,000.
    pub tar_at_far_1e4: Option<f64>,
    /// The same at 1 in 1,000.
    pub tar_at_far_1e3: Option<f64>,
    /// The same at 1 in 100.
    pub tar_at_far_1e2: Option<f64>,
    /// The detection error trade-off.
    #[serde(skip)]
    pub det: Det,
}

impl AllPairs {
    /// Validates that some two of `prints` are of one finger.
    pub fn new(prints: Vec<ReferenceLabel>) -> Result<Self, ProtocolError> {
        let count = prints.len();
        let pairs =
            (0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second]));
        let protocol = Self { prints, pairs: pairs.collect() };
        let has_genuine_pair = protocol.pairs.iter().any(|&pair| protocol.is_genuine(pair));
        has_genuine_pair.then_some(protocol).ok_or(ProtocolError::NoGenuinePairs)
    }

    /// The prints.
    pub fn prints(&self) -> &[ReferenceLabel] {
        &self.prints
    }

    /// The indices of each pair's probe and reference. The earlier print is the probe.
    pub fn pairs(&self) -> &[[usize; 2]] {
        &self.pairs
    }

    /// Whether both prints of `pair` are of one finger.
    pub fn is_genuine(&self, pair: [usize; 2]) -> bool {
        let [first, second] = pair.map(|index| self.prints.get(index).map(|print| &print.finger));
        first.is_some() && first == second
    }

    /// Computes the figures from the score of each of [`AllPairs::pairs`]. `None` is a rejection.
    pub fn compute_report(&self, scores: &[Option<f32>]) -> AllPairsReport {
        let (mut genuine, mut impostors) = (Vec::new(), Vec::new());
        for (index, &pair) in self.pairs.iter().enumerate() {
            let score = scores.get(index).copied().flatten().unwrap_or(f32::NAN);
            if self.is_genuine(pair) { &mut genuine } else { &mut impostors }.push(score);
        }
        let det = Det::new(genuine, 0, impostors, 0);
        // With fewer impostor pairs, one false accept would exceed the rate.
        let compute_tar = |pair_count: usize| {
            det.tar_at_far(1.0 / pair_count as f64).filter(|_| det.impostor_pairs() >= pair_count)
        };
        AllPairsReport {
            prints: self.prints.len(),
            genuine_pairs: det.genuine_pairs(),
            impostor_pairs: det.impostor_pairs(),
            eer: det.eer(),
            auc: det.auc(),
            tar_at_far_1e4: compute_tar(10_000),
            tar_at_far_1e3: compute_tar(1000),
            tar_at_far_1e2: compute_tar(100),
            det,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_without_a_score_is_counted_and_rejected() {
        let make_label = |finger: &str| ReferenceLabel { id: String::new(), finger: finger.into() };
        assert!(AllPairs::new(["a", "b"].map(make_label).into()).is_err());
        let protocol = AllPairs::new(["a", "a", "b", "b"].map(make_label).into()).unwrap();
        assert_eq!(protocol.pairs(), [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]);
        let report = protocol.compute_report(&[Some(9.0), Some(1.0), None, Some(2.0), None, None]);
        assert_eq!((report.genuine_pairs, report.impostor_pairs), (2, 4));
        assert_eq!(report.det.tar_at_far(0.0), Some(0.5));
    }
}
