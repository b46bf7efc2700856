//! An examiner's region of interest.

use ndarray::Array2;
use ridgepair_core::{Grid, Mask, PixelMap, Point};
use serde::{Deserialize, Serialize};

/// A part of an image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Region {
    /// Wherever the mask is true.
    Mask(Mask),
    /// The interior of these vertices, by the even-odd rule. They may lie outside the image.
    Polygon(Vec<Point>),
}

impl Region {
    /// Rasterises the region on an image of `shape`. `to_region` is an axis-aligned map from that
    /// image's pixels to the region's.
    pub(crate) fn rasterize(&self, shape: (usize, usize), to_region: PixelMap) -> Mask {
        let to_position = |x: usize, y: usize| to_region.apply(Point::new(x as f32, y as f32));
        let inside = match self {
            Self::Mask(mask) => {
                Array2::from_shape_fn(shape, |(y, x)| mask.contains(to_position(x, y)))
            }
            Self::Polygon(vertices) => {
                let rows: Vec<_> =
                    (0..shape.0).map(|y| find_crossings(vertices, to_position(0, y).y)).collect();
                Array2::from_shape_fn(shape, |(y, x)| {
                    rows[y].partition_point(|&edge| edge <= to_position(x, y).x) % 2 == 1
                })
            }
        };
        Grid::new(inside, 1.0)
    }
}

/// The ascending x coordinates at which the polygon's edges cross the row `y`.
///
/// imageproc's polygon fill is not used, since it needs integer vertices and includes the boundary.
fn find_crossings(vertices: &[Point], y: f32) -> Vec<f32> {
    let edges = vertices.iter().zip(vertices.iter().cycle().skip(1));
    let crossing = edges.filter(|(from, to)| (from.y <= y) != (to.y <= y));
    let mut coordinates: Vec<f32> = crossing
        .map(|(from, to)| from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x))
        .collect();
    coordinates.sort_by(f32::total_cmp);
    coordinates
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::array;

    #[test]
    fn concave_polygon_excludes_its_notch() {
        let vertices = [(0.5, -9.0), (2.0, 1.5), (3.5, -9.0), (3.5, 2.5), (0.5, 2.5)];
        let polygon = Region::Polygon(vertices.map(|(x, y)| Point::new(x, y)).into());
        let mask = polygon.rasterize((4, 5), PixelMap::IDENTITY).values.mapv(u8::from);
        assert_eq!(
            mask,
            array![[0, 1, 0, 1, 0], [0, 1, 0, 1, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0]]
        );
    }
}
