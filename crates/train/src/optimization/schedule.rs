//! The learning-rate schedule and the optimiser.

use burn::module::ParamGroup;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamWConfig, AdjustLrFn, ModuleOptimizer, MuonConfig};
use ridgepair_nets::TrainableNetwork;

use super::model::TrainableModel;
use crate::recipe::Schedule;

/// Fraction of the steps over which the learning rate rises linearly from 0.
const WARMUP_FRACTION: f64 = 0.02;
/// Fraction of the steps, at the end, over which it decays linearly to 0.
const DECAY_FRACTION: f64 = 0.6;

pub(super) fn compute_learning_rate(schedule: &Schedule, step: usize) -> f64 {
    let progress = (step as f64 + 0.5) / schedule.steps as f64;
    let factor = (progress / WARMUP_FRACTION).min((1.0 - progress) / DECAY_FRACTION).min(1.0);
    schedule.learning_rate * factor
}

/// Muon for the hidden layers' weights, where it needs fewer steps than Adam, and Adam for the rest.
pub(super) fn create_optimizer(schedule: &Schedule, model: &TrainableModel) -> ModuleOptimizer {
    let muon = MuonConfig::new()
        .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
        .with_weight_decay(Some(WeightDecayConfig::new(schedule.weight_decay)));
    let hidden_ids = model.networks.iter().flat_map(TrainableNetwork::hidden_weight_ids);
    let adam = AdamWConfig::new().with_beta_2(0.99).with_epsilon(1e-8).init();
    adam.with_group(ParamGroup::from_ids(hidden_ids.collect()), muon.build(), None)
}
