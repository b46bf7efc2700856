//! Assembles the stages' results into a model.

use ridgepair::{Calibration, Model, PresetModel};
use ridgepair_infer::ModelFile;

use crate::artifacts::{find_artifact, load_networks, merge_files};
use crate::context::TrainingContext;
use crate::error::Error;
use crate::pipeline_config::list_required_networks;
use crate::provenance::copy_provenance;

/// The context's presets with the networks that they require, or `None` if a stage has no result.
pub(crate) fn assemble_model(context: &TrainingContext) -> Result<Option<ModelFile>, Error> {
    let mut model = ModelFile::default();
    for &preset in context.presets {
        let Some(artifact) = find_artifact(context, preset.name())? else { return Ok(None) };
        let preset_model = PresetModel::read_from(&artifact, preset)?;
        // An uncalibrated model would never report a hit.
        if preset_model.scoring.calibration.tail_scale == Calibration::default().tail_scale {
            return Ok(None);
        }
        let mut file = ModelFile::default();
        preset_model.add_to(&mut file, preset)?;
        copy_provenance(&artifact, &mut file)?;
        merge_files(&mut model, file);

        let names =
            list_required_networks(&[preset_model.config.latent, preset_model.config.reference]);
        match load_networks(context, &names) {
            Err(Error::MissingStage(_)) => return Ok(None),
            networks => merge_files(&mut model, networks?),
        }
    }
    let recipe =
        toml::to_string(context.recipe).map_err(|error| Error::InvalidConfig(error.to_string()))?;
    model.notes.insert(Model::RECIPE_NOTE.to_owned(), recipe);
    Ok(Some(model))
}
