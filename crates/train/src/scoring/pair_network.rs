//! Trains one CNN densely, on crops that each hold several windows.

use burn::tensor::{Device, Tensor};
use ndarray::{Array2, Array3, Array4, Axis};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use ridgepair_core::{Grid, Print, Ridges};
use ridgepair_enhance::{GOOD_COHERENCE, compute_coherence};
use ridgepair_matcher::build_tensor;
use ridgepair_nets::{find_dropout_layer, to_tensor};
use ridgepair_patch::{
    GateConfig, PatchSpec, TensorFrame, TensorKind, WINDOW_STRIDE, apply_quality_gate,
    compute_window_means,
};
use ridgepair_signal::upsample_bilinear;
use ridgepair_synth::Rng;

use super::pairs::{LabeledPair, MinedPairs, partition_by_label};
use crate::error::Error;
use crate::optimization::{Task, TrainableModel};
use crate::recipe::ScoringRecipe;
use crate::tensors::{compute_cross_entropy, stack_images};

/// Number of windows along the side of a crop.
const WINDOWS_PER_SIDE: usize = 5;
/// Threshold of the latent's good-quality mask in the quality gates.
const MIN_GOOD_QUALITY: f32 = 0.3;
/// Fraction of batches that show the whole overlap resized, for the patch specs that include it.
const RESIZED_OVERLAP_FRACTION: f64 = 0.25;

pub(super) struct PairNetworkTask<'a> {
    spec: PatchSpec,
    recipe: &'a ScoringRecipe,
    pairs_by_label: [Vec<&'a LabeledPair<'a>>; 2],
}

pub(super) struct PairCrop {
    tensor: Array3<f32>,
    /// The loss weight of each window.
    weights: Array3<f32>,
    is_mated: bool,
}

/// The paper's good-quality mask of a reference: the thresholded coherence of its enhanced image.
fn compute_reference_mask(ridges: &Ridges) -> Result<Grid<bool>, Error> {
    let (rows, columns) = ridges.map.values.dim();
    let shape = (Ridges::MAP_STEP * rows, Ridges::MAP_STEP * columns);
    let signal = upsample_bilinear(ridges.map.values.view(), Ridges::MAP_STEP, shape);
    let image = Print::new(signal.mapv_into(|value| (0.5 - 0.5 * value).clamp(0.0, 1.0)))?;
    let values = compute_coherence(&image).mapv(|value| value > GOOD_COHERENCE);
    Ok(Grid { values, origin: ridges.map.origin, step: 1.0 })
}

impl<'a> PairNetworkTask<'a> {
    pub fn new(
        spec: PatchSpec,
        recipe: &'a ScoringRecipe,
        mined: &'a [MinedPairs],
    ) -> Result<Self, Error> {
        Ok(Self { spec, recipe, pairs_by_label: partition_by_label(mined)? })
    }

    fn sample_crop(
        &self,
        labeled: &LabeledPair,
        is_resized_overlap: bool,
        rng: &mut Rng,
    ) -> Result<Option<PairCrop>, Error> {
        let (spec, pair) = (self.spec, labeled.as_pair());
        let cell_count = spec.window_size() / WINDOW_STRIDE + WINDOWS_PER_SIDE - 1;
        let frame = if is_resized_overlap {
            pair.overlap_bounds()
                .map(|overlap| TensorFrame::from_resized_overlap(overlap, spec.window_size()))
        } else {
            pair.overlap_points()
                .choose(rng)
                .map(|centre| TensorFrame::from_centre(centre, cell_count, cell_count))
        };
        let Some(frame) = frame else { return Ok(None) };
        let is_gated =
            self.recipe.uses_quality_gates && spec.kind() == TensorKind::Fit && !is_resized_overlap;
        let weights: Array2<f32> = if is_gated {
            let probe_quality = &pair.probe.features.ridges.quality;
            let reference_mask = compute_reference_mask(&pair.reference.features.ridges)?;
            let good_fraction = frame.compute_cell_means(|point| {
                f32::from(
                    probe_quality.sample(point) > MIN_GOOD_QUALITY
                        && reference_mask.nearest(pair.registration.apply(point)) == Some(&true),
                )
            });
            apply_quality_gate(good_fraction.view(), &spec.cell_config(), &GateConfig::default())?
                .mapv(f32::from)
        } else {
            let quality = frame.compute_cell_means(|point| pair.sample_quality(point));
            compute_window_means(quality.view(), &spec.cell_config())?
        };
        let order = rng.random_range(0..spec.kind().order_count());
        Ok(Some(PairCrop {
            tensor: build_tensor(pair, spec, &frame).index_axis_move(Axis(0), order),
            weights: weights.insert_axis(Axis(2)),
            is_mated: labeled.is_mated,
        }))
    }
}

impl Task for PairNetworkTask<'_> {
    /// The crops, and the seed of their dropout mask.
    type Batch = (Vec<PairCrop>, u64);

    fn sample_batch(&self, size: usize, rng: &mut Rng) -> Result<Self::Batch, Error> {
        let is_resized_overlap =
            self.spec.includes_resized_overlap() && rng.random_bool(RESIZED_OVERLAP_FRACTION);
        let mut crops = Vec::new();
        for pairs in self.pairs_by_label.iter().cycle().take(size) {
            if let Some(pair) = pairs.choose(rng) {
                crops.extend(self.sample_crop(pair, is_resized_overlap, rng)?);
            }
        }
        Ok((crops, rng.random()))
    }

    fn compute_loss(
        &self,
        model: &TrainableModel,
        (crops, seed): Self::Batch,
        device: &Device,
    ) -> Result<Tensor<1>, Error> {
        let (network, dropout) = (&model.networks[0], self.recipe.dropout);
        let (mut rng, dropout_layer) =
            (Rng::seed_from_u64(seed), find_dropout_layer(network.specs()));
        let apply_dropout = |layer, output: Tensor<4>| {
            if Some(layer) != dropout_layer {
                return output;
            }
            let mask = Array4::from_shape_simple_fn(output.dims(), || {
                if rng.random::<f32>() < dropout { 0.0 } else { 1.0 / (1.0 - dropout) }
            });
            output * to_tensor(mask, device)
        };
        let input = stack_images(crops.iter().map(|crop| &crop.tensor), device);
        let logits = network.forward_with_hook(input, apply_dropout)?.remove(0);
        let targets =
            Array4::from_shape_fn(logits.dims(), |(index, ..)| f32::from(crops[index].is_mated));
        let total_weight: f32 = crops.iter().map(|crop| crop.weights.sum()).sum();
        let weights = stack_images(crops.iter().map(|crop| &crop.weights), device);
        let losses = compute_cross_entropy(logits, to_tensor(targets, device));
        Ok((losses * weights).sum() / total_weight.max(1.0))
    }
}
