//! The hyperparameters of training.

use itertools::Itertools;
use ridgepair::{PipelineConfig, Preset};
use ridgepair_matcher::Pooling;
use ridgepair_patch::PatchSpec;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::pair_architecture::select_pair_architecture;

/// A training recipe, as in `recipes/*.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The seed of every random number generator.
    pub seed: u64,
    /// Number of subjects, the last in name order, who are held out for validation.
    #[serde(rename = "validation_people")]
    pub validation_subject_count: usize,
    /// The enhancement network for references.
    #[serde(rename = "front_end")]
    pub enhancement: EnhancementRecipe,
    /// The larger enhancement network for latents.
    #[serde(rename = "latent_front_end")]
    pub latent_enhancement: EnhancementRecipe,
    /// The simulated latents that all later stages train on.
    #[serde(rename = "cases")]
    pub samples: SampleRecipe,
    /// The descriptor network.
    pub descriptor: Schedule,
    /// The default preset's CNNs and RBM.
    pub default: ScoringRecipe,
    /// The paper preset's CNNs and RBM.
    pub paper: ScoringRecipe,
}

/// The optimisation settings of one job.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    /// Number of weight updates.
    pub steps: usize,
    /// Number of examples in each update.
    #[serde(rename = "batch")]
    pub batch_size: usize,
    /// The peak learning rate.
    pub learning_rate: f64,
    /// Decoupled weight decay.
    pub weight_decay: f32,
}

/// The training of an enhancement network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnhancementRecipe {
    /// Channels at 1/4, 1/8 and 1/16 scale. Multiples of 16 fill the SIMD kernel.
    pub widths: [usize; 3],
    /// Side of each simulated crop in pixels, a multiple of 16.
    #[serde(rename = "crop")]
    pub crop_size: usize,
    /// Number of generated fingers added to the real prints.
    #[serde(rename = "generated")]
    pub generated_finger_count: usize,
    /// Fraction of crops that simulate a reference print and not a latent.
    #[serde(rename = "bookings")]
    pub reference_fraction: f64,
    /// Minimum difficulty of a simulated latent, from 0 to 1.
    #[serde(rename = "least_difficulty")]
    pub min_difficulty: f32,
    /// The self-training rounds. Real prints are labelled by the network as of the start of each
    /// round, or by STFT if it is untrained.
    pub rounds: Vec<Schedule>,
}

/// How a latent is simulated from a print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SynthesisMethod {
    /// Surfaces, clutter and development media.
    Casework,
    /// The paper's plastic distortion and blend with a texture.
    Blend,
}

/// The simulated latents with known mates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SampleRecipe {
    /// The simulation method.
    pub synthesis: SynthesisMethod,
    /// Side of each image in pixels.
    #[serde(rename = "side")]
    pub image_size: usize,
    /// Number of generated fingers added to the split that trains the descriptor and CNNs.
    #[serde(rename = "generated")]
    pub generated_finger_count: usize,
    /// Number of latents for the descriptor and CNNs, from 80% of the training subjects.
    #[serde(rename = "networks")]
    pub network_sample_count: usize,
    /// Number of latents for the RBM and joint training, from the other 20%.
    #[serde(rename = "fusion")]
    pub fusion_sample_count: usize,
    /// Number of latents from the validation subjects.
    #[serde(rename = "validation")]
    pub validation_sample_count: usize,
}

/// The training of one preset's CNNs and RBM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScoringRecipe {
    /// One network is trained for each. The first of each tensor type and sample step starts from
    /// random weights, and the others from the layers that they share with an earlier one.
    #[serde(rename = "views")]
    pub patch_specs: Vec<PatchSpec>,
    /// How window logits are pooled.
    pub pooling: Pooling,
    /// Whether FIT windows must pass the paper's quality gates. Otherwise quality weights the loss.
    #[serde(rename = "gated")]
    pub uses_quality_gates: bool,
    /// Number of impostors searched for each latent.
    #[serde(rename = "impostors")]
    pub impostor_count: usize,
    /// Number of hard negatives kept for each latent, in addition to one random impostor.
    #[serde(rename = "hardest")]
    pub hard_negative_count: usize,
    /// Dropout probability of the last hidden layer.
    pub dropout: f32,
    /// The schedule of a network that starts from random weights.
    #[serde(rename = "first")]
    pub from_scratch: Schedule,
    /// The schedule of a network that starts from trained weights.
    #[serde(rename = "sibling")]
    pub warm_start: Schedule,
    /// The RBM's training.
    pub rbm: ridgepair_rbm::Training,
    /// The schedule of joint training.
    pub joint: Schedule,
    /// Number of impostors that each validation latent is searched against for calibration.
    #[serde(rename = "calibration")]
    pub calibration_impostor_count: usize,
    /// Parameters of the preset's [`PipelineConfig`] to replace, at any depth.
    #[serde(rename = "pipeline", default, skip_serializing_if = "toml::Table::is_empty")]
    pub pipeline_overrides: toml::Table,
}

