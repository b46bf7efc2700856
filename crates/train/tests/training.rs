//! End-to-end tests of the trainer, with the tiny recipe on generated fingers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use burn::tensor::Device;
use ridgepair::{Model, Pipeline, PipelineConfig, Preset, Provenance};
use ridgepair_infer::ModelFile;
use ridgepair_synth::{Finger, Pressing, seeded};
use ridgepair_train::{
    Corpus, CorpusFinger, Error, Progress, Recipe, Stage, TrainingContext, train_model,
};
use safetensors::{Dtype, SafeTensors};
use tempfile::tempdir;

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| {
    let generate_finger = |index: u64| {
        let rng = &mut seeded(9, &[index]);
        let finger = Finger::random(rng);
        let [first, second, third] =
            [(); 3].map(|()| finger.press(Pressing::Plain, rng).unwrap().print);
        let prints = vec![(format!("{index}a"), first), (format!("{index}b"), second)];
        CorpusFinger { subject: (index / 2).to_string(), prints, latents: vec![third] }
    };
    Corpus::split_by_subject((0..6).map(generate_finger).collect(), 1).unwrap()
});

fn load_tiny_recipe() -> Recipe {
    Recipe::parse(Recipe::TINY).unwrap()
}

fn create_context<'a>(recipe: &'a Recipe, output_directory: &'a Path) -> TrainingContext<'a> {
    TrainingContext {
        recipe,
        corpus: &CORPUS,
        presets: &Preset::ALL,
        initial_model: None,
        output_directory,
        checkpoint_interval: Duration::MAX,
        device: Device::flex(),
        on_progress: &|_| {},
    }
}

fn read_model_file(path: &Path) -> ModelFile {
    ModelFile::from_bytes(&std::fs::read(path).unwrap()).unwrap()
}

/// Runs `stages` in a new directory, and returns the artifact `name`.
fn train_artifact(
    recipe: &Recipe,
    initial_model: Option<&ModelFile>,
    presets: &[Preset],
    stages: &[Stage],
    name: &str,
) -> ModelFile {
    let directory = tempdir().unwrap();
    let context =
        TrainingContext { initial_model, presets, ..create_context(recipe, directory.path()) };
    train_model(&context, stages).unwrap();
    read_model_file(&directory.path().join(format!("{name}.safetensors")))
}

/// `base`, with the tables that `record` holds replaced.
fn apply_record(base: &Recipe, record: &Provenance) -> Recipe {
    let mut table = toml::Table::try_from(base).unwrap();
    table.extend(record.recipe.parse::<toml::Table>().unwrap());
    Recipe::parse(&table.to_string()).unwrap()
}

fn count_compared_networks(model: &Model, preset: Preset) -> usize {
    let (pipeline, prints) =
        (Pipeline::try_new(model, preset).unwrap(), &CORPUS.validation[0].prints);
    let latent = pipeline.latent.extract(&prints[0].1).unwrap();
    let mate = pipeline.reference.extract(&prints[1].1).unwrap();
    pipeline.compare(&latent, &mate).unwrap().networks.len()
}

#[test]
fn tiny_recipe_gives_a_working_model_that_can_be_fine_tuned() {
    let (recipe, directory) = (load_tiny_recipe(), tempdir().unwrap());
    let path =
        train_model(&create_context(&recipe, directory.path()), &Stage::ALL).unwrap().unwrap();
    let bytes = std::fs::read(&path).unwrap();
    let model = Model::from_bytes(&bytes).unwrap();
    assert_eq!(Recipe::parse(model.recipe()).unwrap(), recipe);
    assert!(directory.path().join("paper.joint.svg").exists());
    assert!(
        !model.get_preset(Preset::Default).unwrap().scoring.calibration.measured_rates.is_empty()
    );
    assert_eq!(Preset::ALL.map(|preset| count_compared_networks(&model, preset)), [2, 4]);

    let initial = read_model_file(&path);
    assert!(model.provenance().keys().eq(initial.networks.keys()));
    assert_half_precision(&bytes);
    assert_half_precision(
        &std::fs::read(directory.path().join("paper-variants.safetensors")).unwrap(),
    );
    #[cfg(unix)]
    assert_prints_are_owner_only(directory.path());
    assert_fine_tuning_is_recorded(&initial);
    assert_presets_can_be_written_alone(&initial);
}

