//! Puts a touch, a surface, clutter and a camera together.

use std::f32::consts::PI;

use ndarray::Zip;
use ridgepair_core::{Complex32, Direction, Grid, Point, Print, PrintError};
use ridgepair_signal::{downsample_to_grid, smoothstep};

use crate::noise::{Draw, Rng, clouds, patches};
use crate::warp::Placement;
use crate::{Conditions, Medium, Plane, Skin, Warp, camera, clutter, surface};

/// Optional material for a scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Props<'a> {
    /// Photographs to use as surfaces, beside the generated ones.
    pub photographs: &'a [Print],
    /// Another finger, which sometimes overlaps or lies beside the first.
    pub bystander: Option<&'a Skin>,
}

/// A simulated latent, with the truth about it.
#[derive(Clone, Debug)]
pub struct Latent {
    /// The image.
    pub print: Print,
    /// Where the finger touched, from 0 to 1.
    pub region: Grid<f32>,
    /// Where the bystander touched, at the same places as `region`.
    pub bystander_region: Grid<f32>,
    /// From the image to the source print.
    pub warp: Warp,
}

/// One finger's mark.
struct Touch {
    warp: Warp,
    contact: Plane,
    deposit: Plane,
}

impl Latent {
    /// The pixels between the samples of its regions.
    pub const REGION_STEP: usize = 2;

    /// Leaves `skin` on a surface and photographs it.
    pub fn simulate(
        skin: &Skin,
        conditions: &Conditions,
        props: Props,
        rng: &mut Rng,
    ) -> Result<Self, PrintError> {
        Print::check_size(conditions.side, conditions.side)?;
        let size = (conditions.side, conditions.side);
        let difficulty = conditions.difficulty;
        let middle = Point::new(size.1 as f32 / 2.0, size.0 as f32 / 2.0);
        let touch = Touch::new(skin, conditions, middle, rng);
        let (mut deposit, mut others) = (touch.deposit, Plane::zeros(size));
        let mut contact = touch.contact;
        if let Some(bystander) = props.bystander.filter(|_| rng.chance(0.3 * difficulty)) {
            let beside = middle.translated(rng.heading() * rng.between(60.0, 260.0));
            let turned = Conditions {
                rotation: Direction::from_vector(rng.heading()),
                close_up: false,
                ..*conditions
            };
            let other = Touch::new(bystander, &turned, beside, rng);
            let strength = rng.between(0.25, 0.85);
            Zip::from(&mut deposit)
                .and(&other.deposit)
                .for_each(|own, other| *own += strength * other * (1.0 - *own));
            others = other.contact;
        }

        // The scene is built dark on light, and turned into its negative at the end.
        let contrast = (0.85 - 0.68 * difficulty) * rng.scale_between(0.65, 1.15);
        let mut scene = Plane::from_elem(size, 1.0);
        for _ in 0..1 + usize::from(rng.chance(0.3)) {
            let strength = contrast * (0.02 + 0.42 * difficulty) * rng.scale_between(0.25, 1.6);
            scene.scaled_add(strength, &surface::random_texture(size, props.photographs, rng));
        }
        scene.mapv_inplace(|value| value.max(0.05));
        let mut covers = Vec::new();
        for _ in 0..3 {
            if rng.chance(0.1 + 0.35 * difficulty) {
                let (layer, opacity) = (clutter::random_layer(size, rng), rng.between(0.15, 0.95));
                if rng.chance(0.8) {
                    scene *= &(1.0 - opacity * layer);
                } else {
                    covers.push(layer * opacity);
                }
            }
        }
        let ground = rng.between(0.55, 0.92);
        // Powder hides what is under it, while a stain only darkens it.
        let pigment = if rng.chance(0.3) { rng.between(0.0, 0.25) } else { 0.0 };
        Zip::from(&mut scene).and(&deposit).for_each(|value, deposit| {
            *value = ground * (*value + contrast * deposit * (pigment - *value))
        });
        for cover in covers {
            Zip::from(&mut scene)
                .and(&cover)
                .for_each(|value, cover| *value += cover * (1.0 - *value));
        }
        if rng.chance(0.1) {
            // The edge of the lift or of the photograph, with a blank beyond it.
            let (shown, blank) = (inside_edge(middle, conditions.side, rng), rng.between(0.0, 1.0));
            scene = blank + &shown * (scene - blank);
            contact *= &shown;
        }
        if conditions.light_ridges {
            scene.mapv_inplace(|value| 1.0 - value);
        }
        Ok(Self {
            print: Print::new(camera::photograph(scene, contrast * ground, difficulty, rng))?,
            region: downsample_to_grid(contact.view(), Self::REGION_STEP),
            bystander_region: downsample_to_grid(others.view(), Self::REGION_STEP),
            warp: touch.warp,
        })
    }
}