impl Recipe {
    /// The default recipe.
    pub const SHIPPED: &str = include_str!("../recipes/shipped.toml");
    /// The paper's data: the noise blend, random impostors and the quality gates.
    pub const PAPER: &str = include_str!("../recipes/paper.toml");
    /// Runs every stage in seconds. The model is complete, but too inaccurate to use.
    pub const TINY: &str = include_str!("../recipes/tiny.toml");

    /// Parses and validates a recipe.
    pub fn parse(toml: &str) -> Result<Self, Error> {
        let recipe: Self =
            toml::from_str(toml).map_err(|error| Error::InvalidConfig(error.to_string()))?;
        recipe.validate()?;
        Ok(recipe)
    }

    /// Checks the constraints on the values. Messages name the TOML keys.
    pub fn validate(&self) -> Result<(), Error> {
        let scoring = [&self.default, &self.paper];
        let enhancement = [&self.enhancement, &self.latent_enhancement];
        let mut schedules = (scoring.iter())
            .flat_map(|part| [&part.from_scratch, &part.warm_start, &part.joint])
            .chain(enhancement.iter().flat_map(|part| &part.rounds))
            .chain([&self.descriptor]);
        let constraints = [
            (
                (self.enhancement.widths.iter().zip(&self.latent_enhancement.widths))
                    .all(|(small, large)| (1..=*large).contains(small) && *large <= 1024),
                "widths must be from 1 to 1024, and latent_front_end's at least front_end's",
            ),
            (
                enhancement
                    .iter()
                    .all(|part| part.crop_size > 0 && part.crop_size.is_multiple_of(16)),
                "crop must be a positive multiple of 16",
            ),
            (
                (enhancement.iter())
                    .flat_map(|part| [part.reference_fraction, part.min_difficulty.into()])
                    .all(|fraction| (0.0..=1.0).contains(&fraction)),
                "bookings and least_difficulty must be from 0 to 1",
            ),
            (self.validation_subject_count > 0, "validation_people must be at least 1"),
            (
                scoring.iter().all(|part| (0.0..1.0).contains(&part.dropout)),
                "dropout must be at least 0 and below 1",
            ),
            (scoring.iter().all(|part| !part.patch_specs.is_empty()), "views must not be empty"),
            (
                scoring
                    .iter()
                    .all(|part| part.patch_specs.iter().tuple_combinations().all(|(a, b)| a != b)),
                "views must be distinct",
            ),
            (schedules.all(|schedule| schedule.batch_size > 0), "batch must be at least 1"),
        ];
        if let Some((_, message)) = constraints.iter().find(|(is_satisfied, _)| !is_satisfied) {
            return Err(Error::InvalidConfig((*message).to_owned()));
        }
        for &spec in scoring.iter().flat_map(|part| &part.patch_specs) {
            select_pair_architecture(spec)
                .build_layers()
                .map_err(|error| Error::InvalidConfig(format!("views: {spec}: {error}")))?;
        }
        for preset in Preset::ALL {
            self.override_pipeline_config(preset, &PipelineConfig::for_preset(preset))?;
        }
        Ok(())
    }

    /// `base`, with the parameters in the `pipeline` table of `preset` replaced.
    pub(crate) fn override_pipeline_config(
        &self,
        preset: Preset,
        base: &PipelineConfig,
    ) -> Result<PipelineConfig, Error> {
        let to_error = |cause: &dyn std::fmt::Display| {
            Error::InvalidConfig(format!("{}.pipeline: {cause}", preset.name()))
        };
        let overrides = serde_json::to_value(&self.get_scoring_recipe(preset).pipeline_overrides);
        base.with_overrides(overrides.map_err(|error| to_error(&error))?)
            .map_err(|error| to_error(&error))
    }

    pub(crate) fn get_scoring_recipe(&self, preset: Preset) -> &ScoringRecipe {
        match preset {
            Preset::Default => &self.default,
            Preset::Paper => &self.paper,
        }
    }
}
