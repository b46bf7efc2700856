//! The marker segments of a WSQ file.

use super::filter_bank::FilterBank;
use super::huffman::{Block, Table};
use super::subbands::{Quantizer, SUBBANDS};
use super::{NAME, SIGNATURE, damaged};
use crate::cursor::Cursor;
use crate::limits::check_pixels;
use crate::resolution::PER_INCH;
use crate::{Error, Resolution};

const END_OF_IMAGE: u8 = 0xA1;
const FRAME: u8 = 0xA2;
const BLOCK: u8 = 0xA3;
const TRANSFORM_TABLE: u8 = 0xA4;
const QUANTIZATION_TABLE: u8 = 0xA5;
const HUFFMAN_TABLES: u8 = 0xA6;
const RESTART_INTERVAL: u8 = 0xA7;
const COMMENT: u8 = 0xA8;
const FIRST_RESTART: u8 = 0xB0;
const LAST_RESTART: u8 = 0xB7;

pub struct File<'a> {
    pub frame: Frame,
    pub filters: FilterBank,
    pub quantizers: [Quantizer; SUBBANDS],
    pub blocks: Vec<Block<'a>>,
    pub ppi: Option<Resolution>,
}

/// The image's size, and how its grey levels were normalised.
pub struct Frame {
    pub width: usize,
    pub height: usize,
    pub mean: f32,
    pub scale: f32,
}

pub fn parse(bytes: &[u8]) -> Result<File<'_>, Error> {
    let mut file = Cursor::new(bytes, NAME);
    file.take(SIGNATURE.len())?;
    let (mut frame, mut filters, mut quantizers, mut ppi) = (None, None, None, None);
    let mut tables = [None; 8];
    let mut blocks: Vec<Block> = Vec::new();
    loop {
        match file.marker()? {
            END_OF_IMAGE => break,
            FRAME => frame = Some(read_fixed_segment(&mut file, read_frame)?),
            TRANSFORM_TABLE => filters = Some(read_fixed_segment(&mut file, read_filters)?),
            QUANTIZATION_TABLE => {
                quantizers = Some(read_fixed_segment(&mut file, read_quantizers)?)
            }
            HUFFMAN_TABLES => read_huffman_tables(file.segment()?, &mut tables)?,
            COMMENT => ppi = ppi.or(parse_comment_resolution(file.segment()?.rest())),
            RESTART_INTERVAL => _ = file.segment()?,
            BLOCK => {
                let [_length_high, _length_low, table_index] = file.array()?;
                let table = tables.get(usize::from(table_index)).copied().flatten();
                let table = table.ok_or_else(|| damaged("a block has no Huffman table"))?;
                blocks.push(Block { table, intervals: vec![file.until_marker()?] });
            }
            FIRST_RESTART..=LAST_RESTART => {
                let block = blocks.last_mut().ok_or_else(|| damaged("a restart has no block"))?;
                block.intervals.push(file.until_marker()?);
            }
            _ => return Err(damaged("it has an unknown marker")),
        }
    }
    Ok(File {
        frame: frame.ok_or_else(|| damaged("it has no frame header"))?,
        filters: filters.ok_or_else(|| damaged("it has no transform table"))?,
        quantizers: quantizers.ok_or_else(|| damaged("it has no quantization table"))?,
        blocks,
        ppi,
    })
}

/// Reads a segment whose content determines its length. NBIS ignores the length field of such a
/// segment, so that field is used only if no marker follows the content.
fn read_fixed_segment<T>(
    file: &mut Cursor,
    read_content: fn(&mut Cursor) -> Result<T, Error>,
) -> Result<T, Error> {
    let segment_start = *file;
    let _length = file.u16()?;
    let content = read_content(file)?;
    if !matches!(file.rest(), [0xFF, END_OF_IMAGE..=COMMENT, ..]) {
        *file = segment_start;
        file.segment()?;
    }
    Ok(content)
}

fn read_frame(segment: &mut Cursor) -> Result<Frame, Error> {
    let [_black, _white] = segment.array()?;
    let (height, width) = (segment.u16()?.into(), segment.u16()?.into());
    check_pixels(width, height)?;
    let (mean, scale) = (read_decimal(segment)?, read_decimal(segment)?);
    let _encoder_and_software = segment.take(3)?;
    Ok(Frame { width, height, mean, scale })
}

fn read_filters(segment: &mut Cursor) -> Result<FilterBank, Error> {
    let [low_length, high_length] = segment.array()?;
    // Filters of mixed parity cannot form an invertible symmetric transform.
    if low_length == 0 || high_length == 0 || low_length % 2 != high_length % 2 {
        return Err(damaged("its filters have impossible lengths"));
    }
    let mut right_half = |length: u8| -> Result<Vec<f32>, Error> {
        (0..length.div_ceil(2))
            .map(|_| {
                let [sign, exponent] = segment.array()?;
                let magnitude = divide_by_power_of_ten(segment.u32()? as f32, exponent);
                Ok(if sign == 0 { magnitude } else { -magnitude })
            })
            .collect()
    };
    let (low, high) = (right_half(low_length)?, right_half(high_length)?);
    Ok(FilterBank::from_analysis(&low, &high, low_length % 2 == 1))
}

fn read_quantizers(segment: &mut Cursor) -> Result<[Quantizer; SUBBANDS], Error> {
    let centre = read_decimal(segment)?;
    let mut quantizers = [Quantizer { centre, bin_width: 0.0, zero_bin_width: 0.0 }; SUBBANDS];
    for quantizer in &mut quantizers {
        quantizer.bin_width = read_decimal(segment)?;
        quantizer.zero_bin_width = read_decimal(segment)?;
    }
    Ok(quantizers)
}

fn read_huffman_tables<'a>(
    mut segment: Cursor<'a>,
    tables: &mut [Option<Table<'a>>],
) -> Result<(), Error> {
    while !segment.rest().is_empty() {
        let slot = tables.get_mut(usize::from(segment.u8()?));
        let slot = slot.ok_or_else(|| damaged("a Huffman table has an impossible number"))?;
        let counts: [u8; 16] = segment.array()?;
        let symbols = segment.take(counts.iter().map(|&count| usize::from(count)).sum())?;
        *slot = Some(Table { counts, symbols });
    }
    Ok(())
}

/// NIST's comment holds a name and a value on each line.
fn parse_comment_resolution(comment: &[u8]) -> Option<Resolution> {
    let text = String::from_utf8_lossy(comment.strip_prefix(b"NIST_COM")?);
    let value = text.split(['\n', '\0']).find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|&name| name == "PPI").and(words.next())
    })?;
    let ppi = value.trim_end_matches(char::is_alphabetic).parse().ok()?;
    Resolution::stated(ppi, ppi, PER_INCH)
}

fn read_decimal(segment: &mut Cursor) -> Result<f32, Error> {
    let exponent = segment.u8()?;
    Ok(divide_by_power_of_ten(segment.u16()?.into(), exponent))
}

/// One division at a time, which rounds as NIST's decoder does.
fn divide_by_power_of_ten(digits: f32, exponent: u8) -> f32 {
    (0..exponent).fold(digits, |value, _| value / 10.0)
}
