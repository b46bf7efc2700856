//! Resolutions, and which of those that files state can be believed.

use std::fmt;
use std::ops::RangeInclusive;

use ridgepair_core::{PPI, snap_to_working};

pub(crate) const PER_INCH: f64 = 1.0;
pub(crate) const PER_CENTIMETRE: f64 = 2.54;
pub(crate) const PER_MILLIMETRE: f64 = 25.4;
pub(crate) const PER_METRE: f64 = 0.0254;

/// Programs and cameras write 72, 96, 150, 180 or 240 when they do not know.
const LOWEST_BELIEVED: f32 = 250.0;
const NOMINAL: [f32; 3] = [300.0, 314.0, 350.0];

/// Pixels per inch, along each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    /// Along a row.
    pub x: f32,
    /// Along a column.
    pub y: f32,
}

/// As `500`, or as `500x1000` if the axes differ.
impl fmt::Display for Resolution {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { x, y } = self;
        if x == y { write!(formatter, "{x}") } else { write!(formatter, "{x}x{y}") }
    }
}

impl Resolution {
    /// The resolutions that an image can be rescaled from.
    pub const USABLE: RangeInclusive<f32> = 100.0..=10_000.0;

    /// The same resolution along both axes.
    pub const fn square(ppi: f32) -> Self {
        Self { x: ppi, y: ppi }
    }

    /// The pixels at 500 ppi that one pixel becomes, along each axis.
    pub fn scale(self) -> [f32; 2] {
        [self.x, self.y].map(|ppi| PPI / snap_to_working(ppi))
    }

    /// Whether cameras and editors write this whatever the true scale. Scanners can mean it, so
    /// only the ridges can tell.
    pub fn is_nominal(self) -> bool {
        NOMINAL.map(Self::square).contains(&self)
    }

    /// What a file states in pixels per `unit`, unless that is a mere default or absurd.
    pub(crate) fn stated(x: f64, y: f64, unit: f64) -> Option<Self> {
        let believe = |density: f64| {
            // Metric units cannot state a whole number of pixels per inch exactly.
            let ppi = snap_to_working((density * unit).round() as f32);
            (LOWEST_BELIEVED..=*Self::USABLE.end()).contains(&ppi).then_some(ppi)
        };
        Some(Self { x: believe(x)?, y: believe(y)? })
    }

    /// From the fields that TIFF and EXIF share, where the unit defaults to the inch.
    pub(crate) fn from_tiff_fields(x: f64, y: f64, unit: Option<u32>) -> Option<Self> {
        match unit {
            None | Some(2) => Self::stated(x, y, PER_INCH),
            Some(3) => Self::stated(x, y, PER_CENTIMETRE),
            Some(_) => None,
        }
    }

    /// From the fields that JFIF and ANSI/NIST-ITL share, where unit 0 means a mere aspect ratio.
    pub(crate) fn from_density_fields(x: f64, y: f64, unit: u32) -> Option<Self> {
        match unit {
            1 => Self::stated(x, y, PER_INCH),
            2 => Self::stated(x, y, PER_CENTIMETRE),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_and_absurd_values_are_unknown() {
        for ppi in [0.0, 1.0, 72.0, 96.0, 150.0, 180.0, 240.0, 65535.0, -500.0, f64::NAN] {
            assert_eq!(Resolution::stated(ppi, ppi, PER_INCH), None, "{ppi}");
            assert_eq!(Resolution::stated(500.0, ppi, PER_INCH), None, "{ppi}");
        }
    }

    #[test]
    fn units_are_converted_and_near_500_is_500() {
        let ppi = |density, unit| Resolution::stated(density, density, unit).unwrap().x;
        assert_eq!(ppi(197.0, PER_CENTIMETRE), 500.0);
        assert_eq!(ppi(19.69, PER_MILLIMETRE), 500.0);
        assert_eq!(ppi(39370.0, PER_METRE), 1000.0);
        assert_eq!(ppi(495.0, PER_INCH), 500.0);
        assert_eq!(ppi(508.0, PER_INCH), 508.0);
    }
}
