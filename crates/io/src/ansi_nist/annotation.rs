//! An examiner's markup in a Type-9 record, converted to the pixels of its image.

use ridgepair_core::{Direction, Minutia, Point};

use super::records::{Fields, parse_number};
use crate::Resolution;
use crate::minutiae::anticlockwise;

const LEGACY_MINUTIAE: u32 = 12;
const IAFIS_MINUTIAE: u32 = 23;
const M1_SCALE_UNITS: u32 = 130;
const M1_HORIZONTAL_SCALE: u32 = 131;
const M1_VERTICAL_SCALE: u32 = 132;
const M1_MINUTIAE: u32 = 137;
const EFS_REGION: u32 = 300;
const EFS_ORIENTATION: u32 = 301;
const EFS_TONAL_REVERSAL: u32 = 314;
const EFS_LATERAL_REVERSAL: u32 = 315;
const EFS_MINUTIAE: u32 = 331;

/// Every block but M1 measures in hundredths of a millimetre.
const UNITS_PER_INCH: f32 = 2540.0;
/// In degrees, for an orientation that states none.
const DEFAULT_UNCERTAINTY: u16 = 15;

/// What a Type-9 record says of an image. Coordinates are that image's own pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotation {
    /// The corners of the region of interest.
    pub region: Option<Vec<Point>>,
    /// The rotation that makes the finger upright, and its uncertainty in radians.
    pub orientation: Option<(Direction, f32)>,
    /// Whether the ridges are lighter than the valleys throughout.
    pub light_ridges: bool,
    /// Whether left and right are swapped.
    pub mirrored: Mirrored,
    /// The marked minutiae.
    pub minutiae: Vec<Minutia>,
}

/// Whether an image is laterally reversed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mirrored {
    /// It is not.
    #[default]
    No,
    /// It is known to be.
    Yes,
    /// It may be, as a latent on clear tape may.
    Unknown,
}

/// The image that markup is converted for.
#[derive(Clone, Copy)]
pub struct ImageGeometry {
    pub height: u32,
    pub ppi: Resolution,
    /// Whether `ppi` is the image record's own. If not, M1 coordinates are the image's pixels.
    pub is_ppi_in_record: bool,
}

/// Parses the first block that has minutiae. The error is the reason to skip the record.
pub fn parse(fields: &Fields, image: ImageGeometry) -> Result<Annotation, String> {
    let reader = Reader { fields, image };
    let mut annotation = reader.parse_efs()?;
    if annotation.minutiae.is_empty() {
        annotation.minutiae = reader.parse_m1()?;
    }
    if annotation.minutiae.is_empty() {
        annotation.minutiae = reader.parse_legacy()?;
    }
    Ok(annotation)
}

struct Reader<'a> {
    fields: &'a Fields<'a>,
    image: ImageGeometry,
}

