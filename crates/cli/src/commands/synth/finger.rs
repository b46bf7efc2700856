//! The generated fingers of a seed.

use anyhow::Result;
use ridgepair_synth::{Finger, Impression, Pressing, Rng, seeded};

/// Each use has its own random stream, so no image depends on another or on the thread count.
#[derive(Clone, Copy)]
pub enum RandomStream {
    Finger,
    Reference,
    LatentSource,
    Scene,
}

impl RandomStream {
    /// Creates the generator for one impression of one finger.
    pub fn create_rng(self, seed: u64, index: usize, impression: usize) -> Rng {
        seeded(seed, &[self as u64, index as u64, impression as u64])
    }
}

/// One of the fingers of a seed.
pub struct GeneratedFinger {
    finger: Finger,
    seed: u64,
    index: usize,
}

impl GeneratedFinger {
    /// Generates the finger at `index`, counted from 0.
    pub fn new(seed: u64, index: usize) -> Self {
        let finger = Finger::random(&mut RandomStream::Finger.create_rng(seed, index, 0));
        Self { finger, seed, index }
    }

    /// Creates one of its reference prints.
    pub fn create_reference(&self, pressing: Pressing, impression: usize) -> Result<Impression> {
        let rng = &mut RandomStream::Reference.create_rng(self.seed, self.index, impression);
        Ok(self.finger.press(pressing, rng)?)
    }

    /// Creates the impression from which its latent is simulated, which is none of its references.
    pub fn create_latent_source(&self) -> Result<Impression> {
        let rng = &mut RandomStream::LatentSource.create_rng(self.seed, self.index, 0);
        Ok(self.finger.press(Pressing::Plain, rng)?)
    }

    /// Creates the generator for the scene of its latent.
    pub fn create_scene_rng(&self) -> Rng {
        RandomStream::Scene.create_rng(self.seed, self.index, 0)
    }
}
