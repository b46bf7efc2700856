//! One preset's part of a model file.

use ridgepair_core::{Config, Error, Preset};
use ridgepair_infer::ModelFile;
use ridgepair_matcher::{
    Calibration, PairNetwork, Pooling, REGISTRATION_FEATURE_NAMES, ScoringModel,
};
use ridgepair_patch::PatchSpec;
use ridgepair_rbm::{Rbm, RbmFusion};
use serde::{Deserialize, Serialize};

use crate::config::PipelineConfig;

/// The RBM inputs that follow the networks' in a file of format 1, which stores no names.
const FORMAT_1_REGISTRATION_INPUTS: [&str; 8] = [
    "sqrt_inlier_score",
    "sqrt_minutia_pair_count",
    "phase_score",
    "fine_coherence",
    "coarse_coherence",
    "sqrt_overlap_area",
    "displaced_coherence",
    "displaced_phase_score",
];

/// The configuration and the scoring model of one preset.
#[derive(Clone, Debug)]
pub struct PresetModel {
    /// The parameters of every stage.
    pub config: PipelineConfig,
    /// The pair networks, the RBM and the calibration.
    pub scoring: ScoringModel,
}

/// The JSON note of a [`PresetModel`], which has everything but the networks' weights.
#[derive(Serialize, Deserialize)]
struct PresetNote<C> {
    #[serde(rename = "views")]
    specs: Vec<PatchSpec>,
    pooling: Pooling,
    rbm: Rbm,
    rbm_inputs: Option<Vec<String>>,
    calibration: Calibration,
    config: Option<C>,
}

impl PresetModel {
    /// The name in a model file of the pair network of `preset` that reads `spec`.
    pub fn network_name(preset: Preset, spec: PatchSpec) -> String {
        format!("{}.{spec}", preset.name())
    }

    /// Reads and validates `preset` in `file`. Fails with [`Error::MissingPreset`] if it is absent.
    pub fn read_from(file: &ModelFile, preset: Preset) -> Result<Self, Error> {
        let json = file.notes.get(preset.name()).ok_or(Error::MissingPreset(preset))?;
        let to_error = |cause: &dyn std::fmt::Display| {
            Error::from_model(format!("invalid {} pipeline in the model: {cause}", preset.name()))
        };
        let note: PresetNote<serde_json::Value> =
            serde_json::from_str(json).map_err(|error| to_error(&error))?;
        let defaults = PipelineConfig::for_preset(preset);
        let config = note.config.map_or(Ok(defaults), |stored| defaults.with_overrides(stored))?;
        let networks = note.specs.iter().map(|&spec| {
            let name = Self::network_name(preset, spec);
            let network = file
                .networks
                .get(&name)
                .ok_or_else(|| to_error(&format!("network {name} is missing")))?;
            PairNetwork::new(spec, network.clone())
        });
        let input_names = note.rbm_inputs.unwrap_or_else(|| {
            let names = note.specs.iter().map(PatchSpec::to_string);
            let has_registration_inputs = note.rbm.inputs() > note.specs.len();
            names
                .chain(
                    FORMAT_1_REGISTRATION_INPUTS
                        .iter()
                        .filter(|_| has_registration_inputs)
                        .map(|&name| name.to_owned()),
                )
                .collect()
        });
        let scoring = ScoringModel {
            networks: networks.collect::<Result<_, _>>()?,
            pooling: note.pooling,
            fusion: RbmFusion::new(input_names, note.rbm).map_err(|error| to_error(&error))?,
            calibration: note.calibration,
        };
        let model = Self { config, scoring };
        model.validate().map(|()| model)
    }

    /// Validates this, and stores it in `file` as `preset`.
    pub fn add_to(&self, file: &mut ModelFile, preset: Preset) -> Result<(), Error> {
        self.validate()?;
        let ScoringModel { networks, pooling, fusion, calibration } = &self.scoring;
        let note = PresetNote {
            specs: networks.iter().map(PairNetwork::spec).collect(),
            pooling: *pooling,
            rbm: fusion.rbm().clone(),
            rbm_inputs: Some(fusion.input_names().to_vec()),
            calibration: calibration.clone(),
            config: Some(&self.config),
        };
        file.notes.insert(
            preset.name().to_owned(),
            serde_json::to_string(&note).map_err(Error::from_model)?,
        );
        file.networks.extend(networks.iter().map(|network| {
            (Self::network_name(preset, network.spec()), network.network().clone())
        }));
        Ok(())
    }

    /// Checks the configuration, and that a network or the matcher produces each input of the RBM.
    fn validate(&self) -> Result<(), Error> {
        self.config.validate()?;
        let is_produced = |name: &str| {
            self.scoring.networks.iter().any(|network| network.spec().to_string() == name)
                || (self.config.matcher.refines_poses && REGISTRATION_FEATURE_NAMES.contains(&name))
        };
        match self.scoring.fusion.input_names().iter().find(|name| !is_produced(name)) {
            Some(name) => Err(Error::from_model(format!(
                "the model's RBM reads {name:?}, which no configured stage produces"
            ))),
            None => Ok(()),
        }
    }
}
