//! Ridge-phase coherence: whether two registered prints have the same ridges, one for one.

mod config;
mod difference;
mod probe;
mod refinement;
mod samples;

pub use config::{PhaseConfig, RefinementConfig, RefinementRound};
pub use difference::PhaseDifference;
pub use probe::{DisplacedCoherence, PhaseCoherence, PhaseProbe};
pub use samples::PhaseSamples;
