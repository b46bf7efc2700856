//! The contents of `features.json`.

use ridgepair::files::Decoded;
use ridgepair::{Features, FileMinutia};
use ridgepair_core::{Complex32, Orientation, Point};
use ridgepair_orientation::{Singularity, SingularityKind};
use serde::Serialize;

use crate::markup::describe_markup;

/// Positions are pixels of the image's file.
#[derive(Serialize)]
pub struct PrintDescription<'a> {
    id: &'a str,
    ppi: [f32; 2],
    width: usize,
    height: usize,
    extractor: &'a str,
    markup: Vec<String>,
    usable_area: f32,
    cores: Vec<Point>,
    deltas: Vec<Point>,
    minutiae: Vec<FileMinutia>,
    blocks: Vec<ForegroundBlock>,
}

/// Angles are in degrees.
#[derive(Serialize)]
struct ForegroundBlock {
    x: f32,
    y: f32,
    orientation: f32,
    model_orientation: f32,
    quality: f32,
}

/// Describes the features of `decoded` in the pixels of its file.
pub fn describe_print<'a>(
    decoded @ Decoded { source, ppi, size: [width, height], .. }: &'a Decoded,
    extractor_id: &'a str,
    Features { ridges, model_orientation, minutiae, .. }: &Features,
    singularities: &[Singularity],
) -> PrintDescription<'a> {
    let (pixel_map, to_file) = (decoded.pixel_map(), decoded.pixel_map().inverse());
    let list_positions = |kind| {
        let of_kind = singularities.iter().filter(move |singularity| singularity.kind == kind);
        of_kind.map(|singularity| to_file.apply(singularity.position)).collect()
    };
    let to_degrees = |doubled| {
        let tangent =
            to_file.apply_to_vector(Complex32::cis(Orientation::from_doubled(doubled).radians()));
        Orientation::new(tangent.arg()).radians().to_degrees()
    };
    let foreground = ridges.orientation.points().filter(|(_, vector)| vector.norm_sqr() > 0.0);
    let blocks = foreground.map(|(point, &vector)| ForegroundBlock {
        x: to_file.apply(point).x,
        y: to_file.apply(point).y,
        orientation: to_degrees(vector),
        model_orientation: to_degrees(model_orientation.sample(point)),
        quality: ridges.quality.sample(point),
    });
    PrintDescription {
        id: &source.id,
        ppi: [ppi.x, ppi.y],
        width: *width,
        height: *height,
        extractor: extractor_id,
        markup: describe_markup(&source.markup),
        usable_area: ridges.usable_area(),
        cores: list_positions(SingularityKind::Core),
        deltas: list_positions(SingularityKind::Delta),
        minutiae: minutiae
            .iter()
            .map(|minutia| FileMinutia::from_minutia(minutia, pixel_map))
            .collect(),
        blocks: blocks.collect(),
    }
}
