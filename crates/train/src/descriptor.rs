//! Trains the descriptor network with a contrastive loss on corresponding patches.

use std::f32::consts::TAU;

use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};
use ndarray::{Array2, Array4};
use rand::RngExt;
use rand::seq::IndexedRandom;
use ridgepair::Model;
use ridgepair_align::{PairingConfig, pair_minutiae};
use ridgepair_core::{Complex32, Minutia, Orientation, Point, PreparedFeatures};
use ridgepair_minutiae::{DescriptorFrame, sample_patches};
use ridgepair_nets::{Architecture, DescriptorNetworkConfig, to_tensor};
use ridgepair_synth::Rng;

use crate::artifacts::{get_initial_network, save_network};
use crate::context::TrainingContext;
use crate::error::Error;
use crate::ground_truth::GroundTruth;
use crate::optimization::{Task, TrainableModel, TrainingJob, compute_validation_loss};
use crate::provenance::create_provenance;
use crate::samples::{SampleSet, Split};

const VALIDATION_STREAM: &str = "descriptor validation";
const TEMPERATURE: f32 = 0.07;
/// Slope of the tanh that approximates the sign function.
const SIGN_SHARPNESS: f32 = 4.0;
/// Number of patches drawn from one latent. They are one another's hardest negatives.
const PATCHES_PER_LATENT: usize = 3;
/// Minimum distance between two patches of one latent in a batch.
const MIN_PATCH_DISTANCE_PX: f32 = 16.0;
/// Fraction of patches at a minutia that was detected in both prints.
const PAIRED_MINUTIA_FRACTION: f64 = 0.35;
/// Fraction of patches near a minutia of the mate. The rest are at random positions, which prevents
/// the network from memorising the examples.
const NEAR_MINUTIA_FRACTION: f64 = 0.35;
/// Maximum distance between a latent's virtual minutia and the mate's corresponding one.
const MAX_POSITION_ERROR_PX: f32 = 8.0;

/// A latent, its mate and their correspondences.
struct MatedPair<'a> {
    latent: &'a PreparedFeatures,
    mate: &'a PreparedFeatures,
    ground_truth: &'a GroundTruth,
    minutia_pairs: Vec<(usize, usize)>,
    /// Points of the latent, each with a nearby minutia of the mate.
    near_minutiae: Vec<(Point, &'a Minutia)>,
}

impl<'a> MatedPair<'a> {
    fn new(
        latent: &'a PreparedFeatures,
        mate: &'a PreparedFeatures,
        ground_truth: &'a GroundTruth,
    ) -> Self {
        let (registration, minutiae) = (&ground_truth.registration, &mate.features.minutiae);
        let near_minutiae = ground_truth.overlap_points.iter().flat_map(|&point| {
            let mapped = registration.apply(point);
            (minutiae.iter())
                .filter(move |minutia| minutia.position.distance(mapped) < MAX_POSITION_ERROR_PX)
                .map(move |minutia| (point, minutia))
        });
        let minutia_pairs = pair_minutiae(
            &latent.features.minutiae,
            minutiae,
            registration,
            &PairingConfig::default(),
        );
        Self { latent, mate, ground_truth, minutia_pairs, near_minutiae: near_minutiae.collect() }
    }

    /// A patch frame on the latent and the corresponding frame on the mate.
    fn sample_frames(&self, rng: &mut Rng) -> Option<[DescriptorFrame; 2]> {
        let (latent, ground_truth) = (&self.latent.features, self.ground_truth);
        let get_ridge_axis = |centre| {
            let orientation = Orientation::from_doubled(latent.ridges.orientation.sample(centre));
            Complex32::cis(orientation.radians())
        };
        let selector: f64 = rng.random();
        let frames = if selector < PAIRED_MINUTIA_FRACTION {
            let &(latent_index, mate_index) = self.minutia_pairs.choose(rng)?;
            [&latent.minutiae[latent_index], &self.mate.features.minutiae[mate_index]]
                .map(DescriptorFrame::from)
        } else if selector < PAIRED_MINUTIA_FRACTION + NEAR_MINUTIA_FRACTION {
            let &(centre, minutia) = self.near_minutiae.choose(rng)?;
            let axis = get_ridge_axis(centre);
            let relative_axis = ground_truth.transform_vector(centre, axis)
                * minutia.direction.unit_vector().conj();
            [
                DescriptorFrame { centre, axis: axis * relative_axis.re.signum() },
                DescriptorFrame::from(minutia),
            ]
        } else {
            let centre = *ground_truth.overlap_points.choose(rng)?;
            let axis = get_ridge_axis(centre);
            let position_error = Complex32::from_polar(
                MAX_POSITION_ERROR_PX * rng.random::<f32>().sqrt(),
                rng.random_range(0.0..TAU),
            );
            let mate_angle =
                ground_truth.transform_vector(centre, axis).arg() + rng.random_range(-0.1..0.1);
            let mate_centre = ground_truth.registration.apply(centre).translated(position_error);
            [
                DescriptorFrame { centre, axis },
                DescriptorFrame { centre: mate_centre, axis: Complex32::cis(mate_angle) },
            ]
        };
        // Both frames get the same scaling, rotation and reversal.
        let augmentation =
            Complex32::from_polar(rng.random_range(0.88..1.14), rng.random_range(-0.1..0.1))
                * if rng.random_bool(0.25) { -1.0 } else { 1.0 };
        Some(frames.map(|frame| DescriptorFrame { axis: frame.axis * augmentation, ..frame }))
    }
}

