//! Parameters of DLO and M-DLO.

use std::f32::consts::FRAC_PI_2;

use ridgepair_core::define_config;

use crate::orientation_cost::OrientationCostConfig;
use crate::pairing::PairingConfig;
use crate::suppression::SuppressionConfig;

define_config! {
    /// Parameters of [`Dlo`](crate::Dlo) and [`MDlo`](crate::MDlo).
    pub struct DloConfig {
        /// Pixels between the centres of neighbouring hexagonal cells.
        spacing: f32 = 28.0, 2.0..=1e3;
        /// The number of most similar cell pairs that each give a pose hypothesis.
        hypothesis_count: usize = 40, 1..=100_000;
        /// The minimum fraction of the probe that overlaps the reference. Without it, small
        /// overlaps have the lowest cost.
        min_overlap: f32 = 0.6, 0.0..=1.0;
        /// The cost of a neighbour that is background only in the reference, in radians.
        missing_neighbour_cost: f32 = 0.2, 0.0..=FRAC_PI_2;
        /// DLO: the number of highest-curvature cells of the probe.
        probe_cell_count: usize = 12, 1..=2000;
        /// DLO: the number of highest-curvature cells of the reference.
        reference_cell_count: usize = 100, 1..=2000;
        /// M-DLO: the number of leading minutiae of the probe.
        probe_minutia_count: usize = 16, 1..=2000;
        /// M-DLO: the number of leading minutiae of the reference.
        reference_minutia_count: usize = 120, 1..=2000;
        /// The cost of a pose.
        cost: OrientationCostConfig = OrientationCostConfig::default();
        /// The removal of duplicate poses.
        suppression: SuppressionConfig = SuppressionConfig::default();
        /// The pairing of minutiae under each pose.
        pairing: PairingConfig = PairingConfig::default();
    }
}
