//! The `ridgepair-train` command.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use burn::tensor::Device;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use ridgepair::Preset;
use ridgepair_infer::ModelFile;
use ridgepair_train::{Corpus, Progress, Recipe, Stage, TrainingContext, train_model};

/// Trains a ridgepair model from reference prints. Repeat the command to resume an interrupted run.
#[derive(Parser)]
#[command(name = "ridgepair-train", version)]
struct Arguments {
    /// A manifest of reference prints (path, id, subject, finger), with two impressions per finger.
    manifest: PathBuf,
    /// The output directory for checkpoints, loss curves and model.safetensors.
    #[arg(long = "out", value_name = "OUT")]
    output_directory: PathBuf,
    /// shipped, paper, tiny, or a TOML file.
    #[arg(long, default_value = "shipped")]
    recipe: String,
    /// A directory of photographs to use as surface textures.
    #[arg(long)]
    textures: Option<PathBuf>,
    /// A manifest of real latents (path, mate) to add to the simulated ones.
    #[arg(long)]
    latents: Option<PathBuf>,
    /// A model to fine-tune, which also supplies the stages that are not run.
    #[arg(long = "from", value_name = "FROM")]
    initial_model: Option<PathBuf>,
    /// Run only these stages.
    #[arg(long = "stage", value_name = "STAGE", value_delimiter = ',')]
    stages: Vec<Stage>,
    /// Train and write this preset alone [default: both].
    #[arg(long, value_parser = create_preset_parser())]
    preset: Option<Preset>,
    /// The burn backend.
    #[arg(long, default_value = "flex")]
    backend: Backend,
    /// Number of threads [default: one for each core].
    #[arg(long)]
    threads: Option<std::num::NonZeroUsize>,
}

fn create_preset_parser() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::ALL.map(Preset::name)).map(|name| {
        Preset::ALL.into_iter().find(|preset| preset.name() == name).unwrap_or_default()
    })
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Flex,
    #[cfg(feature = "ndarray")]
    Ndarray,
    #[cfg(feature = "wgpu")]
    Wgpu,
}

impl Backend {
    fn create_device(self) -> Device {
        match self {
            Self::Flex => Device::flex(),
            #[cfg(feature = "ndarray")]
            #[allow(deprecated)] // Deprecated upstream, and tested to agree with flex.
            Self::Ndarray => Device::ndarray(),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => Device::wgpu(Default::default()),
        }
    }
}

/// Updates `bar` on a terminal, and otherwise logs ten lines for each job.
fn display_progress(bar: &ProgressBar, progress: Progress) {
    match progress {
        Progress::Step { job, completed, total, loss } => {
            let message = loss.map_or(job.to_owned(), |loss| format!("{job}, loss {loss:.4}"));
            if std::io::stderr().is_terminal() {
                bar.set_length(total as u64);
                bar.set_position(completed as u64);
                bar.set_message(message);
            } else if completed.is_multiple_of(total.div_ceil(10)) {
                eprintln!("{:>6} s  {completed}/{total} {message}", bar.elapsed().as_secs());
            }
        }
        Progress::Metrics(line) => bar.suspend(|| println!("{line}")),
    }
}

fn load_recipe(name_or_path: &str) -> Result<Recipe> {
    Ok(match name_or_path {
        "shipped" => Recipe::parse(Recipe::SHIPPED),
        "paper" => Recipe::parse(Recipe::PAPER),
        "tiny" => Recipe::parse(Recipe::TINY),
        path => Recipe::parse(&std::fs::read_to_string(path).context(path.to_owned())?),
    }?)
}

fn load_model(path: &Path) -> Result<ModelFile> {
    let context = || path.display().to_string();
    ModelFile::from_bytes(&std::fs::read(path).with_context(context)?).with_context(context)
}

fn run_training(arguments: &Arguments) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.threads.map_or(0, usize::from))
        .build_global()?;
    let recipe = load_recipe(&arguments.recipe)?;
    let initial_model = arguments.initial_model.as_deref().map(load_model).transpose()?;
    let mut corpus = Corpus::read_manifest(&arguments.manifest, recipe.validation_subject_count)?;
    arguments.textures.iter().try_for_each(|directory| corpus.add_textures(directory))?;
    arguments.latents.iter().try_for_each(|manifest| corpus.add_latents(manifest))?;

    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{elapsed:>4} {bar:30} {pos}/{len} {wide_msg}")?);
    let context = TrainingContext {
        recipe: &recipe,
        corpus: &corpus,
        presets: if arguments.preset.is_some() {
            arguments.preset.as_slice()
        } else {
            &Preset::ALL
        },
        initial_model: initial_model.as_ref(),
        output_directory: &arguments.output_directory,
        checkpoint_interval: Duration::from_secs(60),
        device: arguments.backend.create_device(),
        on_progress: &|progress| display_progress(&bar, progress),
    };
    let stages = if arguments.stages.is_empty() { &Stage::ALL } else { &arguments.stages[..] };
    let model_path = train_model(&context, stages)?;
    bar.finish_and_clear();
    match model_path {
        Some(path) => println!("Wrote the model to {}", path.display()),
        None => println!(
            "No model was written: run the remaining stages, or select one preset with --preset."
        ),
    }
    Ok(())
}

fn main() -> ExitCode {
    match run_training(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
