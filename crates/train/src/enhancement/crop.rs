//! One training example: a simulated crop and the enhancement network's targets for it.

use std::f32::consts::PI;

use ndarray::{Array2, Array3, Axis, s, stack};
use rand::RngExt;
use rand::seq::IndexedRandom;
use ridgepair_core::{Print, Ridges};
use ridgepair_enhance::compute_network_input;
use ridgepair_signal::{
    StructureTensor, downsample_mean, gaussian_blur, normalize_amplitude, smoothstep,
};
use ridgepair_synth::{Conditions, Latent, Props, Rng};

use super::labels::LabeledPrint;
use crate::error::Error;
use crate::recipe::EnhancementRecipe;

/// Number of ridge-map samples along the side of one field sample.
pub(super) const BLOCK_SIZE: usize = Ridges::FIELD_STEP / Ridges::MAP_STEP;

/// Arrays are `[y, x, channel]`.
pub(super) struct LabeledCrop {
    pub input: Array3<f32>,
    pub ridge_map: Array3<f32>,
    /// The loss weight of each sample of `ridge_map`.
    pub ridge_weight: Array3<f32>,
    /// Foreground, its loss weight, cos 2θ, sin 2θ, and the confidence in the labels.
    pub fields: Array3<f32>,
}

impl LabeledCrop {
    pub fn simulate(
        prints: &[&LabeledPrint],
        textures: &[Print],
        recipe: &EnhancementRecipe,
        rng: &mut Rng,
    ) -> Result<Self, Error> {
        let mut choose_print = || {
            prints.choose(rng).ok_or_else(|| {
                Error::InsufficientData("the enhancement network has no prints".into())
            })
        };
        let (source, distractor) = (choose_print()?, choose_print()?);
        let mut conditions = if rng.random_bool(recipe.reference_fraction) {
            Conditions::booking(rng)
        } else {
            Conditions::crime_scene(rng.random_range(recipe.min_difficulty..=1.0), rng)
        };
        (conditions.side, conditions.close_up) = (recipe.crop_size, true);
        // Concentrated near 1, with tails that give ridge periods from 6 to 14 px.
        conditions.scale =
            (0.38 * (rng.random_range(-0.5..0.5) * PI).sin() * rng.random::<f32>() + 0.02).exp();
        let props = Props { photographs: textures, bystander: Some(&distractor.skin) };
        let latent = Latent::simulate(&source.skin, &conditions, props, rng)?;

        let warp_labels = |grid| downsample_mean(latent.warp.pull(grid).view(), Ridges::MAP_STEP);
        let polarity = if conditions.light_ridges { -1.0 } else { 1.0 };
        let signal = normalize_amplitude(warp_labels(&source.ridge_signal).view(), 0.08) * polarity;
        let foreground = latent.region.values.mapv(|contact| smoothstep(contact, 0.15, 0.5));
        let confidence = warp_labels(&source.confidence) * &foreground;
        // Pixels that show only the distractor's ridges have no loss.
        let background = (1.0 - &foreground)
            * latent.bystander_region.values.mapv(|contact| smoothstep(contact, 0.3, 0.05));

        let to_blocks = |plane: &Array2<f32>| downsample_mean(plane.view(), BLOCK_SIZE);
        let orientation =
            StructureTensor::new(signal.view(), |plane| to_blocks(&gaussian_blur(plane, 2.5)))
                .coherent_orientation();
        let fields = stack![
            Axis(2),
            to_blocks(&foreground),
            to_blocks(&(&foreground + &background)),
            orientation.mapv(|vector| vector.re),
            orientation.mapv(|vector| vector.im),
            to_blocks(&confidence)
        ];
        let mut crop = Self {
            input: compute_network_input(latent.print.pixels()),
            ridge_map: (signal * &foreground).insert_axis(Axis(2)),
            ridge_weight: (confidence + 0.4 * background).insert_axis(Axis(2)),
            fields,
        };
        if rng.random() {
            crop.flip_vertically();
        }
        Ok(crop)
    }

    fn flip_vertically(&mut self) {
        let Self { input, ridge_map, ridge_weight, fields } = self;
        for array in [input, ridge_map, ridge_weight, fields] {
            array.invert_axis(Axis(0));
        }
        self.fields.slice_mut(s![.., .., 3]).mapv_inplace(|sin| -sin);
    }
}
