//! Parameters of extraction.

use ridgepair_core::{Config, Preset, define_config};
use ridgepair_enhance::{
    AugmentationConfig, EnhancedImageConfig, EnhancementNetworkConfig, IsolationConfig,
    ResolutionConfig, StftConfig,
};
use ridgepair_minutiae::{DetectorConfig, VirtualMinutiaeConfig};
use ridgepair_orientation::FomfeConfig;
use serde::{Deserialize, Serialize};

/// A built-in enhancer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EnhancerKind {
    /// STFT, which needs no weights.
    Stft,
    /// The smaller enhancement network.
    Network,
    /// The larger enhancement network, for latents.
    LatentNetwork,
}

impl Config for EnhancerKind {}

define_config! {
    /// Parameters of the steps between an extractor's replaceable stages.
    pub struct FeatureConfig {
        /// The minimum usable area, in square pixels. The default is a square about four ridges wide.
        min_usable_area: f32 = 1200.0, 1.0..=1e9;
        /// A detected minutia within this many pixels of a marked one is a duplicate.
        marked_minutia_radius: f32 = 10.0, 0.0..=1e3;
        /// The lattice of virtual minutiae.
        virtual_minutiae: VirtualMinutiaeConfig = VirtualMinutiaeConfig::default();
        /// The suppression of ridges outside a region of interest.
        isolation: IsolationConfig = IsolationConfig::default();
        /// The analysis of an image that is already enhanced.
        enhanced_image: EnhancedImageConfig = EnhancedImageConfig::default();
    }
}

define_config! {
    /// Parameters of an [`Extractor`](crate::Extractor). The default needs no weights.
    pub struct ExtractorConfig {
        /// The enhancer.
        enhancer: EnhancerKind = EnhancerKind::Stft;
        /// STFT, if that is the enhancer.
        stft: StftConfig = StftConfig::default();
        /// The enhancement network, if that is the enhancer.
        network: EnhancementNetworkConfig = EnhancementNetworkConfig::default();
        /// The orientation model.
        fomfe: FomfeConfig = FomfeConfig::default();
        /// The minutia detector.
        detector: DetectorConfig = DetectorConfig::default();
        /// Whether the descriptor network runs. Descriptor voting and the index need it.
        extracts_descriptors: bool = false;
        /// The steps between those stages.
        features: FeatureConfig = FeatureConfig::default();
        /// The rejection of prints whose ridge period contradicts 500 ppi. It does not change a
        /// template, and so is no part of the extractor id.
        resolution_check: Option<ResolutionConfig> = Some(ResolutionConfig::default());
    }
}

impl ExtractorConfig {
    /// The default parameters for the latents of `preset`.
    pub fn for_latents(preset: Preset) -> Self {
        let mut config = Self { enhancer: EnhancerKind::Network, ..Self::default() };
        config.network.augmentation = Some(AugmentationConfig::default());
        if preset == Preset::Default {
            config.enhancer = EnhancerKind::LatentNetwork;
            config.extracts_descriptors = true;
            config.features.virtual_minutiae = VirtualMinutiaeConfig::DENSE;
        }
        config
    }

    /// The default parameters for the references of `preset`.
    pub fn for_references(preset: Preset) -> Self {
        match preset {
            Preset::Default => Self {
                enhancer: EnhancerKind::Network,
                extracts_descriptors: true,
                ..Self::default()
            },
            Preset::Paper => Self::default(),
        }
    }
}
