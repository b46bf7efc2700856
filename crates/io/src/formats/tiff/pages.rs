//! Splits a multi-page TIFF into single-page files, without decompressing it.

use std::borrow::Cow;
use std::collections::HashSet;

use tiff::tags::Tag;

use super::ifd::{Encoding, Entry, Ifd};
use super::{NAME, TRANSPARENCY_MASK};
use crate::{Error, MAX_TIFF_IMAGES};

/// The bits of NewSubfileType that mark a reduced-resolution image or a transparency mask.
const AUXILIARY_SUBFILE_BITS: usize = 0b101;
/// The value of the older SubfileType field for a reduced-resolution image.
const REDUCED_RESOLUTION_SUBFILE: usize = 2;

/// The tags that determine a page's pixels and resolution, in ascending order. Other fields may
/// hold offsets into the original file, or metadata shared by all pages.
const COPIED_TAGS: [u16; 31] = [
    256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 282, 283, 284, 292, 293, 296, 317, 320,
    322, 323, 324, 325, 332, 338, 339, 347, 529, 530, 531, 532,
];
/// The fields that hold the offsets and the byte counts of a page's chunks.
const CHUNK_TAGS: [[Tag; 2]; 2] =
    [[Tag::StripOffsets, Tag::StripByteCounts], [Tag::TileOffsets, Tag::TileByteCounts]];
const LONG_TYPE: u16 = 4;
const LONG8_TYPE: u16 = 16;

/// Pages can share data, so their total size is limited to this multiple of the file's size, plus
/// [`EXPANSION_ALLOWANCE_BYTES`].
const MAX_EXPANSION_FACTOR: usize = 3;
const EXPANSION_ALLOWANCE_BYTES: usize = 1 << 20;

/// Returns one self-contained image for each page of a TIFF file, in file order.
///
/// Thumbnails and masks are not pages. A file whose only page is its first image, and a file of any
/// other format, is returned unchanged. A page with missing or invalid data is still returned, and
/// [`decode`](crate::decode) reports its error.
pub fn split_tiff_pages(bytes: &[u8]) -> Result<Vec<Cow<'_, [u8]>>, Error> {
    let unchanged = || Ok(vec![Cow::Borrowed(bytes)]);
    let Some(encoding) = Encoding::detect(bytes) else { return unchanged() };
    let Some(first_offset) = encoding.read_first_ifd_offset(bytes) else { return unchanged() };
    let page_offsets = find_pages(bytes, encoding, first_offset)?;
    if page_offsets.is_empty() || page_offsets == [first_offset] {
        return unchanged();
    }

    let mut remaining_bytes =
        bytes.len().saturating_mul(MAX_EXPANSION_FACTOR).saturating_add(EXPANSION_ALLOWANCE_BYTES);
    let copy_page = |offset| {
        let page = Ifd::parse(bytes, encoding, offset)
            .ok_or(CopyError::OutOfBounds)
            .and_then(|ifd| write_page(&ifd, &mut remaining_bytes));
        match page {
            Ok(page) => Ok(Cow::Owned(page)),
            // A header without its IFD decodes to `Error::Truncated`.
            Err(CopyError::OutOfBounds) => Ok(Cow::Owned(write_header(bytes, encoding))),
            Err(CopyError::SizeLimit) => Err(Error::unsupported(
                NAME,
                format!("its pages overlap, and total over {MAX_EXPANSION_FACTOR} times its size"),
            )),
        }
    };
    page_offsets.into_iter().map(copy_page).collect()
}

/// Returns the IFD offset of each page. An unreadable IFD counts as the last page.
fn find_pages(bytes: &[u8], encoding: Encoding, mut offset: usize) -> Result<Vec<usize>, Error> {
    let (mut page_offsets, mut visited) = (Vec::new(), HashSet::new());
    while offset != 0 && visited.insert(offset) {
        if visited.len() > MAX_TIFF_IMAGES {
            return Err(Error::unsupported(NAME, format!("it has over {MAX_TIFF_IMAGES} images")));
        }
        let ifd = Ifd::parse(bytes, encoding, offset);
        if !ifd.as_ref().is_some_and(is_auxiliary_image) {
            page_offsets.push(offset);
        }
        offset = ifd.map_or(0, |ifd| ifd.next_offset);
    }
    Ok(page_offsets)
}

