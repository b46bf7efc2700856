//! Ranks an aligner's poses, and refines the best ones.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use ridgepair_align::{
    Dlo, MDlo, Voting, compute_orientation_cost, fit_registration, pair_minutiae,
};
use ridgepair_core::{
    Aligner, Alignment, Config, Error, Features, InvalidConfig, InvalidData, Point,
    PreparedFeatures, Registration, RotationLimit,
};

use crate::config::{AlignerKind, MatcherConfig};
use crate::probe::PreparedProbe;
use crate::registration::RegistrationResult;
use crate::top_k::select_top_k;

/// An aligner, and the ranking and refinement of its poses.
#[derive(Clone)]
pub struct Matcher {
    /// Generates pose hypotheses.
    pub aligner: Arc<dyn Aligner>,
    /// The rotations that a pose may have. `None` allows all.
    pub rotation_limit: Option<RotationLimit>,
    config: MatcherConfig,
    voting: Voting,
}

/// A pose hypothesis with the score that ranks it before refinement.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredAlignment {
    /// The hypothesis.
    pub alignment: Alignment,
    /// Higher is better. If the matcher does not refine poses, it is π/2 minus the orientation cost.
    pub coarse_score: f32,
}

impl Default for Matcher {
    fn default() -> Self {
        let voting = Voting::default();
        Self {
            aligner: Arc::new(voting),
            rotation_limit: None,
            config: MatcherConfig::default(),
            voting,
        }
    }
}

impl Matcher {
    /// Validates `config`, and builds its aligner.
    pub fn new(config: MatcherConfig) -> Result<Self, InvalidConfig> {
        config.validate()?;
        let voting = Voting::new(config.voting)?;
        let aligner: Arc<dyn Aligner> = match config.aligner {
            AlignerKind::Voting => Arc::new(voting),
            AlignerKind::MDlo => Arc::new(MDlo::new(config.dlo)?),
            AlignerKind::Dlo => Arc::new(Dlo::new(config.dlo)?),
        };
        Ok(Self { aligner, rotation_limit: None, config, voting })
    }

    /// The parameters.
    pub fn config(&self) -> &MatcherConfig {
        &self.config
    }

    /// At most `limit` of the aligner's poses within the rotation limit, validated and best first.
    /// If the matcher refines poses, each has an inlier score.
    pub fn find_alignments(
        &self,
        probe: &Features,
        reference: &Features,
        limit: usize,
    ) -> Result<Vec<Alignment>, Error> {
        let extra_count = self.rotation_limit.map_or(0, |_| self.config.rotation_limit_extra_count);
        let mut alignments = self
            .aligner
            .align(probe, reference, limit.saturating_add(extra_count))
            .map_err(Error::from_stage)?;
        for alignment in &alignments {
            validate_alignment(alignment, probe, reference)
                .map_err(|cause| cause.in_stage("aligner"))?;
        }
        if let Some(rotation_limit) = self.rotation_limit {
            alignments.retain(|alignment| rotation_limit.allows(alignment.pose.rotation()));
        }
        alignments.truncate(limit);
        if self.config.refines_poses {
            self.voting.score_alignments(probe, reference, &mut alignments);
        }
        Ok(alignments)
    }

    /// The pose hypotheses that are worth refining, in the aligner's order.
    pub fn find_pose_hypotheses(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
    ) -> Result<Vec<ScoredAlignment>, Error> {
        let mut alignments = self.find_alignments(
            probe.features(),
            &reference.features,
            self.config.hypothesis_count,
        )?;
        let max_score =
            alignments.iter().filter_map(|alignment| alignment.inlier_score).fold(0.0, f32::max);
        let min_score = self.config.min_relative_inlier_score * max_score;
        alignments
            .retain(|alignment| alignment.inlier_score.is_none_or(|score| score >= min_score));
        Ok(Vec::from_iter(alignments.into_iter().map(|alignment| ScoredAlignment {
            coarse_score: self.compute_coarse_score(probe, reference, &alignment),
            alignment,
        })))
    }

    /// The hypothesis with the highest coarse score, or `None` if the aligner finds no pose.
    pub fn find_best_pose(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
    ) -> Result<Option<ScoredAlignment>, Error> {
        let hypotheses = self.find_pose_hypotheses(probe, reference)?;
        Ok(hypotheses.into_iter().max_by(|a, b| a.coarse_score.total_cmp(&b.coarse_score)))
    }

    /// The best pose with its elastic fit, but without refinement on the ridge phase.
    pub fn register_pair(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
    ) -> Result<Option<RegistrationResult>, Error> {
        let best = self.find_best_pose(probe, reference)?;
        best.map(|best| self.fit_alignment(probe, reference, best.alignment)).transpose()
    }

