//! The paper's histogram of window scores, and its feature maps.

use std::path::Path;

use anyhow::{Context, Result};
use ndarray::{Array2, ArrayView3, Axis, s};
use ridgepair::Matcher;
use ridgepair_eval::plot;
use ridgepair_matcher::{PairNetwork, TensorCache};

use crate::data::Dataset;

const BIN_COUNT: usize = 20;
const CLASSES: [(&str, bool); 2] = [("mates", true), ("impostors", false)];

fn find_network<'a>(networks: &'a [PairNetwork], name: &str) -> Result<&'a PairNetwork> {
    let network = networks.iter().find(|network| network.spec().to_string() == name);
    network.with_context(|| format!("the model has no network {name}"))
}

pub fn write_window_histogram(
    matcher: &Matcher,
    networks: &[PairNetwork],
    dataset: &Dataset,
    output_directory: &Path,
) -> Result<()> {
    let network = find_network(networks, "fit-64")?;
    let mut curves = Vec::new();
    println!();
    for (name, is_mated) in CLASSES {
        let mut counts = [0.0f64; BIN_COUNT];
        for (probe, reference) in dataset.iter_pairs(is_mated) {
            let Some(result) = matcher.register_pair(probe, reference)? else { continue };
            let mut cache = TensorCache::new(probe.to_pair(reference, &result.registration));
            for logit in network.compute_window_outputs(&mut cache)?.logits {
                let bin = (BIN_COUNT as f32 / (1.0 + (-logit).exp())) as usize;
                counts[bin.min(BIN_COUNT - 1)] += 1.0;
            }
        }
        let total: f64 = counts.iter().sum();
        let positive_percent = 100.0 * counts[BIN_COUNT / 2..].iter().sum::<f64>() / total;
        println!("Windows of fit-64 above 0.5 for {name}: {positive_percent:.0}%");
        let points =
            (0..BIN_COUNT).map(|bin| ((bin as f64 + 0.5) / BIN_COUNT as f64, counts[bin] / total));
        curves.push((name, points.collect()));
    }
    let svg = plot::lines(
        "Window scores of fit-64",
        "probability of a mate",
        "fraction of windows",
        &curves,
    )?;
    Ok(std::fs::write(output_directory.join("window-scores.svg"), svg)?)
}

/// Writes the first two layers' outputs for the first registered pair of each class.
pub fn write_feature_maps(
    matcher: &Matcher,
    networks: &[PairNetwork],
    dataset: &Dataset,
    output_directory: &Path,
) -> Result<()> {
    let network = find_network(networks, "fit-192")?;
    for (name, is_mated) in CLASSES {
        for (probe, reference) in dataset.iter_pairs(is_mated) {
            let Some(result) = matcher.register_pair(probe, reference)? else { continue };
            let mut cache = TensorCache::new(probe.to_pair(reference, &result.registration));
            let mut tensor = cache.get_tensors(network.spec())[0].values.clone();
            for (number, layer) in (1..=2).zip(network.network().layers()) {
                tensor = layer.forward(tensor.view(), None)?;
                let png =
                    ridgepair_io::to_png(tile_channels(tensor.index_axis(Axis(0), 0)).view())?;
                ridgepair_examples::write_private_file(
                    output_directory.join(format!("features-{name}-layer-{number}.png")),
                    png,
                )?;
            }
            break;
        }
    }
    Ok(())
}

/// An image of the channels, four in each row, on one intensity scale.
fn tile_channels(maps: ArrayView3<f32>) -> Array2<f32> {
    let (rows, columns, channels) = maps.dim();
    let max_value = maps.fold(1e-6f32, |max, &value| max.max(value));
    let mut image = Array2::ones((channels.div_ceil(4) * (rows + 1), 4 * (columns + 1)));
    for (channel, map) in maps.axis_iter(Axis(2)).enumerate() {
        let (top, left) = (channel / 4 * (rows + 1), channel % 4 * (columns + 1));
        image
            .slice_mut(s![top..top + rows, left..left + columns])
            .assign(&map.mapv(|value| (value / max_value).sqrt()));
    }
    image
}
