//! Simulates each latent from one impression of a finger, with another impression as its mate.

use rand::RngExt;
use rand::seq::IndexedRandom;
use ridgepair::{Extractor, Template};
use ridgepair_core::Point;
use ridgepair_synth::{Conditions, Latent, Props, Rng, paper_latent};

use super::enrollment::{Enrollment, SourceImpression, enroll_fingers, try_extract};
use super::extractors::SampleExtractors;
use super::set::{GrayPixels, ReferenceEntry, Split, StoredSampleSet, TrainingSample};
use crate::context::TrainingContext;
use crate::error::Error;
use crate::ground_truth::{GroundTruth, compose_registration};
use crate::recipe::SynthesisMethod;

/// Fraction of probes that simulate a reference print, as when two references are compared.
const REFERENCE_PROBE_FRACTION: f64 = 0.06;
/// Minimum simulated skin contact of a foreground point.
const MIN_CONTACT: f32 = 0.3;

enum SimulationResult {
    Sample(Box<TrainingSample<Template>>),
    /// Extraction found none of the finger's ridges. Holds the image of a validation latent.
    ExtractionFailure(Option<GrayPixels>),
}

pub(super) fn simulate_samples(
    context: &TrainingContext,
    splits: &[Split],
    extractors: &SampleExtractors,
    config_hash: String,
) -> Result<StoredSampleSet, Error> {
    let recipe = &context.recipe.samples;
    let generated_count =
        if splits.contains(&Split::Networks) { recipe.generated_finger_count } else { 0 };
    let Enrollment { references, sources, real_samples: mut samples, registered_latent_count } =
        enroll_fingers(context, extractors, generated_count)?;
    context.report_metrics(&format!(
        "{} references, {} registered to another impression; {registered_latent_count} real latents registered to their mates",
        references.len(),
        sources.len()
    ));

    let mut extraction_failures = Vec::new();
    for &split in splits {
        let count = match split {
            Split::Networks => recipe.network_sample_count,
            Split::Fusion => recipe.fusion_sample_count,
            Split::Validation => recipe.validation_sample_count,
        };
        let job = format!("simulating latents ({split:?})");
        let sources: Vec<&SourceImpression> =
            sources.iter().filter(|source| references[source.mate_index].split == split).collect();
        let results = context.map_parallel(&job, count, |index| {
            let rng = &mut context.create_rng(&job, index);
            simulate_sample(context, &extractors.latent, &sources, &references, rng)
        })?;
        for result in results {
            match result {
                SimulationResult::Sample(sample) => samples.push(*sample),
                SimulationResult::ExtractionFailure(image) => extraction_failures.extend(image),
            }
        }
    }
    Ok(StoredSampleSet { config_hash, references, samples, extraction_failures })
}

fn simulate_sample(
    context: &TrainingContext,
    extractor: &Extractor,
    sources: &[&SourceImpression],
    references: &[ReferenceEntry<Template>],
    rng: &mut Rng,
) -> Result<SimulationResult, Error> {
    let mut choose_source = || {
        sources.choose(rng).ok_or_else(|| {
            Error::InsufficientData("a split has no finger whose impressions register".into())
        })
    };
    let (source, distractor) = (choose_source()?, choose_source()?);
    let (recipe, textures) = (&context.recipe.samples, &context.corpus.textures);
    let (print, warp, contact) = match recipe.synthesis {
        SynthesisMethod::Casework => {
            let mut conditions = if rng.random_bool(REFERENCE_PROBE_FRACTION) {
                Conditions::booking(rng)
            } else {
                Conditions::random(rng)
            };
            (conditions.side, conditions.scale) = (recipe.image_size, conditions.scale.powf(1.5));
            let props = Props { photographs: textures, bystander: Some(&distractor.skin) };
            let latent = Latent::simulate(&source.skin, &conditions, props, rng)?;
            (latent.print, latent.warp, Some(latent.region))
        }
        SynthesisMethod::Blend => {
            let (print, warp) = paper_latent(&source.print, textures, rng)?;
            (print, warp, None)
        }
    };
    let mate = &references[source.mate_index];
    let image = (mate.split == Split::Validation)
        .then(|| print.pixels().mapv(|level| (level * 255.0) as u8));
    let Some(latent) = try_extract(extractor, &print)? else {
        return Ok(SimulationResult::ExtractionFailure(image));
    };
    let is_foreground =
        |point: Point| contact.as_ref().is_none_or(|contact| contact.sample(point) > MIN_CONTACT);
    let features = latent.features();
    let registration = compose_registration(&warp, &source.source_to_mate, &features);
    Ok(match GroundTruth::new(registration, is_foreground, &features, &mate.features.features()) {
        None => SimulationResult::ExtractionFailure(image),
        Some(ground_truth) => SimulationResult::Sample(Box::new(TrainingSample {
            split: mate.split,
            latent,
            mate_index: source.mate_index,
            distractor_index: Some(distractor.mate_index),
            ground_truth,
            image,
        })),
    })
}
