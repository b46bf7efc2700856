//! Fine-tunes the CNNs and the RBM together, on the RBM's loss over whole pairs.

use burn::tensor::{Device, Tensor};
use itertools::Itertools;
use ndarray::Array1;
use rand::seq::IndexedRandom;
use ridgepair_matcher::{NetworkScorer, PairNetwork, PairTensor, TensorCache, WindowOutputs};
use ridgepair_nets::{to_array, to_tensor};
use ridgepair_rbm::RbmFusion;
use ridgepair_synth::Rng;

use super::pairs::{LabeledPair, MinedPairs, partition_by_label};
use crate::error::Error;
use crate::optimization::{ModelWeights, Task, TrainableModel, TrainingJob};

struct JointTask<'a> {
    scorer: &'a NetworkScorer,
    /// Its inputs are the networks' scores in their order, then the registration's features.
    fusion: &'a RbmFusion,
    pairs: Vec<&'a LabeledPair<'a>>,
}

impl<'a> Task for JointTask<'a> {
    type Batch = Vec<&'a LabeledPair<'a>>;

    fn sample_batch(&self, size: usize, rng: &mut Rng) -> Result<Self::Batch, Error> {
        Ok(self.pairs.sample(rng, size).copied().collect())
    }

    /// Pooling and the RBM compute their own exact gradients, so burn gets a linear surrogate with
    /// those gradients and the true loss as its value.
    fn compute_loss(
        &self,
        model: &TrainableModel,
        batch: Self::Batch,
        device: &Device,
    ) -> Result<Tensor<1>, Error> {
        let NetworkScorer { networks, pooling, config } = self.scorer;
        let mut rbm = self.fusion.rbm().clone();
        rbm.set_parameters(&model.read_extra_parameters())?;
        let compute_dot_product = |values: Tensor<1>, gradient: Vec<f32>| {
            (values * to_tensor(Array1::from(gradient), device)).sum()
        };
        let (mut terms, mut loss) = (Vec::new(), 0.0);
        for pair in &batch {
            let mut cache = TensorCache::new(pair.as_pair());
            let mut outputs = Vec::new();
            for (module, spec) in model.networks.iter().zip(networks.iter().map(PairNetwork::spec))
            {
                let (tensors, mut logits) = (cache.get_tensors(spec), Vec::new());
                for tensor in &tensors {
                    let output =
                        module.forward(to_tensor(tensor.values.clone(), device))?.remove(0);
                    logits.push(output.flatten::<2>(1, 3));
                }
                let logits = Tensor::cat(logits, 1);
                let windows = WindowOutputs {
                    logits: to_array(logits.clone()).into_dimensionality()?,
                    pair_quality: PairTensor::concatenate_window_quality(&tensors, spec),
                };
                outputs.push((logits, windows));
            }
            let inputs: Vec<f32> = (outputs
                .iter()
                .map(|(_, windows)| pooling.pool(windows, config)))
            .chain(pair.result.compute_fusion_features().into_iter().map(|(_, value)| value))
            .collect();
            let gradient = rbm.loss_gradient(&inputs, pair.is_mated)?;
            loss += gradient.value;
            for ((logits, windows), score_gradient) in outputs.into_iter().zip(gradient.inputs) {
                let pooling_gradient = pooling.compute_gradient(&windows, config).into_iter();
                let logit_gradient = pooling_gradient.map(|value| value * score_gradient).collect();
                terms.push(compute_dot_product(logits.flatten(0, 1), logit_gradient));
            }
            if let Some(parameters) = &model.extra_parameters {
                terms.push(compute_dot_product(parameters.val(), gradient.parameters));
            }
        }
        let surrogate = Tensor::cat(terms, 0).sum();
        Ok((surrogate.clone() - surrogate.detach() + loss) / batch.len() as f32)
    }
}

impl JointTask<'_> {
    fn get_weights(&self) -> ModelWeights {
        ModelWeights {
            networks: self
                .scorer
                .networks
                .iter()
                .map(|network| network.network().clone())
                .collect(),
            extra_parameters: self.fusion.rbm().parameters().to_vec(),
        }
    }

    /// The task's scorer and RBM with other `weights`.
    fn replace_weights(&self, weights: ModelWeights) -> Result<(NetworkScorer, RbmFusion), Error> {
        let networks = (self.scorer.networks.iter().zip(weights.networks))
            .map(|(previous, network)| PairNetwork::new(previous.spec(), network));
        let mut rbm = self.fusion.rbm().clone();
        rbm.set_parameters(&weights.extra_parameters)?;
        Ok((
            NetworkScorer { networks: networks.try_collect()?, ..*self.scorer },
            RbmFusion::new(self.fusion.input_names().to_vec(), rbm)?,
        ))
    }
}

pub(super) fn train_jointly(
    job: &TrainingJob,
    scorer: &NetworkScorer,
    fusion: &RbmFusion,
    mined: &[MinedPairs],
) -> Result<(NetworkScorer, RbmFusion), Error> {
    let task = JointTask { scorer, fusion, pairs: partition_by_label(mined)?.concat() };
    task.replace_weights(job.train(&task.get_weights(), &task)?)
}

#[cfg(test)]
mod tests {
    use burn::module::{Module, ModuleVisitor, Param};
    use burn::tensor::Gradients;
    use ndarray::Array2;
    use rand::RngExt;
    use ridgepair::{Extractor, MatcherConfig, PairScorer, RegistrationResult};
    use ridgepair_infer::{Layer, Network};
    use ridgepair_matcher::{Pooling, PreparedProbe, compute_pair_score, prepare_features};
    use ridgepair_rbm::{Rbm, Training};
    use ridgepair_synth::{Finger, Pressing, seeded};

