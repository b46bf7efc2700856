//! Model files: those of earlier releases, and those built from parts. Never remake a fixture.

use ridgepair::{Error, Model, Pipeline, PipelineConfig, Preset, PresetModel, Print, Provenance};
use ridgepair_infer::ModelFile;
use ridgepair_synth::{Finger, Pressing, seeded};

/// The `tiny` recipe's model of generated fingers.
const FORMAT_1: &[u8] = include_bytes!("fixtures/model-format-1.safetensors");

fn generate_print() -> Print {
    Finger::random(&mut seeded(1, &[])).press(Pressing::Plain, &mut seeded(2, &[])).unwrap().print
}

/// A file with the fixture's `preset` alone, after `edit`.
fn build_file(preset: Preset, edit: impl FnOnce(&mut PresetModel)) -> ModelFile {
    let (source, mut file) = (ModelFile::from_bytes(FORMAT_1).unwrap(), ModelFile::default());
    let mut parts = PresetModel::read_from(&source, preset).unwrap();
    edit(&mut parts);
    parts.add_to(&mut file, preset).unwrap();
    let names =
        [Model::ENHANCEMENT_NETWORK, Model::LATENT_ENHANCEMENT_NETWORK, Model::DESCRIPTOR_NETWORK];
    for &name in &names[..if preset == Preset::Paper { 1 } else { 3 }] {
        file.networks.insert(name.to_owned(), source.networks[name].clone());
    }
    file
}

fn load_model(file: &ModelFile) -> Result<Model, Error> {
    Model::from_bytes(&file.to_bytes().unwrap())
}

fn compute_self_score(pipeline: &Pipeline) -> f32 {
    let [latent, reference] = [&pipeline.latent, &pipeline.reference]
        .map(|extractor| extractor.extract(&generate_print()).unwrap());
    pipeline.compare(&latent, &reference).unwrap().score
}

#[test]
fn a_model_of_format_1_opens_whole_and_runs() {
    let model = Model::from_bytes(FORMAT_1).unwrap();
    assert!(model.recipe().contains("validation_people = 1"));
    let print = generate_print();
    for (preset, network_count) in [(Preset::Default, 2), (Preset::Paper, 4)] {
        let pipeline = Pipeline::new(&model, preset);
        let [latent, reference] = [&pipeline.latent, &pipeline.reference]
            .map(|extractor| extractor.extract(&print).unwrap());
        let comparison = pipeline.compare(&latent, &reference).unwrap();
        assert_eq!(comparison.networks.len(), network_count);
        assert!(
            comparison.registration_result.unwrap().registration.pose.rotation().radians().abs()
                < 0.1
        );
    }
    assert!(
        !model.get_preset(Preset::Default).unwrap().scoring.calibration.measured_rates.is_empty()
    );
    assert!(model.provenance().is_empty());
}

#[test]
fn format_1_gets_the_default_configuration_and_input_names() {
    let model = Model::from_bytes(FORMAT_1).unwrap();
    for (preset, registration_input_count) in [(Preset::Default, 8), (Preset::Paper, 0)] {
        let PresetModel { config, scoring } = model.get_preset(preset).unwrap();
        assert_eq!(*config, PipelineConfig::for_preset(preset));
        let (networks, registration) =
            scoring.fusion.input_names().split_at(scoring.networks.len());
        assert_eq!(
            networks,
            Vec::from_iter(scoring.networks.iter().map(|network| network.spec().to_string()))
        );
        assert_eq!(
            registration,
            &ridgepair_matcher::REGISTRATION_FEATURE_NAMES[..registration_input_count]
        );
    }
}

#[test]
fn model_may_hold_either_preset_alone() {
    let original = Model::from_bytes(FORMAT_1).unwrap();
    for (present, missing) in [(Preset::Default, Preset::Paper), (Preset::Paper, Preset::Default)] {
        let model = load_model(&build_file(present, |_| ())).unwrap();
        assert_eq!(Vec::from_iter(model.presets()), [present]);
        assert_eq!(
            compute_self_score(&Pipeline::new(&model, present)),
            compute_self_score(&Pipeline::new(&original, present))
        );
        let errors = [
            Pipeline::try_new(&model, missing).err(),
            Pipeline::new(&model, missing).reference.extract(&generate_print()).err(),
        ];
        assert!(errors.iter().all(
            |error| matches!(error, Some(Error::MissingPreset(preset)) if *preset == missing)
        ));
    }
    assert!(matches!(load_model(&ModelFile::default()), Err(Error::Model(_))));
}

#[test]
fn stored_configuration_and_provenance_are_read_back() {
    let mut file = build_file(Preset::Default, |parts| {
        parts.config.reference.fomfe.order = 4;
        parts.config.segmenter = None;
    });
    let record = Provenance {
        recipe: "seed = 1".into(),
        config_hash: "ab".into(),
        data: "generated".into(),
        initialized_from: None,
    };
    record.add_to(&mut file, Model::DESCRIPTOR_NETWORK).unwrap();
    let model = load_model(&file).unwrap();
    assert_eq!(
        Vec::from_iter(model.provenance().clone()),
        [(Model::DESCRIPTOR_NETWORK.to_owned(), record)]
    );
    let [changed, original] = [model, Model::from_bytes(FORMAT_1).unwrap()]
        .map(|model| Pipeline::new(&model, Preset::Default));
    assert!(changed.segmenter.is_none());
    assert_eq!(changed.latent.id(), original.latent.id());
    assert_ne!(changed.reference.id(), original.reference.id());
}

#[test]
fn invalid_model_is_rejected_when_it_is_loaded() {
    let valid = build_file(Preset::Default, |_| ());
    for (from, to, expected) in [
        (r#""order":5"#, r#""order":50"#, "latent.fomfe.order is 50"),
        (r#""order":5"#, r#""ordre":5"#, "unknown field `ordre`"),
        (r#""phase_score""#, r#""unknown_score""#, r#"reads "unknown_score""#),
        (r#""refines_poses":true"#, r#""refines_poses":false"#, "no configured stage produces"),
    ] {
        let mut file = valid.clone();
        file.notes.insert("default".into(), valid.notes["default"].replace(from, to));
        let message = load_model(&file).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let mut file = valid;
    file.networks.remove(Model::DESCRIPTOR_NETWORK);
    assert!(load_model(&file).unwrap_err().to_string().contains("no descriptor network"));
}
