//! Latents with known mates, and the references that they are searched against.

mod cache;
mod descriptors;
mod enrollment;
mod extractors;
mod set;
mod simulation;

pub(crate) use cache::load_samples;
pub(crate) use descriptors::add_descriptors;
pub(crate) use set::{GrayPixels, SampleSet, Split, TrainingSample};
