//! The record of the recipe and data that trained each network.

use itertools::Itertools;
use ridgepair::Provenance;
use ridgepair_infer::{ModelFile, Network};

use crate::context::TrainingContext;
use crate::corpus::{Corpus, CorpusFinger};
use crate::error::Error;

/// The recipe keys that apply to every network.
const SHARED_RECIPE_KEYS: [&str; 2] = ["seed", "validation_people"];

/// The weights that the training of a network starts from.
pub(crate) struct InitialNetwork {
    pub network: Network,
    /// The record of weights from an earlier stage or run, which is empty if they have none.
    pub provenance: Option<Provenance>,
}

impl From<Network> for InitialNetwork {
    fn from(network: Network) -> Self {
        Self { network, provenance: None }
    }
}

impl InitialNetwork {
    /// The trained network `name` of `file`.
    pub fn read_from(file: &ModelFile, name: &str) -> Result<Self, Error> {
        let network =
            file.networks.get(name).ok_or_else(|| Error::MissingStage(name.to_owned()))?;
        let provenance = Provenance::read_all(file)?.remove(name).unwrap_or_default();
        Ok(Self { network: network.clone(), provenance: Some(provenance) })
    }
}

/// The record of a network that this run trains from `initial`, as the recipe's tables `recipe_keys`
/// specify, on examples whose hash is `data_hash`.
pub(crate) fn create_provenance(
    context: &TrainingContext,
    recipe_keys: &[&str],
    data_hash: &str,
    initial: &InitialNetwork,
) -> Result<Provenance, Error> {
    let mut table = toml::Table::try_from(context.recipe)
        .map_err(|error| Error::InvalidConfig(error.to_string()))?;
    table.retain(|key, _| SHARED_RECIPE_KEYS.contains(&key) || recipe_keys.contains(&key));
    let recipe = table.to_string();
    Ok(Provenance {
        config_hash: context.compute_config_hash(&(&recipe, data_hash), &[&initial.network]),
        recipe,
        data: describe_corpus(context.corpus),
        initialized_from: initial.provenance.clone().map(Box::new),
    })
}

/// Copies from `source` the record of each network that `target` holds.
pub(crate) fn copy_provenance(source: &ModelFile, target: &mut ModelFile) -> Result<(), Error> {
    for (name, record) in Provenance::read_all(source)? {
        if target.networks.contains_key(&name) {
            record.add_to(target, &name)?;
        }
    }
    Ok(())
}

/// Counts only: a model file must not identify a subject.
fn describe_corpus(corpus: &Corpus) -> String {
    let describe_fingers = |fingers: &[CorpusFinger]| {
        format!(
            "{} prints and {} real latents of {} subjects",
            fingers.iter().map(|finger| finger.prints.len()).sum::<usize>(),
            fingers.iter().map(|finger| finger.latents.len()).sum::<usize>(),
            fingers.iter().unique_by(|finger| &finger.subject).count()
        )
    };
    format!(
        "training: {}; validation: {}; {} textures",
        describe_fingers(&corpus.training),
        describe_fingers(&corpus.validation),
        corpus.textures.len()
    )
}
