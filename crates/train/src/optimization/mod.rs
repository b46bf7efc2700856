//! The training loop that every network shares.

mod checkpoint;
mod model;
mod schedule;
mod trainer;

pub(crate) use model::{ModelWeights, TrainableModel};
pub(crate) use trainer::{Task, TrainingJob, compute_validation_loss};
