//! A probe as lookup tables of descriptor similarity, for scanning index codes.

use std::f32::consts::TAU;

use pulp::Simd;
use ridgepair_align::{Correspondence, PoseHypothesis, VoteAccumulator};
use ridgepair_core::{Complex32, Config, Features, InvalidConfig, Minutia, Point, Pose};
use ridgepair_extract::{Descriptor, IndexCode, PackedAnchor, get_indexable_anchors};

use crate::config::IndexConfig;

/// Probe anchors in one block. A block's table just fits the L1 cache.
const LANES: usize = 64;
/// A block's index is stored in an `i8`.
const MAX_BLOCKS: usize = 128;
/// The similarity of equal signs. It leaves room in an `i8` for the rounding of 24 terms.
const MAX_SIMILARITY: f32 = 112.0;
const NIBBLE_COUNT: usize = IndexCode::DESCRIPTOR_LENGTH / 4;

type Accumulator = VoteAccumulator<{ IndexCode::MAX_ANCHORS.div_ceil(8) }>;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([i8; LANES]);

impl Lanes {
    const ZERO: Self = Self([0; LANES]);
}

/// For each nibble of a code and each of its values, its term of each lane's similarity.
type Table = [[Lanes; 16]; NIBBLE_COUNT];

/// A probe, prepared for scanning many index codes.
#[derive(Clone, Debug)]
pub struct IndexQuery {
    config: IndexConfig,
    tables: Vec<Table>,
    /// Each anchor's position, and the inverse of its direction as a unit vector.
    anchors: Vec<(Point, Complex32)>,
    /// The unit vector of each quantised direction.
    directions: [Complex32; IndexCode::DIRECTION_COUNT],
}

impl IndexQuery {
    /// Prepares `probe`. Returns `None` if its descriptors cannot be indexed.
    pub fn from_features(
        probe: &Features,
        config: IndexConfig,
    ) -> Result<Option<Self>, InvalidConfig> {
        get_indexable_anchors(probe)
            .map(|anchors| Self::new(anchors, probe.minutiae.len(), config))
            .transpose()
    }

    /// Prepares `anchors`, of which the first `minutia_count` are minutiae and the rest are virtual.
    /// Their descriptors keep their magnitudes, whereas an index code has only signs.
    pub fn new<'a>(
        anchors: impl IntoIterator<Item = (Minutia, &'a Descriptor)>,
        minutia_count: usize,
        config: IndexConfig,
    ) -> Result<Self, InvalidConfig> {
        config.validate()?;
        let mut anchors = Vec::from_iter(anchors);
        let minutia_count = minutia_count.min(anchors.len());
        let mut virtual_minutiae = anchors.split_off(minutia_count);
        virtual_minutiae.retain(|(anchor, _)| anchor.reliability > config.min_virtual_reliability);
        virtual_minutiae.sort_by(|a, b| b.0.reliability.total_cmp(&a.0.reliability));
        anchors.extend(virtual_minutiae);
        let block_count =
            (minutia_count.div_ceil(LANES) + 1).clamp(config.min_block_count, MAX_BLOCKS);
        anchors.truncate(block_count * LANES);
        let mut tables = vec![[[Lanes::ZERO; 16]; NIBBLE_COUNT]; anchors.len().div_ceil(LANES)];
        for (index, (_, descriptor)) in anchors.iter().enumerate() {
            let (table, lane) = (&mut tables[index / LANES], index % LANES);
            let gain = MAX_SIMILARITY / descriptor.iter().map(|value| value.abs()).sum::<f32>();
            for (rows, values) in table.iter_mut().zip(descriptor.as_chunks::<4>().0) {
                for (signs, row) in rows.iter_mut().enumerate() {
                    let signed =
                        |bit: usize| if signs >> bit & 1 == 1 { values[bit] } else { -values[bit] };
                    row.0[lane] = (gain * (0..4).map(signed).sum::<f32>()).round() as i8;
                }
            }
            if index >= minutia_count {
                // Every code reads exactly one row of the first nibble.
                table[0].iter_mut().for_each(|row| {
                    row.0[lane] = row.0[lane].saturating_sub(config.virtual_penalty)
                });
            }
        }
        Ok(Self {
            config,
            tables,
            anchors: anchors
                .iter()
                .map(|(anchor, _)| (anchor.position, anchor.direction.unit_vector().conj()))
                .collect(),
            directions: std::array::from_fn(|index| {
                Complex32::cis(index as f32 * (TAU / IndexCode::DIRECTION_COUNT as f32))
            }),
        })
    }