    use super::*;
    use crate::ground_truth::register_mates;
    use crate::pair_architecture::select_pair_architecture;

    struct GradientCollector(Gradients, Vec<Vec<f32>>);

    impl ModuleVisitor for GradientCollector {
        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            self.1.push(to_array(param.val().grad(&self.0).unwrap()).into_iter().collect());
        }
    }

    /// Adds `step` to one block: the weights of `(network, layer)`, or the RBM's for `None`.
    fn perturb_weights(
        weights: &ModelWeights,
        block: Option<(usize, usize)>,
        step: &[f32],
    ) -> ModelWeights {
        let add_step =
            |values: &[f32]| values.iter().zip(step).map(|(value, step)| value + step).collect();
        let mut weights = weights.clone();
        match block {
            None => weights.extra_parameters = add_step(&weights.extra_parameters),
            Some((network, index)) => {
                let mut layers = weights.networks[network].layers().to_vec();
                let layer = &layers[index];
                layers[index] =
                    Layer::new(*layer.spec(), add_step(layer.weights()), layer.bias().to_vec())
                        .unwrap();
                weights.networks[network] = Network::new(layers).unwrap();
            }
        }
        weights
    }

    #[test]
    fn joint_gradients_match_finite_differences_of_the_frozen_scorer() {
        let rng = &mut seeded(4, &[]);
        let finger = Finger::random(rng);
        let [probe, reference] = [(); 2].map(|()| {
            let print = finger.press(Pressing::Plain, rng).unwrap().print;
            Extractor::stft().extract(&print).unwrap().features()
        });
        let result = RegistrationResult {
            registration: register_mates(&probe, &reference).unwrap().unwrap(),
            pairs: Vec::new(),
            inlier_score: 0.0,
            refined_score: 0.0,
            phase_coherence: None,
            displaced_coherence: None,
        };
        let pair = LabeledPair {
            probe: &PreparedProbe::new(probe, &MatcherConfig::default()).unwrap(),
            reference: &prepare_features(reference),
            result,
            is_mated: false,
        };
        let device = Device::flex().autodiff();

        for pooling in [Pooling::Mean, Pooling::Evidence] {
            let networks = ["fit-64", "oft-192", "fit-32b"].map(|name| {
                let spec = name.parse().unwrap();
                let layers = select_pair_architecture(spec).build_layers().unwrap();
                PairNetwork::new(spec, ridgepair_nets::init_random_network(&layers, 3).unwrap())
                    .unwrap()
            });
            let scorer =
                &NetworkScorer { networks: networks.into(), pooling, config: Default::default() };
            let (names, scores): (Vec<_>, Vec<_>) =
                scorer.score_pair(pair.as_pair()).unwrap().into_iter().unzip();
            let labels: Vec<bool> = (0..200).map(|row| row % 2 == 0).collect();
            let inputs = Array2::from_shape_fn((200, 3), |(row, column)| {
                scores[column]
                    + rng.random_range(-0.05..0.05)
                    + if labels[row] { 0.02 } else { -0.02 }
            });
            let rbm =
                Rbm::fit(inputs.view(), &labels, &Training { hidden: 3, ..Training::default() });
            let fusion = &RbmFusion::new(names, rbm.unwrap()).unwrap();
            let task = JointTask { scorer, fusion, pairs: Vec::new() };
            let weights = task.get_weights();
            let compute_frozen_loss = |weights: ModelWeights| {
                let (scorer, fusion) = task.replace_weights(weights).unwrap();
                let score =
                    compute_pair_score(&scorer, &fusion, pair.as_pair(), Vec::new()).unwrap().score;
                score.exp().ln_1p()
            };

            let model = TrainableModel::from_weights(&weights, &device);
            let loss = task.compute_loss(&model, vec![&pair], &device).unwrap();
            let mut collector = GradientCollector(loss.backward(), Vec::new());
            assert!(
                (loss.into_scalar::<f32>() - compute_frozen_loss(weights.clone())).abs() < 1e-3
            );
            model.visit(&mut collector);

            // The visitor gets all of a network's weights, and then all of its biases.
            let (mut blocks, mut gradients) = (Vec::new(), collector.1.into_iter());
            for (index, network) in weights.networks.iter().enumerate() {
                let layer_count = network.layers().len();
                let network_gradients = Vec::from_iter(gradients.by_ref().take(2 * layer_count));
                blocks.extend(
                    (0..layer_count).map(|layer| Some((index, layer))).zip(network_gradients),
                );
            }
            blocks.push((None, gradients.next().unwrap()));
            for (block, gradient) in blocks {
                let squared_norm: f32 = gradient.iter().map(|value| value * value).sum();
                // The loss after the step along the gradient that should change it by `change`.
                let compute_loss_after = |change: f32| {
                    let step =
                        Vec::from_iter(gradient.iter().map(|value| change * value / squared_norm));
                    compute_frozen_loss(perturb_weights(&weights, block, &step))
                };
                // A large step can cross a ReLU's threshold, and rounding error dominates a small one.
                let ratios = [1e-2, 2e-3, 4e-4].map(|change| {
                    (compute_loss_after(change) - compute_loss_after(-change)) / (2.0 * change)
                });
                let is_close = ratios.iter().any(|ratio| (ratio - 1.0).abs() < 0.05);
                assert!(is_close, "{pooling:?} {block:?}: {ratios:?}");
            }
        }
    }
}
