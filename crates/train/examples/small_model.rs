//! Trains a small model in under a minute, into `runs/small`. It is complete, but too inaccurate to use.
//!
//! `cargo run --release -p ridgepair-train --example small_model [MANIFEST.csv]`

use std::time::Duration;

use burn::tensor::Device;
use ridgepair::{Model, Pipeline, Preset, StageError};
use ridgepair_synth::{Finger, Pressing, seeded};
use ridgepair_train::{
    Corpus, CorpusFinger, Progress, Recipe, Stage, TrainingContext, train_model,
};

fn generate_finger(index: u64) -> Result<CorpusFinger, StageError> {
    let rng = &mut seeded(9, &[index]);
    let finger = Finger::random(rng);
    let prints = ["a", "b"].map(|impression| {
        Ok((format!("{index}{impression}"), finger.press(Pressing::Plain, rng)?.print))
    });
    let prints = prints.into_iter().collect::<Result<_, StageError>>()?;
    Ok(CorpusFinger { subject: (index / 2).to_string(), prints, latents: Vec::new() })
}

fn main() -> Result<(), StageError> {
    let recipe = Recipe::parse(Recipe::TINY)?;
    let corpus = match std::env::args().nth(1) {
        Some(manifest) => {
            Corpus::read_manifest(manifest.as_ref(), recipe.validation_subject_count)?
        }
        None => Corpus::split_by_subject(
            (0..8).map(generate_finger).collect::<Result<_, _>>()?,
            recipe.validation_subject_count,
        )?,
    };
    let context = TrainingContext {
        recipe: &recipe,
        corpus: &corpus,
        presets: &Preset::ALL,
        initial_model: None,
        output_directory: "runs/small".as_ref(),
        checkpoint_interval: Duration::from_secs(60),
        device: Device::flex(),
        on_progress: &|progress| {
            if let Progress::Metrics(line) = progress {
                println!("{line}");
            }
        },
    };
    let path = train_model(&context, &Stage::ALL)?.ok_or("a stage has no result")?;
    let pipeline = Pipeline::try_new(&Model::from_bytes(&std::fs::read(&path)?)?, Preset::Default)?;
    let template = pipeline.reference.extract(&corpus.validation[0].prints[0].1)?;
    println!(
        "{} detects {} minutiae in a held-out print.",
        path.display(),
        template.minutiae().len()
    );
    Ok(())
}
