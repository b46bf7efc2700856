//! Named networks in one safetensors file.

use std::collections::{BTreeMap, HashMap};

use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::{Error, Layer, LayerSpec, Network};

/// The version of the files that this release writes.
pub const FORMAT_VERSION: u32 = 2;

/// All metadata is JSON under one key, because safetensors writes several in a random order.
const METADATA_KEY: &str = "ridgepair";

/// The contents of a model file.
#[derive(Clone, Debug, Default)]
pub struct ModelFile {
    /// Networks, by name.
    pub networks: BTreeMap<String, Network>,
    /// Text that goes with them, such as the training recipe.
    pub notes: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    format: u32,
    networks: BTreeMap<String, Vec<LayerSpec>>,
    notes: BTreeMap<String, String>,
}

fn malformed(cause: impl ToString) -> Error {
    Error::Malformed(cause.to_string())
}

/// In half precision if that loses nothing.
fn encode(values: &[f32]) -> (Dtype, Vec<u8>) {
    if values.iter().all(|&value| f16::from_f32(value).to_f32() == value) {
        (Dtype::F16, values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect())
    } else {
        (Dtype::F32, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }
}

fn decode(dtype: Dtype, bytes: &[u8]) -> Option<Vec<f32>> {
    match dtype {
        Dtype::F16 => Some(
            Vec::from_iter(bytes.as_chunks().0.iter().map(|&b| f16::from_le_bytes(b))).to_f32_vec(),
        ),
        Dtype::F32 => Some(bytes.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect()),
        _ => None,
    }
}

impl Network {
    /// The same network with its weights rounded to half precision, which halves its file.
    pub fn rounded(&self) -> Result<Self, Error> {
        let round =
            |values: &[f32]| values.iter().map(|&value| f16::from_f32(value).to_f32()).collect();
        let layers = self.layers().iter();
        let layers = layers
            .map(|layer| Layer::new(*layer.spec(), round(layer.weights()), round(layer.bias())));
        Self::new(layers.collect::<Result<_, _>>()?)
    }
}

impl ModelFile {
    /// Reads what [`ModelFile::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(malformed)?;
        let json = (header.metadata().as_ref())
            .and_then(|metadata| metadata.get(METADATA_KEY))
            .ok_or_else(|| malformed("it has no ridgepair metadata"))?;
        let Version { format } = serde_json::from_str(json).map_err(malformed)?;
        if format > FORMAT_VERSION {
            return Err(Error::NewerFormat(format));
        }
        let Metadata { networks, notes, .. } = serde_json::from_str(json).map_err(malformed)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(malformed)?;
        let values = |name: String| {
            let tensor = tensors.tensor(&name).map_err(malformed)?;
            decode(tensor.dtype(), tensor.data())
                .filter(|values| values.iter().fold(true, |all, value| all & value.is_finite()))
                .ok_or_else(|| malformed(format!("{name} is not finite f16 or f32")))
        };
        let networks = networks.into_par_iter().map(|(name, specs)| {
            let layers = specs.into_par_iter().enumerate().map(|(index, spec)| {
                Layer::new(
                    spec,
                    values(format!("{name}.{index}.weight"))?,
                    values(format!("{name}.{index}.bias"))?,
                )
            });
            let network = Network::new(layers.collect::<Result<_, _>>()?)?;
            Ok((name, network))
        });
        Ok(Self { networks: networks.collect::<Result<_, Error>>()?, notes })
    }

    /// The file's bytes, which are the same for the same contents.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut tensors = Vec::new();
        for (name, network) in &self.networks {
            for (index, layer) in network.layers().iter().enumerate() {
                let &LayerSpec { kernel, inputs, outputs, .. } = layer.spec();
                let shape = vec![kernel, kernel, inputs, outputs];
                tensors.push((format!("{name}.{index}.weight"), shape, encode(layer.weights())));
                tensors.push((format!("{name}.{index}.bias"), vec![outputs], encode(layer.bias())));
            }
        }
        let views = (tensors.iter())
            .map(|(name, shape, (dtype, data))| {
                Ok((name, TensorView::new(*dtype, shape.clone(), data).map_err(malformed)?))
            })
            .collect::<Result<Vec<_>, Error>>()?;
        let metadata = Metadata {
            format: FORMAT_VERSION,
            networks: self
                .networks
                .iter()
                .map(|(name, network)| (name.clone(), network.specs().to_vec()))
                .collect(),
            notes: self.notes.clone(),
        };
        let json = serde_json::to_string(&metadata).map_err(malformed)?;
        safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.to_owned(), json)])))
            .map_err(malformed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<u8> {
        let layer =
            Layer::new(LayerSpec::convolution(1, 2, 1), vec![0.1, -2.0], vec![3.0]).unwrap();
        let networks = BTreeMap::from([("tiny".to_owned(), Network::new(vec![layer]).unwrap())]);
        ModelFile { networks, notes: BTreeMap::from([("recipe".into(), "seed = 1".into())]) }
            .to_bytes()
            .unwrap()
    }

    #[test]
    fn a_file_reads_back_whole() {
        let file = ModelFile::from_bytes(&sample()).unwrap();
        assert_eq!(file.networks["tiny"].layers()[0].weights(), [0.1, -2.0]);
        assert_eq!(file.networks["tiny"].layers()[0].bias(), [3.0]);
        assert_eq!(file.notes["recipe"], "seed = 1");
        assert_eq!(file.to_bytes().unwrap(), sample());
    }

    #[test]
    fn rounded_weights_take_half_the_bytes() {
        let network = ModelFile::from_bytes(&sample()).unwrap().networks["tiny"].rounded().unwrap();
        // 0.1 is 1638/16384 to eleven bits.
        assert_eq!(network.layers()[0].weights(), [1638.0 / 16384.0, -2.0]);
        assert_eq!(encode(network.layers()[0].weights()).1.len(), 4);
    }

    #[test]
    fn newer_and_cut_files_are_refused() {
        let mut bytes = sample();
        assert!((0..bytes.len()).all(|length| ModelFile::from_bytes(&bytes[..length]).is_err()));
        let version = bytes.windows(10).position(|window| window == br#"format\":2"#).unwrap() + 9;
        bytes[version] = b'7';
        assert!(matches!(ModelFile::from_bytes(&bytes), Err(Error::NewerFormat(7))));
    }
}
