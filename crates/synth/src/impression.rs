//! Reference prints of a generated finger.

use ndarray::Zip;
use ridgepair_core::{Complex32, Direction, Grid, Point, Print, PrintError};
use ridgepair_signal::{downsample_to_grid, gaussian_blur, smoothstep};

use crate::noise::{Draw, Rng, clouds, white};
use crate::warp::Placement;
use crate::{Finger, Plane, Skin, Warp};

/// How a finger meets the card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressing {
    /// Straight down.
    Plain,
    /// From nail to nail.
    Rolled,
}

/// One inked print of a [`Finger`], with the truth about it.
#[derive(Clone, Debug)]
pub struct Impression {
    /// The image.
    pub print: Print,
    /// The ideal ridge wave at each pixel, 1 on ridges.
    pub wave: Grid<f32>,
    /// Where the finger touched, from 0 to 1.
    pub contact: Grid<f32>,
    /// From the image to the finger, which all its impressions share.
    pub warp: Warp,
}

impl Impression {
    /// The impression as the source of a latent.
    pub fn skin(&self) -> Skin {
        Skin::new(&self.print, self.contact.clone())
    }
}

impl Finger {
    /// Makes an impression, with its own placement, distortion, pressure and ink.
    pub fn press(&self, pressing: Pressing, rng: &mut Rng) -> Result<Impression, PrintError> {
        let (size, stray, squareness) = match pressing {
            Pressing::Plain => (
                (rng.between(420.0, 520.0) as usize, rng.between(300.0, 370.0) as usize),
                35.0,
                0.3,
            ),
            Pressing::Rolled => (
                (rng.between(560.0, 620.0) as usize, rng.between(480.0, 540.0) as usize),
                12.0,
                0.7,
            ),
        };
        let middle = Point::new(size.1 as f32 / 2.0, size.0 as f32 / 2.0);
        let placement = Placement {
            on_skin: self
                .flow
                .centre
                .translated(Complex32::new(0.0, 15.0) + rng.heading() * rng.between(0.0, stray)),
            in_image: middle,
            rotation: Direction::new(rng.between(-0.15, 0.15)),
            scale: 1.0,
            strain: 0.6,
        };
        let warp = Warp::press(size, &placement, rng);
        let outline = clouds(size, 20.0, rng);
        let contact = Plane::from_shape_fn(size, |(y, x)| {
            let (u, v) = ((x as f32 / middle.x - 1.0).powi(2), (y as f32 / middle.y - 1.0).powi(2));
            smoothstep(u + v - squareness * u * v + 0.04 * outline[[y, x]], 0.92, 0.7)
        });

        let (pressure, unevenness) = (rng.between(-0.25, 0.3), rng.between(0.08, 0.3));
        let mut height = warp.pull(&self.relief) + pressure;
        height.scaled_add(unevenness, &clouds(size, 28.0, rng));
        height.scaled_add(rng.between(0.1, 0.35), &clouds(size, 1.0, rng));
        let (softness, darkness) = (rng.between(0.5, 1.0), rng.between(0.5, 0.9));
        let ink = Zip::from(&height).and(&contact).and(&clouds(size, 24.0, rng)).map_collect(
            |height, contact, supply| {
                smoothstep(height - 1.2 * (1.0 - contact), -softness, softness)
                    * contact.sqrt()
                    * (darkness + 0.08 * supply)
            },
        );
        let mut pixels = rng.between(0.92, 1.0) * (1.0 - gaussian_blur(ink.view(), 0.6));
        pixels.scaled_add(0.01, &white(size, rng));
        Ok(Impression {
            print: Print::new(pixels.mapv_into(crate::camera::quantise))?,
            wave: Grid::new(warp.pull(&self.wave), 1.0),
            contact: downsample_to_grid(contact.view(), 4),
            warp,
        })
    }
}
