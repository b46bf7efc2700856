//! The pipeline's extractors, as sample simulation uses them.

use ridgepair::{Extractor, ExtractorConfig, Model, PipelineConfig, Preset};

use crate::artifacts::load_networks;
use crate::context::TrainingContext;
use crate::error::Error;
use crate::pipeline_config::list_required_networks;

pub(super) struct SampleExtractors {
    /// Extracts the features by which a finger's impressions are registered.
    pub registration: Extractor,
    /// Extracts the references, unless they have the config of `registration`.
    pub reference: Option<Extractor>,
    pub latent: Extractor,
}

impl SampleExtractors {
    /// The extractors of `config`, without descriptors, which are trained on the samples, and without
    /// the resolution check, because the resolution is known.
    pub fn new(context: &TrainingContext, config: &PipelineConfig) -> Result<Self, Error> {
        let configs @ [registration, reference, latent] =
            [ExtractorConfig::for_references(Preset::Default), config.reference, config.latent]
                .map(|config| ExtractorConfig {
                    extracts_descriptors: false,
                    resolution_check: None,
                    ..config
                });
        let networks =
            Model::read_networks(&load_networks(context, &list_required_networks(&configs))?)?;
        let build_extractor = |config| Extractor::new(&config, &networks);
        Ok(Self {
            registration: build_extractor(registration)?,
            reference: (reference != registration)
                .then(|| build_extractor(reference))
                .transpose()?,
            latent: build_extractor(latent)?,
        })
    }

    /// The extractor ids, which cover the weights and the configs.
    pub fn list_ids(&self) -> Vec<String> {
        [&self.registration, &self.latent]
            .into_iter()
            .chain(&self.reference)
            .map(Extractor::id)
            .collect()
    }
}
