//! The prints that the experiments run on.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use ridgepair::files::{Input, Role, manifest};
use ridgepair::{Extractor, Pipeline, PreparedFeatures, Print, Template};
use ridgepair_examples::{find_mate_key, get_finger_key};
use ridgepair_matcher::PreparedProbe;
use ridgepair_synth::{Conditions, Finger, Latent, Pressing, Props, seeded};

const GENERATED_FINGER_COUNT: u64 = 16;
/// Minimum quality of the foreground that is applied to an externally enhanced latent.
const MIN_FOREGROUND_QUALITY: f32 = 0.05;

pub struct LatentSample {
    /// `None` if extraction failed, which counts as a miss.
    pub probe: Option<PreparedProbe>,
    /// The same latent from another enhancer.
    pub external_probe: Option<PreparedProbe>,
    /// The finger's key.
    pub finger: String,
}

pub struct Dataset {
    pub latents: Vec<LatentSample>,
    /// Each reference's finger key and features.
    pub references: Vec<(String, PreparedFeatures)>,
}

impl LatentSample {
    fn extract(pipeline: &Pipeline, latent: &Print, enhanced: &Print, finger: String) -> Self {
        let prepare_probe =
            |template: Template| PreparedProbe::new(template.features(), pipeline.matcher.config());
        let probe = pipeline.latent.extract(latent).and_then(prepare_probe).ok();
        // STFT barely changes an enhanced image, and gives its fields. It cannot segment a latent,
        // so the foreground mask is the enhancement network's.
        let mut stft = Extractor::stft();
        stft.resolution_check = None;
        let external_probe = probe.as_ref().and_then(|probe| {
            let mask =
                probe.features().ridges.quality.map(|&quality| quality > MIN_FOREGROUND_QUALITY);
            stft.extract_within(enhanced, Some(&mask)).and_then(prepare_probe).ok()
        });
        Self { probe, external_probe, finger }
    }
}

fn extract_reference(pipeline: &Pipeline, print: &Print) -> Result<PreparedFeatures> {
    Ok(pipeline.prepare_reference(&pipeline.reference.extract(print)?)?)
}

fn read_print(input: Input, role: Role) -> Result<Print> {
    Ok(input.read_single_print(role)?.decode()?.print)
}

impl Dataset {
    pub fn generate(pipeline: &Pipeline) -> Result<Self> {
        let fingers = (0..GENERATED_FINGER_COUNT).into_par_iter().map(|index| {
            let rng = &mut seeded(3, &[index]);
            let finger = Finger::random(rng);
            let reference =
                extract_reference(pipeline, &finger.press(Pressing::Rolled, rng)?.print)?;
            let skin = finger.press(Pressing::Plain, rng)?.skin();
            let latent =
                Latent::simulate(&skin, &Conditions::random(rng), Props::default(), rng)?.print;
            let sample = LatentSample::extract(pipeline, &latent, &latent, index.to_string());
            Ok((sample, (index.to_string(), reference)))
        });
        let (latents, references) = fingers.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        Ok(Self { latents, references })
    }

    pub fn read_manifests(
        pipeline: &Pipeline,
        references: &Path,
        probes: &Path,
        enhanced: Option<&Path>,
        mates_only: bool,
    ) -> Result<Self> {
        let (mut references, probes) =
            (manifest::read_references(references)?, manifest::read_probes(probes)?);
        let enhanced = enhanced.map_or(Ok(probes.clone()), manifest::read_probes)?;
        ensure!(
            enhanced.iter().map(|row| &row.mate).eq(probes.iter().map(|row| &row.mate)),
            "the enhanced latents must have the same mates as the probes, in the same order"
        );
        references.retain(|row| {
            !mates_only || probes.iter().any(|probe| probe.mate.as_ref() == Some(&row.id))
        });

        let latents = probes.par_iter().zip(&enhanced).map(|(probe, enhanced)| {
            Ok(LatentSample::extract(
                pipeline,
                &read_print(probe.into(), Role::Latent)?,
                &read_print(enhanced.into(), Role::Latent)?,
                find_mate_key(probe, &references)?,
            ))
        });
        let prepared = references.par_iter().map(|row| {
            let features =
                extract_reference(pipeline, &read_print(row.clone().into(), Role::Reference)?)
                    .with_context(|| row.path.display().to_string())?;
            Ok((get_finger_key(row), features))
        });
        Ok(Self {
            latents: latents.collect::<Result<_>>()?,
            references: prepared.collect::<Result<_>>()?,
        })
    }

    /// Each extracted latent with its first mate, or else with the first impostor after that mate.
    pub fn iter_pairs(
        &self,
        is_mated: bool,
    ) -> impl Iterator<Item = (&PreparedProbe, &PreparedFeatures)> {
        self.latents.iter().filter_map(move |sample| {
            let mate_index =
                self.references.iter().position(|(finger, _)| *finger == sample.finger)?;
            let mut rotated =
                self.references[mate_index..].iter().chain(&self.references[..mate_index]);
            let (_, reference) =
                rotated.find(|(finger, _)| (*finger == sample.finger) == is_mated)?;
            Some((sample.probe.as_ref()?, reference))
        })
    }
}
