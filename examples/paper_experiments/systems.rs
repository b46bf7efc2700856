//! The systems that the paper compares, each made by replacing one part of the pipeline.

use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;
use ridgepair::{Matcher, Pipeline, Preset, PresetModel, RegistrationResult};
use ridgepair_align::Dlo;
use ridgepair_core::{Complex32, Direction, Pose, PreparedFeatures, Registration};
use ridgepair_eval::Search;
use ridgepair_infer::ModelFile;
use ridgepair_matcher::{PreparedProbe, compute_pair_score};
use ridgepair_rbm::{Rbm, RbmFusion};

use crate::data::{Dataset, LatentSample};

pub struct SystemResults {
    pub name: String,
    pub searches: Vec<Search>,
}

/// Evaluates systems that share their registrations. `compute_scores` gets a registered pair and
/// whether it is mated, and returns one score for each of `names`.
fn evaluate_systems(
    names: &[&str],
    dataset: &Dataset,
    matcher: &Matcher,
    select_probe: fn(&LatentSample) -> Option<&PreparedProbe>,
    compute_scores: impl Fn(
        &PreparedProbe,
        &PreparedFeatures,
        &RegistrationResult,
        bool,
    ) -> Result<Vec<f32>>
    + Sync,
) -> Result<Vec<SystemResults>> {
    eprintln!("Searching with {}…", names.join(", "));
    let searches_by_latent = dataset.latents.par_iter().map(|sample| {
        let mut rows = Vec::new();
        for (finger, reference) in &dataset.references {
            if let Some(probe) = select_probe(sample)
                && let Some(result) = matcher.register_pair(probe, reference)?
            {
                let is_mated = *finger == sample.finger;
                rows.push((compute_scores(probe, reference, &result, is_mated)?, is_mated));
            }
        }
        let impostor_count =
            dataset.references.iter().filter(|(finger, _)| *finger != sample.finger).count();
        Ok(Vec::from_iter((0..names.len()).map(|system| {
            let scores = rows.iter().map(|(scores, is_mated)| (scores[system], *is_mated));
            Search::tally(scores, impostor_count, sample.finger.clone())
        })))
    });
    let searches_by_latent: Vec<Vec<Search>> = searches_by_latent.collect::<Result<_>>()?;
    Ok(Vec::from_iter(names.iter().enumerate().map(|(system, name)| SystemResults {
        name: (*name).to_owned(),
        searches: searches_by_latent.iter().map(|searches| searches[system].clone()).collect(),
    })))
}

/// `pose` with an error of (10, −10) pixels and 10° about the probe's centre.
fn perturb_pose(probe: &PreparedProbe, pose: Pose) -> Registration {
    let centre = probe.features().ridges.map.bounds().centre();
    let target = pose.apply(centre).translated(Complex32::new(10.0, -10.0));
    Pose::from_correspondence(centre, target, pose.rotation() + Direction::new(10f32.to_radians()))
        .into()
}

fn read_ablations(variants: &ModelFile) -> Result<Vec<(String, RbmFusion)>> {
    let json =
        variants.notes.get("ablations").context("the variants file has no ablations note")?;
    let ablations: Vec<(String, Vec<String>, Rbm)> = serde_json::from_str(json)?;
    ablations
        .into_iter()
        .map(|(name, inputs, rbm)| Ok((name, RbmFusion::new(inputs, rbm)?)))
        .collect()
}

/// Evaluates the paper's `pipeline`, which is first, and each of its variants.
pub fn evaluate_all_systems(
    pipeline: &Pipeline,
    variants: &ModelFile,
    dataset: &Dataset,
) -> Result<Vec<SystemResults>> {
    let PresetModel { config, scoring: without_joint } =
        PresetModel::read_from(variants, Preset::Paper)?;
    let without_joint_scorer = without_joint.to_scorer(config.pooling);
    let ablations = read_ablations(variants)?;
    let score_full =
        |probe: &PreparedProbe, reference: &PreparedFeatures, registration: &Registration| {
            compute_pair_score(
                &*pipeline.scorer,
                &*pipeline.fusion,
                probe.to_pair(reference, registration),
                Vec::new(),
            )
        };

    let mut names = vec!["M"];
    names.extend(ablations.iter().map(|(name, _)| name.as_str()));
    names.extend(["M-NoJO", "Orientation cost alone", "M, mate's pose disturbed"]);
    let mut systems = evaluate_systems(
        &names,
        dataset,
        &pipeline.matcher,
        |sample| sample.probe.as_ref(),
        |probe, reference, result, is_mated| {
            let full = score_full(probe, reference, &result.registration)?;
            let mut scores = vec![full.score];
            for (_, fusion) in &ablations {
                scores.push(fusion.compute_log_odds(&full.features)?);
            }
            let pair = probe.to_pair(reference, &result.registration);
            let separate =
                compute_pair_score(&without_joint_scorer, &without_joint.fusion, pair, Vec::new())?;
            let perturbed = if is_mated {
                score_full(probe, reference, &perturb_pose(probe, result.registration.pose))?
            } else {
                full
            };
            // Without refinement, `refined_score` is π/2 minus the orientation cost.
            scores.extend([separate.score, result.refined_score, perturbed.score]);
            Ok(scores)
        },
    )?;

    let score_full_only =
        |probe: &PreparedProbe, reference: &PreparedFeatures, result: &RegistrationResult, _| {
            Ok(vec![score_full(probe, reference, &result.registration)?.score])
        };
    let mut dlo_matcher = pipeline.matcher.clone();
    dlo_matcher.aligner = Arc::new(Dlo::default());
    systems.extend(evaluate_systems(
        &["M with DLO"],
        dataset,
        &dlo_matcher,
        |sample| sample.probe.as_ref(),
        score_full_only,
    )?);
    systems.extend(evaluate_systems(
        &["M, latents enhanced elsewhere"],
        dataset,
        &pipeline.matcher,
        |sample| sample.external_probe.as_ref(),
        score_full_only,
    )?);
    Ok(systems)
}
