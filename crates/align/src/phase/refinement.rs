//! Refines a registration on the ridge phase, which constrains it even where minutiae are scarce.

use ridgepair_core::{Complex32, Grid, Phasor, Point, Registration};

use super::config::{MODE_COUNT, RefinementConfig, RefinementRound};
use super::difference::PhaseDifference;
use super::probe::PhaseProbe;

/// Each mode's displacement at an offset from the overlap's centroid. Multiplied by 1 and by i,
/// they are scale and rotation, two translations, two shears, and six quadratic deformations.
const MODES: [fn(&RefinementConfig, Complex32) -> Complex32; MODE_COUNT] = [
    |config, offset| config.scale_step * offset,
    |config, _| Complex32::from(config.translation_step),
    |config, offset| config.shear_step * offset.conj(),
    |config, offset| config.quadratic_step * offset * offset,
    |config, offset| Complex32::from(config.quadratic_step * offset.norm_sqr() - 1.0),
    |config, offset| config.quadratic_step * (offset * offset).conj(),
];

impl PhaseProbe {
    /// Refines `registration` by coordinate ascent on the phase coherence.
    pub fn refine_registration(
        &self,
        reference: &Grid<Phasor>,
        registration: Registration,
    ) -> Registration {
        let config = &self.config.refinement;
        let compute_objective = |difference: &PhaseDifference| {
            let (coherence, weight) =
                difference.compute_coherence(config.sigma, self.config.weight_floor);
            (coherence - config.chance_coherence) * weight.sqrt()
        };
        let samples = self.select_samples(reference, &registration);
        let rotation = registration.pose.rotation_vector();
        let mut targets = registration.apply_all(samples.positions());
        let initial = samples.compute_difference_at(reference, rotation, &targets);
        let Some(centroid) = compute_centroid(&samples.layout().with_values(initial.weights()))
        else {
            return registration;
        };
        let offsets = samples.positions().iter().map(|position| position.relative_to(centroid));
        let fields =
            MODES.map(|mode| Vec::from_iter(offsets.clone().map(|offset| mode(config, offset))));
        let (mut best, mut coefficients) =
            (compute_objective(&initial), [Complex32::ZERO; MODE_COUNT]);
        for RefinementRound { step_factor, mode_count } in config.rounds {
            for (field, coefficient) in fields.iter().zip(&mut coefficients).take(mode_count) {
                for axis in [rotation, Complex32::I * rotation] {
                    for step in [step_factor * axis, -step_factor * axis] {
                        let trial = targets
                            .iter()
                            .zip(field)
                            .map(|(target, displacement)| target.translated(displacement * step));
                        let trial = Vec::from_iter(trial);
                        let objective = compute_objective(
                            &samples.compute_difference_at(reference, rotation, &trial),
                        );
                        if objective > best {
                            (targets, *coefficient, best) = (trial, *coefficient + step, objective);
                            break;
                        }
                    }
                }
            }
        }

        let zero_field = || {
            Grid::covering(samples.layout().bounds(), config.field_step).map(|()| Complex32::ZERO)
        };
        let mut field = registration.displacement_field.unwrap_or_else(zero_field);
        let update = field.map_points(|point| {
            let terms = MODES.iter().zip(coefficients);
            terms
                .map(|(mode, coefficient)| mode(config, point.relative_to(centroid)) * coefficient)
                .sum::<Complex32>()
        });
        field.values += &update.values;
        Registration { pose: registration.pose, displacement_field: Some(field) }
    }
}

/// The weighted mean position, or `None` if the total weight is 0.
fn compute_centroid(weights: &Grid<f32>) -> Option<Point> {
    let (origin, total) = (weights.origin, weights.values.sum());
    let sum: Complex32 =
        weights.points().map(|(point, weight)| point.relative_to(origin) * weight).sum();
    (total > 0.0).then(|| origin.translated(sum / total))
}
