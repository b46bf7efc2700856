//! Attributes each missed mate to a stage, by giving the later stages the ground truth.

use std::collections::BTreeMap;

use ridgepair::{Pipeline, Template};
use ridgepair_align::pair_minutiae;

use super::contact_sheet::{SheetCell, draw_contact_sheet};
use super::searches::ValidationSearch;
use crate::context::TrainingContext;
use crate::error::{Error, WithPath};
use crate::files::{Access, write_file};
use crate::samples::SampleSet;

/// Below this many overlapping blocks, about 80×80 px, segmentation missed the finger.
const MIN_OVERLAP_BLOCKS: usize = 100;
/// Below this many corresponding minutiae, the aligner cannot find the pose.
const MIN_MINUTIA_PAIRS: usize = 3;

/// The variants' names, in lower case, are part of the contact sheets' file names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum MissCause {
    /// The foreground mask has little or none of the finger.
    Region,
    /// Even under the true pose, the first network scores the mate below the best impostor.
    Ridges,
    /// The true pose would win, but too few minutiae correspond to find it.
    Minutiae,
    /// The true pose would win, but the aligner selected another.
    Pose,
    /// The mate would win, but the cascade dropped it.
    Shortlist,
    /// The pose is correct and the true one would win, but the score is too low.
    Networks,
}

fn classify_miss(
    pipeline: &Pipeline,
    search: &ValidationSearch,
    set: &SampleSet,
) -> Result<MissCause, Error> {
    let (probe, ground_truth) = (&search.sample.latent, &search.sample.ground_truth);
    let mate = &set.references[search.sample.mate_index].features;
    let comparison = pipeline.compare(
        &Template::new(probe.features(), &pipeline.latent.id()),
        &Template::new(&mate.features, &pipeline.reference.id()),
    )?;
    let true_pose_scores =
        pipeline.scorer.score_pair(probe.to_pair(mate, &ground_truth.registration))?;
    let get_first_score = |scores: &[(String, f32)]| scores.first().map(|(_, score)| *score);
    let minutia_pairs = pair_minutiae(
        &probe.features().minutiae,
        &mate.features.minutiae,
        &ground_truth.registration,
        &pipeline.matcher.config().elastic_fit.pairing,
    );
    let impostor = search.best_impostor.as_ref();
    Ok(if impostor.is_none_or(|impostor| comparison.score > impostor.score) {
        MissCause::Shortlist
    } else if ground_truth.overlap_points.len() < MIN_OVERLAP_BLOCKS {
        MissCause::Region
    } else if get_first_score(&true_pose_scores)
        <= impostor.and_then(|impostor| get_first_score(&impostor.networks))
    {
        MissCause::Ridges
    } else if comparison
        .registration_result
        .is_some_and(|result| ground_truth.agrees_with(&result.registration))
    {
        MissCause::Networks
    } else if minutia_pairs.len() < MIN_MINUTIA_PAIRS {
        MissCause::Minutiae
    } else {
        MissCause::Pose
    })
}

/// Reports the number of misses of each cause, and writes a contact sheet for each.
pub(super) fn report_misses(
    context: &TrainingContext,
    pipeline: &Pipeline,
    searches: &[ValidationSearch],
    set: &SampleSet,
) -> Result<(), Error> {
    let mut cells_by_cause: BTreeMap<MissCause, Vec<SheetCell>> = BTreeMap::new();
    for search in searches.iter().filter(|search| !search.is_rank1()) {
        cells_by_cause.entry(classify_miss(pipeline, search, set)?).or_default().push(SheetCell {
            image: search.sample.image.as_ref(),
            ridge_map: Some(&search.sample.latent.features().ridges.map),
        });
    }
    for image in &set.extraction_failures {
        let cell = SheetCell { image: Some(image), ridge_map: None };
        cells_by_cause.entry(MissCause::Region).or_default().push(cell);
    }
    let latent_count = searches.len() + set.extraction_failures.len();
    for (cause, cells) in cells_by_cause {
        let name = format!("{cause:?}").to_lowercase();
        let path = context.output_directory.join(format!("misses-{name}.png"));
        let sheet = draw_contact_sheet(&cells, context.recipe.samples.image_size);
        write_file(
            &path,
            &ridgepair_io::to_png(sheet.view()).with_path(&path)?,
            Access::OwnerOnly,
        )?;
        context.report_metrics(&format!("misses by {name}: {} of {latent_count}", cells.len()));
    }
    Ok(())
}