    /// The votes of the descriptor correspondences for their best pose. Higher is better.
    ///
    /// They are divided by the square root of the code's anchor count, since a larger print has
    /// more chance inliers.
    pub fn score_code(&self, code: &IndexCode) -> f32 {
        let anchors = code.anchors();
        let votes = pulp::Arch::new().dispatch(ScanKernel { query: self, anchors });
        votes / (anchors.len().max(self.config.min_anchor_count) as f32).sqrt()
    }

    /// The highest total vote for the pose of any of the highest-weight correspondences.
    #[inline(always)]
    fn vote_on_poses(&self, accumulator: &Accumulator) -> f32 {
        let IndexConfig { squared_tolerance, squared_tolerance_slope, min_rotation_cosine, .. } =
            self.config;
        // The bits of a positive float have its order, so a weight and an index form one key.
        let mut keys = [0u32; IndexCode::MAX_ANCHORS];
        for (index, key) in keys.iter_mut().enumerate().take(accumulator.count()) {
            *key =
                accumulator.get(index).map_or(0, |correspondence| correspondence.weight.to_bits())
                    & !0xff
                    | index as u32;
        }
        let mut best = 0.0f32;
        for _ in 0..self.config.hypothesis_count.min(accumulator.count()) {
            let index = keys.into_iter().fold(0, u32::max) as usize & 0xff;
            keys[index] = 0;
            let Some(Correspondence { probe, reference, rotation, .. }) = accumulator.get(index)
            else {
                break;
            };
            best = best.max(accumulator.sum_votes(&PoseHypothesis {
                pose: Pose::from_rotation_vector(probe, reference, rotation),
                centre: probe,
                min_rotation_cosine,
                squared_tolerance: |squared_distance: f32| {
                    squared_tolerance + squared_tolerance_slope * squared_distance
                },
            }));
        }
        best
    }
}

struct ScanKernel<'a> {
    query: &'a IndexQuery,
    anchors: &'a [PackedAnchor],
}

impl pulp::WithSimd for ScanKernel<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let Self { query, anchors } = self;
        // For each anchor and lane: the highest similarity so far, and the index of its block.
        let mut maxima = [(Lanes::ZERO, Lanes::ZERO); IndexCode::MAX_ANCHORS];
        let (zero, one) = (simd.splat_i8s(0), simd.splat_i8s(1));
        for (block, table) in (0..=i8::MAX).zip(&query.tables) {
            for (anchor, (maximum, blocks)) in anchors.iter().zip(&mut maxima) {
                let similarities = compute_similarities(simd, table, anchor);
                let vectors = S::as_mut_simd_i8s(&mut maximum.0)
                    .0
                    .iter_mut()
                    .zip(S::as_mut_simd_i8s(&mut blocks.0).0);
                for ((maximum, blocks), &similarity) in
                    vectors.zip(S::as_simd_i8s(&similarities.0).0)
                {
                    let updated = simd.max_i8s(*maximum, similarity);
                    // All ones where the maximum increased.
                    let mask =
                        simd.sub_i8s(zero, simd.min_i8s(simd.sub_i8s(updated, *maximum), one));
                    *blocks = simd.max_i8s(*blocks, simd.and_i8s(mask, simd.splat_i8s(block)));
                    *maximum = updated;
                }
            }
        }
        let min_similarity = query.config.min_similarity * MAX_SIMILARITY;
        let excess_gain = 1.0 / (MAX_SIMILARITY - min_similarity);
        let mut accumulator = Accumulator::default();
        for (anchor, (maximum, blocks)) in anchors.iter().zip(&maxima) {
            let mut best = 0;
            for (lane, &similarity) in maximum.0.iter().enumerate() {
                best = best.max(i16::from(similarity) << 8 | lane as i16);
            }
            let [lane, similarity] = best.to_le_bytes();
            let excess = (f32::from(similarity) - min_similarity) * excess_gain;
            let lane = usize::from(lane) % LANES;
            if let Some(&(probe, inverse_direction)) =
                query.anchors.get(blocks.0[lane] as usize * LANES + lane)
            {
                let (reference, direction) = IndexCode::unpack_geometry(anchor);
                let rotation = query.directions[usize::from(direction)] * inverse_direction;
                accumulator.push(Correspondence {
                    probe,
                    reference,
                    rotation,
                    weight: excess.max(0.0).powi(2),
                });
            }
        }
        query.vote_on_poses(&accumulator)
    }
}