struct DescriptorTask<'a> {
    pairs: Vec<MatedPair<'a>>,
}

impl<'a> DescriptorTask<'a> {
    fn new(set: &'a SampleSet, splits: &[Split]) -> Self {
        let samples = set.samples.iter().filter(|sample| splits.contains(&sample.split));
        let pairs = samples.map(|sample| {
            let mate = &set.references[sample.mate_index].features;
            MatedPair::new(&sample.latent.prepared, mate, &sample.ground_truth)
        });
        Self { pairs: pairs.collect() }
    }
}

impl Task for DescriptorTask<'_> {
    /// The latents' patches, followed by their mates'.
    type Batch = Array4<f32>;

    fn sample_batch(&self, size: usize, rng: &mut Rng) -> Result<Array4<f32>, Error> {
        let mut selected: Vec<(&MatedPair, [DescriptorFrame; 2])> = Vec::new();
        while selected.len() < size {
            let pair = self.pairs.choose(rng).ok_or_else(|| {
                Error::InsufficientData("the descriptor network has no latents".into())
            })?;
            let first = selected.len();
            for frames in (0..PATCHES_PER_LATENT).filter_map(|_| pair.sample_frames(rng)) {
                let mut centres = selected[first..].iter().map(|(_, frames)| frames[0].centre);
                if centres.all(|centre| centre.distance(frames[0].centre) > MIN_PATCH_DISTANCE_PX) {
                    selected.push((pair, frames));
                }
            }
        }
        selected.truncate(size);
        let latents =
            selected.iter().map(|(pair, frames)| (pair.latent.local_features(), frames[0]));
        let mates = selected.iter().map(|(pair, frames)| (pair.mate.local_features(), frames[1]));
        Ok(sample_patches(Vec::from_iter(latents.chain(mates)).into_iter()))
    }

    fn compute_loss(
        &self,
        model: &TrainableModel,
        patches: Array4<f32>,
        device: &Device,
    ) -> Result<Tensor<1>, Error> {
        let size = patches.dim().0 / 2;
        let vectors: Tensor<2> =
            model.networks[0].forward(to_tensor(patches, device))?.remove(0).flatten(1, 3);
        let normalized = vectors.clone() / (vectors.square().sum_dim(1) + 1e-8f32).sqrt();
        let (probes, references) =
            (normalized.clone().narrow(0, 0, size), normalized.narrow(0, size, size));
        let compute_contrastive_loss = |references: Tensor<2>| {
            let logits = probes.clone().matmul(references.transpose()) / TEMPERATURE;
            let symmetric = log_softmax(logits.clone(), 1) + log_softmax(logits, 0);
            (symmetric * to_tensor(Array2::eye(size), device)).sum() / (-2.0 * size as f32)
        };
        // The index stores only the signs of a reference's descriptors, which tanh approximates.
        let scale = (references.dims()[1] as f32).sqrt();
        let signs = (references.clone() * (SIGN_SHARPNESS * scale)).tanh() / scale;
        Ok((compute_contrastive_loss(references) + compute_contrastive_loss(signs)) / 2.0f32)
    }
}

pub(crate) fn train_descriptor(
    context: &TrainingContext,
    samples: &SampleSet,
) -> Result<(), Error> {
    let (name, schedule) = (Model::DESCRIPTOR_NETWORK, context.recipe.descriptor);
    let initial = match get_initial_network(context, name)? {
        Some(initial) => initial,
        None => DescriptorNetworkConfig::default().init_frozen(context.recipe.seed)?.into(),
    };
    let provenance =
        create_provenance(context, &["cases", "descriptor"], &samples.config_hash, &initial)?;
    let job = TrainingJob { context, name, data_hash: &samples.config_hash, schedule };
    let network =
        job.train_network(initial.network, &DescriptorTask::new(samples, &[Split::Networks]))?;
    let held_out = DescriptorTask::new(samples, &[Split::Fusion, Split::Validation]);
    let loss = compute_validation_loss(
        context,
        VALIDATION_STREAM,
        &network,
        schedule.batch_size,
        &held_out,
    )?;
    context.report_metrics(&format!("{name}: loss on held-out subjects {loss:.4}"));
    save_network(context, name, network, &provenance)
}
