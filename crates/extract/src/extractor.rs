//! An extractor's stages, and the id that identifies them.

use std::sync::Arc;

use ridgepair_core::Preset;
use ridgepair_core::{
    Config, DescriptorExtractor, Enhancer, Error, MinutiaDetector, OrientationModel,
};
use ridgepair_enhance::{EnhancementNetwork, ResolutionConfig, Stft};
use ridgepair_minutiae::PhaseDetector;
use sha2::{Digest, Sha256};

use crate::config::{ExtractorConfig, FeatureConfig};
use crate::networks::ExtractionNetworks;

/// Increment this whenever code or a default changes a template beyond rounding, so that galleries
/// are rebuilt.
const EXTRACTION_VERSION: u32 = 1;
/// Hexadecimal digits of a hash in an extractor id.
const HASH_LENGTH: usize = 16;

/// The stages from a print to a template.
#[derive(Clone)]
pub struct Extractor {
    /// Computes the ridge map, orientation and quality.
    pub enhancer: Arc<dyn Enhancer>,
    /// Smooths the orientation field.
    pub orientation_model: Arc<dyn OrientationModel>,
    /// Detects minutiae.
    pub minutia_detector: Arc<dyn MinutiaDetector>,
    /// Computes the anchors' descriptors, for aligners that need them.
    pub descriptor_extractor: Option<Arc<dyn DescriptorExtractor>>,
    /// The parameters of the steps between those stages.
    pub config: FeatureConfig,
    /// Rejects a print whose ridge period contradicts 500 ppi. `None` accepts any period.
    pub resolution_check: Option<ResolutionConfig>,
    /// The start of the [`id`](Self::id). Change it after a change to a stage that the stage's own
    /// `id` does not reflect.
    pub stamp: String,
    /// The extractor that `stamp` alone identifies, if this was built with a preset's defaults.
    baseline: Option<Arc<Self>>,
}

impl Extractor {
    /// Builds the stages of `config`, with their weights from `networks`.
    pub fn new(config: &ExtractorConfig, networks: &ExtractionNetworks) -> Result<Self, Error> {
        config.validate()?;
        let preset_name = find_preset_name(config);
        let mut stamp = format!("{}-{EXTRACTION_VERSION}", preset_name.unwrap_or("custom"));
        let enhancer: Arc<dyn Enhancer> = match networks.get_enhancement(config.enhancer)? {
            Some((network, hash)) => {
                stamp = format!("{stamp}-{}", &hash[..HASH_LENGTH]);
                Arc::new(EnhancementNetwork::new(network.clone(), config.network)?)
            }
            None => Arc::new(Stft::new(config.stft)?),
        };
        let descriptor =
            config.extracts_descriptors.then(|| networks.get_descriptor()).transpose()?;
        let extractor = Self {
            enhancer,
            orientation_model: Arc::new(config.fomfe),
            minutia_detector: Arc::new(PhaseDetector::new(config.detector)?),
            descriptor_extractor: descriptor.map(|network| Arc::new(network.clone()) as _),
            config: config.features,
            resolution_check: config.resolution_check,
            stamp,
            baseline: None,
        };
        Ok(Self { baseline: preset_name.map(|_| Arc::new(extractor.clone())), ..extractor })
    }

    /// The paper's extractor for references, which needs no weights.
    pub fn stft() -> Self {
        Self::new(&ExtractorConfig::default(), &ExtractionNetworks::default())
            .expect("the default configuration is valid and needs no network")
    }

    /// The id that its templates carry. A pipeline rejects templates with another id.
    ///
    /// It is `stamp` for a preset's unmodified extractor. Otherwise a hash of `config` and of each
    /// stage's `id` is appended, so a replaced stage or a changed parameter changes it.
    pub fn id(&self) -> String {
        let baseline = self.baseline.as_deref();
        if baseline.is_some_and(|baseline| self.shares_stages(baseline)) {
            return self.stamp.clone();
        }
        let description = self.describe_stages();
        if baseline.is_some_and(|baseline| baseline.describe_stages() == description) {
            return self.stamp.clone();
        }
        format!("{}+{}", self.stamp, &hex::encode(Sha256::digest(description))[..HASH_LENGTH])
    }

    /// Compares by pointer, which avoids hashing the networks' weights.
    fn shares_stages(&self, baseline: &Self) -> bool {
        let descriptor_address = |extractor: &Self| {
            extractor.descriptor_extractor.as_ref().map(|stage| Arc::as_ptr(stage).addr())
        };
        Arc::ptr_eq(&self.enhancer, &baseline.enhancer)
            && Arc::ptr_eq(&self.orientation_model, &baseline.orientation_model)
            && Arc::ptr_eq(&self.minutia_detector, &baseline.minutia_detector)
            && descriptor_address(self) == descriptor_address(baseline)
            && self.config == baseline.config
    }

    fn describe_stages(&self) -> String {
        let descriptor_id = self.descriptor_extractor.as_ref().map(|stage| stage.id());
        let ids = (self.enhancer.id(), self.orientation_model.id(), self.minutia_detector.id());
        format!("{ids:?} {descriptor_id:?} {:?}", self.config)
    }
}

/// The name in stored extractor ids of the preset's extractor that `config` equals, if any.
fn find_preset_name(config: &ExtractorConfig) -> Option<&'static str> {
    let presets = [
        ("latent", ExtractorConfig::for_latents(Preset::Default)),
        ("learned", ExtractorConfig::for_references(Preset::Default)),
        ("paper", ExtractorConfig::for_latents(Preset::Paper)),
        ("stft", ExtractorConfig::for_references(Preset::Paper)),
    ];
    let is_equal = |preset: ExtractorConfig| {
        ExtractorConfig { resolution_check: config.resolution_check, ..preset } == *config
    };
    presets.into_iter().find_map(|(name, preset)| is_equal(preset).then_some(name))
}
