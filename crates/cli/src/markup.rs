//! An examiner's markup, as options give it and as results describe it.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use ridgepair::files::manifest::parse_polygon;
use ridgepair::files::{Cause, FileError, Input};
use ridgepair::{Direction, Markup, Point, Region, RotationLimit};

use crate::error::UsageError;

/// Markup of the image. Each option overrides that part of a file's own markup.
#[derive(Args, Default)]
#[command(next_help_heading = "Markup, in the pixels of the image's file")]
pub struct MarkupOptions {
    /// An image of the same size whose light pixels are the region to use
    #[arg(long, value_name = "MASK")]
    roi: Option<PathBuf>,
    /// The vertices of the region to use, as X,Y,X,Y,X,Y…
    #[arg(long, value_name = "VERTICES", allow_hyphen_values = true, conflicts_with = "roi")]
    #[arg(value_parser = |text: &str| parse_polygon(text).map(Region::Polygon))]
    polygon: Option<Region>,
    /// Marked minutiae: an ISO 19794-2:2005, ANSI 378-2004 or .xyt file
    #[arg(long, value_name = "FILE")]
    minutiae: Option<PathBuf>,
    /// Left and right are swapped
    #[arg(long)]
    mirrored: bool,
    /// The ridges are lighter than the valleys
    #[arg(long)]
    light_ridges: bool,
    /// Ignore the Type-9 markup of an ANSI/NIST-ITL file
    #[arg(long)]
    ignore_markup: bool,
}

impl MarkupOptions {
    /// Overrides the parts of the markup of `input` that the options give.
    pub fn apply_to(&self, mut input: Input) -> Input {
        let overrides = &mut input.overrides;
        if self.roi.is_some() || self.polygon.is_some() {
            (overrides.roi_path, overrides.region) = (self.roi.clone(), self.polygon.clone());
        }
        overrides.minutiae_path = self.minutiae.clone().or(overrides.minutiae_path.take());
        overrides.mirrored |= self.mirrored;
        overrides.light_ridges |= self.light_ridges;
        Input { ignores_markup: self.ignore_markup, ..input }
    }

    /// Fails if an option that marks positions in one image is given with several latents.
    pub fn check_latent_count(&self, latent_count: usize) -> Result<()> {
        let options = [
            ("--roi", self.roi.is_some()),
            ("--polygon", self.polygon.is_some()),
            ("--minutiae", self.minutiae.is_some()),
        ];
        match options.into_iter().find(|&(_, is_given)| is_given && latent_count > 1) {
            Some((name, _)) => Err(UsageError(format!(
                "{name} marks one image, but there are {latent_count} latents; give one, or \
                 a manifest with roi, polygon or minutiae columns"
            ))
            .into()),
            None => Ok(()),
        }
    }

    /// As [`MarkupOptions::check_latent_count`], if `error` says that one file has several latents.
    pub fn check_read_error(&self, error: &FileError) -> Result<()> {
        match error.cause {
            Cause::AmbiguousMarkup(latent_count) => self.check_latent_count(latent_count),
            _ => Ok(()),
        }
    }
}

/// Constraints on the mate.
#[derive(Args, Default)]
#[command(next_help_heading = "Limits on the mate")]
pub struct MateLimits {
    /// Rotate the latent by at most this many degrees either way from --rotation
    #[arg(long, value_name = "DEGREES", value_parser = value_parser!(u8).range(1..=180))]
    max_rotation: Option<u8>,
    /// The clockwise rotation that sets the latent upright [default: as the file marks it, or 0]
    #[arg(long, value_name = "DEGREES", value_parser = value_parser!(i16).range(-360..=360))]
    #[arg(requires = "max_rotation", allow_negative_numbers = true)]
    rotation: Option<i16>,
    /// The possible fingers, such as 2,7: from 1 (right thumb) to 10 (left little)
    #[arg(long, value_name = "POSITIONS", value_parser = value_parser!(u8).range(1..=10))]
    #[arg(value_delimiter = ',')]
    fingers: Vec<u8>,
}

impl MateLimits {
    /// Overrides the parts of `markup` that the options give.
    pub fn apply_to(&self, markup: &mut Markup) {
        let given = self.rotation.map(|degrees| Direction::new(f32::from(degrees).to_radians()));
        let expected = given.or(markup.rotation.map(|limit| limit.expected)).unwrap_or_default();
        let rotation = self
            .max_rotation
            .map(|degrees| RotationLimit { expected, tolerance: f32::from(degrees).to_radians() });
        markup.rotation = rotation.or(markup.rotation);
        markup.fingers.clone_from(&self.fingers);
    }
}

/// Returns a phrase for each part of `markup` that is set.
pub fn describe_markup(markup: &Markup) -> Vec<String> {
    let Markup { region, minutiae, light_ridges, mirrored, rotation, fingers } = markup;
    let region = region.as_ref().map(|region| match region {
        Region::Mask(_) => "region by mask".to_owned(),
        Region::Polygon(vertices) => {
            let vertices = vertices.iter().map(|Point { x, y }| format!(" {x:.0},{y:.0}"));
            format!("region{}", vertices.collect::<String>())
        }
    });
    let rotation = rotation.map(|RotationLimit { expected, tolerance }| {
        let [expected, tolerance] =
            [expected.radians(), tolerance].map(|angle| angle.to_degrees().round() as i32);
        format!("rotation {expected}° ± {tolerance}°")
    });
    let positions: Vec<_> = fingers.iter().map(u8::to_string).collect();
    let phrases = [
        region,
        (!minutiae.is_empty()).then(|| format!("{} marked minutiae", minutiae.len())),
        light_ridges.then(|| "light ridges".to_owned()),
        mirrored.then(|| "mirrored".to_owned()),
        rotation,
        (!fingers.is_empty()).then(|| format!("fingers {}", positions.join(","))),
    ];
    phrases.into_iter().flatten().collect()
}