#[inline(always)]
fn compute_similarities<S: Simd>(simd: S, table: &Table, anchor: &PackedAnchor) -> Lanes {
    let mut sums = Lanes::ZERO;
    for ([low, high], &byte) in table.as_chunks().0.iter().zip(anchor) {
        let low = S::as_simd_i8s(&low[usize::from(byte & 15)].0).0;
        let high = S::as_simd_i8s(&high[usize::from(byte >> 4)].0).0;
        for ((sum, &low), &high) in S::as_mut_simd_i8s(&mut sums.0).0.iter_mut().zip(low).zip(high)
        {
            *sum = simd.add_i8s(*sum, simd.add_i8s(low, high));
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
    use ridgepair_core::Direction;

    use super::*;

    type Anchor = (Minutia, Descriptor);

    fn generate_anchors(count: usize, seed: u64) -> Vec<Anchor> {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut sample = |limit: f32| rng.random_range(-limit..limit);
        let generate = |_| {
            let (position, direction) =
                (Point::new(sample(200.0), sample(200.0)), Direction::new(sample(3.1)));
            (
                Minutia { position, direction, reliability: 1.0 },
                std::array::from_fn(|_| sample(1.0)),
            )
        };
        (0..count).map(generate).collect()
    }

    fn borrow_descriptor((anchor, descriptor): &Anchor) -> (Minutia, &Descriptor) {
        (*anchor, descriptor)
    }

    fn build_query(anchors: &[Anchor], minutia_count: usize) -> IndexQuery {
        IndexQuery::new(
            anchors.iter().map(borrow_descriptor),
            minutia_count,
            IndexConfig::default(),
        )
        .unwrap()
    }

    fn build_code(anchors: &[Anchor]) -> IndexCode {
        IndexCode::new(anchors.iter().map(borrow_descriptor))
    }

    #[test]
    fn tables_give_the_dot_product_with_the_signs() {
        let (probe, reference) = (generate_anchors(LANES, 1), generate_anchors(20, 2));
        let (query, code) = (build_query(&probe, LANES), build_code(&reference));
        for (packed, (_, signs)) in code.anchors().iter().zip(&reference) {
            let similarities = compute_similarities(pulp::Scalar::new(), &query.tables[0], packed);
            for (actual, (_, values)) in similarities.0.into_iter().zip(&probe) {
                let dot: f32 =
                    values.iter().zip(signs).map(|(value, sign)| value * sign.signum()).sum();
                let expected =
                    MAX_SIMILARITY * dot / values.iter().map(|value| value.abs()).sum::<f32>();
                assert!(
                    (f32::from(actual) - expected).abs() < 6.0,
                    "{actual}, expected {expected}"
                );
            }
        }
    }

    #[test]
    fn every_shared_anchor_votes_at_any_rotation_and_an_impostor_scores_near_zero() {
        let probe = generate_anchors(300, 3);
        let query = build_query(&probe, 300);
        for step in 0..12 {
            let rotation = Direction::new(0.55 * step as f32);
            let pose =
                Pose::from_correspondence(Point::default(), Point::new(300.0, -70.0), rotation);
            let mut reference = generate_anchors(50, 10 + step);
            assert!(query.score_code(&build_code(&reference)) * 50f32.sqrt() < 0.3);
            reference.extend(probe.iter().step_by(30).map(|&(anchor, descriptor)| {
                let (position, direction) =
                    (pose.apply(anchor.position), anchor.direction + rotation);
                (Minutia { position, direction, ..anchor }, descriptor)
            }));
            let code = IndexCode::from_bytes(build_code(&reference).as_bytes()).unwrap();
            assert!((query.score_code(&code) * 60f32.sqrt() - 10.0).abs() < 0.6, "step {step}");
        }
    }

    #[test]
    fn most_reliable_virtual_minutiae_are_kept() {
        let mut probe = generate_anchors(600, 5);
        probe[50..590].iter_mut().for_each(|(anchor, _)| anchor.reliability = 0.6);
        let query = build_query(&probe, 50);
        let count_votes = |shared: &[_]| query.score_code(&build_code(shared)) * 5.0;
        assert!(count_votes(&probe[40..50]) > 9.0 && count_votes(&probe[590..]) > 5.0);
        assert!(count_votes(&probe[500..510]) < 0.3);
    }

    #[test]
    fn empty_prints_score_zero_and_truncated_codes_are_rejected() {
        let anchors = generate_anchors(200, 4);
        let code = build_code(&anchors);
        assert_eq!(build_query(&[], 0).score_code(&code), 0.0);
        assert_eq!(build_query(&anchors, 50).score_code(&IndexCode::default()), 0.0);
        assert_eq!(code.as_bytes().len(), 1920);
        assert_eq!(IndexCode::from_bytes(&code.as_bytes()[1..]), None);
    }
}
