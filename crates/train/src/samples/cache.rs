//! Loads sample sets from the output directory, and simulates those that are missing or stale.

use rayon::prelude::*;
use ridgepair::{MatcherConfig, PipelineConfig, Preset};
use ridgepair_matcher::{PreparedProbe, prepare_features};

use super::extractors::SampleExtractors;
use super::set::{ReferenceEntry, SampleSet, Split, StoredSampleSet, TrainingSample};
use super::simulation::simulate_samples;
use crate::context::TrainingContext;
use crate::error::Error;
use crate::files::{Access, load_value, save_value};

/// The recipe's samples of `splits`, extracted with `config` but without descriptors.
pub(crate) fn load_samples(
    context: &TrainingContext,
    preset: Preset,
    config: &PipelineConfig,
    splits: &[Split],
) -> Result<SampleSet, Error> {
    let extractors = SampleExtractors::new(context, config)?;
    let file_name = format!("{}-samples-{}.cache", preset.name(), splits.len());
    let path = context.output_directory.join(file_name);
    let config_hash =
        context.compute_config_hash(&(&context.recipe.samples, splits, extractors.list_ids()), &[]);
    let cached = load_value::<StoredSampleSet>(&path)?;
    let stored = match cached.filter(|stored| stored.config_hash == config_hash) {
        Some(stored) => stored,
        None => {
            let stored = simulate_samples(context, splits, &extractors, config_hash)?;
            save_value(&path, &stored, Access::OwnerOnly)?;
            stored
        }
    };
    prepare_samples(stored, &config.matcher)
}

fn prepare_samples(stored: StoredSampleSet, config: &MatcherConfig) -> Result<SampleSet, Error> {
    let references = stored.references.into_par_iter().map(|reference| ReferenceEntry {
        finger_id: reference.finger_id,
        split: reference.split,
        is_generated: reference.is_generated,
        features: prepare_features(reference.features.features()),
    });
    let samples = stored.samples.into_par_iter().map(|sample| {
        Ok(TrainingSample {
            split: sample.split,
            latent: PreparedProbe::new(sample.latent.features(), config)?,
            mate_index: sample.mate_index,
            distractor_index: sample.distractor_index,
            ground_truth: sample.ground_truth,
            image: sample.image,
        })
    });
    Ok(SampleSet {
        config_hash: stored.config_hash,
        references: references.collect(),
        samples: samples.collect::<Result<_, Error>>()?,
        extraction_failures: stored.extraction_failures,
    })
}
