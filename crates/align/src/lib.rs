//! Pose estimation between two prints, and the coherence of their ridge phase.
//!
//! [`Dlo`] aligns two orientation fields, [`MDlo`] also uses their minutiae, and [`Voting`] uses
//! descriptors. All implement [`Aligner`](ridgepair_core::Aligner) and search every rotation.
//! [`fit_registration`] adds skin distortion to a pose, and [`PhaseProbe`] scores and refines a
//! registration on the ridge signal.
//!
//! ```
//! use ridgepair_align::{PairingConfig, pair_minutiae};
//! use ridgepair_core::{Direction, Minutia, Point, Pose};
//!
//! let at = |x| Minutia { position: Point::new(x, 0.0), direction: Direction::new(0.0), reliability: 1.0 };
//! let pose = Pose::from_correspondence(Point::new(0.0, 0.0), Point::new(50.0, 0.0), Direction::new(0.0));
//! let pairs = pair_minutiae(&[at(0.0), at(90.0)], &[at(300.0), at(52.0)], &pose.into(), &PairingConfig::default());
//! assert_eq!(pairs, [(0, 1)]);
//! ```

mod accumulator;
mod dlo;
mod elastic_fit;
mod orientation_cost;
mod pairing;
mod phase;
mod similarity;
mod similarity_fit;
mod suppression;
mod voting;

pub use accumulator::{Correspondence, PoseHypothesis, VoteAccumulator};
pub use dlo::{Dlo, DloConfig, FieldAlignment, MDlo};
pub use elastic_fit::{ElasticFitConfig, fit_registration};
pub use orientation_cost::{OrientationCostConfig, compute_orientation_cost};
pub use pairing::{PairingConfig, pair_minutiae};
pub use phase::{
    DisplacedCoherence, PhaseCoherence, PhaseConfig, PhaseDifference, PhaseProbe, PhaseSamples,
    RefinementConfig, RefinementRound,
};
pub use similarity_fit::SimilarityFitConfig;
pub use suppression::SuppressionConfig;
pub use voting::{Voting, VotingConfig};