fn assert_half_precision(model_bytes: &[u8]) {
    for (name, tensor) in SafeTensors::deserialize(model_bytes).unwrap().iter() {
        assert_eq!(tensor.dtype(), Dtype::F16, "{name}");
    }
}

#[cfg(unix)]
fn assert_prints_are_owner_only(directory: &Path) {
    use std::os::unix::fs::PermissionsExt;

    for extension in ["png", "cache"] {
        let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
        let paths =
            Vec::from_iter(paths.filter(|path| path.extension() == Some(extension.as_ref())));
        assert!(!paths.is_empty(), "no {extension} file was written");
        for path in paths {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        }
    }
}

/// Fine-tunes one preset with another recipe, and reproduces networks from their records alone.
fn assert_fine_tuning_is_recorded(initial: &ModelFile) {
    let mut recipe = load_tiny_recipe();
    (recipe.seed, recipe.enhancement.crop_size, recipe.default.warm_start.steps) = (2, 32, 3);
    recipe.default.pipeline_overrides = toml::toml! { matcher.scored_pose_count = 1 };
    let stages = [Stage::Default, Stage::Calibration];
    let tuned = train_artifact(&recipe, Some(initial), &Preset::ALL, &stages, "model");
    let is_equal = |name: &str, other: &ModelFile| {
        tuned.networks[name].digest() == other.networks[name].digest()
    };
    assert!(!is_equal("default.fit-64", initial));
    assert!(is_equal("front-end", initial) && is_equal("paper.fit-64", initial));

    let model = Model::from_bytes(&tuned.to_bytes().unwrap()).unwrap();
    assert_eq!(model.get_preset(Preset::Default).unwrap().config.matcher.scored_pose_count, 1);
    assert_eq!(
        model.get_preset(Preset::Paper).unwrap().config,
        PipelineConfig::for_preset(Preset::Paper)
    );
    let records = model.provenance();
    for (name, initial_record) in &Provenance::read_all(initial).unwrap() {
        let record = &records[name];
        let expected =
            if is_equal(name, initial) { Some(record) } else { record.initialized_from.as_deref() };
        assert_eq!(expected, Some(initial_record), "{name}");
    }

    // Each record is applied to the recipe that did not train its network.
    let recorded = apply_record(&recipe, &records["front-end"]);
    let reproduced =
        train_artifact(&recorded, None, &Preset::ALL, &[Stage::Enhancement], "front-end");
    assert!(is_equal("front-end", &reproduced));
    let recorded = apply_record(&load_tiny_recipe(), &records["default.fit-64"]);
    let reproduced =
        train_artifact(&recorded, Some(initial), &Preset::ALL, &[Stage::Default], "default");
    assert!(is_equal("default.fit-64", &reproduced));
}

fn assert_presets_can_be_written_alone(initial: &ModelFile) {
    for (preset, pair_network_count, extraction_network_count) in
        [(Preset::Default, 2, 3), (Preset::Paper, 4, 1)]
    {
        let file = train_artifact(&load_tiny_recipe(), Some(initial), &[preset], &[], "model");
        assert_eq!(file.networks.len(), pair_network_count + extraction_network_count);
        let model = Model::from_bytes(&file.to_bytes().unwrap()).unwrap();
        assert!(model.presets().eq([preset]));
        assert!(model.provenance().keys().eq(file.networks.keys()));
        assert_eq!(count_compared_networks(&model, preset), pair_network_count);
    }
}

