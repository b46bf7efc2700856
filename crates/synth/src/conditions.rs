//! The circumstances of one simulated print.

use rand::seq::IndexedRandom;
use ridgepair_core::Direction;

use crate::Medium;
use crate::noise::{Draw, Rng};

/// What a [`Latent`](crate::Latent) is simulated under. All else about it is random.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// What shows the ridges.
    pub medium: Medium,
    /// From 0 (clean) to 1 (faint and cluttered).
    pub difficulty: f32,
    /// Whether ridges are lighter than their surface.
    pub light_ridges: bool,
    /// How far the finger is turned.
    pub rotation: Direction,
    /// The image's size over the source's.
    pub scale: f32,
    /// The square pixels of skin that touch, or `None` for all of it.
    pub contact_area: Option<f32>,
    /// The image's side.
    pub side: usize,
    /// Whether the image shows a random part of the touch, rather than being centred on it.
    pub close_up: bool,
}

fn commonness(medium: &Medium) -> u8 {
    match medium {
        Medium::Ninhydrin => 4,
        Medium::Powder => 3,
        Medium::Fuming | Medium::Smear => 2,
        _ => 1,
    }
}

impl Conditions {
    /// A crime scene of random difficulty.
    pub fn random(rng: &mut Rng) -> Self {
        Self::crime_scene(rng.between(0.1, 1.0), rng)
    }

    /// A crime scene of the given difficulty, from 0 to 1. Harder ones have less of the finger.
    pub fn crime_scene(difficulty: f32, rng: &mut Rng) -> Self {
        let medium =
            Medium::LATENT.choose_weighted(rng, commonness).copied().unwrap_or(Medium::Powder);
        Self {
            medium,
            difficulty,
            light_ridges: rng.chance(if medium == Medium::Fuming { 0.7 } else { 0.15 }),
            rotation: Direction::from_vector(rng.heading()),
            scale: rng.between(0.96, 1.04),
            contact_area: Some((70_000.0 - 45_000.0 * difficulty) * rng.scale_between(0.65, 1.4)),
            side: 640,
            close_up: false,
        }
    }

    /// A whole finger on a card or a scanner.
    pub fn booking(rng: &mut Rng) -> Self {
        Self {
            medium: if rng.chance(0.55) { Medium::Ink } else { Medium::LiveScan },
            light_ridges: false,
            contact_area: None,
            ..Self::crime_scene(rng.between(0.0, 0.25), rng)
        }
    }
}
