//! TIFF's image file directories (IFDs), at the byte level.
//!
//! The `tiff` crate validates an image before it follows the link to the next IFD, and does not
//! expose the offsets of fields, so it can neither skip an invalid page nor edit a field.

use tiff::tags::Tag;

/// Far more than any writer produces. It bounds the time spent on overlapping IFDs.
const MAX_ENTRY_COUNT: usize = 4096;

/// The byte order and the offset width of a file.
#[derive(Clone, Copy)]
pub struct Encoding {
    is_little_endian: bool,
    pub is_big_tiff: bool,
}

impl Encoding {
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        let is_big_tiff = super::is_big_tiff(bytes);
        (is_big_tiff || bytes.starts_with(b"II*\0") || bytes.starts_with(b"MM\0*"))
            .then(|| Self { is_little_endian: bytes.starts_with(b"II"), is_big_tiff })
    }

    /// The size of an offset, of an entry's value count, and of an inline value. It is also the
    /// position of the first IFD's offset in the header.
    pub fn offset_size(self) -> usize {
        if self.is_big_tiff { 8 } else { 4 }
    }

    pub fn entry_count_size(self) -> usize {
        if self.is_big_tiff { 8 } else { 2 }
    }

    pub fn entry_size(self) -> usize {
        4 + 2 * self.offset_size()
    }

    /// Reads an unsigned integer of `size` bytes, saturating at `usize::MAX`.
    pub fn read_unsigned(self, bytes: &[u8], offset: usize, size: usize) -> Option<usize> {
        let digits = bytes.get(offset..)?.get(..size)?.iter();
        let append = |value: u64, &digit: &u8| value << 8 | u64::from(digit);
        let value =
            if self.is_little_endian { digits.rfold(0, append) } else { digits.fold(0, append) };
        Some(value.try_into().unwrap_or(usize::MAX))
    }

    pub fn encode_unsigned(self, value: usize, size: usize) -> Vec<u8> {
        let mut digits = (value as u64).to_le_bytes()[..size].to_vec();
        if !self.is_little_endian {
            digits.reverse();
        }
        digits
    }

    pub fn read_first_ifd_offset(self, bytes: &[u8]) -> Option<usize> {
        self.read_unsigned(bytes, self.offset_size(), self.offset_size())
    }
}

/// One field of an IFD.
pub struct Entry {
    pub tag: u16,
    pub field_type: u16,
    pub value_count: usize,
    value_size: usize,
    /// The position of the values in the file, whether or not they are inline.
    value_offset: usize,
}

impl Entry {
    /// Returns `None` if the values extend past the end of `file`.
    pub fn get_value_bytes<'a>(&self, file: &'a [u8]) -> Option<&'a [u8]> {
        file.get(self.value_offset..)?.get(..self.value_count.checked_mul(self.value_size)?)
    }
}

pub struct Ifd<'a> {
    pub file: &'a [u8],
    pub encoding: Encoding,
    pub entries: Vec<Entry>,
    /// 0 after the last IFD.
    pub next_offset: usize,
}

impl<'a> Ifd<'a> {
    /// Returns `None` if the entries extend past the end of `file`, or are implausibly many.
    pub fn parse(file: &'a [u8], encoding: Encoding, offset: usize) -> Option<Self> {
        let read = |offset, size| encoding.read_unsigned(file, offset, size);
        let offset_size = encoding.offset_size();
        let entry_count = read(offset, encoding.entry_count_size())?;
        if entry_count > MAX_ENTRY_COUNT {
            return None;
        }
        let locate = |index| offset + encoding.entry_count_size() + index * encoding.entry_size();
        let parse_entry = |start: usize| {
            let (tag, field_type) = (read(start, 2)? as u16, read(start + 2, 2)? as u16);
            let value_count = read(start + 4, offset_size)?;
            let value_size = get_type_size(field_type);
            let inline_offset = start + 4 + offset_size;
            let pointer = read(inline_offset, offset_size)?;
            let is_inline = value_count.saturating_mul(value_size) <= offset_size;
            let value_offset = if is_inline { inline_offset } else { pointer };
            Some(Entry { tag, field_type, value_count, value_size, value_offset })
        };
        let entries = (0..entry_count).map(locate).map(parse_entry).collect::<Option<_>>()?;
        let next_offset = read(locate(entry_count), offset_size).unwrap_or(0);
        Some(Self { file, encoding, entries, next_offset })
    }

    /// Of duplicate entries the last is used, as in the `tiff` crate.
    pub fn find_entry(&self, tag: Tag) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.tag == tag.to_u16())
    }

    /// Reads the value at `index` of an integer field.
    pub fn read_value(&self, entry: &Entry, index: usize) -> Option<usize> {
        let values = entry.get_value_bytes(self.file)?;
        self.encoding.read_unsigned(values, index * entry.value_size, entry.value_size)
    }

    pub fn read_scalar(&self, tag: Tag) -> Option<usize> {
        self.read_value(self.find_entry(tag)?, 0)
    }
}

/// The size of one value in bytes. An unknown type is treated as bytes.
fn get_type_size(field_type: u16) -> usize {
    match field_type {
        3 | 8 => 2,
        4 | 9 | 11 | 13 => 4,
        5 | 10 | 12 | 16..=18 => 8,
        _ => 1,
    }
}

/// Overwrites an integer field of the first IFD. Returns `None` if there is no such field.
pub fn overwrite_field(file: &mut [u8], tag: Tag, value: u16) -> Option<()> {
    let encoding = Encoding::detect(file)?;
    let ifd = Ifd::parse(file, encoding, encoding.read_first_ifd_offset(file)?)?;
    let entry = ifd.find_entry(tag).filter(|entry| entry.value_count > 0)?;
    let (offset, size) = (entry.value_offset, entry.value_size);
    let encoded = encoding.encode_unsigned(value.into(), size);
    file.get_mut(offset..)?.get_mut(..size)?.copy_from_slice(&encoded);
    Some(())
}
