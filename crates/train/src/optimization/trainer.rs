//! Gradient descent with prefetched batches, checkpoints and loss curves.

use std::time::Instant;

use burn::optim::GradientsParams;
use burn::tensor::{Bytes, Device, Tensor};
use ridgepair_infer::Network;
use ridgepair_synth::Rng;

use super::checkpoint::Checkpoint;
use super::model::{ModelWeights, TrainableModel};
use super::schedule::{compute_learning_rate, create_optimizer};
use crate::context::{Progress, TrainingContext};
use crate::error::{Error, WithPath};
use crate::files::{Access, write_file};
use crate::recipe::Schedule;

const VALIDATION_BATCH_COUNT: usize = 24;
/// Number of points on a loss curve.
const CURVE_POINT_COUNT: usize = 100;
/// Number of steps in the moving average of the reported loss.
const LOSS_WINDOW: usize = 100;

/// A source of batches, and their loss.
pub(crate) trait Task: Sync {
    type Batch: Send;

    /// `size` examples that depend on `rng` alone.
    fn sample_batch(&self, size: usize, rng: &mut Rng) -> Result<Self::Batch, Error>;

    fn compute_loss(
        &self,
        model: &TrainableModel,
        batch: Self::Batch,
        device: &Device,
    ) -> Result<Tensor<1>, Error>;
}

/// One resumable optimisation.
pub(crate) struct TrainingJob<'a> {
    pub context: &'a TrainingContext<'a>,
    /// Names the checkpoint, the loss curve and the random stream.
    pub name: &'a str,
    /// A hash of the task's data. A checkpoint of other data or settings is rejected.
    pub data_hash: &'a str,
    pub schedule: Schedule,
}

impl TrainingJob<'_> {
    /// [`TrainingJob::train`] for a single network.
    pub fn train_network(&self, initial: Network, task: &impl Task) -> Result<Network, Error> {
        Ok(self.train(&initial.into(), task)?.networks.remove(0))
    }

    /// Optimises `initial` on `task`, resuming from the job's checkpoint if there is one.
    ///
    /// The networks are returned rounded to half precision. Every trained network comes from here, so
    /// later stages fit the weights that are stored, and a model file stores them as f16.
    pub fn train(&self, initial: &ModelWeights, task: &impl Task) -> Result<ModelWeights, Error> {
        let Self { context, name, data_hash, schedule } = *self;
        let device = context.device.clone().autodiff();
        let path = context.output_directory.join(format!("{name}.checkpoint"));
        let config_hash = context.compute_config_hash(
            &(data_hash, schedule, &initial.extra_parameters),
            &Vec::from_iter(&initial.networks),
        );
        let (mut model, mut losses) = (TrainableModel::from_weights(initial, &device), Vec::new());
        let mut optimizer = create_optimizer(&schedule, &model);
        if let Some(checkpoint) = Checkpoint::load(&path, &config_hash)? {
            let state = Bytes::from_bytes_vec(checkpoint.optimizer_state);
            optimizer = optimizer.from_bytes(state).with_path(&path)?;
            model = TrainableModel::from_weights(&checkpoint.weights, &device);
            losses = checkpoint.losses;
        }

        let sample_batch =
            |step| task.sample_batch(schedule.batch_size, &mut context.create_rng(name, step));
        let (mut last_saved, mut prefetched) = (Instant::now(), None);
        for step in losses.len()..schedule.steps {
            let batch = prefetched.take().unwrap_or_else(|| sample_batch(step))?;
            // Every update runs on this thread, because a GPU backend keeps a queue and a memory pool
            // for each thread.
            let (updated, loss) = rayon::in_place_scope(|scope| -> Result<_, Error> {
                scope.spawn(|_| prefetched = Some(sample_batch(step + 1)));
                let loss = task.compute_loss(&model, batch, &device)?;
                let gradients = GradientsParams::from_grads(loss.backward(), &model);
                let learning_rate = compute_learning_rate(&schedule, step);
                Ok((optimizer.step(learning_rate, model, gradients), loss.into_scalar::<f32>()))
            })?;
            model = updated;
            if !loss.is_finite() {
                return Err(Error::Diverged { job: name.to_owned(), step });
            }
            losses.push(loss);
            if step + 1 == schedule.steps || last_saved.elapsed() > context.checkpoint_interval {
                let checkpoint = Checkpoint {
                    losses: losses.clone(),
                    weights: model.to_weights()?,
                    optimizer_state: optimizer.into_bytes().with_path(&path)?.to_vec(),
                };
                checkpoint.save(&path, &config_hash)?;
                self.write_loss_curve(&losses)?;
                last_saved = Instant::now();
            }
            (context.on_progress)(Progress::Step {
                job: name,
                completed: step + 1,
                total: schedule.steps,
                loss: Some(compute_mean(&losses[losses.len().saturating_sub(LOSS_WINDOW)..])),
            });
        }
        let weights = model.to_weights()?;
        let networks = weights.networks.iter().map(Network::rounded).collect::<Result<_, _>>()?;
        Ok(ModelWeights { networks, ..weights })
    }

    fn write_loss_curve(&self, losses: &[f32]) -> Result<(), Error> {
        let path = self.context.output_directory.join(format!("{}.svg", self.name));
        let bin_size = losses.len().div_ceil(CURVE_POINT_COUNT);
        let points = (losses.chunks(bin_size).zip(1..))
            .map(|(bin, index)| ((index * bin_size) as f64, f64::from(compute_mean(bin))));
        let svg = ridgepair_eval::plot::lines(
            self.name,
            "step",
            "loss",
            &[("training", points.collect())],
        );
        write_file(&path, svg.with_path(&path)?.as_bytes(), Access::Default)
    }
}

/// The mean loss of `network` on fixed batches, drawn from the random stream `stream`.
pub(crate) fn compute_validation_loss(
    context: &TrainingContext,
    stream: &str,
    network: &Network,
    batch_size: usize,
    task: &impl Task,
) -> Result<f32, Error> {
    let model = TrainableModel::from_weights(&network.clone().into(), &context.device);
    let losses = (0..VALIDATION_BATCH_COUNT).map(|index| {
        let batch = task.sample_batch(batch_size, &mut context.create_rng(stream, index))?;
        Ok(task.compute_loss(&model, batch, &context.device)?.into_scalar())
    });
    Ok(compute_mean(&losses.collect::<Result<Vec<f32>, Error>>()?))
}

fn compute_mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}
