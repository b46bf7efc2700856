//! Parameters of the index and of the cascade.

use ridgepair_core::{Interval, define_config};

define_config! {
    /// Parameters of an [`IndexQuery`](crate::IndexQuery).
    pub struct IndexConfig {
        /// The minimum capacity of a query, in blocks of 64 anchors. More virtual minutiae find no
        /// more mates, so only many minutiae make a query longer.
        min_block_count: usize = 3, 1..=128;
        /// The reliability that a virtual minutia of the query must exceed.
        min_virtual_reliability: f32 = 0.45, 0.0..=1.0;
        /// Subtracted from a virtual minutia's similarity, of which the maximum is 112, since
        /// virtual minutiae often match by chance.
        virtual_penalty: i8 = 16, 0..=16;
        /// The similarity at which a correspondence's weight is 0, as a fraction of the maximum.
        min_similarity: f32 = 0.25, 0.0..=0.99;
        /// The number of highest-weight correspondences that each give a pose hypothesis.
        hypothesis_count: usize = 12, 1..=120;
        /// The maximum squared residual of an inlier at the hypothesis's centre, in square pixels.
        squared_tolerance: f32 = 400.0, 0.01..=1e6;
        /// The increase of that tolerance for each unit of squared distance from the centre.
        squared_tolerance_slope: f32 = 0.06, 0.0..=100.0;
        /// The minimum cosine of an inlier's rotation error. The default is cos 30°.
        min_rotation_cosine: f32 = 0.866, -1.0..=1.0;
        /// The minimum anchor count in the score's normalisation, so that one chance
        /// correspondence cannot give a small print a high score.
        min_anchor_count: usize = 25, 1..=120;
    }
}

define_config! {
    /// Parameters of a [`Cascade`](crate::Cascade).
    ///
    /// Among N references, a stage's size is `base + slope × g`, where g is ∛N times a width. The
    /// width is larger for a small probe, whose mate ranks lower at each stage and whose comparisons
    /// cost less. It is divided by the latent's number of segments.
    pub struct CascadeConfig {
        /// The index scan.
        index: IndexConfig = IndexConfig::default();
        /// The usable area of a probe whose width is 1, in square pixels.
        nominal_area: f32 = 13_000.0, 1.0..=1e9;
        /// The range of the width.
        width: Interval = Interval::new(0.4, 1.25);
        /// The base number of references that are aligned.
        aligned_base: f32 = 300.0, 0.0..=1e9;
        /// The slope of that number.
        aligned_slope: f32 = 44.0, 0.0..=1e6;
        /// The minimum ratio of aligned to refined references.
        min_aligned_ratio: usize = 4, 1..=1000;
        /// The base number of references that are refined.
        refined_base: f32 = 32.0, 0.0..=1e9;
        /// The slope of that number.
        refined_slope: f32 = 8.0, 0.0..=1e6;
        /// The minimum ratio of refined to scored references.
        min_refined_ratio: usize = 2, 1..=1000;
        /// The minimum number of references that the networks score.
        min_scored_count: usize = 24, 1..=1_000_000;
    }
}

/// The number of references that enter each stage after the scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StageSizes {
    /// References that are aligned.
    pub aligned: usize,
    /// References whose best pose is refined.
    pub refined: usize,
    /// References that the cascade returns.
    pub scored: usize,
}

impl CascadeConfig {
    /// The sizes for the `top` of `reference_count` references, for a probe with `usable_area` that
    /// is one of `segment_count` segments.
    pub fn compute_stage_sizes(
        &self,
        reference_count: usize,
        top: usize,
        usable_area: f32,
        segment_count: usize,
    ) -> StageSizes {
        let width = (self.nominal_area / usable_area).min(self.width.max).max(self.width.min)
            / segment_count as f32;
        let growth = width * (reference_count as f32).cbrt();
        let scored = top.max(self.min_scored_count);
        let refined = ((self.refined_base + self.refined_slope * growth) as usize)
            .max(self.min_refined_ratio.saturating_mul(scored.min(reference_count)));
        let aligned = ((self.aligned_base + self.aligned_slope * growth) as usize)
            .max(self.min_aligned_ratio.saturating_mul(refined));
        StageSizes { aligned, refined, scored }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_grow_with_the_cube_root_and_never_fall_below_the_request() {
        let compute =
            |top, area| CascadeConfig::default().compute_stage_sizes(1_000_000, top, area, 1);
        assert_eq!(compute(10, 13_000.0), StageSizes { aligned: 4700, refined: 832, scored: 24 });
        assert_eq!(compute(10, 100.0), StageSizes { aligned: 5800, refined: 1032, scored: 24 });
        assert_eq!(
            compute(2000, 13_000.0),
            StageSizes { aligned: 16_000, refined: 4000, scored: 2000 }
        );
    }
}
