//! Pose voting: how many anchor correspondences agree with a pose hypothesis.

use ridgepair_core::{Complex32, Point, Pose};

/// Correspondences evaluated in one SIMD operation.
const LANES: usize = 8;

/// A probe anchor and a reference anchor with similar descriptors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correspondence {
    /// The position in the probe.
    pub probe: Point,
    /// The position in the reference.
    pub reference: Point,
    /// The unit vector of the rotation between the two anchors' directions.
    pub rotation: Complex32,
    /// The weight of its vote.
    pub weight: f32,
}

/// A pose, with the region in which correspondences agree with it.
#[derive(Clone, Copy, Debug)]
pub struct PoseHypothesis<F> {
    /// The pose.
    pub pose: Pose,
    /// The probe position at which the pose is most accurate.
    pub centre: Point,
    /// The cosine that the rotation error of an inlier exceeds.
    pub min_rotation_cosine: f32,
    /// The maximum squared residual, as a function of the squared distance from `centre`.
    pub squared_tolerance: F,
}

/// Correspondences as a structure of arrays. Unused lanes have no weight.
#[derive(Clone, Copy, Debug, Default)]
struct Group {
    probe: [[f32; LANES]; 2],
    reference: [[f32; LANES]; 2],
    rotation: [[f32; LANES]; 2],
    weight: [f32; LANES],
}

impl Group {
    #[inline(always)]
    fn get(&self, lane: usize) -> Correspondence {
        Correspondence {
            probe: Point::new(self.probe[0][lane], self.probe[1][lane]),
            reference: Point::new(self.reference[0][lane], self.reference[1][lane]),
            rotation: Complex32::new(self.rotation[0][lane], self.rotation[1][lane]),
            weight: self.weight[lane],
        }
    }

    /// Each lane's weight times `1 − residual² / tolerance²`, or 0 for an outlier.
    #[inline(always)]
    fn compute_votes(&self, hypothesis: &PoseHypothesis<impl Fn(f32) -> f32>) -> [f32; LANES] {
        let mut votes = [0.0; LANES];
        for (lane, vote) in votes.iter_mut().enumerate() {
            let Correspondence { probe, reference, rotation, weight } = self.get(lane);
            let tolerance =
                (hypothesis.squared_tolerance)(probe.relative_to(hypothesis.centre).norm_sqr());
            let agreement =
                1.0 - reference.relative_to(hypothesis.pose.apply(probe)).norm_sqr() / tolerance;
            let cosine = (rotation * hypothesis.pose.rotation_vector().conj()).re;
            // `&` rather than `&&`, since a branch would not vectorise.
            let is_inlier = (agreement > 0.0) & (cosine > hypothesis.min_rotation_cosine);
            *vote = if is_inlier { weight * agreement } else { 0.0 };
        }
        votes
    }
}

/// Up to `8 × GROUPS` correspondences that vote on poses, without heap allocation.
#[derive(Clone, Debug)]
pub struct VoteAccumulator<const GROUPS: usize> {
    groups: [Group; GROUPS],
    count: usize,
}

impl<const GROUPS: usize> Default for VoteAccumulator<GROUPS> {
    #[inline(always)]
    fn default() -> Self {
        Self { groups: [Group::default(); GROUPS], count: 0 }
    }
}

impl<const GROUPS: usize> VoteAccumulator<GROUPS> {
    /// The maximum number of correspondences.
    pub const CAPACITY: usize = GROUPS * LANES;

    /// Appends `correspondence`, unless its weight is 0 or the accumulator is full.
    #[inline(always)]
    pub fn push(&mut self, Correspondence { probe, reference, rotation, weight }: Correspondence) {
        let lane = self.count % LANES;
        let Some(group) = self.groups.get_mut(self.count / LANES) else { return };
        (group.probe[0][lane], group.probe[1][lane]) = (probe.x, probe.y);
        (group.reference[0][lane], group.reference[1][lane]) = (reference.x, reference.y);
        (group.rotation[0][lane], group.rotation[1][lane]) = (rotation.re, rotation.im);
        group.weight[lane] = weight;
        // The next push overwrites a zero weight, which avoids an unpredictable branch.
        self.count += usize::from(weight > 0.0);
    }

    /// The number of correspondences.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The correspondence at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Correspondence> {
        self.groups
            .get(index / LANES)
            .filter(|_| index < self.count)
            .map(|group| group.get(index % LANES))
    }

    /// The sum of all votes for `hypothesis`. It is inlined into the caller's `pulp` dispatch.
    #[inline(always)]
    pub fn sum_votes(&self, hypothesis: &PoseHypothesis<impl Fn(f32) -> f32>) -> f32 {
        let mut sums = [0.0; LANES];
        for group in &self.groups[..self.count.div_ceil(LANES)] {
            let votes = group.compute_votes(hypothesis);
            (0..LANES).for_each(|lane| sums[lane] += votes[lane]);
        }
        sums.iter().sum()
    }

    /// The vote of each correspondence for `hypothesis`, which is 0 for an outlier.
    pub fn compute_votes(&self, hypothesis: &PoseHypothesis<impl Fn(f32) -> f32>) -> Vec<f32> {
        let mut votes = vec![[0.0; LANES]; self.count.div_ceil(LANES)];
        let groups = votes.iter_mut().zip(&self.groups);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (votes, group) in groups {
                    *votes = group.compute_votes(hypothesis);
                }
            },
        );
        let mut votes = votes.into_flattened();
        votes.truncate(self.count);
        votes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn votes_fall_with_the_residual_and_outliers_have_none() {
        let mut accumulator = VoteAccumulator::<1>::default();
        for (residual, angle, weight) in
            [(0.0, 0.0, 2.0), (0.0, 0.0, 0.0), (5.0, 0.1, 1.0), (11.0, 0.0, 1.0), (0.0, 1.0, 1.0)]
        {
            let (probe, reference) = (Point::new(3.0, 4.0), Point::new(3.0 + residual, 4.0));
            accumulator.push(Correspondence {
                probe,
                reference,
                rotation: Complex32::cis(angle),
                weight,
            });
        }
        let hypothesis = PoseHypothesis {
            pose: Pose::IDENTITY,
            centre: Point::default(),
            min_rotation_cosine: 0.866,
            squared_tolerance: |squared_distance| 75.0 + squared_distance,
        };
        assert_eq!(accumulator.compute_votes(&hypothesis), [2.0, 0.75, 0.0, 0.0]);
        assert_eq!(accumulator.sum_votes(&hypothesis), 2.75);
    }
}
