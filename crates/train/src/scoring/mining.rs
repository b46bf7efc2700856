//! Mines pairs as a search finds them: under the matcher's own poses, with the cascade's impostors.

use rand::seq::IndexedRandom;
use ridgepair::{IndexCode, Matcher, PipelineConfig, Preset, RegistrationResult, UNWATCHED};
use ridgepair_core::PreparedFeatures;
use ridgepair_matcher::PreparedProbe;
use ridgepair_search::{Cascade, StageSizes};

use super::pairs::{LabeledPair, MinedPairs};
use crate::context::TrainingContext;
use crate::error::Error;
use crate::samples::{SampleSet, Split, TrainingSample};

/// For the CNNs' training pairs, the mate's correct pose may be any of the aligner's first this many.
const MATE_HYPOTHESIS_COUNT: usize = 6;
/// Number of impostors that pass the index scan, for each hard negative.
const ALIGNED_PER_HARD_NEGATIVE: usize = 10;

/// The mate, the hard negatives and a random negative of each latent of `split`.
pub(super) fn mine_pairs<'a>(
    context: &TrainingContext,
    preset: Preset,
    config: &PipelineConfig,
    set: &'a SampleSet,
    split: Split,
) -> Result<Vec<MinedPairs<'a>>, Error> {
    let (recipe, matcher) =
        (context.recipe.get_scoring_recipe(preset), &Matcher::new(config.matcher)?);
    let job = format!("{}: mining pairs ({split:?})", preset.name());
    let gallery =
        Vec::from_iter(set.select_gallery(split).into_iter().map(|index| {
            (index, IndexCode::from_features(&set.references[index].features.features))
        }));
    let sizes = StageSizes {
        aligned: recipe.hard_negative_count.saturating_mul(ALIGNED_PER_HARD_NEGATIVE),
        refined: recipe.hard_negative_count.saturating_mul(config.matcher.hypothesis_count),
        scored: recipe.hard_negative_count,
    };
    let samples = set.select_samples(split);
    let mined = context.map_parallel(&job, samples.len(), |index| {
        let (sample, rng) = (samples[index], &mut context.create_rng(&job, index));
        let (probe, mate) = (&sample.latent, &set.references[sample.mate_index]);
        let mut impostors: Vec<(&IndexCode, &'a PreparedFeatures)> = (gallery
            .sample(rng, recipe.impostor_count.saturating_add(1)))
        .filter(|(index, _)| set.is_impostor(sample, *index))
        .map(|(index, code)| (code, &set.references[*index].features))
        .collect();
        let impostor_count = impostors.len();
        let random_negative = match impostors.pop() {
            Some((_, reference)) => register_impostor(matcher, probe, reference)?,
            None => None,
        };

        let index_config = config.cascade.index;
        let cascade = Cascade { matcher, references: &impostors, index_config, watch: UNWATCHED };
        let mut hard_negatives = Vec::new();
        for index in cascade.select_candidates(probe, sizes)? {
            hard_negatives.extend(register_impostor(matcher, probe, impostors[index].1)?);
        }
        hard_negatives.sort_by(|a, b| b.result.refined_score.total_cmp(&a.result.refined_score));

        let reference = &mate.features;
        Ok(MinedPairs {
            mate: register_mate(matcher, sample, reference)?.map(|result| LabeledPair {
                probe,
                reference,
                result,
                is_mated: true,
            }),
            hard_negatives,
            random_negative,
            impostor_count,
            finger_id: mate.finger_id,
        })
    })?;
    let correct_count = mined.iter().filter(|pairs| pairs.mate.is_some()).count();
    context.report_metrics(&format!(
        "{job}: the mate's pose is correct for {correct_count} of {} latents",
        mined.len()
    ));
    Ok(mined)
}

fn register_impostor<'a>(
    matcher: &Matcher,
    probe: &'a PreparedProbe,
    reference: &'a PreparedFeatures,
) -> Result<Option<LabeledPair<'a>>, Error> {
    let best = matcher.select_top_poses([probe], reference)?.into_iter().next();
    Ok(best.map(|(_, result)| LabeledPair { probe, reference, result, is_mated: false }))
}

/// The matcher's first registration that agrees with the ground truth.
fn register_mate(
    matcher: &Matcher,
    sample: &TrainingSample,
    mate: &PreparedFeatures,
) -> Result<Option<RegistrationResult>, Error> {
    let probe = &sample.latent;
    let is_correct =
        |result: &RegistrationResult| sample.ground_truth.agrees_with(&result.registration);
    let top_poses = matcher.select_top_poses([probe], mate)?;
    let correct = top_poses.into_iter().map(|(_, result)| result).find(is_correct);
    if correct.is_some() || sample.split != Split::Networks {
        return Ok(correct);
    }
    for alignment in
        matcher.find_alignments(probe.features(), &mate.features, MATE_HYPOTHESIS_COUNT)?
    {
        let result = matcher.refine_alignment(probe, mate, alignment)?;
        if is_correct(&result) {
            return Ok(Some(matcher.add_displaced_coherence(probe, mate, result)));
        }
    }
    Ok(None)
}
