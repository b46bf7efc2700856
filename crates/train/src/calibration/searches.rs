//! Searches each validation latent with the whole pipeline.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use ridgepair::{Comparison, Pipeline, Preset, Template, UNWATCHED};
use ridgepair_eval::Search;

use crate::context::TrainingContext;
use crate::error::Error;
use crate::samples::{SampleSet, Split, TrainingSample};

/// Number of impostors for each latent that bypass the cascade, to measure the rates of low scores.
const RANDOM_IMPOSTOR_COUNT: usize = 3;

pub(super) struct ValidationSearch<'a> {
    pub sample: &'a TrainingSample,
    /// The scores of the references that the cascade kept.
    pub scores: Search,
    pub best_impostor: Option<Comparison>,
    pub random_impostor_scores: Vec<f32>,
}

impl ValidationSearch<'_> {
    pub fn is_rank1(&self) -> bool {
        self.scores.rank() == Some(1)
    }
}

pub(super) fn run_validation_searches<'a>(
    context: &TrainingContext,
    preset: Preset,
    pipeline: &Pipeline,
    set: &'a SampleSet,
) -> Result<Vec<ValidationSearch<'a>>, Error> {
    let job = format!("{}: searching", preset.name());
    let (latent_id, reference_id) = (pipeline.latent.id(), pipeline.reference.id());
    let gallery = set.select_gallery(Split::Validation);
    let templates = BTreeMap::from_iter(gallery.iter().map(|&index| {
        (index, Template::new(&set.references[index].features.features, &reference_id))
    }));
    let draw_count = context.recipe.get_scoring_recipe(preset).calibration_impostor_count;
    let samples = set.select_samples(Split::Validation);
    context.map_parallel(&job, samples.len(), |index| {
        let sample = samples[index];
        let latent = Template::new(sample.latent.features(), &latent_id);
        let mut references: Vec<&Template> = (gallery
            .sample(&mut context.create_rng(&job, index), draw_count))
        .filter(|&&index| set.is_impostor(sample, index))
        .map(|index| &templates[index])
        .collect();
        let impostor_count = references.len();
        let random_impostor_scores = (references.iter())
            .take(if pipeline.exhaustive { 0 } else { RANDOM_IMPOSTOR_COUNT })
            .map(|reference| {
                pipeline.compare(&latent, reference).map(|comparison| comparison.score)
            })
            .try_collect()?;

        references.extend(templates.get(&sample.mate_index));
        let candidates = pipeline.rank(&latent, &references.as_slice(), 1, UNWATCHED)?.candidates;
        let labeled = (candidates.iter())
            .map(|candidate| (candidate.comparison.score, candidate.reference == impostor_count));
        let finger = set.references[sample.mate_index].finger_id.to_string();
        let scores = Search::tally(labeled, impostor_count, finger);
        let best_impostor = (candidates.into_iter()).find_map(|candidate| {
            (candidate.reference < impostor_count).then_some(candidate.comparison)
        });
        Ok(ValidationSearch { sample, scores, best_impostor, random_impostor_scores })
    })
}
