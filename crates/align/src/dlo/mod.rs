//! Alignment by distinctive local orientations: DLO (Yager and Amin) and the paper's M-DLO.

mod cells;
mod config;

use itertools::Itertools;
use ridgepair_core::{
    Aligner, Alignment, Config, Features, InvalidConfig, InvalidData, Minutia, OrientationField,
    Point, Pose, StageError,
};

use crate::orientation_cost::OrientationSamples;
use crate::pairing::pair_minutiae;
use cells::Cell;
pub use config::DloConfig;

/// A pose between two orientation fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FieldAlignment {
    /// The transform from the probe to the reference.
    pub pose: Pose,
    /// The mean orientation difference over the overlap, in radians.
    pub cost: f32,
    /// The fraction of the probe that overlaps the reference.
    pub overlap: f32,
}

/// Tiles each field from an arbitrary origin, and matches the cells with the highest curvature.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dlo {
    config: DloConfig,
}

/// Centres the cells on the most reliable minutiae, so that both prints have corresponding cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MDlo {
    config: DloConfig,
}

/// The cells of the probe and of the reference.
type CellSets = [Vec<Cell>; 2];

impl Dlo {
    /// Validates `config`.
    pub fn new(config: DloConfig) -> Result<Self, InvalidConfig> {
        config.validate().map(|()| Self { config })
    }

    /// Returns at most `limit` distinct poses, in ascending order of cost.
    pub fn align_fields(
        &self,
        probe: &OrientationField,
        reference: &OrientationField,
        limit: usize,
    ) -> Result<Vec<FieldAlignment>, InvalidData> {
        probe.validate().and(reference.validate())?;
        Ok(self.config.match_cells(
            [probe, reference],
            self.find_cells(probe, reference),
            probe.bounds().centre(),
            limit,
        ))
    }

    fn find_cells(&self, probe: &OrientationField, reference: &OrientationField) -> CellSets {
        let config = &self.config;
        let cells = config.find_distinctive_cells(probe, config.probe_cell_count);
        // An orientation has two directions, so each probe cell is described in both.
        let frames = cells.iter().flat_map(|cell| {
            [cell.direction, cell.direction.reversed()].map(|direction| (cell.centre, direction))
        });
        [
            config.describe_cells(probe, frames),
            config.find_distinctive_cells(reference, config.reference_cell_count),
        ]
    }
}

impl MDlo {
    /// Validates `config`.
    pub fn new(config: DloConfig) -> Result<Self, InvalidConfig> {
        config.validate().map(|()| Self { config })
    }

    /// Returns at most `limit` distinct poses, in ascending order of cost. Each print is its field
    /// and its minutiae, in descending order of reliability.
    pub fn align_fields(
        &self,
        probe: (&OrientationField, &[Minutia]),
        reference: (&OrientationField, &[Minutia]),
        limit: usize,
    ) -> Result<Vec<FieldAlignment>, InvalidData> {
        probe.0.validate().and(reference.0.validate())?;
        probe.1.iter().chain(reference.1).try_for_each(Minutia::validate)?;
        Ok(self.config.match_cells(
            [probe.0, reference.0],
            self.find_cells(probe, reference),
            probe.0.bounds().centre(),
            limit,
        ))
    }

    fn find_cells(
        &self,
        probe: (&OrientationField, &[Minutia]),
        reference: (&OrientationField, &[Minutia]),
    ) -> CellSets {
        [(probe, self.config.probe_minutia_count), (reference, self.config.reference_minutia_count)]
            .map(|((field, minutiae), count)| {
                self.config.describe_minutia_cells(field, minutiae, count)
            })
    }
}

impl DloConfig {
    /// The lowest-cost poses that the most similar cells give, distinct at `centre` of the probe.
    fn match_cells(
        &self,
        [probe, reference]: [&OrientationField; 2],
        [probe_cells, reference_cells]: CellSets,
        centre: Point,
        limit: usize,
    ) -> Vec<FieldAlignment> {
        let matches = (probe_cells.iter().cartesian_product(&reference_cells))
            .map(|(from, to)| (from.compute_distance(to, self.missing_neighbour_cost), from, to))
            .k_smallest_relaxed_by(self.hypothesis_count, |a, b| a.0.total_cmp(&b.0));
        let samples = OrientationSamples::new(probe, self.cost);
        let alignments = matches.filter_map(|(_, from, to)| {
            let pose =
                Pose::from_correspondence(from.centre, to.centre, to.direction - from.direction);
            let (cost, overlap) = samples.compute_cost(reference, &pose)?;
            (overlap >= self.min_overlap).then_some(FieldAlignment { pose, cost, overlap })
        });
        self.suppression.select_distinct(
            alignments.collect(),
            |alignment| (-alignment.cost, alignment.pose),
            centre,
            limit,
        )
    }

    /// Matches `cells` on the modelled orientations, and pairs the minutiae under each pose.
    fn align_features(
        &self,
        probe: &Features,
        reference: &Features,
        cells: CellSets,
        limit: usize,
    ) -> Vec<Alignment> {
        let fields = [&probe.model_orientation, &reference.model_orientation];
        let alignments = self.match_cells(fields, cells, probe.ridges.map.bounds().centre(), limit);
        Vec::from_iter(alignments.into_iter().map(|FieldAlignment { pose, .. }| Alignment {
            pairs: pair_minutiae(&probe.minutiae, &reference.minutiae, &pose.into(), &self.pairing),
            ..pose.into()
        }))
    }
}

impl Aligner for Dlo {
    fn align(
        &self,
        probe: &Features,
        reference: &Features,
        limit: usize,
    ) -> Result<Vec<Alignment>, StageError> {
        let cells = self.find_cells(&probe.model_orientation, &reference.model_orientation);
        Ok(self.config.align_features(probe, reference, cells, limit))
    }
}

impl Aligner for MDlo {
    fn align(
        &self,
        probe: &Features,
        reference: &Features,
        limit: usize,
    ) -> Result<Vec<Alignment>, StageError> {
        let cells = self.find_cells(
            (&probe.model_orientation, &probe.minutiae),
            (&reference.model_orientation, &reference.minutiae),
        );
        Ok(self.config.align_features(probe, reference, cells, limit))
    }
}
