//! Clean prints with their ridge labels.

use ndarray::Array2;
use ridgepair_core::{Grid, Print, Ridges};
use ridgepair_signal::{gaussian_blur, normalize_amplitude, smoothstep, upsample_bilinear};
use ridgepair_synth::{Finger, Pressing, Rng, Skin};

use crate::error::Error;
use crate::skin::build_skin;

pub(super) struct LabeledPrint {
    pub skin: Skin,
    /// The ridge signal at each pixel, from −1 to 1.
    pub ridge_signal: Grid<f32>,
    /// The confidence in `ridge_signal`, from 0 to 1.
    pub confidence: Grid<f32>,
}

impl LabeledPrint {
    /// A real print, model-labelled by its enhancement `ridges`.
    pub fn from_enhancement(print: &Print, ridges: &Ridges) -> Self {
        let map = normalize_amplitude(ridges.map.values.view(), 0.05);
        let signal = gaussian_blur(
            upsample_bilinear(map.view(), Ridges::MAP_STEP, print.pixels().dim()).view(),
            0.6,
        );
        let confidence = ridges.quality.map(|&quality| smoothstep(quality, 0.2, 0.8));
        Self { skin: build_skin(print, ridges), ridge_signal: Grid::new(signal, 1.0), confidence }
    }

    /// A generated print, whose labels are exact.
    pub fn generate(rng: &mut Rng) -> Result<Self, Error> {
        let impression = Finger::random(rng).press(Pressing::Rolled, rng)?;
        let confidence =
            impression.contact.with_values(Array2::ones(impression.contact.values.dim()));
        Ok(Self { skin: impression.skin(), ridge_signal: impression.wave, confidence })
    }
}
