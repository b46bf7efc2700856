//! The paper's experiments, on generated prints or on your own manifests.
//!
//! `cargo run --release -p ridgepair-examples --example paper_experiments -- --help`

mod alignment;
mod data;
mod figures;
mod systems;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use ridgepair::{Model, Pipeline, Preset};
use ridgepair_eval::{Bootstrap, Interval, Search, Summary, cmc, plot};
use ridgepair_infer::ModelFile;

use crate::alignment::print_alignment_table;
use crate::data::Dataset;
use crate::figures::{write_feature_maps, write_window_histogram};
use crate::systems::{SystemResults, evaluate_all_systems};

/// Runs the paper's experiments. Without manifests it uses a few generated prints.
#[derive(Parser)]
struct Arguments {
    /// A manifest of reference prints.
    #[arg(requires = "probes")]
    references: Option<PathBuf>,
    /// A manifest of latents and their mates.
    probes: Option<PathBuf>,
    /// The same latents, in the same order and size, as another program enhanced them [default: the
    /// latents themselves, through STFT].
    #[arg(long, requires = "probes")]
    enhanced: Option<PathBuf>,
    /// Keep only the references that are some latent's mate.
    #[arg(long)]
    mates_only: bool,
    /// An output directory of ridgepair-train [default: the built-in model and its variants].
    #[arg(long = "run", value_name = "RUN")]
    run_directory: Option<PathBuf>,
    /// The output directory for the figures.
    #[arg(long = "out", value_name = "OUT", default_value = "experiments")]
    output_directory: PathBuf,
}

fn load_models(run_directory: Option<&Path>) -> Result<(Model, ModelFile)> {
    let Some(directory) = run_directory else {
        let variants = ModelFile::from_bytes(include_bytes!("paper-variants.safetensors"))?;
        return Ok((Model::built_in()?, variants));
    };
    let read_file = |name: &str| {
        std::fs::read(directory.join(name))
            .with_context(|| format!("{name} in {}", directory.display()))
    };
    Ok((
        Model::from_bytes(&read_file("model.safetensors")?)?,
        ModelFile::from_bytes(&read_file("paper-variants.safetensors")?)?,
    ))
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (model, variants) = load_models(arguments.run_directory.as_deref())?;
    let pipeline = Pipeline::try_new(&model, Preset::Paper)?;
    let dataset = match (&arguments.references, &arguments.probes) {
        (Some(references), Some(probes)) => Dataset::read_manifests(
            &pipeline,
            references,
            probes,
            arguments.enhanced.as_deref(),
            arguments.mates_only,
        )?,
        _ => Dataset::generate(&pipeline)?,
    };
    println!(
        "{} latents against {} references.\n",
        dataset.latents.len(),
        dataset.references.len()
    );
    let output_directory = &arguments.output_directory;
    std::fs::create_dir_all(output_directory)?;

    print_alignment_table(&dataset)?;
    let systems = evaluate_all_systems(&pipeline, &variants, &dataset)?;
    print_accuracy_table(&systems);
    let curves: Vec<(&str, Vec<f64>)> =
        systems.iter().map(|system| (system.name.as_str(), cmc(&system.searches, 20))).collect();
    std::fs::write(output_directory.join("cmc.svg"), plot::cmc(&curves)?)?;
    let networks = &model.get_preset(Preset::Paper)?.scoring.networks;
    write_window_histogram(&pipeline.matcher, networks, &dataset, output_directory)?;
    write_feature_maps(&pipeline.matcher, networks, &dataset, output_directory)?;
    println!("\nWrote the figures to {}.", output_directory.display());
    Ok(())
}

/// Compares each system with the first, with 95% intervals from a bootstrap over fingers.
fn print_accuracy_table(systems: &[SystemResults]) {
    println!("| System | Rank-1 % | Against M, points | Rank-20 % |\n|---|---|---|---|");
    let score_rank1 = |search: &Search| f64::from(search.rank() == Some(1));
    let compute_mean = |differences: &[&(&str, f64)]| {
        Some(differences.iter().map(|(_, value)| value).sum::<f64>() / differences.len() as f64)
    };
    let format_interval = |interval: Option<Interval>| {
        interval.map_or(String::new(), |interval| {
            format!(" ({:.1} to {:.1})", 100.0 * interval.low, 100.0 * interval.high)
        })
    };
    for system in systems {
        let differences: Vec<(&str, f64)> = (system.searches.iter().zip(&systems[0].searches))
            .map(|(search, baseline)| {
                (search.group.as_str(), score_rank1(search) - score_rank1(baseline))
            })
            .collect();
        let summary = Summary::of(&system.searches);
        println!(
            "| {} | {:.1}{} | {:+.1}{} | {:.1} |",
            system.name,
            100.0 * summary.rank1,
            format_interval(summary.rank1_interval),
            100.0 * compute_mean(&Vec::from_iter(&differences)).unwrap_or(0.0),
            format_interval(Bootstrap::default().interval_by(
                &differences,
                |difference| difference.0,
                compute_mean
            )),
            100.0 * summary.rank20,
        );
    }
}
