//! Phase coherence of a probe with many references.

use ndarray::s;
use ridgepair_core::{
    Bounds, Complex32, Config, Grid, InvalidConfig, Phasor, Point, Pose, Registration,
};
use serde::{Deserialize, Serialize};

use super::config::PhaseConfig;
use super::samples::PhaseSamples;

/// A score is the coherence above chance times the overlap's side in units of this many pixels.
const SCORE_UNIT: f32 = 10.0;

/// A probe's ridge signal, subsampled once for comparison with many references.
#[derive(Clone, Debug)]
pub struct PhaseProbe {
    pub(super) config: PhaseConfig,
    signal: Grid<Phasor>,
    pooled_samples: PhaseSamples,
}

/// The coherence of the phase difference over an overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PhaseCoherence {
    /// The overlap in square pixels, weighted by the amplitudes of both prints.
    pub area: f32,
    /// The mean coherence over about 25 px, from 0 to 1.
    pub fine_coherence: f32,
    /// The mean coherence over about 50 px, from 0 to 1.
    pub coarse_coherence: f32,
    /// `coarse_coherence` above chance, scaled by the square root of `area`.
    pub score: f32,
}

/// The coherence that remains when the probe is translated away from its registration.
///
/// Parallel ridges are coherent at any translation, so this part is no evidence of a mate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DisplacedCoherence {
    /// The mean coarse coherence over four translations.
    pub coarse_coherence: f32,
    /// The [score](PhaseCoherence::score) of that coherence over the undisplaced area.
    pub score: f32,
}

impl PhaseProbe {
    /// Subsamples `signal`, which loses little because the phase difference varies slowly.
    pub fn new(signal: &Grid<Phasor>, config: PhaseConfig) -> Result<Self, InvalidConfig> {
        config.validate()?;
        let stride = config.subsampling as isize;
        let values = signal.values.slice(s![..;stride, ..;stride]).to_owned();
        let signal = Grid { values, origin: signal.origin, step: stride as f32 * signal.step };
        let pooled_samples =
            PhaseSamples::new(&signal, config.rigid_pool_size, config.min_amplitude);
        Ok(Self { config, signal, pooled_samples })
    }

    /// The coherence with a reference's signal under `registration`.
    pub fn compute_coherence(
        &self,
        reference: &Grid<Phasor>,
        registration: &Registration,
    ) -> PhaseCoherence {
        let config = &self.config;
        let difference = self
            .select_samples(reference, registration)
            .compute_difference(reference, registration);
        let [(fine_coherence, weight), (coarse_coherence, _)] =
            [config.fine_sigma, config.coarse_sigma]
                .map(|sigma| difference.compute_coherence(sigma, config.weight_floor));
        let area = weight * self.signal.step.powi(2);
        PhaseCoherence {
            area,
            fine_coherence,
            coarse_coherence,
            score: self.compute_score(coarse_coherence, area),
        }
    }

    /// A fast [score](PhaseCoherence::score) whose small window tolerates an inaccurate rigid pose.
    pub fn score_rigid_pose(&self, reference: &Grid<Phasor>, pose: Pose) -> f32 {
        let (config, samples) = (&self.config, &self.pooled_samples);
        let (coherence, weight) = samples
            .compute_difference(reference, &pose.into())
            .compute_coherence(config.rigid_sigma, config.weight_floor);
        (coherence - config.rigid_chance_coherence) * weight.sqrt() * samples.layout().step
            / SCORE_UNIT
    }

    /// The displaced coherence of a `registration` whose overlap has this [`area`](PhaseCoherence::area).
    pub fn compute_displaced_coherence(
        &self,
        reference: &Grid<Phasor>,
        registration: &Registration,
        area: f32,
    ) -> DisplacedCoherence {
        let (config, samples) = (&self.config, self.select_samples(reference, registration));
        let targets = registration.apply_all(samples.positions());
        let coherences =
            [Complex32::ONE, Complex32::I, -Complex32::ONE, -Complex32::I].map(|direction| {
                let displaced = Vec::from_iter(
                    targets.iter().map(|target| target.translated(config.displacement * direction)),
                );
                let difference = samples.compute_difference_at(
                    reference,
                    registration.pose.rotation_vector(),
                    &displaced,
                );
                difference.compute_coherence(config.coarse_sigma, config.weight_floor).0
            });
        let coarse_coherence = coherences.iter().sum::<f32>() / 4.0;
        DisplacedCoherence { coarse_coherence, score: self.compute_score(coarse_coherence, area) }
    }

    fn compute_score(&self, coarse_coherence: f32, area: f32) -> f32 {
        (coarse_coherence - self.config.chance_coherence) * area.sqrt() / SCORE_UNIT
    }

    /// The samples within the bounding box of the reference, in the probe's coordinates.
    pub(super) fn select_samples(
        &self,
        reference: &Grid<Phasor>,
        registration: &Registration,
    ) -> PhaseSamples {
        let inverse = registration.pose.inverse();
        let Bounds { low, high } = reference.bounds();
        let corners = [low, high, Point::new(low.x, high.y), Point::new(high.x, low.y)];
        let bounds = Bounds::from_points(corners.map(|corner| inverse.apply(corner)));
        PhaseSamples::new(
            &self.signal.crop(bounds.unwrap_or(self.signal.bounds())),
            1,
            self.config.min_amplitude,
        )
    }
}
