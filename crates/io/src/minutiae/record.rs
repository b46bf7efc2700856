//! The records of ISO/IEC 19794-2:2005 and ANSI INCITS 378-2004, which differ only in their
//! length field, a product's identifier and the unit of angle.

use ridgepair_core::{Minutia, Point};

use super::{anticlockwise, to_pixel, to_quality, to_reliability, to_steps};
use crate::cursor::Cursor;
use crate::resolution::PER_CENTIMETRE;
use crate::{Error, Resolution};

pub const SIGNATURE: &[u8] = b"FMR\0";
const VERSION: [u8; 4] = *b" 20\0";
const NAME: &str = "minutia";

/// An ANSI record is at least this long, and says so in two bytes. ISO's four start with less.
const ANSI_HEADER_BYTES: u16 = 26;
/// The two bits above these hold the minutia's type. Ours is 0, for "other".
const PLACE_BITS: u16 = 0x3FFF;
/// ANSI's owner of products whose vendor is not registered, and no product type.
const UNKNOWN_PRODUCT: [u8; 4] = [0x01, 0x03, 0, 0];

#[derive(Clone, Copy, PartialEq)]
pub enum Standard {
    Iso,
    Ansi,
}

impl Standard {
    fn angle_steps(self) -> u16 {
        if self == Self::Iso { 256 } else { 180 }
    }
}

/// An ISO/IEC 19794-2:2005 or ANSI INCITS 378-2004 record.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The width and height of its images.
    pub size: [usize; 2],
    /// Their resolution, if it is believable.
    pub ppi: Option<Resolution>,
    /// The minutiae of each image.
    pub views: Vec<Vec<Minutia>>,
}

impl Record {
    /// Reads a record of either standard. Both start alike, so its length field tells which.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut file = Cursor::new(bytes, NAME);
        if file.take(SIGNATURE.len())? != SIGNATURE {
            return Err(Error::damaged(NAME, "it does not start with FMR"));
        }
        if !matches!(&file.array()?, &VERSION | b"020\0") {
            return Err(Error::unsupported(NAME, "only ISO's of 2005 and ANSI's of 2004 are read"));
        }
        let standard = if file.u16()? < ANSI_HEADER_BYTES { Standard::Iso } else { Standard::Ansi };
        // The rest of ISO's length, or ANSI's product; then the equipment.
        file.take(if standard == Standard::Iso { 4 } else { 6 })?;
        let size = [file.u16()?, file.u16()?].map(usize::from);
        let ppi = Resolution::stated(file.u16()?.into(), file.u16()?.into(), PER_CENTIMETRE);
        let [count, _reserved] = file.array()?;
        let views = (0..count).map(|_| read_view(&mut file, standard)).collect::<Result<_, _>>()?;
        // Writers misstate the length field, and some pad the record to a fixed buffer size.
        if file.rest().iter().any(|&byte| byte != 0) {
            return Err(Error::damaged(NAME, "nonzero bytes follow its last view"));
        }
        Ok(Self { size, ppi, views })
    }
}

fn read_view(file: &mut Cursor, standard: Standard) -> Result<Vec<Minutia>, Error> {
    let [_position, _impression, _quality, count] = file.array()?;
    let minutia = |_| {
        let [x, y] = [file.u16()?, file.u16()?].map(|place| f32::from(place & PLACE_BITS));
        let [steps, quality] = file.array()?.map(f32::from);
        Ok(Minutia {
            position: Point::new(x, y),
            direction: anticlockwise(steps * 360.0 / f32::from(standard.angle_steps())),
            reliability: to_reliability(quality),
        })
    };
    let minutiae = (0..count).map(minutia).collect::<Result<_, Error>>()?;
    let extension_length = file.u16()?;
    file.take(extension_length.into())?;
    Ok(minutiae)
}

pub fn write(
    minutiae: &[Minutia],
    size: [usize; 2],
    ppi: Resolution,
    standard: Standard,
) -> Result<Vec<u8>, Error> {
    if size.iter().any(|&length| length > PLACE_BITS.into()) {
        let cause = format!("a minutia record's image is at most {PLACE_BITS} pixels a side");
        return Err(Error::Minutiae(cause));
    }
    let minutiae = &minutiae[..minutiae.len().min(u8::MAX.into())];
    let [across, down] = [ppi.x, ppi.y].map(|ppi| (f64::from(ppi) / PER_CENTIMETRE).round() as u16);
    let unknown_equipment = 0;
    let header = [unknown_equipment, size[0] as u16, size[1] as u16, across, down];
    let mut body = header.map(u16::to_be_bytes).concat();
    // One view, of an unknown finger. Its quality is that of its minutiae.
    let qualities = minutiae.iter().map(|minutia| usize::from(to_quality(minutia)));
    let quality = qualities.sum::<usize>() / minutiae.len().max(1);
    body.extend([1, 0, 0, 0, quality as u8, minutiae.len() as u8]);
    for minutia in minutiae {
        body.extend(to_pixel(minutia, size).map(|place| (place as u16).to_be_bytes()).concat());
        let angle = to_steps(minutia.direction, standard.angle_steps());
        body.extend([angle as u8, to_quality(minutia)]);
    }
    let no_extensions = [0, 0];
    body.extend(no_extensions);

    let rest = SIGNATURE.len() + VERSION.len() + body.len();
    let length = match standard {
        Standard::Iso => (rest as u32 + 4).to_be_bytes().to_vec(),
        Standard::Ansi => [&(rest as u16 + 6).to_be_bytes()[..], &UNKNOWN_PRODUCT].concat(),
    };
    Ok([SIGNATURE, &VERSION, &length, &body].concat())
}
