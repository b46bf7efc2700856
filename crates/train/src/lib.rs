//! Trains ridgepair's model from reference prints alone.
//!
//! [`train_model`] simulates latents, and trains the enhancement networks, the descriptor, and for
//! each preset the CNNs, the RBM and then both jointly. It is deterministic for a seed, and resumes
//! from its checkpoints after an interruption.
//!
//! ```
//! use ridgepair_train::Recipe;
//!
//! let recipe = Recipe::parse(Recipe::SHIPPED)?;
//! assert_eq!(recipe.paper.patch_specs.len(), 24);
//! # Ok::<(), ridgepair_train::Error>(())
//! ```

mod artifacts;
mod assembly;
mod calibration;
mod context;
mod corpus;
mod descriptor;
mod enhancement;
mod error;
mod files;
mod ground_truth;
mod optimization;
mod pair_architecture;
mod pipeline_config;
mod provenance;
mod recipe;
mod samples;
mod scoring;
mod skin;
mod stages;
mod tensors;

pub use context::{Progress, TrainingContext};
pub use corpus::{Corpus, CorpusFinger};
pub use error::Error;
pub use recipe::{
    EnhancementRecipe, Recipe, SampleRecipe, Schedule, ScoringRecipe, SynthesisMethod,
};
pub use stages::{Stage, train_model};
