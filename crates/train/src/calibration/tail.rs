//! Fits a table of false-match rates, and its exponential tail, to impostor scores.

/// Minimum number of scores at or above a threshold for its rate to be measured.
const MIN_COUNT: usize = 10;
/// Number of highest scores that the tail's scale is estimated from.
const TAIL_COUNT: usize = 100;
/// The tail scale of exact log-odds is at most this, so a lower estimate would be optimistic.
const MIN_TAIL_SCALE: f32 = 1.0;

/// The `measured_rates` and `tail_scale` of a [`Calibration`](ridgepair::Calibration).
///
/// `shortlisted` are the scores of those of `pair_count` impostors that passed the cascade. They
/// include the high scores but not the low ones, whose rates come from `random_sample`.
pub(super) fn fit_false_match_rates(
    mut shortlisted: Vec<f32>,
    pair_count: usize,
    mut random_sample: Vec<f32>,
) -> (Vec<(f32, f64)>, f32) {
    shortlisted.sort_by(|a, b| b.total_cmp(a));
    random_sample.sort_by(|a, b| b.total_cmp(a));
    let measure_rate = |threshold: f32| {
        let compute_fraction = |scores: &[f32], total: usize| {
            let count = scores.partition_point(|&score| score >= threshold);
            if count < MIN_COUNT { 0.0 } else { count as f64 / total as f64 }
        };
        compute_fraction(&shortlisted, pair_count)
            .max(compute_fraction(&random_sample, random_sample.len()))
    };
    let mut thresholds =
        Vec::from_iter(select_thresholds(&shortlisted).chain(select_thresholds(&random_sample)));
    thresholds.sort_by(f32::total_cmp);
    thresholds.dedup();

    // The mean excess over a threshold estimates the scale of an exponential tail.
    let highest = &shortlisted[..shortlisted.len().min(TAIL_COUNT + 1)];
    let mean_excess = highest.split_last().map_or(0.0, |(threshold, above)| {
        above.iter().map(|score| score - threshold).sum::<f32>() / above.len().max(1) as f32
    });
    let rates = thresholds.into_iter().map(|threshold| (threshold, measure_rate(threshold)));
    (rates.collect(), mean_excess.max(MIN_TAIL_SCALE))
}

/// The descending `scores` at ranks that double.
fn select_thresholds(scores: &[f32]) -> impl Iterator<Item = f32> {
    let ranks = std::iter::successors(Some(MIN_COUNT), |rank| Some(2 * rank));
    ranks.map_while(|rank| scores.get(rank - 1).copied())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use ridgepair::Calibration;
    use ridgepair_synth::seeded;

    use super::*;

    #[test]
    fn rates_of_an_exponential_distribution_are_recovered_and_extrapolated() {
        let rng = &mut seeded(1, &[]);
        let scores: Vec<f32> =
            (0..400_000).map(|_| -1.5 * rng.random::<f64>().ln() as f32).collect();
        let shortlisted = scores.iter().copied().filter(|&score| score > 5.0).collect();
        let (measured_rates, tail_scale) =
            fit_false_match_rates(shortlisted, scores.len(), scores[..3000].to_vec());
        let calibration = Calibration { measured_rates, tail_scale, quality_model: None };
        for score in [1.0f32, 3.0, 7.0, 12.0, 20.0] {
            let rate = calibration.estimate_false_match_rate(score, 1);
            let ratio = rate.estimate / f64::from((-score / 1.5).exp());
            assert!((0.4..2.5).contains(&ratio), "{score}: {ratio}");
            assert_eq!(rate.extrapolated, score == 20.0);
        }
    }
}
