//! The saved state from which a job resumes.

use std::path::Path;

use ridgepair_infer::ModelFile;
use serde::{Deserialize, Serialize};

use super::model::ModelWeights;
use crate::error::{Error, WithPath};
use crate::files::{Access, load_value, save_value};

pub(super) struct Checkpoint {
    /// The loss of each completed step.
    pub losses: Vec<f32>,
    pub weights: ModelWeights,
    pub optimizer_state: Vec<u8>,
}

/// A checkpoint's serialised form: one file, so that saving it is atomic.
#[derive(Serialize, Deserialize)]
struct StoredCheckpoint {
    config_hash: String,
    losses: Vec<f32>,
    networks: Vec<u8>,
    extra_parameters: Vec<f32>,
    optimizer_state: Vec<u8>,
}

impl Checkpoint {
    /// `None` if `path` does not exist, and an error if it was saved with another `config_hash`.
    pub fn load(path: &Path, config_hash: &str) -> Result<Option<Self>, Error> {
        let Some(stored) = load_value::<StoredCheckpoint>(path)? else { return Ok(None) };
        if stored.config_hash != config_hash {
            return Err(Error::CheckpointMismatch(path.to_owned()));
        }
        let networks = ModelFile::from_bytes(&stored.networks).with_path(path)?.networks;
        let weights = ModelWeights {
            networks: networks.into_values().collect(),
            extra_parameters: stored.extra_parameters,
        };
        Ok(Some(Self { losses: stored.losses, weights, optimizer_state: stored.optimizer_state }))
    }

    pub fn save(self, path: &Path, config_hash: &str) -> Result<(), Error> {
        let networks = self.weights.networks.into_iter().enumerate();
        let networks = networks.map(|(index, network)| (format!("{index:04}"), network)).collect();
        let stored = StoredCheckpoint {
            config_hash: config_hash.to_owned(),
            losses: self.losses,
            networks: ModelFile { networks, ..ModelFile::default() }.to_bytes()?,
            extra_parameters: self.weights.extra_parameters,
            optimizer_state: self.optimizer_state,
        };
        save_value(path, &stored, Access::Default)
    }
}
