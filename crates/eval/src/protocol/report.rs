//! The figures of an identification protocol.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Identification, ProbeLabel, ScoredReference};
use crate::det::allowance;
use crate::{Det, Search, Summary, cmc, compute_open_set_fnir, plot};

const MAX_CMC_RANK: usize = 20;

/// The figures of a set of mated searches.
#[derive(Debug, Clone, Serialize)]
pub struct GroupReport {
    /// The headline figures.
    #[serde(flatten)]
    pub summary: Summary,
    /// The cumulative match characteristic, for ranks 1 to 20.
    pub cmc: Vec<f64>,
    /// The detection error trade-off.
    #[serde(skip)]
    pub det: Det,
}

/// The fractions of mated searches that report a hit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct HitRates {
    /// With the mate ranked first.
    pub on_the_mate: f64,
    /// With the mate's prints removed from the list.
    pub without_the_mate: f64,
}

/// The figures that unmated probes give.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct OpenSetReport {
    /// The number of unmated searches, failed ones included.
    pub unmated_searches: usize,
    /// The fraction of them that report a hit.
    pub false_alarm_rate: f64,
    /// The FNIR of the mated searches at the threshold that 1% of the unmated ones pass.
    pub fnir_at_fpir_1pct: Option<f64>,
    /// The same at 10%.
    pub fnir_at_fpir_10pct: Option<f64>,
}

/// Every figure of an identification protocol.
#[derive(Debug, Clone, Serialize)]
pub struct IdentificationReport {
    /// The figures of all mated searches.
    #[serde(flatten)]
    pub all: GroupReport,
    /// The number of references.
    pub references: usize,
    /// The performance of the hit decision.
    pub hits: HitRates,
    /// Present if any probe is unmated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_set: Option<OpenSetReport>,
    /// The figures of the mated searches by attribute, and then by its value.
    pub by: BTreeMap<String, BTreeMap<String, GroupReport>>,
    /// The attribute whose groups have curves of their own in the plots.
    #[serde(skip)]
    plotted_attribute: Option<String>,
}

/// A probe and its scores.
type ProbeResult<'a> = (&'a ProbeLabel, &'a [ScoredReference]);

impl Identification {
    /// Computes the figures from each probe's scores, in descending order. A probe that failed has
    /// none, and counts as a miss.
    pub fn compute_report(&self, scores: &[Vec<ScoredReference>]) -> IdentificationReport {
        let scores = scores.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
        let (mated, unmated): (Vec<ProbeResult>, Vec<ProbeResult>) =
            self.probes().iter().zip(scores).partition(|(probe, _)| probe.mate.is_some());
        let [mated_searches, unmated_searches] = [&mated, &unmated].map(|results| {
            Vec::from_iter(results.iter().map(|(probe, scores)| self.tally_search(probe, scores)))
        });

        let has_true_hit = |(probe, scores): &ProbeResult| {
            scores.first().is_some_and(|best| best.is_hit && self.is_mate(probe, best.index))
        };
        let has_false_hit = |(probe, scores): &ProbeResult| {
            scores.iter().any(|scored| scored.is_hit && !self.is_mate(probe, scored.index))
        };
        let compute_fnir = |fpir| {
            compute_open_set_fnir(&mated_searches, &unmated_searches, fpir)
                .filter(|_| allowance(fpir, unmated.len()) > 0)
        };
        let group_by = |attribute: &String| {
            let mut groups = BTreeMap::<&str, Vec<Search>>::new();
            for ((probe, _), search) in mated.iter().zip(&mated_searches) {
                groups.entry(probe.get_attribute(attribute)).or_default().push(search.clone());
            }
            let groups = groups.into_iter();
            let groups =
                groups.map(|(value, searches)| (value.into(), GroupReport::new(&searches)));
            (attribute.clone(), groups.collect())
        };
        IdentificationReport {
            all: GroupReport::new(&mated_searches),
            references: self.references().len(),
            hits: HitRates {
                on_the_mate: compute_fraction(&mated, has_true_hit),
                without_the_mate: compute_fraction(&mated, has_false_hit),
            },
            open_set: (!unmated.is_empty()).then(|| OpenSetReport {
                unmated_searches: unmated.len(),
                false_alarm_rate: compute_fraction(&unmated, has_false_hit),
                fnir_at_fpir_1pct: compute_fnir(0.01),
                fnir_at_fpir_10pct: compute_fnir(0.1),
            }),
            by: self.group_attributes().iter().map(group_by).collect(),
            plotted_attribute: self.group_attributes().first().cloned(),
        }
    }
}

