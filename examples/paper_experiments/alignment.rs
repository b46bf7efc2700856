//! Experiments IV and V: DLO against M-DLO, on mated pairs.

use anyhow::Result;
use ridgepair::Aligner;
use ridgepair_align::{Dlo, MDlo, OrientationCostConfig, compute_orientation_cost};

use crate::data::Dataset;

pub fn print_alignment_table(dataset: &Dataset) -> Result<()> {
    println!("| Aligner | Mates with a pose | Matched minutiae | Orientation error, degrees |");
    println!("|---|---|---|---|");
    let aligners: [(&str, &dyn Aligner); 2] =
        [("DLO", &Dlo::default()), ("M-DLO", &MDlo::default())];
    let cost_config = OrientationCostConfig { stride: 1, ..Default::default() };
    for (name, aligner) in aligners {
        let (mut pair_counts, mut errors) = (Vec::new(), Vec::new());
        for (probe, mate) in dataset.iter_pairs(true) {
            let (probe, mate) = (probe.features(), &mate.features);
            for best in aligner.align(probe, mate, 1).map_err(anyhow::Error::from_boxed)? {
                let (from, to) = (&probe.model_orientation, &mate.model_orientation);
                if let Some(cost) = compute_orientation_cost(from, to, &best.pose, &cost_config) {
                    pair_counts.push(best.pairs.len() as f32);
                    errors.push(cost.to_degrees());
                }
            }
        }
        println!(
            "| {name} | {} | {} | {} |",
            errors.len(),
            format_mean(&pair_counts),
            format_mean(&errors)
        );
    }
    println!();
    Ok(())
}

/// The mean ± 1.96 standard errors.
fn format_mean(values: &[f32]) -> String {
    let values = ndarray::ArrayView1::from(values);
    let margin = 1.96 * values.std(0.0) / (values.len() as f32).sqrt();
    format!("{:.1} ± {margin:.1}", values.mean().unwrap_or(f32::NAN))
}
