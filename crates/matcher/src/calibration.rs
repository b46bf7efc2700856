//! Calibration of scores as false-match rates, and of a latent's quality.

use ridgepair_core::Features;
use ridgepair_rbm::Rbm;
use serde::{Deserialize, Serialize};

/// The minimum estimate, since no data could support a lower one.
const MIN_RATE: f64 = 1e-12;

/// The estimated fraction of non-mated comparisons that score at least as high.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FalseMatchRate {
    /// From 1e-12 to 1.
    pub estimate: f64,
    /// Whether the score exceeds the measured range, so that the estimate comes from the fitted
    /// tail and not from a count.
    pub extrapolated: bool,
}

impl FalseMatchRate {
    /// The probability that at least one of `reference_count` non-mated prints scores as high.
    pub fn to_false_alarm_rate(&self, reference_count: usize) -> f64 {
        -(reference_count.max(1) as f64 * (-self.estimate).ln_1p()).exp_m1()
    }
}

/// Measurements of one pipeline on held-out subjects. The default gives every score a rate of 1.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Calibration {
    /// Ascending scores, each with the fraction of non-mated comparisons that reach it.
    #[serde(rename = "counted")]
    pub measured_rates: Vec<(f32, f64)>,
    /// Above the last of those scores, the rate falls by a factor of e over this score difference.
    #[serde(rename = "tail")]
    pub tail_scale: f32,
    /// The log-odds that the mate has rank 1, from [`compute_quality_features`].
    #[serde(rename = "success")]
    pub quality_model: Option<Rbm>,
}

/// The inputs of the quality model: the logarithms of a latent's quality energy and of its
/// reliability-weighted minutia count, and its quality-weighted mean quality.
pub fn compute_quality_features(latent: &Features) -> [f32; 3] {
    let quality = &latent.ridges.quality.values;
    let (sum, energy) = (quality.sum(), quality.fold(0.0, |sum, value| sum + value * value));
    let minutia_count: f32 =
        latent.minutiae.iter().map(|minutia| minutia.reliability.powi(2)).sum();
    [energy.ln_1p(), minutia_count.ln_1p(), energy / sum.max(1e-6)]
}

impl Calibration {
    /// The rate at `score`, for a latent image that contains `print_count` separate prints.
    pub fn estimate_false_match_rate(&self, score: f32, print_count: usize) -> FalseMatchRate {
        let table = &self.measured_rates;
        let index = table.partition_point(|&(threshold, _)| threshold <= score);
        let (rate, extrapolated) = match (table[..index].last(), table.get(index)) {
            (None, _) => (1.0, table.is_empty()),
            (Some(&(low, rate)), Some(&(high, next_rate))) => {
                (rate * (next_rate / rate).powf(((score - low) / (high - low)).into()), false)
            }
            (Some(&(last, rate)), None) => {
                (rate * f64::from((last - score) / self.tail_scale).exp(), true)
            }
        };
        // `min` also replaces the NaN that a malformed table could give.
        let estimate = (rate * print_count as f64).min(1.0);
        FalseMatchRate { estimate: estimate.max(MIN_RATE), extrapolated }
    }

    /// The percentage of similar latents whose mate has rank 1, or `None` without a quality model.
    pub fn estimate_quality(&self, latent: &Features) -> Option<u8> {
        let log_odds =
            self.quality_model.as_ref()?.log_odds(&compute_quality_features(latent)).ok()?;
        Some((100.0 / (1.0 + (-log_odds).exp())).round() as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_interpolated_and_then_extrapolated() {
        let calibration = Calibration {
            measured_rates: vec![(-4.0, 0.1), (0.0, 1e-5)],
            tail_scale: 2.0,
            quality_model: None,
        };
        for (score, print_count, expected, extrapolated) in [
            (-9.0, 3, 1.0, false),
            (-2.0, 1, 1e-3, false),
            (-2.0, 2, 2e-3, false),
            (2.0, 1, 1e-5 / std::f64::consts::E, true),
            (500.0, 1, MIN_RATE, true),
        ] {
            let actual = calibration.estimate_false_match_rate(score, print_count);
            assert!((actual.estimate / expected - 1.0).abs() < 1e-5, "{score}: {actual:?}");
            assert_eq!(actual.extrapolated, extrapolated);
        }
        let one_in_ten = FalseMatchRate { estimate: 0.1, extrapolated: false };
        assert!((one_in_ten.to_false_alarm_rate(3) - 0.271).abs() < 1e-12);
        assert_eq!(Calibration::default().estimate_false_match_rate(50.0, 1).estimate, 1.0);
    }
}
