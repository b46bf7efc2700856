//! The stages of training, and their order.

use std::path::PathBuf;

use ridgepair::{Model, Preset};

use crate::artifacts::save_artifact;
use crate::assembly::assemble_model;
use crate::calibration::calibrate_preset;
use crate::context::TrainingContext;
use crate::descriptor::train_descriptor;
use crate::enhancement::{train_latent_enhancement, train_reference_enhancement};
use crate::error::{Error, WithPath};
use crate::pipeline_config::{list_required_networks, resolve_pipeline_config};
use crate::samples::{Split, add_descriptors, load_samples};
use crate::scoring::train_scoring_model;

/// A stage of training. Each needs those before it, except that the two presets are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Stage {
    /// The enhancement network for references: ridges, orientation, quality and foreground.
    #[value(name = "front-end")]
    Enhancement,
    /// The larger enhancement network for latents.
    #[value(name = "latent-front-end")]
    LatentEnhancement,
    /// The minutia descriptor network.
    Descriptor,
    /// The default preset's CNNs and RBM.
    Default,
    /// The paper preset's 24 CNNs and RBM, and their joint training.
    Paper,
    /// Each preset's false-match rates and quality model, from searches of the validation subjects.
    Calibration,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 6] = [
        Self::Enhancement,
        Self::LatentEnhancement,
        Self::Descriptor,
        Self::Default,
        Self::Paper,
        Self::Calibration,
    ];
}

/// Runs those of `stages` that the context's presets need.
///
/// If each of these presets is then trained and calibrated, writes `model.safetensors` and returns
/// its path.
pub fn train_model(context: &TrainingContext, stages: &[Stage]) -> Result<Option<PathBuf>, Error> {
    context.recipe.validate()?;
    if context.presets.is_empty() {
        return Err(Error::InvalidConfig("no preset is selected".into()));
    }
    let mut extractor_configs = Vec::new();
    for &preset in context.presets {
        let config = resolve_pipeline_config(context, preset)?;
        extractor_configs.extend([config.latent, config.reference]);
    }
    let networks = list_required_networks(&extractor_configs);
    let needs_descriptor = networks.contains(&Model::DESCRIPTOR_NETWORK);
    // The descriptor trains on the default preset's samples.
    let needs_latent_enhancement =
        needs_descriptor || networks.contains(&Model::LATENT_ENHANCEMENT_NETWORK);

    std::fs::create_dir_all(context.output_directory).with_path(context.output_directory)?;
    if stages.contains(&Stage::Enhancement) {
        train_reference_enhancement(context)?;
    }
    if stages.contains(&Stage::LatentEnhancement) && needs_latent_enhancement {
        train_latent_enhancement(context)?;
    }
    if stages.contains(&Stage::Descriptor) && needs_descriptor {
        let config = resolve_pipeline_config(context, Preset::Default)?;
        train_descriptor(context, &load_samples(context, Preset::Default, &config, &Split::ALL)?)?;
    }
    for (stage, preset) in [(Stage::Default, Preset::Default), (Stage::Paper, Preset::Paper)] {
        if stages.contains(&stage) && context.presets.contains(&preset) {
            let config = resolve_pipeline_config(context, preset)?;
            let mut samples = load_samples(context, preset, &config, &Split::ALL)?;
            add_descriptors(context, &config, &mut samples)?;
            train_scoring_model(context, preset, &config, &samples)?;
        }
    }
    if stages.contains(&Stage::Calibration) {
        context.presets.iter().try_for_each(|&preset| calibrate_preset(context, preset))?;
    }
    assemble_model(context)?.map(|model| save_artifact(context, "model", &model)).transpose()
}
