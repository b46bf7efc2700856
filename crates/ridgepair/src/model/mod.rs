//! Everything that is trained, and its file.

mod preset;
mod provenance;

use std::collections::BTreeMap;

use ridgepair_core::{Error, Preset};
use ridgepair_extract::{ExtractionNetworks, Extractor};
use ridgepair_infer::ModelFile;
use sha2::{Digest, Sha256};

pub use preset::PresetModel;
pub use provenance::Provenance;

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The trained weights and the configuration of one or both presets.
#[derive(Clone, Debug)]
pub struct Model {
    networks: ExtractionNetworks,
    presets: BTreeMap<Preset, PresetModel>,
    provenance: BTreeMap<String, Provenance>,
    recipe: String,
    digest: String,
}

impl Model {
    /// The name in a model file of the enhancement network for references and the paper's latents.
    pub const ENHANCEMENT_NETWORK: &str = "front-end";
    /// The name of the larger enhancement network, for the default preset's latents.
    pub const LATENT_ENHANCEMENT_NETWORK: &str = "latent-front-end";
    /// The name of the descriptor network.
    pub const DESCRIPTOR_NETWORK: &str = "descriptor";
    /// The name of the note that holds the recipe.
    pub const RECIPE_NOTE: &str = "recipe";

    /// The model that ships with the library.
    #[cfg(feature = "built-in")]
    pub fn built_in() -> Result<Self, Error> {
        Self::from_bytes(ridgepair_weights::MODEL)
    }

    /// Reads and validates a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let file = ModelFile::from_bytes(bytes).map_err(Error::from_model)?;
        let (networks, digest) = rayon::join(|| Self::read_networks(&file), || sha256(bytes));
        let (networks, mut presets) = (networks?, BTreeMap::new());
        for preset in
            Preset::ALL.into_iter().filter(|preset| file.notes.contains_key(preset.name()))
        {
            let parts = PresetModel::read_from(&file, preset)?;
            Extractor::new(&parts.config.latent, &networks)?;
            Extractor::new(&parts.config.reference, &networks)?;
            presets.insert(preset, parts);
        }
        if presets.is_empty() {
            return Err(Error::from_model("the model contains no pipeline"));
        }
        let recipe = file.notes.get(Self::RECIPE_NOTE).cloned().unwrap_or_default();
        Ok(Self { networks, presets, provenance: Provenance::read_all(&file)?, recipe, digest })
    }

    /// The extraction networks that `file` contains.
    pub fn read_networks(file: &ModelFile) -> Result<ExtractionNetworks, Error> {
        let get = |name| file.networks.get(name).cloned();
        ExtractionNetworks::new(
            get(Self::ENHANCEMENT_NETWORK),
            get(Self::LATENT_ENHANCEMENT_NETWORK),
            get(Self::DESCRIPTOR_NETWORK),
        )
    }

    /// The extraction networks.
    pub fn networks(&self) -> &ExtractionNetworks {
        &self.networks
    }

    /// The configuration and the scoring model of `preset`, or [`Error::MissingPreset`].
    pub fn get_preset(&self, preset: Preset) -> Result<&PresetModel, Error> {
        self.presets.get(&preset).ok_or(Error::MissingPreset(preset))
    }

    /// The presets that it contains.
    pub fn presets(&self) -> impl Iterator<Item = Preset> {
        self.presets.keys().copied()
    }

    /// The training record of each network that has one, by network name. Format 1 has none.
    pub fn provenance(&self) -> &BTreeMap<String, Provenance> {
        &self.provenance
    }

    /// The recipe of the run that assembled the file.
    pub fn recipe(&self) -> &str {
        &self.recipe
    }

    /// The SHA-256 of its file.
    pub fn digest(&self) -> &str {
        &self.digest
    }
}
