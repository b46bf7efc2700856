//! The parameters of every stage.

use ridgepair_core::{Config, InvalidConfig, Preset, define_config};
use ridgepair_enhance::SegmenterConfig;
use ridgepair_extract::ExtractorConfig;
use ridgepair_matcher::{MatcherConfig, PoolingConfig};
use ridgepair_search::CascadeConfig;
use serde_json::Value;

define_config! {
    /// Every threshold and tuning constant of one preset. A model file stores it with the weights.
    pub struct PipelineConfig {
        /// The extraction of latents.
        latent: ExtractorConfig = ExtractorConfig::for_latents(Preset::Default);
        /// The extraction of references.
        reference: ExtractorConfig = ExtractorConfig::for_references(Preset::Default);
        /// The segmentation of a latent image into separate prints. `None` matches it whole.
        segmenter: Option<SegmenterConfig> = Some(SegmenterConfig::default());
        /// Alignment and registration.
        matcher: MatcherConfig = MatcherConfig::for_preset(Preset::Default);
        /// The pooling of the networks' windows.
        pooling: PoolingConfig = PoolingConfig::default();
        /// The search cascade.
        cascade: CascadeConfig = CascadeConfig::default();
        /// Whether a search scores every reference, without the cascade.
        exhaustive: bool = false;
    }
}

impl PipelineConfig {
    /// The defaults of `preset`, which also apply to a model file without a configuration.
    pub fn for_preset(preset: Preset) -> Self {
        match preset {
            Preset::Default => Self::default(),
            Preset::Paper => Self {
                latent: ExtractorConfig::for_latents(preset),
                reference: ExtractorConfig::for_references(preset),
                segmenter: None,
                matcher: MatcherConfig::for_preset(preset),
                exhaustive: true,
                ..Self::default()
            },
        }
    }

    /// A validated copy with the parameters in the JSON object `overrides`, at any depth, replaced.
    ///
    /// ```
    /// use ridgepair::{PipelineConfig, Preset};
    ///
    /// let overrides = serde_json::json!({"reference": {"fomfe": {"order": 4}}});
    /// let config = PipelineConfig::for_preset(Preset::Default).with_overrides(overrides)?;
    /// assert_eq!((config.reference.fomfe.order, config.latent.fomfe.order), (4, 5));
    /// # Ok::<(), ridgepair::InvalidConfig>(())
    /// ```
    pub fn with_overrides(&self, overrides: Value) -> Result<Self, InvalidConfig> {
        let merged = serde_json::to_value(self).and_then(|mut value| {
            merge_json(&mut value, overrides);
            serde_json::from_value::<Self>(value)
        });
        let config = merged.map_err(|error| InvalidConfig {
            parameter: "config".into(),
            reason: format!("cannot be parsed: {error}"),
        })?;
        config.validate().map(|()| config)
    }
}

fn merge_json(target: &mut Value, overrides: Value) {
    match (target, overrides) {
        (Value::Object(target), Value::Object(overrides)) => {
            for (key, value) in overrides {
                merge_json(target.entry(key).or_insert(Value::Null), value);
            }
        }
        (target, value) => *target = value,
    }
}