fn is_auxiliary_image(ifd: &Ifd) -> bool {
    ifd.entries.is_empty()
        || ifd.read_scalar(Tag::NewSubfileType).unwrap_or(0) & AUXILIARY_SUBFILE_BITS != 0
        || ifd.read_scalar(Tag::SubfileType) == Some(REDUCED_RESOLUTION_SUBFILE)
        || ifd.read_scalar(Tag::PhotometricInterpretation) == Some(TRANSPARENCY_MASK.into())
}

enum CopyError {
    OutOfBounds,
    SizeLimit,
}

/// The signature of `file`, and the offset of an IFD that follows immediately.
fn write_header(file: &[u8], encoding: Encoding) -> Vec<u8> {
    let offset_size = encoding.offset_size();
    [&file[..offset_size], &encoding.encode_unsigned(2 * offset_size, offset_size)].concat()
}

/// Writes the header, the IFD, the values that are not inline, and then the chunks. The size is
/// deducted from `remaining_bytes` before it is allocated.
fn write_page(ifd: &Ifd, remaining_bytes: &mut usize) -> Result<Vec<u8>, CopyError> {
    let Ifd { file, encoding, .. } = *ifd;
    let offset_size = encoding.offset_size();
    let mut reserve = |size: usize| {
        *remaining_bytes = remaining_bytes.checked_sub(size).ok_or(CopyError::SizeLimit)?;
        Ok(())
    };
    let entries: Vec<&Entry> = COPIED_TAGS
        .into_iter()
        .filter_map(|tag| ifd.find_entry(Tag::from_u16_exhaustive(tag)))
        .collect();
    let chunk_fields = CHUNK_TAGS.into_iter().find_map(|[offsets, byte_counts]| {
        ifd.find_entry(offsets).zip(ifd.find_entry(byte_counts))
    });
    let is_chunk_offsets =
        |entry: &Entry| chunk_fields.is_some_and(|(offsets, _)| offsets.tag == entry.tag);

    let mut page = write_header(file, encoding);
    page.extend(encoding.encode_unsigned(entries.len(), encoding.entry_count_size()));
    let entries_start = page.len();
    page.resize(entries_start + entries.len() * encoding.entry_size() + offset_size, 0);
    let mut chunk_offsets_position = 0;
    for (index, entry) in entries.into_iter().enumerate() {
        let values = entry.get_value_bytes(file).ok_or(CopyError::OutOfBounds)?;
        let (field_type, size) = match (is_chunk_offsets(entry), encoding.is_big_tiff) {
            (false, _) => (entry.field_type, values.len()),
            (true, false) => (LONG_TYPE, entry.value_count * offset_size),
            (true, true) => (LONG8_TYPE, entry.value_count * offset_size),
        };
        reserve(size)?;
        let is_inline = size <= offset_size;
        let heap_position = page.len().next_multiple_of(2);
        let encoded_entry = [
            encoding.encode_unsigned(entry.tag.into(), 2),
            encoding.encode_unsigned(field_type.into(), 2),
            encoding.encode_unsigned(entry.value_count, offset_size),
            encoding.encode_unsigned(if is_inline { 0 } else { heap_position }, offset_size),
        ];
        let start = entries_start + index * encoding.entry_size();
        page[start..][..encoding.entry_size()].copy_from_slice(&encoded_entry.concat());
        let position = if is_inline { start + 4 + offset_size } else { heap_position };
        page.resize(page.len().max(position + size), 0);
        if is_chunk_offsets(entry) {
            chunk_offsets_position = position;
        } else {
            page[position..][..size].copy_from_slice(values);
        }
    }

    let Some((offsets, byte_counts)) = chunk_fields else { return Ok(page) };
    for index in 0..offsets.value_count {
        let chunk = get_chunk(ifd, offsets, byte_counts, index).ok_or(CopyError::OutOfBounds)?;
        reserve(chunk.len())?;
        let new_offset = encoding.encode_unsigned(page.len(), offset_size);
        page[chunk_offsets_position + index * offset_size..][..offset_size]
            .copy_from_slice(&new_offset);
        page.extend_from_slice(chunk);
    }
    Ok(page)
}

fn get_chunk<'a>(
    ifd: &Ifd<'a>,
    offsets: &Entry,
    byte_counts: &Entry,
    index: usize,
) -> Option<&'a [u8]> {
    let rest = ifd.file.get(ifd.read_value(offsets, index)?..)?;
    // Some writers overstate the last byte count. That chunk also ends the copy, so the decoder
    // still detects missing data.
    let is_last = index + 1 == offsets.value_count;
    rest.get(..ifd.read_value(byte_counts, index)?).or(is_last.then_some(rest))
}