impl Touch {
    fn new(skin: &Skin, conditions: &Conditions, place: Point, rng: &mut Rng) -> Self {
        let &Conditions { medium, difficulty, rotation, scale, side, .. } = conditions;
        let size = (side, side);
        let radius = conditions.contact_area.map(|area| (area / PI).sqrt() * scale);
        let (draws, stray) = match (conditions.close_up, radius) {
            // Most of a real photograph is bare surface, so some close-ups miss the touch.
            (true, Some(radius)) if rng.chance(0.16) => {
                (2, radius + side as f32 * rng.between(0.2, 1.0))
            }
            (true, Some(radius)) => (2, radius * rng.between(0.0, 1.1)),
            (true, None) => (1, 0.0),
            (false, _) => {
                (if radius.is_some() { 3 } else { 50 }, rng.between(0.0, side as f32 / 12.0))
            }
        };
        let centre = place.translated(rng.heading() * stray);
        let placement = Placement {
            on_skin: skin.somewhere(draws, rng),
            in_image: centre,
            rotation,
            scale,
            strain: rng.between(0.3, 1.0),
        };
        let warp = Warp::press(size, &placement, rng);

        let mut contact = warp.pull(&skin.area);
        if let Some(radius) = radius {
            contact *= &outline(side, centre, radius, rng);
        }
        let source = if medium == Medium::Ink { &skin.darkness } else { &skin.relief };
        // A poor development can be on a clean surface, and a good one on a busy surface.
        let poorness = (difficulty + rng.between(-0.45, 0.25)).clamp(0.0, 1.0);
        let mut deposit = medium.develop(warp.pull(source), poorness, rng) * &contact;
        if radius.is_some() {
            let faded = patches(size, rng.scale_between(8.0, 35.0), 0.1 + 0.35 * difficulty, rng);
            deposit *= &(1.0 - rng.between(0.3, 0.95) * faded);
            if rng.chance(0.3) {
                // A smudge with no ridges, so that darkness alone does not mark the region.
                deposit += &(patches(size, rng.between(15.0, 50.0), 0.3, rng)
                    * rng.between(0.1, 0.5)
                    * (1.0 + 0.25 * clouds(size, 1.2, rng)));
            }
        }
        Self { warp, contact, deposit }
    }
}

/// 1 on the near side of a straight edge that passes well away from `middle`, and 0 beyond it.
fn inside_edge(middle: Point, side: usize, rng: &mut Rng) -> Plane {
    let (outward, distance) = (rng.heading(), side as f32 * rng.between(0.25, 0.5));
    Plane::from_shape_fn((side, side), |(y, x)| {
        let along = (Point::new(x as f32, y as f32).relative_to(middle) * outward).re;
        smoothstep(along - distance, 1.0, -1.0)
    })
}

/// A ragged ellipse, sometimes cut by the edge of the object touched.
fn outline(side: usize, centre: Point, radius: f32, rng: &mut Rng) -> Plane {
    let (axis, stretch, softness) =
        (rng.heading(), rng.between(1.0, 1.4), rng.scale_between(0.04, 0.3));
    let ragged = clouds((side, side), rng.between(10.0, 30.0), rng) * rng.between(0.03, 0.15);
    let (edge, edge_distance) =
        (rng.heading(), if rng.chance(0.2) { rng.between(0.4, 0.9) } else { 9.0 });
    Plane::from_shape_fn((side, side), |(y, x)| {
        let offset = Point::new(x as f32, y as f32).relative_to(centre) * axis / radius;
        let distance = Complex32::new(offset.re / stretch, offset.im * stretch).norm_sqr().sqrt()
            + ragged[[y, x]];
        smoothstep(distance, 1.0 + softness, 1.0 - softness)
            * smoothstep((offset * edge).re - edge_distance, 0.02, -0.02)
    })
}
