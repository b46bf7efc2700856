//! Calibrates a preset's scores on full searches of the validation latents, and analyses the misses.

mod contact_sheet;
mod misses;
mod searches;
mod tail;

use ndarray::Array2;
use ridgepair::{Calibration, Comparison, Model, Pipeline, Preset, PresetModel};
use ridgepair_infer::ModelFile;
use ridgepair_matcher::compute_quality_features;
use ridgepair_rbm::{Rbm, Training};

use self::misses::report_misses;
use self::searches::{ValidationSearch, run_validation_searches};
use self::tail::fit_false_match_rates;
use crate::artifacts::{load_networks, require_artifact, save_artifact};
use crate::context::TrainingContext;
use crate::error::Error;
use crate::pipeline_config::list_required_networks;
use crate::provenance::copy_provenance;
use crate::samples::{Split, add_descriptors, load_samples};

/// Replaces the calibration of the trained `preset`, under its config with the recipe's overrides.
pub(crate) fn calibrate_preset(context: &TrainingContext, preset: Preset) -> Result<(), Error> {
    let artifact = require_artifact(context, preset.name())?;
    let PresetModel { config, mut scoring } = PresetModel::read_from(&artifact, preset)?;
    let config = context.recipe.override_pipeline_config(preset, &config)?;
    let networks =
        load_networks(context, &list_required_networks(&[config.latent, config.reference]))?;
    let pipeline = Pipeline::from_parts(&config, &Model::read_networks(&networks)?, &scoring)?;
    let mut samples = load_samples(context, preset, &config, &[Split::Validation])?;
    add_descriptors(context, &config, &mut samples)?;

    let searches = run_validation_searches(context, preset, &pipeline, &samples)?;
    if preset == Preset::Default {
        report_misses(context, &pipeline, &searches, &samples)?;
    }
    scoring.calibration = fit_calibration(&searches);
    let metrics =
        format_metrics(&searches, samples.extraction_failures.len(), &scoring.calibration);
    context.report_metrics(&format!("{}: {metrics}", preset.name()));

    let mut file = ModelFile::default();
    PresetModel { config, scoring }.add_to(&mut file, preset)?;
    copy_provenance(&artifact, &mut file)?;
    save_artifact(context, preset.name(), &file).map(drop)
}

fn count_impostor_pairs(searches: &[ValidationSearch]) -> usize {
    searches.iter().map(|search| search.scores.impostor_pairs()).sum()
}

fn fit_calibration(searches: &[ValidationSearch]) -> Calibration {
    let (measured_rates, tail_scale) = fit_false_match_rates(
        searches.iter().flat_map(|search| &search.scores.impostors).copied().collect(),
        count_impostor_pairs(searches),
        searches.iter().flat_map(|search| &search.random_impostor_scores).copied().collect(),
    );
    let (features, labels): (Vec<_>, Vec<_>) = (searches.iter())
        .map(|search| {
            (compute_quality_features(search.sample.latent.features()), search.is_rank1())
        })
        .unzip();
    let logistic_regression = Training { hidden: 0, ..Training::default() };
    // The fit fails if all labels are equal, and the model then gives no quality.
    let quality_model = Rbm::fit(Array2::from(features).view(), &labels, &logistic_regression).ok();
    Calibration { measured_rates, tail_scale, quality_model }
}

fn format_metrics(
    searches: &[ValidationSearch],
    failure_count: usize,
    calibration: &Calibration,
) -> String {
    let rank1_count = searches.iter().filter(|search| search.is_rank1()).count();
    let rank1 = rank1_count as f32 / (searches.len() + failure_count) as f32;
    let (score, rate) =
        calibration.measured_rates.last().copied().unwrap_or((Comparison::MIN_SCORE, 1.0));
    format!(
        "rank-1 {rank1:.3} in searches with {} impostor pairs; false-match rates are measured down \
         to {rate:.1e} at a score of {score:.2}, with an exponential tail of scale {:.2}",
        count_impostor_pairs(searches),
        calibration.tail_scale
    )
}
