//! Replaces each stage in turn with a custom type, and evaluates the result.
//!
//! `cargo run --release -p ridgepair-examples --example custom_stage [REFERENCES.csv PROBES.csv]`

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use ridgepair::evaluation::evaluate;
use ridgepair::files::manifest::{Probe, read_probes};
use ridgepair::files::{Input, Role};
use ridgepair::store::{Cache, Enrolment, Event, Gallery, References};
use ridgepair::{
    Aligner, Alignment, Calibration, Enhancer, Features, Fusion, FusionFeatures, Model, Pair,
    PairScorer, Pipeline, Preset, Print, Ridges, StageError, UNWATCHED,
};
use ridgepair_examples::{generate_latent, generate_rolled_print};
use ridgepair_io::to_png;

/// Keeps only the sign of another enhancer's ridge map.
struct BinaryEnhancer(Arc<dyn Enhancer>);

impl Enhancer for BinaryEnhancer {
    fn enhance(&self, print: &Print) -> Result<Ridges, StageError> {
        let mut ridges = self.0.enhance(print)?;
        ridges
            .map
            .values
            .mapv_inplace(|value| if value.abs() < 0.1 { 0.0 } else { value.signum() });
        Ok(ridges)
    }
}

/// Returns only another aligner's first pose.
struct FirstPoseAligner(Arc<dyn Aligner>);

impl Aligner for FirstPoseAligner {
    fn align(
        &self,
        probe: &Features,
        reference: &Features,
        limit: usize,
    ) -> Result<Vec<Alignment>, StageError> {
        self.0.align(probe, reference, limit.min(1))
    }
}

/// Sums the agreement of the two orientation fields over the overlap.
struct OrientationScorer;

impl PairScorer for OrientationScorer {
    fn score_pair(&self, pair: Pair) -> Result<Vec<(String, f32)>, StageError> {
        let [probe, reference] =
            [pair.probe, pair.reference].map(|print| &print.features.ridges.orientation);
        let inverse_rotation = pair.registration.pose.rotation_vector().conj().powi(2);
        let compute_agreement = |point| {
            let reference_vector = reference.sample(pair.registration.apply(point));
            (probe.sample(point).conj() * reference_vector * inverse_rotation).re
        };
        Ok(vec![("orientation".to_owned(), pair.overlap_points().map(compute_agreement).sum())])
    }
}

/// Sums the scorer's outputs.
struct SumFusion;

impl Fusion for SumFusion {
    fn fuse(&self, features: &FusionFeatures) -> Result<f32, StageError> {
        Ok(features.scores.iter().map(|(_, score)| score).sum())
    }
}

/// Generates 12 references in memory, and a latent of each in `directory`.
fn generate_data(directory: &Path) -> Result<(Vec<Input>, Vec<Probe>)> {
    let (mut references, mut manifest) = (Vec::new(), "path,mate\n".to_owned());
    for finger in 0..12 {
        let name = format!("{finger}.png");
        references.push(Input::from_bytes(&name, to_png(generate_rolled_print(finger)?.pixels())?));
        std::fs::write(directory.join(&name), to_png(generate_latent(finger, 0.7)?.pixels())?)?;
        manifest += &format!("{name},{finger}\n");
    }
    std::fs::write(directory.join("probes.csv"), manifest)?;
    Ok((references, read_probes(&directory.join("probes.csv"))?))
}

fn main() -> Result<()> {
    let directory = tempfile::tempdir_in(".")?;
    let (inputs, probes) = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [] => generate_data(directory.path())?,
        [references, probes] => (
            Input::read_manifest(references.as_ref(), Role::Reference)?,
            read_probes(probes.as_ref())?,
        ),
        _ => bail!("give a manifest of references and one of probes, or neither"),
    };
    // The built-in calibration is not valid for other stages.
    let base = Pipeline {
        calibration: Calibration::default(),
        ..Pipeline::new(&Model::built_in()?, Preset::Default)
    };
    let gallery = directory.path().join("references.gallery");
    Enrolment::new(&base.reference).run(&gallery, &inputs, |event| {
        if let Event::Failed(error) = event {
            eprintln!("{error}");
        }
    })?;

    let (mut with_enhancer, mut with_aligner) = (base.clone(), base.clone());
    with_enhancer.latent.enhancer = Arc::new(BinaryEnhancer(base.latent.enhancer.clone()));
    with_aligner.matcher.aligner = Arc::new(FirstPoseAligner(base.matcher.aligner.clone()));
    let with_fusion = Pipeline { fusion: Arc::new(SumFusion), ..base.clone() };
    let with_scorer = Pipeline { scorer: Arc::new(OrientationScorer), ..with_fusion.clone() };
    for (name, pipeline) in [
        ("built in", base),
        ("binary ridges", with_enhancer),
        ("first pose only", with_aligner),
        ("sum of the networks", with_fusion),
        ("orientation alone", with_scorer),
    ] {
        let references = References::load(
            Gallery::open(&gallery)?,
            &pipeline.reference,
            Cache::Leave,
            UNWATCHED,
        )?;
        let summary = evaluate(&pipeline, &references, &probes, &[], UNWATCHED)?.report.all.summary;
        println!("{name:>20}: rank-1 {:.0}%", 100.0 * summary.rank1);
    }
    Ok(())
}
