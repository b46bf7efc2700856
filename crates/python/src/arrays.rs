//! Conversions between the library's types and arrays. Angles in Python are degrees.

use ndarray::{Array2, ArrayView2};
use ridgepair::{
    Complex32, Direction, FileMinutia, Grid, InvalidData, Minutia, Orientation, OrientationField,
    PixelMap, Point, Pose,
};

/// The largest deviation of a pose's matrix from a rotation.
const ROTATION_TOLERANCE: f32 = 1e-2;

pub fn to_minutia_row(FileMinutia { x, y, direction, reliability }: FileMinutia) -> [f32; 4] {
    [x, y, direction, reliability]
}

/// Rows of x, y, direction and reliability, in the image that `pixel_map` maps from.
pub fn to_minutia_rows<'a>(
    minutiae: impl IntoIterator<Item = &'a Minutia>,
    pixel_map: PixelMap,
) -> Array2<f32> {
    let rows = minutiae.into_iter().map(|minutia| FileMinutia::from_minutia(minutia, pixel_map));
    Array2::from(Vec::from_iter(rows.map(to_minutia_row)))
}

/// Parses rows of x, y, direction and, optionally, reliability.
pub fn parse_minutiae(rows: ArrayView2<f32>) -> Result<Vec<Minutia>, InvalidData> {
    InvalidData::ensure(matches!(rows.ncols(), 3 | 4), || {
        format!(
            "minutiae has shape {:?}, expected rows of x, y, direction[, reliability]",
            rows.dim()
        )
    })?;
    let minutiae = rows.rows().into_iter().map(|row| {
        let reliability = row.get(3).copied().unwrap_or(1.0);
        Minutia::new(Point::new(row[0], row[1]), Direction::new(row[2].to_radians()), reliability)
    });
    minutiae.collect()
}

/// The angles of `field` in the image that `pixel_map` maps from, with NaN in the background.
pub fn to_degrees(field: &OrientationField, pixel_map: PixelMap) -> Grid<f32> {
    let to_image = pixel_map.inverse();
    field.map(|&vector| match vector.norm_sqr() {
        0.0 => f32::NAN,
        _ => {
            let tangent = Complex32::cis(Orientation::from_doubled(vector).radians());
            Orientation::new(to_image.apply_to_vector(tangent).arg()).radians().to_degrees()
        }
    })
}

/// Parses one angle for each block, with NaN in the background.
pub fn parse_field(
    degrees: ArrayView2<f32>,
    block_size: usize,
) -> Result<OrientationField, InvalidData> {
    let (radians, mask) = (degrees.mapv(f32::to_radians), degrees.mapv(|angle| !angle.is_nan()));
    OrientationField::from_angles(radians.view(), mask.view(), block_size)
}

/// The 2×3 matrix that maps `(x, y, 1)` as `pose` does.
pub fn to_pose_matrix(pose: Pose) -> Array2<f32> {
    let (Complex32 { re: cos, im: sin }, Point { x, y }) =
        (pose.rotation_vector(), pose.apply(Point::default()));
    Array2::from(vec![[cos, -sin, x], [sin, cos, y]])
}

/// Parses such a matrix, which must be a rotation and a translation.
pub fn parse_pose(matrix: ArrayView2<f32>) -> Result<Pose, InvalidData> {
    InvalidData::ensure(matrix.dim() == (2, 3), || {
        format!("a pose has shape {:?}, expected (2, 3)", matrix.dim())
    })?;
    let rotation = Direction::from_vector(Complex32::new(matrix[[0, 0]], matrix[[1, 0]]));
    let translation = Point::new(matrix[[0, 2]], matrix[[1, 2]]);
    let pose = Pose::from_correspondence(Point::default(), translation, rotation);
    let is_rigid =
        (to_pose_matrix(pose) - matrix).iter().all(|error| error.abs() <= ROTATION_TOLERANCE);
    InvalidData::ensure(is_rigid, || {
        format!("the pose {matrix} is not a rotation and a translation")
    })?;
    Ok(pose)
}
