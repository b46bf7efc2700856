//! How a touch is made visible.

use ndarray::{Zip, s};
use ridgepair_core::Complex32;
use ridgepair_signal::{gaussian_blur, smoothstep};

use crate::Plane;
use crate::noise::{Draw, Rng, clouds, patches, streaks};
use crate::pen::Pen;

/// What shows the ridges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// Grainy, with a haze of powder and brush marks.
    Powder,
    /// Dots at the pores, on a stained ground.
    Ninhydrin,
    /// A crust of cyanoacrylate.
    Fuming,
    /// Blood or grease that floods the valleys.
    Wet,
    /// A finger that slid.
    Smear,
    /// Thin, broken ridges.
    Dry,
    /// The source print's own ink.
    Ink,
    /// A scanner's platen.
    LiveScan,
}

impl Medium {
    /// The media of crime scenes.
    pub const LATENT: [Self; 7] =
        [Self::Powder, Self::Ninhydrin, Self::Fuming, Self::Wet, Self::Smear, Self::Dry, Self::Ink];

    /// Its name in manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Powder => "powder",
            Self::Ninhydrin => "ninhydrin",
            Self::Fuming => "fuming",
            Self::Wet => "wet",
            Self::Smear => "smear",
            Self::Dry => "dry",
            Self::Ink => "ink",
            Self::LiveScan => "live-scan",
        }
    }

    /// The deposit, from 0 to 1, that `relief` leaves. `difficulty` is from 0 to 1.
    pub(crate) fn develop(self, relief: Plane, difficulty: f32, rng: &mut Rng) -> Plane {
        let size = relief.dim();
        let rough = 0.3 + 0.7 * difficulty;
        let mut height = relief;
        if self != Self::Ink {
            height.scaled_add(
                rng.between(0.03, 0.2) * rough,
                &clouds(size, rng.scale_between(10.0, 40.0), rng),
            );
        }
        let deposit = match self {
            Self::Powder => {
                height.scaled_add(
                    rng.between(0.1, 0.45) * rough,
                    &clouds(size, rng.scale_between(0.5, 1.5), rng),
                );
                let brush = streaks(size, rng.heading(), 50.0, rng.between(1.5, 5.0), rng);
                threshold(height, rng.between(0.35, 0.65), rng.between(0.2, 0.6)) * 0.8
                    + rng.between(0.0, 0.2)
                    + rng.between(0.0, 0.15) * rough * brush
            }
            Self::Ninhydrin => {
                let ridges = threshold(height, rng.between(0.42, 0.62), rng.between(0.15, 0.5));
                let dots = if rng.chance(0.45) {
                    pore_dots(&ridges, difficulty, rng)
                } else {
                    let share = rng.between(0.2, 0.75) * (1.0 - 0.55 * difficulty);
                    let specks = patches(size, rng.scale_between(0.6, 3.0), share, rng);
                    // The dye also takes between the ridges, though less.
                    specks * (&ridges + rng.between(-0.3, 0.3).max(0.0))
                };
                let dots = dots * (rng.between(0.0, 0.4) * clouds(size, 2.0, rng)).exp();
                let stained = dots + ridges * rng.between(-0.15, 0.3).max(0.0);
                gaussian_blur(stained.view(), rng.between(0.4, 1.5)) * rng.between(1.1, 2.0)
                    + rng.between(0.0, 0.12) * rough * clouds(size, rng.between(2.0, 10.0), rng)
            }
            Self::Fuming => {
                let crust = 1.0 + rng.between(0.1, 0.5) * rough * clouds(size, 0.8, rng);
                let frost =
                    patches(size, rng.between(0.7, 1.5), rng.between(0.02, 0.3) * rough, rng);
                // Over-fumed ridges are hollow: the polymer builds up along their edges.
                let hollow =
                    threshold(height.clone(), 0.85, 0.15) * rng.between(-1.5, 0.6).max(0.0);
                (threshold(height, rng.between(0.35, 0.6), 0.25) - hollow) * crust * 0.8
                    + 0.6 * frost
            }
            Self::Wet => {
                height.scaled_add(0.5 * rough, &patches(size, rng.between(8.0, 25.0), 0.35, rng));
                let flooded = threshold(
                    gaussian_blur(height.view(), rng.between(0.8, 1.7)),
                    rng.between(0.3, 0.5),
                    rng.between(0.1, 0.35),
                );
                flooded * (0.85 + 0.12 * clouds(size, rng.between(2.0, 8.0), rng))
            }
            Self::Smear => {
                let still = threshold(height, 0.5, 0.45);
                let dragged = drag(&still, rng.heading() * rng.between(8.0, 30.0));
                let slid = patches(size, rng.between(20.0, 50.0), 0.3 + 0.4 * difficulty, rng)
                    * rng.between(0.6, 0.95);
                &still + slid * (dragged - &still)
            }
            Self::Dry => {
                height
                    .scaled_add(rng.between(0.12, 0.3), &clouds(size, rng.between(0.9, 2.5), rng));
                threshold(height, rng.between(0.6, 0.75) + 0.2 * difficulty, 0.25)
            }
            Self::Ink => height,
            Self::LiveScan => {
                height
                    .scaled_add(rng.between(0.0, 0.15), &clouds(size, rng.between(0.7, 2.0), rng));
                threshold(
                    gaussian_blur(height.view(), rng.between(0.3, 1.0)),
                    rng.between(0.22, 0.75),
                    rng.between(0.15, 0.5),
                )
            }
        };
        deposit.mapv_into(|amount| amount.clamp(0.0, 1.0))
    }
}

/// Round spots where sweat left the pores, and a few strays between the ridges.
fn pore_dots(ridges: &Plane, difficulty: f32, rng: &mut Rng) -> Plane {
    let mut dots = Plane::zeros(ridges.dim());
    let (width, strays) = (rng.scale_between(1.8, 6.0), rng.between(0.0, 0.1));
    let area_each = width * width * rng.scale_between(0.5, 2.4) * (1.0 + difficulty);
    for _ in 0..(ridges.len() as f32 / area_each) as usize {
        let place = rng.place(ridges.dim());
        let ridge = ridges.get((place.y as usize, place.x as usize)).copied().unwrap_or(0.0);
        if rng.chance(ridge * ridge + strays) {
            let pen = Pen { width: width * rng.between(0.6, 1.3), opacity: rng.between(0.4, 1.0) };
            pen.line(&mut dots, place, place);
        }
    }
    dots
}

fn threshold(height: Plane, level: f32, softness: f32) -> Plane {
    height.mapv_into(|height| smoothstep(height, level - softness, level + softness))
}

/// Blurs along `path`, by averaging shifted copies whose shift halves each time.
pub(crate) fn drag(plane: &Plane, path: Complex32) -> Plane {
    let mut dragged = plane.clone();
    for share in [0.5, 0.25, 0.125, 0.0625] {
        let overlap = |shift: f32, length: usize| {
            let shift = (shift.round() as isize).clamp(-(length as isize), length as isize);
            (
                shift.max(0)..length as isize + shift.min(0),
                (-shift).max(0)..length as isize - shift.max(0),
            )
        };
        let ((to_y, from_y), (to_x, from_x)) =
            (overlap(path.im * share, plane.nrows()), overlap(path.re * share, plane.ncols()));
        let moved = dragged.slice(s![from_y, from_x]).to_owned();
        Zip::from(dragged.slice_mut(s![to_y, to_x]))
            .and(&moved)
            .for_each(|value, moved| *value = (*value + moved) / 2.0);
    }
    dragged
}
