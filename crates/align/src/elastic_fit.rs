//! A smooth displacement field fitted to corresponding anchors.

use ridgepair_core::{
    Alignment, Complex32, Config, Features, Grid, InvalidConfig, Point, Registration, define_config,
};

use crate::pairing::{PairingConfig, pair_minutiae};
use crate::similarity_fit::SimilarityFitConfig;

define_config! {
    /// Parameters of [`fit_registration`].
    pub struct ElasticFitConfig {
        /// The number of fits. Each also uses the minutiae that the previous one paired.
        iteration_count: usize = 2, 1..=20;
        /// The radius over which one anchor's residual affects the field, in pixels.
        influence_radius: f32 = 70.0, 1.0..=1e4;
        /// The weight of zero displacement, relative to 1 for a pair of reliable minutiae. It keeps
        /// unreliable minutiae from distorting a correct pose beyond the range of refinement.
        regularization: f32 = 1.0, 1e-6..=1e6;
        /// Pixels between the samples of the displacement field.
        field_step: f32 = 24.0, 1.0..=1e3;
        /// The weight of a pair with a virtual minutia, whose position is only approximate.
        virtual_minutia_weight: f32 = 0.25, 0.0..=1.0;
        /// The similarity fit.
        similarity: SimilarityFitConfig = SimilarityFitConfig::default();
        /// The pairing of minutiae after each fit.
        pairing: PairingConfig = PairingConfig::default();
    }
}

/// Refits `alignment` with a scale and a smooth displacement field through its anchor pairs.
pub fn fit_registration(
    probe: &Features,
    reference: &Features,
    alignment: &Alignment,
    config: &ElasticFitConfig,
) -> Result<Registration, InvalidConfig> {
    config.validate()?;
    let is_virtual = |pair: &(usize, usize)| {
        pair.0 >= probe.minutiae.len() || pair.1 >= reference.minutiae.len()
    };
    let (virtual_pairs, mut pairs): (Vec<_>, Vec<_>) =
        alignment.pairs.iter().copied().partition(is_virtual);
    let kernel_scale = 3.0 * config.influence_radius * config.influence_radius;
    let mut registration = Registration::from(alignment.pose);
    for iteration in 0..config.iteration_count {
        if iteration > 0 {
            pairs =
                pair_minutiae(&probe.minutiae, &reference.minutiae, &registration, &config.pairing);
        }
        let weighted = pairs.iter().chain(&virtual_pairs).filter_map(|pair| {
            let (from, to) = (probe.anchor(pair.0)?, reference.anchor(pair.1)?);
            let weight = if is_virtual(pair) { config.virtual_minutia_weight } else { 1.0 };
            Some((from, to, weight * from.reliability * to.reliability))
        });
        let Some(fit) = config.similarity.fit_similarity(weighted.clone()) else { break };
        let scale_displacement = |point: Point| {
            point.relative_to(fit.centroid) * fit.pose.rotation_vector() * (fit.scale - 1.0)
        };
        let residuals = Vec::from_iter(weighted.map(|(from, to, weight)| {
            let residual = to.position.relative_to(fit.pose.apply(from.position))
                - scale_displacement(from.position);
            (from.position, residual, weight)
        }));
        let field =
            Grid::covering(probe.ridges.map.bounds(), config.field_step).map_points(|point| {
                let (mut sum, mut total) = (Complex32::ZERO, config.regularization);
                for &(position, residual, weight) in &residuals {
                    let kernel =
                        1.0 / (1.0 + point.relative_to(position).norm_sqr() / kernel_scale);
                    let weight = weight * (kernel * kernel).powi(2);
                    (sum, total) = (sum + residual * weight, total + weight);
                }
                scale_displacement(point) + sum / total
            });
        registration = Registration { pose: fit.pose, displacement_field: Some(field) };
    }
    Ok(registration)
}
