//! Ranks, and the rates of one-to-many searches.

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use crate::Det;

/// The scores of one probe against a gallery that holds its mate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// The best mate's score, or `None` if the probe failed or a shortlist dropped the mate.
    pub mate: Option<f32>,
    /// The scores of the other references, in any order.
    pub impostors: Vec<f32>,
    /// How many other references got no score. They count as rejected.
    pub dropped_impostors: usize,
    /// Names the finger, whose searches are not independent and so are resampled together.
    pub group: String,
}

impl Search {
    /// Tallies `scores`, each with whether its reference is a mate, in a gallery that holds
    /// `impostor_count` prints of other fingers. Those without a score count as dropped.
    pub fn tally(
        scores: impl IntoIterator<Item = (f32, bool)>,
        impostor_count: usize,
        group: String,
    ) -> Self {
        let (mates, impostors): (Vec<_>, Vec<_>) = scores.into_iter().partition(|score| score.1);
        Self {
            mate: mates.into_iter().map(|(score, _)| score).reduce(f32::max),
            dropped_impostors: impostor_count.saturating_sub(impostors.len()),
            impostors: impostors.into_iter().map(|(score, _)| score).collect(),
            group,
        }
    }

    /// The mate's place, from 1, behind every impostor that it ties with; `None` if it has no score.
    pub fn rank(&self) -> Option<usize> {
        let mate = self.mate.filter(|score| !score.is_nan())?;
        Some(1 + self.impostors.iter().filter(|&&score| score >= mate).count())
    }

    /// The number of impostor pairs, scored or not.
    pub fn impostor_pairs(&self) -> usize {
        self.impostors.len().saturating_add(self.dropped_impostors)
    }

    /// `f32::max` passes over NaN, which is therefore the result only when there is no score.
    fn best_impostor(&self) -> f32 {
        self.impostors.iter().copied().fold(f32::NAN, f32::max)
    }
}

/// The cumulative match characteristic: element `i` is the share of searches whose mate has rank
/// `i + 1` or better. All zeros if there are no searches.
pub fn cmc<S: Borrow<Search>>(searches: &[S], max_rank: usize) -> Vec<f64> {
    let mut ranks: Vec<usize> =
        searches.iter().filter_map(|search| search.borrow().rank()).collect();
    ranks.sort_unstable();
    let found = |limit| ranks.partition_point(|&rank| rank <= limit);
    (1..=max_rank).map(|limit| found(limit) as f64 / searches.len().max(1) as f64).collect()
}

/// The false negative identification rate at a false positive identification rate.
///
/// Each search also stands for one without a mate, by its best impostor. The threshold lets at
/// most `fpir` of those through, and a mate is found if it is first and over the threshold.
pub fn fnir_at_fpir<S: Borrow<Search>>(searches: &[S], fpir: f64) -> Option<f64> {
    compute_open_set_fnir(searches, searches, fpir)
}

/// As [`fnir_at_fpir`], with the threshold set by the best impostors of `unmated` searches.
pub fn compute_open_set_fnir<S: Borrow<Search>>(
    mated: &[S],
    unmated: &[S],
    fpir: f64,
) -> Option<f64> {
    let get_rank1_score =
        |search: &Search| search.mate.filter(|_| search.rank() == Some(1)).unwrap_or(f32::NAN);
    let det = Det::new(
        mated.iter().map(|search| get_rank1_score(search.borrow())).collect(),
        0,
        unmated.iter().map(|search| search.borrow().best_impostor()).collect(),
        0,
    );
    det.tar_at_far(fpir).map(|found| 1.0 - found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{random_searches, search};

    #[test]
    fn ties_and_failures_count_against_the_mate() {
        assert_eq!(search(Some(2.0), &[1.0, 2.0, 3.0]).rank(), Some(3));
        assert_eq!(search(Some(0.0), &[-0.0]).rank(), Some(2));
        assert_eq!(search(Some(2.0), &[f32::NAN]).rank(), Some(1));
        assert_eq!(search(Some(f32::NAN), &[]).rank(), None);
        assert_eq!(search(None, &[]).rank(), None);
    }

    #[test]
    fn the_cmc_equals_reading_sorted_candidate_lists() {
        for seed in 0..100 {
            let searches = random_searches(seed, 10, 8);
            let within = |search: &Search, top: usize| {
                let impostors = search.impostors.iter().map(|&score| (score, false));
                let mut list: Vec<_> =
                    impostors.chain(search.mate.map(|score| (score, true))).collect();
                list.retain(|(score, _)| !score.is_nan());
                list.sort_by(|a, b| b.0.total_cmp(&a.0));
                list.iter().take(top).any(|&(_, mated)| mated)
            };
            let share =
                |top| searches.iter().filter(|search| within(search, top)).count() as f64 / 10.0;
            assert_eq!(cmc(&searches, 12), (1..=12).map(share).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_mate_is_found_only_if_first_and_over_the_threshold() {
        let searches = [
            search(Some(9.0), &[1.0, 2.0]),
            search(Some(7.0), &[8.0]),
            search(Some(5.0), &[]),
            search(None, &[5.0]),
        ];
        let fnir = |fpir| fnir_at_fpir(&searches, fpir).unwrap();
        assert_eq!([0.0, 0.25, 0.5, 1.0].map(fnir), [0.75, 0.75, 0.5, 0.5]);
    }

    #[test]
    fn no_searches_find_nothing() {
        assert_eq!(cmc::<Search>(&[], 2), [0.0, 0.0]);
        assert_eq!(fnir_at_fpir::<Search>(&[], 0.1), None);
    }
}
