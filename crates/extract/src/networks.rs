//! The networks that extractors use.

use ridgepair_core::Error;
use ridgepair_infer::Network;
use ridgepair_minutiae::DescriptorNetwork;

use crate::config::EnhancerKind;

/// An enhancement network, with the hash of its weights followed by the descriptor network's.
type HashedNetwork = (Network, String);

/// The networks that extractors use, each of which may be absent. Clones share their weights.
#[derive(Clone, Debug, Default)]
pub struct ExtractionNetworks {
    enhancement: Option<HashedNetwork>,
    latent_enhancement: Option<HashedNetwork>,
    descriptor: Option<DescriptorNetwork>,
}

impl ExtractionNetworks {
    /// Hashes the networks' weights, and checks the descriptor network's shape.
    pub fn new(
        enhancement: Option<Network>,
        latent_enhancement: Option<Network>,
        descriptor: Option<Network>,
    ) -> Result<Self, Error> {
        let add_hash = |network: Network| {
            let hash = Network::hash_weights([&network].into_iter().chain(&descriptor));
            (network, hash)
        };
        let (latent_enhancement, enhancement) =
            rayon::join(|| latent_enhancement.map(add_hash), || enhancement.map(add_hash));
        Ok(Self {
            enhancement,
            latent_enhancement,
            descriptor: descriptor.map(DescriptorNetwork::new).transpose()?,
        })
    }

    /// The network of `kind` with its hash, or `None` for STFT.
    pub(crate) fn get_enhancement(
        &self,
        kind: EnhancerKind,
    ) -> Result<Option<&HashedNetwork>, Error> {
        let (network, name) = match kind {
            EnhancerKind::Stft => return Ok(None),
            EnhancerKind::Network => (&self.enhancement, "enhancement"),
            EnhancerKind::LatentNetwork => (&self.latent_enhancement, "latent enhancement"),
        };
        require_network(network, name).map(Some)
    }

    pub(crate) fn get_descriptor(&self) -> Result<&DescriptorNetwork, Error> {
        require_network(&self.descriptor, "descriptor")
    }
}

fn require_network<'a, T>(network: &'a Option<T>, name: &str) -> Result<&'a T, Error> {
    network.as_ref().ok_or_else(|| {
        Error::from_model(format!(
            "the model has no {name} network, which its configuration requires"
        ))
    })
}
