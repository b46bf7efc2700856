//! A registered pair of prints, which is the input of a pair scorer.

use std::sync::OnceLock;

use crate::{
    Bounds, Features, Grid, LocalFeatureMap, Minutia, Phasor, Point, Registration, Ridges,
};

/// Computes local features from ridges, their signal and their minutiae.
pub type LocalFeatureFn = fn(&Ridges, &Grid<Phasor>, &[Minutia]) -> LocalFeatureMap;

/// Features with the derived fields that matching reads repeatedly.
///
/// `ridgepair_matcher::prepare_features` builds it.
#[derive(Clone, Debug)]
pub struct PreparedFeatures {
    /// The extracted features.
    pub features: Features,
    /// The ridge signal.
    pub signal: Grid<Phasor>,
    compute_local_features: LocalFeatureFn,
    local_features: OnceLock<LocalFeatureMap>,
}

impl PreparedFeatures {
    /// Wraps `features` and their `signal`. `compute_local_features` runs at most once, on demand.
    pub fn new(
        features: Features,
        signal: Grid<Phasor>,
        compute_local_features: LocalFeatureFn,
    ) -> Self {
        Self { features, signal, compute_local_features, local_features: OnceLock::new() }
    }

    /// The local feature map, computed on first use.
    pub fn local_features(&self) -> &LocalFeatureMap {
        let Features { ridges, minutiae, .. } = &self.features;
        self.local_features
            .get_or_init(|| (self.compute_local_features)(ridges, &self.signal, minutiae))
    }
}

/// A probe registered to a reference.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    /// The probe, whose coordinates all results use.
    pub probe: &'a PreparedFeatures,
    /// The reference.
    pub reference: &'a PreparedFeatures,
    /// The transform from the probe to the reference.
    pub registration: &'a Registration,
    /// The quality that both prints exceed in their overlap.
    pub min_quality: f32,
}

impl Pair<'_> {
    /// The centres of the probe's blocks at which both prints have ridges.
    pub fn overlap_points(&self) -> impl Iterator<Item = Point> {
        let reference_quality = &self.reference.features.ridges.quality;
        let blocks = self.probe.features.ridges.quality.points();
        blocks.filter(|(_, quality)| **quality > self.min_quality).map(|(point, _)| point).filter(
            |&point| reference_quality.sample(self.registration.apply(point)) > self.min_quality,
        )
    }

    /// The bounding box of the overlap in the probe, or `None` if there is no overlap.
    pub fn overlap_bounds(&self) -> Option<Bounds> {
        let block_size = self.probe.features.ridges.quality.step;
        Some(Bounds::from_points(self.overlap_points())?.expanded(block_size / 2.0))
    }

    /// The geometric mean of both prints' quality at `point` of the probe, from 0 to 1.
    #[inline]
    pub fn sample_quality(&self, point: Point) -> f32 {
        let probe = self.probe.features.ridges.quality.sample(point);
        let reference =
            self.reference.features.ridges.quality.sample(self.registration.apply(point));
        (probe * reference).max(0.0).sqrt()
    }
}
