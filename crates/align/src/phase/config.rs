//! Parameters of phase coherence and refinement.

use ridgepair_core::define_config;

/// The number of deformation modes that refinement has.
pub(super) const MODE_COUNT: usize = 6;

define_config! {
    /// Parameters of [`PhaseProbe`](crate::PhaseProbe). Sigmas are in subsampled samples.
    pub struct PhaseConfig {
        /// One sample of the ridge signal in this many is kept along each axis.
        subsampling: usize = 4, 1..=32;
        /// The minimum amplitude of a compared sample.
        min_amplitude: f32 = 0.08, 0.0..=1.0;
        /// Added to the local weight, so that an isolated sample does not count as coherent.
        weight_floor: f32 = 0.02, 1e-6..=1.0;
        /// The window of `fine_coherence`.
        fine_sigma: f32 = 1.2, 0.1..=50.0;
        /// The window of `coarse_coherence`.
        coarse_sigma: f32 = 2.4, 0.1..=50.0;
        /// The `coarse_coherence` that parallel ridges reach by chance.
        chance_coherence: f32 = 0.12, 0.0..=1.0;
        /// Samples pooled along each axis when a rigid pose is scored.
        rigid_pool_size: usize = 2, 1..=16;
        /// The window when a rigid pose is scored, in pooled cells.
        rigid_sigma: f32 = 0.55, 0.1..=50.0;
        /// The coherence that a rigid pose reaches by chance.
        rigid_chance_coherence: f32 = 0.55, 0.0..=1.0;
        /// The translation of the displaced coherence, in pixels. It separates every minutia from
        /// its mate.
        displacement: f32 = 12.0, 0.0..=1e3;
        /// The refinement.
        refinement: RefinementConfig = RefinementConfig::default();
    }
}

define_config! {
    /// One round of refinement.
    pub struct RefinementRound {
        /// The multiple of each mode's step.
        step_factor: f32 = 1.0, 0.0..=100.0;
        /// How many modes it tries, of: scale and rotation, translation, shear, and three
        /// quadratic ones.
        mode_count: usize = MODE_COUNT, 0..=MODE_COUNT;
    }
}

define_config! {
    /// Parameters of [`PhaseProbe::refine_registration`](crate::PhaseProbe::refine_registration).
    pub struct RefinementConfig {
        /// The window of the objective. It is small, so that the objective has a gradient at an
        /// inaccurate pose.
        sigma: f32 = 1.6, 0.1..=50.0;
        /// The coherence that this window reaches by chance.
        chance_coherence: f32 = 0.3, 0.0..=1.0;
        /// The step of relative scale, and of rotation in radians.
        scale_step: f32 = 0.04, 0.0..=1.0;
        /// The step of translation, in pixels.
        translation_step: f32 = 4.0, 0.0..=100.0;
        /// The step of shear.
        shear_step: f32 = 0.03, 0.0..=1.0;
        /// The step of the quadratic modes, in pixels per square pixel.
        quadratic_step: f32 = 2e-4, 0.0..=1.0;
        /// Pixels between the samples of the displacement field, if the registration has none.
        field_step: f32 = 24.0, 1.0..=1e3;
        /// The rounds, from coarse to fine.
        rounds: [RefinementRound; 4] = [(2.0, 2), (1.0, 3), (1.0, 6), (0.5, 3)]
            .map(|(step_factor, mode_count)| RefinementRound { step_factor, mode_count });
    }
}
