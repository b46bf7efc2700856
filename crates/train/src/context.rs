//! The inputs that every stage shares, with seeding, hashing and progress reporting.

use std::fmt::Debug;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use burn::tensor::Device;
use rayon::prelude::*;
use ridgepair::Preset;
use ridgepair_infer::{ModelFile, Network};
use ridgepair_synth::{Rng, seeded};
use sha2::{Digest, Sha256};

use crate::corpus::Corpus;
use crate::error::Error;
use crate::recipe::Recipe;

/// An event for [`TrainingContext::on_progress`].
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A step of a job has completed.
    Step {
        /// The job's name.
        job: &'a str,
        /// Number of completed steps.
        completed: usize,
        /// Total number of steps.
        total: usize,
        /// The moving average of the loss, if the job has one.
        loss: Option<f32>,
    },
    /// A line of metrics, mostly on the validation subjects.
    Metrics(&'a str),
}

/// The inputs and settings of a training run.
pub struct TrainingContext<'a> {
    /// The hyperparameters.
    pub recipe: &'a Recipe,
    /// The training and validation data.
    pub corpus: &'a Corpus,
    /// The presets that the model will hold. Stages that none of them needs are skipped.
    pub presets: &'a [Preset],
    /// A model to fine-tune. It also supplies the results of the stages that are not run.
    pub initial_model: Option<&'a ModelFile>,
    /// Receives checkpoints, loss curves and the model. A run resumes from the checkpoints there.
    pub output_directory: &'a Path,
    /// The time between checkpoints.
    pub checkpoint_interval: Duration,
    /// The burn device.
    pub device: Device,
    /// Called from any thread.
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
}

impl TrainingContext<'_> {
    /// The generator for item `index` of `stream`. Renaming a stream changes the trained weights.
    pub(crate) fn create_rng(&self, stream: &str, index: usize) -> Rng {
        let path: Vec<u64> = stream.bytes().map(u64::from).chain([index as u64]).collect();
        seeded(self.recipe.seed, &path)
    }

    /// The SHA-256 of the seed, the corpus, `settings` and the weights of `networks`.
    pub(crate) fn compute_config_hash(
        &self,
        settings: &dyn Debug,
        networks: &[&Network],
    ) -> String {
        let Corpus { training, validation, textures } = self.corpus;
        let mut hasher = Sha256::new_with_prefix(format!(
            "{:?}",
            (self.recipe.seed, training.len(), textures.len(), settings)
        ));
        let fingers = training.iter().chain(validation);
        fingers.clone().for_each(|finger| hasher.update(&finger.subject));
        let prints = fingers
            .flat_map(|finger| finger.prints.iter().map(|(_, print)| print).chain(&finger.latents));
        for print in prints.chain(textures) {
            hasher.update(Vec::from_iter(print.pixels().iter().map(|level| (level * 255.0) as u8)));
        }
        for layer in networks.iter().flat_map(|network| network.layers()) {
            layer.weights().iter().for_each(|weight| hasher.update(weight.to_le_bytes()));
        }
        hex::encode(hasher.finalize())
    }

    pub(crate) fn report_metrics(&self, line: &str) {
        (self.on_progress)(Progress::Metrics(line));
    }

    /// Calls `function` for each index below `total` in parallel, and reports progress as `job`.
    pub(crate) fn map_parallel<T: Send>(
        &self,
        job: &str,
        total: usize,
        function: impl Fn(usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let counter = AtomicUsize::new(0);
        let report_step = |_: &Result<T, Error>| {
            let completed = counter.fetch_add(1, Ordering::Relaxed) + 1;
            (self.on_progress)(Progress::Step { job, completed, total, loss: None })
        };
        (0..total).into_par_iter().with_max_len(1).map(&function).inspect(report_step).collect()
    }
}