    /// The refined registrations of any of `probes` that the networks score, best first, each with
    /// the index of its probe.
    pub fn select_top_poses<'a>(
        &self,
        probes: impl IntoIterator<Item = &'a PreparedProbe>,
        reference: &PreparedFeatures,
    ) -> Result<Vec<(usize, RegistrationResult)>, Error> {
        let mut hypotheses = Vec::new();
        for (index, probe) in probes.into_iter().enumerate() {
            let scored = self.find_pose_hypotheses(probe, reference)?.into_iter();
            hypotheses.extend(
                scored.map(|scored| (scored.coarse_score, (index, probe, scored.alignment))),
            );
        }
        let mut refined = Vec::new();
        for (index, probe, alignment) in select_top_k(hypotheses, self.config.hypothesis_count) {
            let result = self.refine_alignment(probe, reference, alignment)?;
            refined.push((result.refined_score, (index, probe, result)));
        }
        let selected = select_top_k(refined, self.config.scored_pose_count);
        Ok(selected
            .map(|(index, probe, result)| {
                (index, self.add_displaced_coherence(probe, reference, result))
            })
            .collect())
    }

    /// Fits a displacement field to `alignment`. It stays rigid if the matcher does not refine poses.
    pub fn fit_alignment(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
        alignment: Alignment,
    ) -> Result<RegistrationResult, Error> {
        self.register_alignment(probe, reference, alignment, |registration| registration)
    }

    /// [`fit_alignment`](Self::fit_alignment), followed by refinement on the ridge phase.
    pub fn refine_alignment(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
        alignment: Alignment,
    ) -> Result<RegistrationResult, Error> {
        self.register_alignment(probe, reference, alignment, |registration| {
            probe.phase.refine_registration(&reference.signal, registration)
        })
    }

    /// Adds the displaced coherence to `result`, which its fusion features require.
    pub fn add_displaced_coherence(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
        result: RegistrationResult,
    ) -> RegistrationResult {
        let displaced_coherence = (result.phase_coherence).map(|phase| {
            probe.phase.compute_displaced_coherence(
                &reference.signal,
                &result.registration,
                phase.area,
            )
        });
        RegistrationResult { displaced_coherence, ..result }
    }

    fn register_alignment(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
        alignment: Alignment,
        refine: impl FnOnce(Registration) -> Registration,
    ) -> Result<RegistrationResult, Error> {
        let inlier_score = alignment.inlier_score.unwrap_or_default();
        let (registration, pairs, phase_coherence, refined_score);
        if self.config.refines_poses {
            registration = refine(fit_registration(
                probe.features(),
                &reference.features,
                &alignment,
                &self.config.elastic_fit,
            )?);
            pairs = self.pair_minutiae(probe, reference, &registration);
            let phase = probe.phase.compute_coherence(&reference.signal, &registration);
            refined_score = phase.score
                + self.config.weights.refined * (inlier_score.sqrt() + (pairs.len() as f32).sqrt());
            phase_coherence = Some(phase);
        } else {
            refined_score = self.compute_coarse_score(probe, reference, &alignment);
            let is_minutia_pair = |pair: &(usize, usize)| {
                pair.0 < probe.features().minutiae.len()
                    && pair.1 < reference.features.minutiae.len()
            };
            pairs = alignment.pairs.into_iter().filter(is_minutia_pair).collect();
            (registration, phase_coherence) = (alignment.pose.into(), None);
        }
        Ok(RegistrationResult {
            registration,
            pairs,
            inlier_score,
            refined_score,
            phase_coherence,
            displaced_coherence: None,
        })
    }

    fn compute_coarse_score(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
        alignment: &Alignment,
    ) -> f32 {
        let (weights, pose) = (&self.config.weights, alignment.pose);
        if !self.config.refines_poses {
            let [from, to] =
                [probe.features(), &reference.features].map(|features| &features.model_orientation);
            return compute_orientation_cost(from, to, &pose, &self.config.dlo.cost)
                .map_or(0.0, |cost| FRAC_PI_2 - cost);
        }
        let minutia_pairs = self.pair_minutiae(probe, reference, &pose.into());
        let minutia_score = weights.inlier_score
            * alignment.inlier_score.unwrap_or_default().sqrt()
            + weights.minutia_pair_count * (minutia_pairs.len() as f32).sqrt()
            + weights.anchor_pair_count * (alignment.pairs.len() as f32).sqrt();
        probe.phase.score_rigid_pose(&reference.signal, pose) + minutia_score
    }

    fn pair_minutiae(
        &self,
        probe: &PreparedProbe,
        reference: &PreparedFeatures,
        registration: &Registration,
    ) -> Vec<(usize, usize)> {
        pair_minutiae(
            &probe.features().minutiae,
            &reference.features.minutiae,
            registration,
            &self.config.elastic_fit.pairing,
        )
    }
}

fn validate_alignment(
    alignment: &Alignment,
    probe: &Features,
    reference: &Features,
) -> Result<(), InvalidData> {
    let Alignment { pose, inlier_score, pairs } = alignment;
    let translation = pose.apply(Point::default());
    let is_rigid = (translation.x + translation.y).is_finite()
        && (pose.rotation_vector().norm_sqr() - 1.0).abs() < 1e-3;
    InvalidData::ensure(is_rigid, || format!("expected a finite rigid pose, but got {pose:?}"))?;
    InvalidData::ensure(
        inlier_score.is_none_or(|score| (0.0..f32::INFINITY).contains(&score)),
        || {
            format!(
                "inlier_score is {inlier_score:?}, expected a finite, non-negative value or None"
            )
        },
    )?;
    let counts = (probe.anchor_count(), reference.anchor_count());
    pairs.iter().try_for_each(|pair| {
        InvalidData::ensure(pair.0 < counts.0 && pair.1 < counts.1, || {
            format!("pair {pair:?} is out of range for anchor counts {counts:?}")
        })
    })
}
