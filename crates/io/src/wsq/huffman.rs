//! WSQ's entropy coding: Huffman codes for bin indices and for runs of zeros.

use super::damaged;
use crate::Error;

/// Codes up to this long are found by one look-up.
const LOOKUP_BITS: u32 = 9;

/// A Huffman table as the file gives it.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// How many codes there are of each length from 1 to 16.
    pub counts: [u8; 16],
    /// Their symbols, shortest code first.
    pub symbols: &'a [u8],
}

pub struct Block<'a> {
    pub table: Table<'a>,
    /// The coded bytes, split at restart markers.
    pub intervals: Vec<&'a [u8]>,
}

/// The coefficient counts that the frame header and the quantization table imply.
pub struct Layout {
    /// For each subband that is reconstructed, the index after its last coefficient.
    pub subband_ends: Vec<usize>,
    /// The count including subbands 60 to 63, which a file may code but no decoder uses.
    pub max_count: usize,
}

/// Decodes the bin indices of the subbands in `layout.subband_ends`.
pub fn decode(blocks: &[Block], layout: &Layout) -> Result<Vec<i32>, Error> {
    let expected_count = layout.subband_ends.last().copied().unwrap_or(0);
    let mut bins = Vec::new();
    let mut last_block_start = 0;
    for block in blocks {
        let code = Code::new(block.table);
        last_block_start = bins.len();
        for interval in &block.intervals {
            let mut bits = BitReader { bytes: interval, buffer: 0, available: 0 };
            while bins.len() < expected_count || !bits.is_at_final_padding() {
                let Some(symbol) = code.read_symbol(&mut bits)? else { break };
                // NBIS checks before it stores, so it tolerates one surplus nonzero coefficient.
                if bins.len() > layout.max_count {
                    return Err(overflow_error());
                }
                decode_symbol(symbol, &mut bits, &mut bins, layout.max_count)?;
            }
        }
    }
    // Omitted trailing coefficients are zero. A deficit that misaligns the subbands is corruption:
    // NBIS does not check for it, and reconstructs uninitialised memory.
    let is_aligned = |index| index > 0 && layout.subband_ends.contains(&index);
    if bins.len() < expected_count && !is_aligned(last_block_start) && !is_aligned(bins.len()) {
        return Err(damaged("it has too few coefficients for its size"));
    }
    bins.resize(expected_count, 0);
    Ok(bins)
}

fn overflow_error() -> Error {
    damaged("it has too many coefficients for its size")
}

#[inline]
fn decode_symbol(
    symbol: u8,
    bits: &mut BitReader,
    bins: &mut Vec<i32>,
    max_count: usize,
) -> Result<(), Error> {
    let mut append_zeros = |run_length: i32| {
        let length = bins.len() + run_length as usize;
        if length > max_count {
            return Err(overflow_error());
        }
        bins.resize(length, 0);
        Ok(())
    };
    let bin = match symbol {
        1..=100 => return append_zeros(symbol.into()),
        101 => bits.take(8)?,
        102 => -bits.take(8)?,
        103 => bits.take(16)?,
        104 => -bits.take(16)?,
        105 => return append_zeros(bits.take(8)?),
        106 => return append_zeros(bits.take(16)?),
        107..=254 => i32::from(symbol) - 180,
        0 | 255 => return Err(damaged("a symbol is invalid")),
    };
    bins.push(bin);
    Ok(())
}

/// A canonical code. Unlike JPEG's it may use the all-ones word, as NIST's reference files do.
struct Code<'a> {
    table: Table<'a>,
    /// Symbol and length, by the next [`LOOKUP_BITS`]. A length of 0 means a longer code.
    lookup: [(u8, u8); 1 << LOOKUP_BITS],
}

impl<'a> Code<'a> {
    /// The excess codes of an oversubscribed table are unreachable, as in NBIS.
    fn new(table: Table<'a>) -> Self {
        let lengths = (1..=16u8).zip(table.counts);
        let mut lookup = [(0, 0); 1 << LOOKUP_BITS];
        let mut start = 0;
        let short_codes = lengths
            .take(LOOKUP_BITS as usize)
            .flat_map(|(bits, count)| std::iter::repeat_n(bits, count.into()));
        for (bits, &symbol) in short_codes.zip(table.symbols) {
            let end = (start + (lookup.len() >> bits)).min(lookup.len());
            lookup[start..end].fill((symbol, bits));
            start = end;
        }
        Self { table, lookup }
    }

