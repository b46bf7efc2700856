//! The pairs of anchors with the most similar descriptors.

use std::cmp::Reverse;

use itertools::Itertools;
use ridgepair_core::Features;

/// Similarities compared in one SIMD operation.
const LANES: usize = 8;

/// A similarity, with the anchor indices in the probe and the reference.
type Match = (f32, (usize, usize));

/// The top `count` pairs above `min_similarity`, best first, with at most `max_per_anchor` for each
/// reference anchor.
pub(crate) fn find_top_matches(
    probe: &Features,
    reference: &Features,
    min_similarity: f32,
    max_per_anchor: usize,
    count: usize,
) -> Vec<Match> {
    let length = probe.descriptors.ncols();
    if length == 0 || !probe.has_descriptors(length) || !reference.has_descriptors(length) {
        return Vec::new();
    }
    let similarity = reference.descriptors.dot(&probe.descriptors.t());
    let similarity = similarity.as_standard_layout();
    let rows =
        similarity.as_slice().unwrap_or_default().chunks(similarity.ncols().max(1)).enumerate();
    let (mut matches, mut selected) = (Vec::new(), Vec::new());
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (reference_index, row) in rows {
                select_top_indices(row, min_similarity, max_per_anchor, &mut selected);
                matches.extend(
                    selected
                        .iter()
                        .map(|&probe_index| (row[probe_index], (probe_index, reference_index))),
                );
            }
        },
    );
    let order = |&(similarity, pair): &Match| (Reverse(to_sort_key(similarity)), pair);
    matches.into_iter().k_smallest_relaxed_by_key(count, order).collect()
}

/// Sets `selected` to the indices of the `count` highest `values` above `min_similarity`. Ties go to
/// the lower index.
#[inline(always)]
fn select_top_indices(
    values: &[f32],
    min_similarity: f32,
    count: usize,
    selected: &mut Vec<usize>,
) {
    // The lane maxima are distinct elements, so they give a lower bound on the result. Few values
    // pass it, whereas a running threshold would mispredict many branches.
    let (chunks, rest) = values.as_chunks::<LANES>();
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let maxima = chunks.iter().fold([f32::NEG_INFINITY; LANES], |maxima, chunk| {
        std::array::from_fn(|lane| larger(maxima[lane], chunk[lane]))
    });
    let mut ranks = [0u32; LANES];
    for maximum in maxima {
        (0..LANES).for_each(|lane| ranks[lane] += u32::from(maximum >= maxima[lane]));
    }
    let bounds = maxima.into_iter().zip(ranks);
    let bound = bounds.fold(min_similarity.next_up(), |bound, (maximum, rank)| {
        larger(bound, if rank as usize >= count { maximum } else { f32::NEG_INFINITY })
    });

    selected.clear();
    let mut select = |first: usize, chunk: &[f32]| {
        let passes =
            chunk.iter().enumerate().map(|(lane, &value)| u64::from(value >= bound) << lane);
        let mut passed = passes.fold(0, |all, one| all | one);
        while passed != 0 {
            selected.push(first + passed.trailing_zeros() as usize);
            passed &= passed - 1;
        }
    };
    (0..)
        .step_by(64)
        .zip(chunks.as_flattened().chunks(64))
        .for_each(|(first, chunk)| select(first, chunk));
    select(values.len() - rest.len(), rest);
    if selected.len() > count {
        selected.sort_by_key(|&index| Reverse(to_sort_key(values[index])));
        selected.truncate(count);
    }
}

/// An integer with the same total order as `value`.
#[inline(always)]
fn to_sort_key(value: f32) -> i32 {
    let bits = value.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    #[test]
    fn selection_equals_sorting() {
        let (rng, mut selected) = (&mut Xoshiro256PlusPlus::seed_from_u64(1), Vec::new());
        for length in 0..200 {
            // Coarse values, so that many are equal.
            let values = Vec::from_iter((0..length).map(|_| rng.random_range(-20..20) as f32));
            let (min_similarity, count) =
                (rng.random_range(-25..20) as f32, rng.random_range(0..12));
            let mut expected =
                Vec::from_iter((0..length).filter(|&index| values[index] > min_similarity));
            expected.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
            expected.truncate(count);
            select_top_indices(&values, min_similarity, count, &mut selected);
            selected.sort();
            expected.sort();
            assert_eq!(selected, expected);
        }
    }
}
