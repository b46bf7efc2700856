//! A walk over a JPEG's markers. The decoder would fill the rest of a truncated file with grey.

use std::ops::Range;

use crate::cursor::Cursor;
use crate::{Error, Resolution};

pub const NAME: &str = "JPEG";

const FIRST_RESTART: u8 = 0xD0;
const START_OF_IMAGE: u8 = 0xD8;
const END_OF_IMAGE: u8 = 0xD9;
const APPLICATION_0: u8 = 0xE0;
pub const APPLICATION_1: u8 = 0xE1;

/// Checks that the end-of-image marker is present, and returns the JFIF resolution.
pub fn check_complete(bytes: &[u8]) -> Result<Option<Resolution>, Error> {
    let mut ppi = None;
    visit_segments(bytes, |marker, range| {
        if marker == APPLICATION_0 && ppi.is_none() {
            ppi = parse_jfif_resolution(Cursor::new(&bytes[range], NAME));
        }
    })?;
    Ok(ppi)
}

/// Calls `visit` with the marker and the content's byte range of each segment.
pub fn visit_segments(bytes: &[u8], mut visit: impl FnMut(u8, Range<usize>)) -> Result<(), Error> {
    let mut file = Cursor::new(bytes, NAME);
    loop {
        file.until_marker()?;
        match file.marker()? {
            END_OF_IMAGE => return Ok(()),
            0 | 1 | FIRST_RESTART..=START_OF_IMAGE => {}
            // The content is not scanned, since a thumbnail in it has its own end marker.
            marker => {
                let length = file.segment()?.rest().len();
                let end = bytes.len() - file.rest().len();
                visit(marker, end - length..end);
            }
        }
    }
}

fn parse_jfif_resolution(mut segment: Cursor) -> Option<Resolution> {
    let [b'J', b'F', b'I', b'F', 0, _major, _minor, unit] = segment.array().ok()? else {
        return None;
    };
    let (x, y) = (segment.u16().ok()?, segment.u16().ok()?);
    Resolution::from_density_fields(x.into(), y.into(), unit.into())
}