fn compute_fraction<T>(items: &[T], predicate: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| predicate(item)).count() as f64 / items.len().max(1) as f64
}

impl GroupReport {
    fn new(searches: &[Search]) -> Self {
        Self {
            summary: Summary::of(searches),
            cmc: cmc(searches, MAX_CMC_RANK),
            det: Det::of_searches(searches),
        }
    }
}

impl IdentificationReport {
    /// The group `all`, and then each `attribute=value`.
    pub fn list_groups(&self) -> Vec<(String, &GroupReport)> {
        self.select_groups(|_| true)
    }

    /// Plots the cumulative match characteristic as SVG.
    pub fn plot_cmc(&self) -> Result<String, plot::Error> {
        let groups = self.select_groups(|name| Some(name) == self.plotted_attribute.as_ref());
        plot::cmc(&Vec::from_iter(groups.into_iter().map(|(name, group)| (name, &group.cmc))))
    }

    /// Plots the detection error trade-off as SVG.
    pub fn plot_det(&self) -> Result<String, plot::Error> {
        let groups = self.select_groups(|name| Some(name) == self.plotted_attribute.as_ref());
        plot::det(&Vec::from_iter(groups.into_iter().map(|(name, group)| (name, &group.det))))
    }

    fn select_groups(&self, is_selected: impl Fn(&String) -> bool) -> Vec<(String, &GroupReport)> {
        let attributes = self.by.iter().filter(|(name, _)| is_selected(name));
        let groups = attributes.flat_map(|(name, groups)| {
            groups.iter().map(move |(value, group)| (format!("{name}={value}"), group))
        });
        [("all".to_owned(), &self.all)].into_iter().chain(groups).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::ReferenceLabel;
    use super::*;

    #[test]
    fn open_set_figures_match_a_case_worked_by_hand() {
        let references = [("a1", "a"), ("a2", "a"), ("b", "b")]
            .map(|(id, finger)| ReferenceLabel { id: id.into(), finger: finger.into() });
        let mates = [Some("a1"); 4].into_iter().chain([None; 10]);
        let probes =
            mates.map(|mate| ProbeLabel { mate: mate.map(Into::into), ..Default::default() });
        let protocol = Identification::new(references.into(), probes.collect(), &[]).unwrap();
        let scored = |index, score| ScoredReference { index, score, is_hit: score >= 8.0 };
        // The other impression wins, the mate is below the threshold, an impostor wins, a failure.
        let mut scores = vec![
            vec![scored(1, 20.0), scored(2, 0.0)],
            vec![scored(0, 5.0)],
            vec![scored(2, 30.0), scored(0, 20.0)],
            vec![],
        ];
        scores.extend((0..10u8).map(|score| vec![scored(2, score.into())]));

        let report = protocol.compute_report(&scores);
        assert_eq!((report.all.summary.searches, report.all.summary.rank1), (4, 0.5));
        assert_eq!(report.hits, HitRates { on_the_mate: 0.25, without_the_mate: 0.25 });
        let expected = OpenSetReport {
            unmated_searches: 10,
            false_alarm_rate: 0.2,
            fnir_at_fpir_1pct: None,
            fnir_at_fpir_10pct: Some(0.75),
        };
        assert_eq!(report.open_set, Some(expected));
        assert!(matches!(protocol.to_dense_row(&scores[0])[..], [nan, 20.0, 0.0] if nan.is_nan()));
    }
}
