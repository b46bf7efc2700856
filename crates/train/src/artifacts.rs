//! The stages' results, stored as partial model files in the output directory.

use std::path::PathBuf;

use ridgepair::{Preset, Provenance};
use ridgepair_infer::{ModelFile, Network};

use crate::context::TrainingContext;
use crate::error::{Error, WithPath};
use crate::files::{Access, read_optional_file, write_file};
use crate::provenance::{InitialNetwork, copy_provenance};

fn get_artifact_path(context: &TrainingContext, name: &str) -> PathBuf {
    context.output_directory.join(format!("{name}.safetensors"))
}

/// The file that holds the network or preset `name`: the stage's result in the output directory, or
/// else the initial model.
pub(crate) fn find_artifact(
    context: &TrainingContext,
    name: &str,
) -> Result<Option<ModelFile>, Error> {
    let path = get_artifact_path(context, name);
    let file = match read_optional_file(&path)? {
        Some(bytes) => Some(ModelFile::from_bytes(&bytes).with_path(&path)?),
        None => context.initial_model.cloned(),
    };
    let is_preset = Preset::ALL.iter().any(|preset| preset.name() == name);
    Ok(file.filter(|file| {
        if is_preset { file.notes.contains_key(name) } else { file.networks.contains_key(name) }
    }))
}

/// [`find_artifact`], which fails if there is none.
pub(crate) fn require_artifact(context: &TrainingContext, name: &str) -> Result<ModelFile, Error> {
    find_artifact(context, name)?.ok_or_else(|| Error::MissingStage(name.to_owned()))
}

pub(crate) fn save_artifact(
    context: &TrainingContext,
    name: &str,
    file: &ModelFile,
) -> Result<PathBuf, Error> {
    let path = get_artifact_path(context, name);
    write_file(&path, &file.to_bytes()?, Access::Default)?;
    Ok(path)
}

/// The results of the single-network stages `names`, with their records, in one file.
pub(crate) fn load_networks(context: &TrainingContext, names: &[&str]) -> Result<ModelFile, Error> {
    let mut merged = ModelFile::default();
    for &name in names {
        let mut source = require_artifact(context, name)?;
        let mut file = ModelFile::default();
        file.networks.extend(source.networks.remove_entry(name));
        // `source` may be the initial model, whose other records may be of replaced networks.
        copy_provenance(&source, &mut file)?;
        merge_files(&mut merged, file);
    }
    Ok(merged)
}

pub(crate) fn merge_files(target: &mut ModelFile, source: ModelFile) {
    target.networks.extend(source.networks);
    target.notes.extend(source.notes);
}

pub(crate) fn save_network(
    context: &TrainingContext,
    name: &str,
    network: Network,
    provenance: &Provenance,
) -> Result<(), Error> {
    let mut file = ModelFile::default();
    file.networks.insert(name.to_owned(), network);
    provenance.add_to(&mut file, name)?;
    save_artifact(context, name, &file).map(drop)
}

/// The network `name` of the model that is being fine-tuned, if it has one.
pub(crate) fn get_initial_network(
    context: &TrainingContext,
    name: &str,
) -> Result<Option<InitialNetwork>, Error> {
    let model = context.initial_model.filter(|model| model.networks.contains_key(name));
    model.map(|model| InitialNetwork::read_from(model, name)).transpose()
}