    /// Reads one symbol, or returns `None` if the remaining bits are padding: too few to complete
    /// a code, or all ones.
    #[inline]
    fn read_symbol(&self, bits: &mut BitReader) -> Result<Option<u8>, Error> {
        match self.find(bits.peek()) {
            Some((symbol, length)) if length <= bits.available => {
                bits.take(length)?;
                Ok(Some(symbol))
            }
            _ if bits.available <= 16 && bits.bytes.is_empty() || bits.has_only_ones() => Ok(None),
            _ => Err(damaged("a code is invalid")),
        }
    }

    /// The symbol whose code starts `window`, and that code's length.
    #[inline]
    fn find(&self, window: u16) -> Option<(u8, u32)> {
        match self.lookup[usize::from(window >> (16 - LOOKUP_BITS))] {
            (_, 0) => self.find_long(window),
            (symbol, length) => Some((symbol, length.into())),
        }
    }

    fn find_long(&self, window: u16) -> Option<(u8, u32)> {
        let (mut first_code, mut first_symbol) = (0, 0);
        for (length, count) in (1..=16).zip(self.table.counts.map(usize::from)) {
            let rank = usize::from(window >> (16 - length)).checked_sub(first_code)?;
            if rank < count {
                return Some((*self.table.symbols.get(first_symbol + rank)?, length));
            }
            first_code = (first_code + count) << 1;
            first_symbol += count;
        }
        None
    }
}

/// Coded bytes as bits, without the zero that is stuffed after each 0xFF.
struct BitReader<'a> {
    bytes: &'a [u8],
    /// The next bits, from the top down.
    buffer: u64,
    available: u32,
}

impl BitReader<'_> {
    /// The next 16 bits, with zeros past the end.
    #[inline]
    fn peek(&mut self) -> u16 {
        if self.available < 16 {
            while self.available <= 56
                && let Some(&byte) = self.bytes.split_off_first()
            {
                self.buffer |= u64::from(byte) << (56 - self.available);
                self.available += 8;
                if byte == 0xFF {
                    self.bytes.split_off_first();
                }
            }
        }
        (self.buffer >> 48) as u16
    }

    /// Takes from 1 to 16 bits.
    #[inline]
    fn take(&mut self, count: u32) -> Result<i32, Error> {
        let value = self.peek() >> (16 - count);
        let available = self.available.checked_sub(count);
        self.available = available.ok_or_else(|| damaged("a block ends inside a code"))?;
        self.buffer <<= count;
        Ok(value.into())
    }

    /// Whether every remaining bit is 1.
    fn has_only_ones(&self) -> bool {
        self.buffer.leading_ones() >= self.available
            && self.bytes.chunks(2).all(|pair| pair == [0xFF, 0])
    }

    /// Whether the remaining bits are padding, given that every coefficient has been decoded.
    fn is_at_final_padding(&self) -> bool {
        self.available < 8 && self.bytes.is_empty() || self.has_only_ones()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The codes 0, 10, 110 and so on to eleven ones: the last two are long, and none is spare.
    const TABLE: Table = Table {
        counts: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0, 0, 0, 0, 0],
        symbols: &[181, 3, 102, 103, 105, 110, 111, 112, 113, 114, 115, 179],
    };

    fn decode_intervals(intervals: &[&[u8]], count: usize) -> Result<Vec<i32>, Error> {
        let layout = Layout { subband_ends: vec![count], max_count: count };
        decode(&[Block { table: TABLE, intervals: intervals.to_vec() }], &layout)
    }

    #[test]
    fn values_runs_and_escapes_are_read() {
        // 0 | 10 | 110 11001000 | padding
        assert_eq!(
            decode_intervals(&[&[0b0101_1011, 0b0010_0011]], 5).unwrap(),
            [1, 0, 0, 0, -200]
        );
    }

    #[test]
    fn the_all_ones_code_is_accepted_and_stuffing_is_dropped() {
        assert_eq!(decode_intervals(&[&[0xFF, 0, 0b1110_1111]], 2).unwrap(), [-1, 1]);
    }

    #[test]
    fn a_restart_skips_the_padding() {
        assert_eq!(decode_intervals(&[&[0b0111_1111], &[0b1011_1111]], 4).unwrap(), [1, 0, 0, 0]);
    }

    #[test]
    fn a_wrong_count_is_an_error() {
        assert!(
            decode_intervals(&[&[0b1011_1111]], 2).unwrap_err().to_string().contains("too many")
        );
        assert!(decode_intervals(&[&[0, 0]], 2).unwrap_err().to_string().contains("too many"));
        assert!(
            decode_intervals(&[&[0b1011_1111]], 4).unwrap_err().to_string().contains("too few")
        );
    }
}
