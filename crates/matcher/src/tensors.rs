//! The input tensors of a registered pair.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, Array4};
use ridgepair_core::{Bounds, Pair};
use ridgepair_patch::{
    PatchSpec, TensorFrame, TensorKind, compute_window_means, sample_fit, sample_oft,
};

use crate::agreement::sample_agreement;

/// The tensor that `spec` reads of `pair` over `frame`, as `[order, row, column, channel]`.
pub fn build_tensor(pair: Pair, spec: PatchSpec, frame: &TensorFrame) -> Array4<f32> {
    let positions = frame.sample_positions(spec.sample_step());
    let (probe, reference) = (&pair.probe.features, &pair.reference.features);
    match spec.kind() {
        TensorKind::Fit => {
            sample_fit(&probe.ridges.map, &reference.ridges.map, pair.registration, &positions)
        }
        TensorKind::Oft => sample_oft(
            &probe.model_orientation,
            &reference.model_orientation,
            pair.registration,
            &positions,
        ),
        TensorKind::Agreement => sample_agreement(pair, &positions),
    }
}

/// A tensor with its frame.
#[derive(Clone, Debug)]
pub struct PairTensor {
    /// The region that it covers.
    pub frame: TensorFrame,
    /// `[order, row, column, channel]`.
    pub values: Array4<f32>,
    /// The mean of [`Pair::sample_quality`] in each cell of the frame.
    pub pair_quality: Array2<f32>,
}

impl PairTensor {
    /// Builds the tensor that `spec` reads of `pair` over `frame`.
    pub fn new(pair: Pair, spec: PatchSpec, frame: TensorFrame) -> Self {
        let pair_quality = frame.compute_cell_means(|point| pair.sample_quality(point));
        Self { frame, values: build_tensor(pair, spec, &frame), pair_quality }
    }

    /// The mean pair quality in each window of `spec`.
    pub fn compute_window_quality(&self, spec: PatchSpec) -> Array2<f32> {
        // The geometry of a `PatchSpec` is always valid.
        compute_window_means(self.pair_quality.view(), &spec.cell_config()).unwrap_or_default()
    }

    /// The window qualities of all `tensors`, in the order of their logits.
    pub fn concatenate_window_quality(tensors: &[&Self], spec: PatchSpec) -> Array1<f32> {
        tensors.iter().flat_map(|tensor| tensor.compute_window_quality(spec)).collect()
    }
}

/// The kind, sample step, rows and columns of a tensor, and whether it is the resized overlap.
type TensorKey = (TensorKind, usize, usize, usize, bool);

/// The tensors of one pair, each built once for all the networks that read it.
pub struct TensorCache<'a> {
    pair: Pair<'a>,
    overlap: Bounds,
    tensors: BTreeMap<TensorKey, PairTensor>,
}

impl<'a> TensorCache<'a> {
    /// An empty cache. Prints that do not overlap give one empty window.
    pub fn new(pair: Pair<'a>) -> Self {
        let origin = pair.probe.features.ridges.map.origin;
        let overlap = pair.overlap_bounds().unwrap_or(Bounds { low: origin, high: origin });
        Self { pair, overlap, tensors: BTreeMap::new() }
    }

    /// The tensors that `spec` reads: the overlap, then the resized overlap if it includes that.
    pub fn get_tensors(&mut self, spec: PatchSpec) -> Vec<&PairTensor> {
        let mut frames = vec![(TensorFrame::from_overlap(self.overlap, spec.window_size()), false)];
        if spec.includes_resized_overlap() {
            frames
                .push((TensorFrame::from_resized_overlap(self.overlap, spec.window_size()), true));
        }
        let keys = Vec::from_iter(frames.into_iter().map(|(frame, is_resized)| {
            let key = (spec.kind(), spec.sample_step(), frame.rows, frame.columns, is_resized);
            self.tensors.entry(key).or_insert_with(|| PairTensor::new(self.pair, spec, frame));
            key
        }));
        keys.iter().map(|key| &self.tensors[key]).collect()
    }
}
