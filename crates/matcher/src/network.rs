//! Frozen pair networks, run densely over an overlap.

use ndarray::{Array2, Array4, Axis, Zip, s};
use ridgepair_core::{Error, Grid, Pair, PairScorer, StageError};
use ridgepair_infer::{Error as NetworkError, Network};
use ridgepair_patch::{PatchSpec, WINDOW_STRIDE};

use crate::pooling::{Pooling, PoolingConfig, WindowOutputs};
use crate::tensors::{PairTensor, TensorCache};

/// A network with the specification of its input.
#[derive(Clone, Debug)]
pub struct PairNetwork {
    spec: PatchSpec,
    network: Network,
}

impl PairNetwork {
    /// Checks that `network` outputs one logit for each window of `spec`.
    pub fn new(spec: PatchSpec, network: Network) -> Result<Self, Error> {
        let (size, stride) =
            (spec.window_size() / spec.sample_step(), WINDOW_STRIDE / spec.sample_step());
        let output_length =
            |input| network.specs().iter().fold(input, |length, layer| layer.length(length));
        let is_sequential =
            network.specs().iter().all(|layer| layer.source.is_none() && layer.padding == 0);
        let channel_count = spec.kind().channel_count();
        let has_channels =
            network.input_channels() == channel_count && network.output_channels() == [1];
        if is_sequential
            && has_channels
            && output_length(size) == 1
            && output_length(size + 7 * stride) == 8
        {
            return Ok(Self { spec, network });
        }
        Err(Error::from_model(format!(
            "network {spec}: expected unpadded sequential layers that map {channel_count} channels \
             of {size}×{size} samples to one logit, with a total stride of {stride}"
        )))
    }

    /// The specification of its input.
    pub fn spec(&self) -> PatchSpec {
        self.spec
    }

    /// Its layers.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The output for every window.
    pub fn compute_window_outputs(
        &self,
        cache: &mut TensorCache,
    ) -> Result<WindowOutputs, NetworkError> {
        let tensors = cache.get_tensors(self.spec);
        let order_count = self.spec.kind().order_count();
        let mut logits = Array2::zeros((order_count, 0));
        for tensor in &tensors {
            let output = self.compute_logits(tensor)?;
            logits.append(
                Axis(1),
                output.to_shape((order_count, output.len() / order_count))?.view(),
            )?;
        }
        Ok(WindowOutputs {
            logits,
            pair_quality: PairTensor::concatenate_window_quality(&tensors, self.spec),
        })
    }

    /// The log-odds and the pair quality of each sliding window, at its centre in the probe.
    pub fn compute_heat_map(
        &self,
        cache: &mut TensorCache,
    ) -> Result<Grid<(f32, f32)>, NetworkError> {
        let tensor = cache.get_tensors(self.spec)[0];
        let logits = self
            .compute_logits(tensor)?
            .slice_move(s![.., .., .., 0])
            .mean_axis(Axis(0))
            .unwrap_or_default();
        let values = Zip::from(&logits)
            .and(&tensor.compute_window_quality(self.spec))
            .map_collect(|&logit, &quality| (logit, quality));
        Ok(tensor.frame.to_window_grid(self.spec, values))
    }

    fn compute_logits(&self, tensor: &PairTensor) -> Result<Array4<f32>, NetworkError> {
        Ok(self.network.run(tensor.values.view())?.remove(0))
    }
}

/// The paper's CNNs as a [`PairScorer`]. Each score is named after its network's [`PatchSpec`].
#[derive(Clone, Debug)]
pub struct NetworkScorer {
    /// The CNNs.
    pub networks: Vec<PairNetwork>,
    /// The method that pools each network's windows.
    pub pooling: Pooling,
    /// The parameters of that method.
    pub config: PoolingConfig,
}

impl PairScorer for NetworkScorer {
    fn score_pair(&self, pair: Pair) -> Result<Vec<(String, f32)>, StageError> {
        let mut cache = TensorCache::new(pair);
        let score = |network: &PairNetwork| {
            let outputs = network.compute_window_outputs(&mut cache)?;
            Ok((network.spec.to_string(), self.pooling.pool(&outputs, &self.config)))
        };
        self.networks.iter().map(score).collect()
    }

    /// Returns the heat map of the first network.
    fn compute_heat_map(&self, pair: Pair) -> Result<Option<Grid<(f32, f32)>>, StageError> {
        Ok(self
            .networks
            .first()
            .map(|network| network.compute_heat_map(&mut TensorCache::new(pair)))
            .transpose()?)
    }
}
