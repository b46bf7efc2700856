//! The enhancement network.

mod augmentation;
mod foreground;
mod input;
mod outputs;
mod tiling;

use ndarray::{ArrayView3, Axis, Zip};
use ridgepair_core::{
    Complex32, Config, Enhancer, Error, Grid, Print, Ridges, StageError, define_config,
};
use ridgepair_infer::Network;
use ridgepair_signal::upsample_bilinear;

pub use augmentation::AugmentationConfig;
use foreground::Foreground;
pub use foreground::ForegroundConfig;
pub use input::compute_network_input;
use outputs::{Outputs, SIZE_MULTIPLE};

define_config! {
    /// Parameters of [`EnhancementNetwork`].
    pub struct EnhancementNetworkConfig {
        /// The foreground mask's thresholds.
        foreground: ForegroundConfig = ForegroundConfig::default();
        /// Test-time augmentation, which averages four passes over flips and polarities. It takes
        /// two to four times as long, and suits latents.
        augmentation: Option<AugmentationConfig> = None;
    }
}

/// A network that outputs the ridge map, orientation, quality and foreground mask.
#[derive(Clone, Debug)]
pub struct EnhancementNetwork {
    network: Network,
    config: EnhancementNetworkConfig,
}

impl EnhancementNetwork {
    /// Wraps a network that reads [`compute_network_input`] and outputs the fields (foreground
    /// logit, quality logit, cos 2θ, sin 2θ) at 1/8 scale and the ridge map at 1/2 scale.
    pub fn new(network: Network, config: EnhancementNetworkConfig) -> Result<Self, Error> {
        config.validate()?;
        let actual =
            (network.input_channels(), network.output_shapes(SIZE_MULTIPLE, SIZE_MULTIPLE));
        let expected = (2, vec![[2, 2, 4], [8, 8, 1]]);
        if actual != expected {
            return Err(Error::from_model(format!(
                "enhancement network: expected input channels and output shapes {expected:?} for \
                 {SIZE_MULTIPLE}×{SIZE_MULTIPLE} pixels, but got {actual:?}"
            )));
        }
        Ok(Self { network, config })
    }
}

impl Enhancer for EnhancementNetwork {
    fn enhance(&self, print: &Print) -> Result<Ridges, StageError> {
        let EnhancementNetworkConfig { foreground, augmentation } = &self.config;
        let input = compute_network_input(print.pixels());
        let run_network = |input: ArrayView3<f32>| tiling::run_tiled(&self.network, input);
        let Outputs { fields, map } = match augmentation {
            Some(config) => {
                augmentation::run_augmented(input.view(), config, foreground, run_network)?
            }
            None => run_network(input.view())?,
        };
        let Foreground { mask, quality } = foreground.segment_foreground(fields.view());
        let orientation =
            Zip::from(fields.lanes(Axis(2))).and(&mask).map_collect(|fields, weight| {
                let vector = Complex32::new(fields[2], fields[3]);
                vector * (weight / vector.norm_sqr().sqrt().max(1.0))
            });
        let mut map = map.remove_axis(Axis(2));
        let weights =
            upsample_bilinear(mask.view(), Ridges::FIELD_STEP / Ridges::MAP_STEP, map.dim());
        map.zip_mut_with(&weights, |value, weight| *value = value.clamp(-1.0, 1.0) * weight);
        Ok(Ridges {
            map: Grid::from_blocks(map, Ridges::MAP_STEP),
            orientation: Grid::from_blocks(orientation, Ridges::FIELD_STEP),
            quality: Grid::from_blocks(quality, Ridges::FIELD_STEP),
        })
    }

    fn id(&self) -> String {
        format!("{:?} {}", self.config, self.network.digest())
    }
}
