//! A list of layers, run in order.

use std::sync::{Arc, OnceLock};

use ndarray::{Array4, ArrayView4};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::spec::last_reader;
use crate::{Error, Layer, LayerSpec, Resample, network_outputs};

/// Frozen layers whose connections have been checked. Clones share their weights.
#[derive(Clone, Debug)]
pub struct Network {
    layers: Arc<[Layer]>,
    specs: Vec<LayerSpec>,
    digest: Arc<OnceLock<String>>,
}

impl Network {
    /// Checks that each layer reads only earlier values, with the channels that it expects.
    pub fn new(layers: Vec<Layer>) -> Result<Self, Error> {
        let specs: Vec<LayerSpec> = layers.iter().map(|layer| *layer.spec()).collect();
        let first = specs.first().ok_or_else(|| Error::Shape("a network needs a layer".into()))?;
        let mut channels = vec![first.inputs];
        for (index, spec) in specs.iter().enumerate() {
            if channels.get(spec.source.unwrap_or(index)) != Some(&spec.inputs)
                || spec.skip.is_some_and(|skip| channels.get(skip) != Some(&spec.channels()))
            {
                return Err(Error::Shape(format!(
                    "layer {index} does not fit the values that it reads"
                )));
            }
            channels.push(spec.channels());
        }
        Ok(Self { layers: layers.into(), specs, digest: Arc::default() })
    }

    /// The layers, in order.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// What the layers compute, in order.
    pub fn specs(&self) -> &[LayerSpec] {
        &self.specs
    }

    /// The SHA-256 of its layer specifications and weights in hexadecimal, computed on first use.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            let specs = serde_json::to_string(&self.specs).unwrap_or_default();
            hex::encode(Sha256::digest(specs + &Self::hash_weights([self])))
        })
    }

    /// The SHA-256 of the concatenated weights and biases of `networks`, in hexadecimal.
    pub fn hash_weights<'a>(networks: impl IntoIterator<Item = &'a Self>) -> String {
        let mut hasher = Sha256::new();
        let layers = networks.into_iter().flat_map(Self::layers);
        let tensors = layers.flat_map(|layer| [layer.weights(), layer.bias()]);
        for chunk in tensors.flat_map(|values| values.chunks(4096)) {
            hasher.update(
                Vec::from_iter(chunk.iter().map(|value| value.to_le_bytes())).as_flattened(),
            );
        }
        hex::encode(hasher.finalize())
    }

    /// The input pixels beyond a tile's edge that affect the outputs within the tile, for an edge at
    /// a multiple of every layer's total stride.
    pub fn compute_tile_margin(&self) -> usize {
        // For each value, with the edge at index 0: the lowest index that outputs after the edge
        // read, and the highest that outputs before it read.
        let mut ranges = vec![(0isize, -1isize); self.specs.len() + 1];
        for (index, spec) in self.specs.iter().enumerate().rev() {
            let (low, high) = ranges[index + 1];
            let mut extend = |value: usize, (low, high): (isize, isize)| {
                ranges[value] = (ranges[value].0.min(low), ranges[value].1.max(high));
            };
            if let Some(skip) = spec.skip {
                extend(skip, (low, high));
            }
            let (low, high) = match spec.resample {
                Resample::Keep => (low, high),
                Resample::Pool => (low.saturating_mul(2), high.saturating_mul(2).saturating_add(1)),
                Resample::Spread => (low.div_euclid(2), high.div_euclid(2)),
            };
            let to_input = |output: isize, tap: usize| {
                output
                    .saturating_mul(spec.stride as isize)
                    .saturating_add(tap as isize - spec.padding as isize)
            };
            extend(
                spec.source.unwrap_or(index),
                (to_input(low, 0), to_input(high, spec.reach() - 1)),
            );
        }
        let (low, high) = ranges[0];
        low.unsigned_abs().max(high.saturating_add(1).unsigned_abs())
    }

    /// The channels of the input.
    pub fn input_channels(&self) -> usize {
        self.specs[0].inputs
    }

    /// The channels of each output.
    pub fn output_channels(&self) -> Vec<usize> {
        network_outputs(&self.specs)
            .into_iter()
            .map(|value| self.specs[value - 1].channels())
            .collect()
    }

    /// The values that no layer reads, in order. The others' memory is reused once they are read.
    pub fn run(&self, input: ArrayView4<f32>) -> Result<Vec<Array4<f32>>, Error> {
        if !self.layers.iter().all(Layer::is_prepared) {
            self.layers.par_iter().with_max_len(1).for_each(|layer| _ = layer.prepared());
        }
        let (mut values, mut spare): (Vec<Option<Array4<f32>>>, _) = (vec![None], Vec::new());
        for (index, layer) in self.layers.iter().enumerate() {
            let view = |value: usize| match value {
                0 => Some(input.view()),
                _ => values[value].as_ref().map(|value| value.view()),
            };
            let source = view(layer.spec().source.unwrap_or(index))
                .ok_or_else(|| Error::Shape(format!("layer {index} reads a freed value")))?;
            let skip = layer.spec().skip.and_then(view);
            let result = layer.forward_reusing(source, skip, &mut spare)?;
            for (value, slot) in values.iter_mut().enumerate() {
                let read = slot.take_if(|_| last_reader(&self.specs, value) == Some(index));
                spare.extend(read.map(|read| read.into_raw_vec_and_offset().0));
            }
            values.push(Some(result));
        }
        Ok(values.into_iter().flatten().collect())
    }

    /// The rows, columns and channels of each output, for an image of this size.
    pub fn output_shapes(&self, height: usize, width: usize) -> Vec<[usize; 3]> {
        let sizes = self.sizes(height, width);
        let shape =
            |value: usize| [sizes[value].0, sizes[value].1, self.specs[value - 1].channels()];
        network_outputs(&self.specs).into_iter().map(shape).collect()
    }

    /// The multiplications and additions of a plain convolution of one image of this size.
    pub fn flops(&self, height: usize, width: usize) -> u64 {
        let sizes = self.sizes(height, width);
        let each = self.specs.iter().enumerate().map(|(index, spec)| {
            let (height, width) = sizes[spec.source.unwrap_or(index)];
            spec.convolved(height) * spec.convolved(width) * spec.fan_in() * spec.outputs
        });
        2 * each.sum::<usize>() as u64
    }

    /// The height and width of every value.
    fn sizes(&self, height: usize, width: usize) -> Vec<(usize, usize)> {
        let mut sizes = vec![(height, width)];
        for (index, spec) in self.specs.iter().enumerate() {
            let (height, width) = sizes[spec.source.unwrap_or(index)];
            sizes.push((spec.length(height), spec.length(width)));
        }
        sizes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tile_margin_sums_each_kernel_radius_times_its_input_step() {
        let build = |kernel, stride, dilation, padding| {
            let spec =
                LayerSpec { stride, dilation, padding, ..LayerSpec::convolution(kernel, 1, 1) };
            Layer::new(spec, vec![1.0; kernel * kernel], vec![0.0]).unwrap()
        };
        let network = Network::new(vec![build(3, 1, 1, 1), build(4, 2, 1, 1), build(3, 1, 3, 3)]);
        assert_eq!(network.unwrap().compute_tile_margin(), 1 + 1 + 3 * 2);
    }
}
