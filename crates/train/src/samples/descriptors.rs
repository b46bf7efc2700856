//! Adds descriptors to samples, once the descriptor network is trained.

use ridgepair::{Model, PipelineConfig};
use ridgepair_minutiae::DescriptorNetwork;

use super::set::SampleSet;
use crate::artifacts::require_artifact;
use crate::context::TrainingContext;
use crate::error::Error;

/// Computes the descriptors of the prints whose extractor in `config` extracts them.
pub(crate) fn add_descriptors(
    context: &TrainingContext,
    config: &PipelineConfig,
    set: &mut SampleSet,
) -> Result<(), Error> {
    let mut prints = Vec::new();
    if config.latent.extracts_descriptors {
        prints.extend(set.samples.iter_mut().map(|sample| &mut sample.latent.prepared));
    }
    if config.reference.extracts_descriptors {
        prints.extend(set.references.iter_mut().map(|reference| &mut reference.features));
    }
    if prints.is_empty() {
        return Ok(());
    }
    let name = Model::DESCRIPTOR_NETWORK;
    let network = require_artifact(context, name)?.networks[name].clone();
    set.config_hash = context.compute_config_hash(&set.config_hash, &[&network]);
    let network = DescriptorNetwork::new(network)?;
    let descriptors = context.map_parallel("computing descriptors", prints.len(), |index| {
        let print = &prints[index];
        Ok(network.compute_descriptors(print.local_features(), print.features.anchors())?)
    })?;
    for (print, descriptors) in prints.into_iter().zip(descriptors) {
        print.features.descriptors = descriptors;
    }
    Ok(())
}
