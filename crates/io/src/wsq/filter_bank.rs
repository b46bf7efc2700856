//! Two-channel wavelet synthesis with symmetric extension, for filters of odd or even length.
//!
//! Output `n` is the sum over both channels, and over `k`, of `band[k] · filter[n − 2k]`. The inner
//! loops all scale one slice and add it to another, so that they vectorise.

const LOWPASS: usize = 0;
const HIGHPASS: usize = 1;

pub struct FilterBank {
    /// For even outputs and for odd ones.
    taps: [Vec<Tap>; 2],
    has_odd_lengths: bool,
}

/// Output `n` gains `weight` times sample `n / 2 + offset` of `channel`.
struct Tap {
    channel: usize,
    offset: isize,
    weight: f32,
}

impl FilterBank {
    /// From the right halves of the analysis filters, centre first, as the file gives them.
    pub fn from_analysis(low: &[f32], high: &[f32], has_odd_lengths: bool) -> Self {
        let mut taps = [Vec::new(), Vec::new()];
        // Each synthesis filter is the other channel's analysis filter with alternating signs.
        for (channel, half) in [(LOWPASS, high), (HIGHPASS, low)] {
            let right = half.iter().zip([1.0, -1.0].iter().cycle()).map(|(tap, sign)| tap * sign);
            let right: Vec<f32> = right.collect();
            let left = right.iter().rev().copied();
            let reach = right.len() as isize - 1;
            let (first, filter): (isize, Vec<f32>) = match (has_odd_lengths, channel) {
                (true, _) => (channel as isize - reach, left.chain(right[1..].to_vec()).collect()),
                (false, LOWPASS) => (-reach, left.chain(right.iter().copied()).collect()),
                (false, _) => (-reach, left.chain(right.iter().map(|tap| -tap)).collect()),
            };
            for (position, weight) in (first..).zip(filter) {
                let offset = -position.div_euclid(2);
                taps[position.rem_euclid(2) as usize].push(Tap { channel, offset, weight });
            }
        }
        Self { taps, has_odd_lengths }
    }

    /// Joins lowpass and highpass rows into an image of this size.
    pub fn join_vertically(&self, bands: [&[f32]; 2], width: usize, height: usize) -> Vec<f32> {
        let mut image = vec![0.0; width * height];
        for (y, row) in image.chunks_exact_mut(width.max(1)).enumerate() {
            for tap in &self.taps[y % 2] {
                let index = (y / 2) as isize + tap.offset;
                if let Some((source, sign)) = self.reflect(tap.channel, index, height) {
                    add_scaled(row, &bands[tap.channel][source * width..], sign * tap.weight);
                }
            }
        }
        image
    }

    /// Joins lowpass and highpass columns into an image of this size.
    pub fn join_horizontally(&self, bands: [&[f32]; 2], width: usize, height: usize) -> Vec<f32> {
        let max_offset = self.taps.iter().flatten().map(|tap| tap.offset.unsigned_abs()).max();
        let margin = max_offset.unwrap_or(0) + 1;
        let band_widths = [width.div_ceil(2), width / 2];
        let extended_width = band_widths[LOWPASS] + 2 * margin;
        let margins = [LOWPASS, HIGHPASS].map(|channel| {
            let slots = (0..margin).chain(margin + band_widths[channel]..extended_width);
            let source = |slot| self.reflect(channel, slot as isize - margin as isize, width);
            slots.filter_map(|slot| Some((slot, source(slot)?))).collect::<Vec<_>>()
        });
        let mut extended = [LOWPASS, HIGHPASS].map(|_| vec![0.0; extended_width]);
        let mut phases = band_widths.map(|length| vec![0.0; length]);

        let mut image = vec![0.0; width * height];
        for (y, row) in image.chunks_exact_mut(width.max(1)).enumerate() {
            for (channel, extended) in extended.iter_mut().enumerate() {
                let band = &bands[channel][y * band_widths[channel]..][..band_widths[channel]];
                extended[margin..][..band.len()].copy_from_slice(band);
                for &(slot, (source, sign)) in &margins[channel] {
                    extended[slot] = sign * band[source];
                }
            }
            for (phase, taps) in phases.iter_mut().zip(&self.taps) {
                phase.fill(0.0);
                for tap in taps {
                    let start = margin.wrapping_add_signed(tap.offset);
                    add_scaled(phase, &extended[tap.channel][start..], tap.weight);
                }
            }
            interleave(row, &phases[0], &phases[1]);
        }
        image
    }

    /// Which sample of a channel, and with what sign, stands at `index` once the signal of `length`
    /// samples is mirrored at both ends. `None` where the symmetry makes it zero.
    fn reflect(&self, channel: usize, index: isize, length: usize) -> Option<(usize, f32)> {
        let last = length.checked_sub(1)?;
        let (source, sign) = if self.has_odd_lengths {
            // The channels sit on alternate samples, and the mirrors on the end samples.
            let period = (2 * last).max(1);
            let position = (2 * index + channel as isize).rem_euclid(period as isize) as usize;
            (position.min(period - position) / 2, 1.0)
        } else {
            // Both sit between samples, as do the mirrors, and the highpass is antisymmetric.
            let index = index.rem_euclid(length as isize) as usize;
            let mirrored = last - index;
            (index.min(mirrored), if channel == HIGHPASS && mirrored < index { -1.0 } else { 1.0 })
        };
        (source < (length + 1 - channel) / 2).then_some((source, sign))
    }
}

fn add_scaled(sums: &mut [f32], samples: &[f32], weight: f32) {
    for (sum, sample) in sums.iter_mut().zip(samples) {
        *sum += sample * weight;
    }
}

fn interleave(row: &mut [f32], even: &[f32], odd: &[f32]) {
    let (pairs, last) = row.as_chunks_mut::<2>();
    last.copy_from_slice(&even[pairs.len()..]);
    for ((pair, &even), &odd) in pairs.iter_mut().zip(even).zip(odd) {
        *pair = [even, odd];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn haar_filters_give_sums_and_differences() {
        let haar = FilterBank::from_analysis(&[1.0], &[1.0], false);
        let bands: [&[f32]; 2] = [&[10.0, 20.0, 30.0], &[1.0, 2.0]];
        assert_eq!(haar.join_horizontally(bands, 5, 1), [11.0, 9.0, 22.0, 18.0, 30.0]);
        assert_eq!(haar.join_vertically(bands, 1, 5), [11.0, 9.0, 22.0, 18.0, 30.0]);
    }

    #[test]
    fn both_directions_agree_for_the_longest_filters_on_the_shortest_signals() {
        let taps: Vec<f32> = (1..=128u8).map(f32::from).collect();
        for has_odd_lengths in [false, true] {
            let filters = FilterBank::from_analysis(&taps, &taps, has_odd_lengths);
            for length in 0..12usize {
                let bands = [&taps[..length.div_ceil(2)], &taps[3..][..length / 2]];
                let across = filters.join_horizontally(bands, length, 1);
                assert_eq!(across, filters.join_vertically(bands, 1, length));
            }
        }
    }
}