impl Reader<'_> {
    /// Parses the items of each subfield. An absent field has no subfields.
    fn parse_all<T>(
        &self,
        field: u32,
        parse: impl Fn(&[&[u8]]) -> Option<T>,
    ) -> Result<Vec<T>, String> {
        let subfields = self.fields.subfields(field).map(Vec::from_iter);
        let parsed = subfields.filter(|items| items != &[b""]).map(|items| parse(&items));
        parsed.collect::<Option<_>>().ok_or_else(|| format!("its field 9.{field:03} is malformed"))
    }

    fn parse_first<T>(
        &self,
        field: u32,
        parse: impl Fn(&[&[u8]]) -> Option<T>,
    ) -> Result<Option<T>, String> {
        Ok(self.parse_all(field, parse)?.into_iter().next())
    }

    fn to_pixel(&self, x: f32, y: f32) -> Point {
        Point::new(x * self.image.ppi.x / UNITS_PER_INCH, y * self.image.ppi.y / UNITS_PER_INCH)
    }

    /// The extended feature set, whose coordinates count from the top left corner of its region.
    fn parse_efs(&self) -> Result<Annotation, String> {
        let region = self.parse_first(EFS_REGION, parse_region)?;
        let [left, top] = region.as_ref().map_or([0.0; 2], |region| region.offset);
        let to_position = |[x, y]: [f32; 2]| self.to_pixel(left + x, top + y);
        let orientation = self.parse_first(EFS_ORIENTATION, |items| {
            let uncertainty = get_item(items, 1).map_or(Some(DEFAULT_UNCERTAINTY), parse_number)?;
            let tilt = anticlockwise(parse_integer(items, 0)?);
            Some((-tilt, f32::from(uncertainty).to_radians()))
        })?;
        let mirrored = self.parse_first(EFS_LATERAL_REVERSAL, |items| match items {
            [b"L"] => Some(Mirrored::Yes),
            [b"U"] => Some(Mirrored::Unknown),
            _ => None,
        })?;
        let minutiae = self.parse_all(EFS_MINUTIAE, |items| {
            let position = to_position([parse_integer(items, 0)?, parse_integer(items, 1)?]);
            Some(create_minutia(position, anticlockwise(parse_integer(items, 2)?)))
        })?;
        Ok(Annotation {
            region: region.map(|region| region.corners.into_iter().map(to_position).collect()),
            orientation,
            light_ridges: self.fields.get(EFS_TONAL_REVERSAL) == Some(b"N"),
            mirrored: mirrored.unwrap_or_default(),
            minutiae,
        })
    }

    /// Pixels at the block's own resolution, and angles in steps of two degrees.
    fn parse_m1(&self) -> Result<Vec<Minutia>, String> {
        let ImageGeometry { ppi, is_ppi_in_record, .. } = self.image;
        let block_ppi =
            self.fields.parse_resolution(M1_SCALE_UNITS, M1_HORIZONTAL_SCALE, M1_VERTICAL_SCALE);
        let block_ppi = block_ppi.filter(|_| is_ppi_in_record).unwrap_or(ppi);
        self.parse_all(M1_MINUTIAE, |items| {
            let x = parse_integer(items, 1)? * ppi.x / block_ppi.x;
            let y = parse_integer(items, 2)? * ppi.y / block_ppi.y;
            Some(create_minutia(Point::new(x, y), anticlockwise(2.0 * parse_integer(items, 3)?)))
        })
    }

    /// The standard's old block counts rows from the bottom, and its minutiae point the other way.
    /// The FBI's has the same layout, and neither of those conventions.
    fn parse_legacy(&self) -> Result<Vec<Minutia>, String> {
        let parse_packed = |items: &[&[u8]]| {
            let (coordinates, angle) = items.get(1)?.split_last_chunk::<3>()?;
            let (x, y) = matches!(coordinates.len(), 8 | 10)
                .then(|| coordinates.split_at(coordinates.len() / 2))?;
            let parts = [x, y, angle];
            let position = self.to_pixel(parse_integer(&parts, 0)?, parse_integer(&parts, 1)?);
            Some(create_minutia(position, anticlockwise(parse_integer(&parts, 2)?)))
        };
        let standard = self.parse_all(LEGACY_MINUTIAE, parse_packed)?;
        if standard.is_empty() {
            return self.parse_all(IAFIS_MINUTIAE, parse_packed);
        }
        let flip_vertically = |Minutia { position: Point { x, y }, direction, .. }| {
            create_minutia(Point::new(x, self.image.height as f32 - y), direction.reversed())
        };
        Ok(standard.into_iter().map(flip_vertically).collect())
    }
}

struct Region {
    offset: [f32; 2],
    corners: Vec<[f32; 2]>,
}

/// A width and a height; then, optionally, two offsets and a polygon such as `0,0-9,0-0,9`.
fn parse_region(items: &[&[u8]]) -> Option<Region> {
    let (width, height) = (parse_integer(items, 0)?, parse_integer(items, 1)?);
    let offset = |index| get_item(items, index).map_or(Some(0.0), |_| parse_integer(items, index));
    let parse_vertex = |text: &[u8]| {
        let parts: Vec<_> = text.split(|&byte| byte == b',').collect();
        Some([parse_integer(&parts, 0)?, parse_integer(&parts, 1)?])
    };
    let corners = match get_item(items, 4) {
        Some(polygon) => {
            polygon.split(|&byte| byte == b'-').map(parse_vertex).collect::<Option<_>>()?
        }
        None => vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]],
    };
    Some(Region { offset: [offset(2)?, offset(3)?], corners })
}

fn get_item<'a>(items: &[&'a [u8]], index: usize) -> Option<&'a [u8]> {
    items.get(index).copied().filter(|item| !item.is_empty())
}

fn parse_integer(items: &[&[u8]], index: usize) -> Option<f32> {
    parse_number::<i32>(items.get(index)?).map(|value| value as f32)
}

fn create_minutia(position: Point, direction: Direction) -> Minutia {
    Minutia { position, direction, reliability: 1.0 }
}
