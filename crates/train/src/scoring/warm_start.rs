//! Initialises a CNN from the layers that it shares with one that is already trained.

use ridgepair_infer::{Layer, Network};
use ridgepair_matcher::PairNetwork;
use ridgepair_patch::PatchSpec;

use crate::error::Error;

fn count_shared_layers(source: &Network, target: &Network) -> usize {
    let is_compatible = |(a, b): &(&Layer, &Layer)| {
        a.weights().len() == b.weights().len() && a.spec().resample == b.spec().resample
    };
    source.layers().iter().zip(target.layers()).take_while(is_compatible).count()
}

/// `target` with the leading layers of the network in `trained` that shares the most with it.
///
/// `None` if no network in `trained` has the tensor type and sample step of `spec`.
pub(super) fn transfer_shared_layers(
    spec: PatchSpec,
    target: &Network,
    trained: &[PairNetwork],
) -> Result<Option<Network>, Error> {
    let candidates = trained.iter().filter(|network| {
        (network.spec().kind(), network.spec().sample_step()) == (spec.kind(), spec.sample_step())
    });
    // Reversed, so that the earliest network wins a tie.
    let candidates = candidates.rev().map(PairNetwork::network);
    let Some(source) = candidates.max_by_key(|source| count_shared_layers(source, target)) else {
        return Ok(None);
    };
    let mut layers = target.layers().to_vec();
    let shared = &source.layers()[..count_shared_layers(source, target)];
    for (layer, source) in layers.iter_mut().zip(shared) {
        *layer = Layer::new(*layer.spec(), source.weights().to_vec(), source.bias().to_vec())?;
    }
    Ok(Some(Network::new(layers)?))
}
