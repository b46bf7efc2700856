//! Candidate lists, the hit decision, and the merging of shards.

use std::cmp::Ordering;
use std::collections::HashSet;

use ridgepair_core::ReferenceIdentity;
use ridgepair_matcher::Comparison;
use serde::{Deserialize, Serialize};

/// The default fraction of non-mated searches that report a hit.
pub const DEFAULT_FALSE_ALARM_RATE: f64 = 0.01;

/// A reference that a search returns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate<R = usize> {
    /// Its index among the references, or its entry in a stored gallery.
    pub reference: R,
    /// Its comparison with the latent, which is the same as that of the pair alone.
    pub comparison: Comparison,
}

/// A list of candidates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking<R = usize> {
    /// The candidates, in descending order of score.
    pub candidates: Vec<Candidate<R>>,
    /// The number of references that were searched.
    pub searched: usize,
    /// The ids of enrolled prints that could not be searched. Empty for a search in memory.
    pub not_searched: Vec<String>,
}

impl<R> Ranking<R> {
    /// A ranking of sorted `candidates` from `searched` references, with none left unsearched.
    pub fn new(candidates: Vec<Candidate<R>>, searched: usize) -> Self {
        Self { candidates, searched, not_searched: Vec::new() }
    }

    /// Converts each candidate's reference with `function`.
    pub fn map_references<T>(self, mut function: impl FnMut(R) -> T) -> Ranking<T> {
        let convert = |Candidate { reference, comparison }| Candidate {
            reference: function(reference),
            comparison,
        };
        Ranking {
            candidates: self.candidates.into_iter().map(convert).collect(),
            searched: self.searched,
            not_searched: self.not_searched,
        }
    }

    /// The false-alarm rate of the first candidate, or 1 if there is none.
    pub fn false_alarm_rate(&self) -> f64 {
        self.candidates.first().map_or(1.0, |best| self.candidate_false_alarm_rate(best))
    }

    /// The estimated probability that a non-mated search of as many references returns a score at
    /// least as high as that of `candidate`.
    pub fn candidate_false_alarm_rate(&self, candidate: &Candidate<R>) -> f64 {
        candidate.comparison.false_match_rate.to_false_alarm_rate(self.searched)
    }

    /// Whether the first candidate is a hit at [`DEFAULT_FALSE_ALARM_RATE`]. A hit is a reason for
    /// an examiner to compare the prints, and never an identification.
    pub fn is_hit(&self) -> bool {
        self.is_hit_at(DEFAULT_FALSE_ALARM_RATE)
    }

    /// Whether there is a first candidate, and it is a hit at `max_false_alarm_rate`.
    pub fn is_hit_at(&self, max_false_alarm_rate: f64) -> bool {
        self.candidates
            .first()
            .is_some_and(|best| self.is_candidate_hit(best, max_false_alarm_rate))
    }

    /// Whether `candidate` is a hit at `max_false_alarm_rate`.
    pub fn is_candidate_hit(&self, candidate: &Candidate<R>, max_false_alarm_rate: f64) -> bool {
        self.candidate_false_alarm_rate(candidate) <= max_false_alarm_rate
    }

    /// Sorts the candidates by descending score, and equal scores by `break_tie`.
    pub(crate) fn sort_by_score(&mut self, break_tie: impl Fn(&R, &R) -> Ordering) {
        self.candidates.sort_by(|a, b| {
            (b.comparison.score.total_cmp(&a.comparison.score))
                .then_with(|| break_tie(&a.reference, &b.reference))
        });
    }
}

impl<R: ReferenceIdentity> Ranking<R> {
    /// Merges one latent's rankings from several shards into the `top` fingers, each represented by
    /// its best print. Request at least `top` candidates from each shard.
    ///
    /// A score depends on the pair alone, so scores merge unchanged. The hit decision then uses the
    /// total number of references.
    pub fn merge(shards: impl IntoIterator<Item = Self>, top: usize) -> Self {
        let mut merged = Self::new(Vec::new(), 0);
        for shard in shards {
            merged.candidates.extend(shard.candidates);
            merged.searched = merged.searched.saturating_add(shard.searched);
            merged.not_searched.extend(shard.not_searched);
        }
        merged.sort_by_score(|a, b| a.id().cmp(b.id()));
        let mut fingers = HashSet::new();
        let is_first = merged
            .candidates
            .iter()
            .map(|candidate| fingers.insert(candidate.reference.finger_key()));
        let mut is_first = Vec::from_iter(is_first).into_iter();
        merged.candidates.retain(|_| is_first.next() == Some(true));
        merged.candidates.truncate(top);
        merged
    }
}

#[cfg(test)]
mod tests {
    use ridgepair_core::FingerKey;
    use ridgepair_matcher::FalseMatchRate;

    use super::*;

    /// An id whose first character is its subject.
    #[derive(Debug, PartialEq)]
    struct TestId(&'static str);

    impl ReferenceIdentity for TestId {
        fn id(&self) -> &str {
            self.0
        }

        fn finger_key(&self) -> FingerKey<'_> {
            FingerKey::Named(&self.0[..1], "1".into())
        }
    }

    fn build_ranking(scores: &[(&'static str, f32)], searched: usize) -> Ranking<TestId> {
        let to_candidate = |&(id, score): &(&'static str, f32)| Candidate {
            reference: TestId(id),
            comparison: Comparison {
                score,
                false_match_rate: FalseMatchRate {
                    estimate: 10f64.powf(-f64::from(score)),
                    extrapolated: false,
                },
                registration_result: None,
                region: None,
                correspondences: Vec::new(),
                networks: Vec::new(),
            },
        };
        Ranking::new(scores.iter().map(to_candidate).collect(), searched)
    }

    #[test]
    fn merge_keeps_each_finger_once_and_sums_the_shards() {
        let first = Ranking {
            not_searched: vec!["x".into()],
            ..build_ranking(&[("a1", 5.0), ("c1", 2.0)], 600)
        };
        let second = build_ranking(&[("a2", 4.0), ("b1", 2.0), ("d1", 1.0)], 600);
        assert!(first.is_hit());
        let merged = Ranking::merge([first, second], 3);
        assert_eq!(
            Vec::from_iter(merged.candidates.iter().map(|candidate| candidate.reference.0)),
            ["a1", "b1", "c1"]
        );
        assert_eq!((merged.searched, merged.not_searched.len()), (1200, 1));
        assert!(!merged.is_hit());
    }

    #[test]
    fn hit_decision_applies_the_given_rate_to_any_candidate() {
        // Among 100 references the false-alarm rates are 0.1% and 9.5%.
        let ranking = build_ranking(&[("a", 5.0), ("b", 3.0)], 100);
        assert!(ranking.is_hit() && !ranking.is_hit_at(0.0009));
        assert!(ranking.is_candidate_hit(&ranking.candidates[1], 0.096));
        assert!(!ranking.is_candidate_hit(&ranking.candidates[1], 0.095));
        assert!(!build_ranking(&[], 100).is_hit_at(1.0));
    }
}
