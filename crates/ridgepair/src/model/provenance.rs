//! The record of how each network was trained.

use std::collections::BTreeMap;

use ridgepair_core::Error;
use ridgepair_infer::ModelFile;
use serde::{Deserialize, Serialize};

/// A network's record is the note with this prefix and the network's name.
const NOTE_PREFIX: &str = "provenance.";

/// The recipe and the data that produced one network.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The text of the recipe, or of its part that applies to this network.
    pub recipe: String,
    /// A hash of everything that determined the training run.
    pub config_hash: String,
    /// A description of the training data.
    pub data: String,
    /// The record of the network that this one was fine-tuned from, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialized_from: Option<Box<Self>>,
}

impl Provenance {
    /// Stores this in `file` as the record of the network called `network_name`.
    pub fn add_to(&self, file: &mut ModelFile, network_name: &str) -> Result<(), Error> {
        let json = serde_json::to_string(self).map_err(Error::from_model)?;
        file.notes.insert(format!("{NOTE_PREFIX}{network_name}"), json);
        Ok(())
    }

    /// Every record in `file`, by network name.
    pub fn read_all(file: &ModelFile) -> Result<BTreeMap<String, Self>, Error> {
        let notes = file
            .notes
            .iter()
            .filter_map(|(key, json)| Some((key.strip_prefix(NOTE_PREFIX)?, json)));
        notes
            .map(|(name, json)| match serde_json::from_str(json) {
                Ok(record) => Ok((name.to_owned(), record)),
                Err(error) => {
                    Err(Error::from_model(format!("invalid provenance of network {name}: {error}")))
                }
            })
            .collect()
    }
}