#[test]
fn paper_preset_trains_without_the_default_presets_stages() {
    let (recipe, directory) = (load_tiny_recipe(), tempdir().unwrap());
    let context =
        TrainingContext { presets: &[Preset::Paper], ..create_context(&recipe, directory.path()) };
    let error = train_model(&context, &[Stage::Paper]).unwrap_err();
    assert!(matches!(&error, Error::MissingStage(name) if name == "front-end"), "{error}");

    let path = train_model(&context, &Stage::ALL).unwrap().unwrap();
    let model = Model::from_bytes(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(count_compared_networks(&model, Preset::Paper), 4);
    for name in ["latent-front-end", "descriptor", "default"] {
        assert!(!directory.path().join(format!("{name}.safetensors")).exists(), "{name}");
    }
}

#[test]
fn interrupted_run_ends_with_the_same_weights_and_rejects_another_recipe() {
    let mut recipe = load_tiny_recipe();
    recipe.enhancement.rounds[0].steps = 5;
    let directories = [(); 2].map(|()| tempdir().unwrap());
    let panic_at_step_3 = |progress: Progress| {
        assert!(
            !matches!(progress, Progress::Step { completed: 3, loss: Some(_), .. }),
            "simulated interruption"
        )
    };
    let interrupted = TrainingContext {
        on_progress: &panic_at_step_3,
        checkpoint_interval: Duration::ZERO,
        ..create_context(&recipe, directories[0].path())
    };
    let stages = &[Stage::Enhancement];
    assert!(catch_unwind(AssertUnwindSafe(|| train_model(&interrupted, stages))).is_err());

    let [resumed, uninterrupted] = directories.each_ref().map(|directory| {
        assert_eq!(train_model(&create_context(&recipe, directory.path()), stages).unwrap(), None);
        std::fs::read(directory.path().join("front-end.safetensors")).unwrap()
    });
    assert!(resumed == uninterrupted);

    recipe.seed += 1;
    let error = train_model(&create_context(&recipe, directories[0].path()), stages).unwrap_err();
    assert!(error.to_string().contains("another recipe"), "{error}");
}

#[test]
fn invalid_recipe_names_the_key() {
    for (valid, invalid, key) in [
        ("\"agreement-64\"", "\"fit-64\"", "views"),
        ("\"agreement-64\"", "\"fit-16\"", "fit-16"),
        (
            "calibration = 12",
            "calibration = 12\npipeline.matcher.hypothesis_count = 0",
            "hypothesis_count",
        ),
        ("calibration = 12", "calibration = 12\npipeline.no_such_key = 0", "no_such_key"),
    ] {
        let error = Recipe::parse(&Recipe::TINY.replace(valid, invalid)).unwrap_err();
        assert!(
            matches!(&error, Error::InvalidConfig(message) if message.contains(key)),
            "{error}"
        );
    }
}

#[test]
fn built_in_model_records_every_network_and_the_shipped_recipe() {
    let model = Model::from_bytes(ridgepair_weights::MODEL).unwrap();
    assert_eq!(Recipe::parse(model.recipe()).unwrap(), Recipe::parse(Recipe::SHIPPED).unwrap());
    assert!(Recipe::parse(Recipe::PAPER).unwrap().paper.uses_quality_gates);

    for preset in Preset::ALL {
        assert_eq!(model.get_preset(preset).unwrap().config, PipelineConfig::for_preset(preset));
    }

    // Rounding these two networks would change the extractor ids.
    for (name, tensor) in SafeTensors::deserialize(ridgepair_weights::MODEL).unwrap().iter() {
        let is_exempt = name.starts_with("front-end.") || name.starts_with("descriptor.");
        assert!(is_exempt || tensor.dtype() == Dtype::F16, "{name}");
    }

    let file = ModelFile::from_bytes(ridgepair_weights::MODEL).unwrap();
    assert!(model.provenance().keys().eq(file.networks.keys()));
    for (name, record) in model.provenance() {
        let table: toml::Table = record.recipe.parse().unwrap();
        let key = name.split('.').next().unwrap().replace('-', "_");
        assert!(table.contains_key(&key) && !record.data.is_empty(), "{name}");
    }
}
