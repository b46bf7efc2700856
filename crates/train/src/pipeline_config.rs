//! The pipeline config that a preset is trained with, and the networks that it requires.

use itertools::Itertools;
use ridgepair::{ExtractorConfig, Model, PipelineConfig, Preset, PresetModel};
use ridgepair_extract::EnhancerKind;

use crate::context::TrainingContext;
use crate::error::Error;

/// The initial model's config of `preset`, or else the defaults, with the recipe's overrides.
pub(crate) fn resolve_pipeline_config(
    context: &TrainingContext,
    preset: Preset,
) -> Result<PipelineConfig, Error> {
    let base = match context.initial_model.map(|model| PresetModel::read_from(model, preset)) {
        None | Some(Err(ridgepair::Error::MissingPreset(_))) => PipelineConfig::for_preset(preset),
        Some(model) => model?.config,
    };
    context.recipe.override_pipeline_config(preset, &base)
}

/// The names of the networks that extractors with `configs` run.
pub(crate) fn list_required_networks(configs: &[ExtractorConfig]) -> Vec<&'static str> {
    let names = configs.iter().flat_map(|config| {
        let enhancer = match config.enhancer {
            EnhancerKind::Stft => None,
            EnhancerKind::Network => Some(Model::ENHANCEMENT_NETWORK),
            EnhancerKind::LatentNetwork => Some(Model::LATENT_ENHANCEMENT_NETWORK),
        };
        enhancer.into_iter().chain(config.extracts_descriptors.then_some(Model::DESCRIPTOR_NETWORK))
    });
    names.unique().collect()
}
