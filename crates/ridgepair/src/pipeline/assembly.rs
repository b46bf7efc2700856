//! Builds a pipeline from a model, or from its parts.

use std::sync::Arc;

use ridgepair_core::{
    Config, Enhancer, Error, Fusion, FusionFeatures, Pair, PairScorer, Preset, Print, Ridges,
    StageError,
};
use ridgepair_enhance::ComponentSegmenter;
use ridgepair_extract::{ExtractionNetworks, Extractor};
use ridgepair_matcher::{Matcher, ScoringModel};

use super::Pipeline;
use crate::config::PipelineConfig;
use crate::model::Model;

impl Pipeline {
    /// The stages of `preset`, with the configuration and the weights in `model`.
    ///
    /// If `model` lacks `preset`, every extraction fails with [`Error::MissingPreset`]. Use
    /// [`try_new`](Self::try_new) to get that error at once.
    pub fn new(model: &Model, preset: Preset) -> Self {
        // A model is validated when it is loaded, so a missing preset is the only possible error.
        Self::try_new(model, preset).unwrap_or_else(|_| MissingPreset(preset).into())
    }

    /// [`new`](Self::new), which fails with [`Error::MissingPreset`] if `model` lacks `preset`.
    pub fn try_new(model: &Model, preset: Preset) -> Result<Self, Error> {
        let parts = model.get_preset(preset)?;
        Self::from_parts(&parts.config, model.networks(), &parts.scoring)
    }

    /// The stages of `config`, with the weights in `networks` and `scoring`.
    pub fn from_parts(
        config: &PipelineConfig,
        networks: &ExtractionNetworks,
        scoring: &ScoringModel,
    ) -> Result<Self, Error> {
        config.validate()?;
        let segmenter = config.segmenter.map(ComponentSegmenter::new).transpose()?;
        Ok(Self {
            latent: Extractor::new(&config.latent, networks)?,
            reference: Extractor::new(&config.reference, networks)?,
            segmenter: segmenter.map(|segmenter| Arc::new(segmenter) as _),
            matcher: Matcher::new(config.matcher)?,
            scorer: Arc::new(scoring.to_scorer(config.pooling)),
            fusion: Arc::new(scoring.fusion.clone()),
            calibration: scoring.calibration.clone(),
            cascade: config.cascade,
            exhaustive: config.exhaustive,
        })
    }
}

/// A stage that always fails with [`Error::MissingPreset`].
struct MissingPreset(Preset);

impl Enhancer for MissingPreset {
    fn enhance(&self, _: &Print) -> Result<Ridges, StageError> {
        Err(Error::MissingPreset(self.0).into())
    }
}

impl PairScorer for MissingPreset {
    fn score_pair(&self, _: Pair) -> Result<Vec<(String, f32)>, StageError> {
        Err(Error::MissingPreset(self.0).into())
    }
}

impl Fusion for MissingPreset {
    fn fuse(&self, _: &FusionFeatures) -> Result<f32, StageError> {
        Err(Error::MissingPreset(self.0).into())
    }
}

impl From<MissingPreset> for Pipeline {
    fn from(stage: MissingPreset) -> Self {
        let (stage, mut extractor) = (Arc::new(stage), Extractor::stft());
        extractor.enhancer = stage.clone();
        extractor.stamp = "missing-preset".into();
        Self {
            latent: extractor.clone(),
            reference: extractor,
            segmenter: None,
            matcher: Matcher::default(),
            scorer: stage.clone(),
            fusion: stage,
            calibration: Default::default(),
            cascade: Default::default(),
            exhaustive: true,
        }
    }
}
