//! A comparison in the pixel coordinates of the original files.

use ridgepair_core::{Bounds, Minutia, PixelMap, Point, Pose};
use serde::Serialize;

use crate::comparison::Comparison;

/// A comparison's geometry in the pixels of the two files. Angles are degrees clockwise from `+x`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Geometry {
    /// The overlap in the latent.
    pub region: Option<Rectangle>,
    /// The transform from the latent to the reference.
    pub pose: Option<AffinePose>,
    /// The corresponding minutiae.
    pub correspondences: Vec<MinutiaPair>,
}

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rectangle {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The width.
    pub width: f32,
    /// The height.
    pub height: f32,
}

/// A pixel of the latent maps to `matrix` × pixel + `shift` in the reference.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AffinePose {
    /// The rotation.
    pub rotation: f32,
    /// The rotation with any scaling and mirroring, by rows.
    pub matrix: [[f32; 2]; 2],
    /// The translation.
    pub shift: Point,
}

/// A minutia in a file's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FileMinutia {
    /// The column.
    pub x: f32,
    /// The row.
    pub y: f32,
    /// Along the ridges, towards the side that has one more ridge.
    pub direction: f32,
    /// From 0 to 1.
    pub reliability: f32,
}

/// Corresponding minutiae in the two files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MinutiaPair {
    /// In the latent.
    pub latent: FileMinutia,
    /// In the reference.
    pub reference: FileMinutia,
}

impl FileMinutia {
    /// Converts `minutia` to the file that `pixel_map` maps to the features' pixels.
    pub fn from_minutia(minutia: &Minutia, pixel_map: PixelMap) -> Self {
        let Minutia { position: Point { x, y }, direction, reliability } =
            pixel_map.inverse().apply_to_minutia(minutia);
        Self { x, y, direction: direction.radians().to_degrees(), reliability }
    }
}

impl Comparison {
    /// The geometry in the files that `latent` and `reference` map to the features' pixels.
    pub fn geometry(&self, latent: PixelMap, reference: PixelMap) -> Geometry {
        let to_rectangle = |region: Bounds| {
            let [a, b] = [region.low, region.high].map(|corner| latent.inverse().apply(corner));
            Rectangle {
                x: a.x.min(b.x),
                y: a.y.min(b.y),
                width: (a.x - b.x).abs(),
                height: (a.y - b.y).abs(),
            }
        };
        let to_affine = |pose: Pose| {
            let map = latent.then(pose.into()).then(reference.inverse());
            AffinePose {
                rotation: pose.rotation().radians().to_degrees(),
                matrix: map.matrix(),
                shift: map.apply(Point::default()),
            }
        };
        let to_pair = |pair: &(Minutia, Minutia)| MinutiaPair {
            latent: FileMinutia::from_minutia(&pair.0, latent),
            reference: FileMinutia::from_minutia(&pair.1, reference),
        };
        Geometry {
            region: self.region.map(to_rectangle),
            pose: self
                .registration_result
                .as_ref()
                .map(|result| to_affine(result.registration.pose)),
            correspondences: self.correspondences.iter().map(to_pair).collect(),
        }
    }
}
