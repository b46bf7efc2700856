//! Extracts every reference, and registers each impression of a finger to another.

use std::collections::BTreeSet;

use ndarray::s;
use ridgepair::{Extractor, Template};
use ridgepair_core::{Pose, Print, Registration};
use ridgepair_synth::{Finger, Pressing, Skin};

use super::extractors::SampleExtractors;
use super::set::{ReferenceEntry, Split, TrainingSample};
use crate::context::TrainingContext;
use crate::corpus::{Corpus, CorpusFinger};
use crate::error::Error;
use crate::ground_truth::{GroundTruth, register_mates};
use crate::skin::build_skin;

/// One in this many training subjects belongs to [`Split::Fusion`].
const FUSION_SUBJECT_INTERVAL: usize = 5;
const GENERATION_STREAM: &str = "case finger";

/// An impression that latents are simulated from.
pub(super) struct SourceImpression {
    pub print: Print,
    pub skin: Skin,
    /// The index of the reference that is the mate of those latents.
    pub mate_index: usize,
    pub source_to_mate: Registration,
}

/// The results for one or more fingers. Indices refer to `references`.
#[derive(Default)]
pub(super) struct Enrollment {
    pub references: Vec<ReferenceEntry<Template>>,
    pub sources: Vec<SourceImpression>,
    /// One sample for each real latent and each impression that it was registered to.
    pub real_samples: Vec<TrainingSample<Template>>,
    /// Number of real latents that gave at least one sample.
    pub registered_latent_count: usize,
}

impl Enrollment {
    fn append(&mut self, mut other: Self) {
        let offset = self.references.len();
        other.sources.iter_mut().for_each(|source| source.mate_index += offset);
        other.real_samples.iter_mut().for_each(|sample| sample.mate_index += offset);
        self.references.extend(other.references);
        self.sources.extend(other.sources);
        self.real_samples.extend(other.real_samples);
        self.registered_latent_count += other.registered_latent_count;
    }
}

/// `None` for a print without usable ridges, which training skips.
pub(super) fn try_extract(extractor: &Extractor, print: &Print) -> Result<Option<Template>, Error> {
    match extractor.extract(print) {
        Err(ridgepair::Error::NoRidges) => Ok(None),
        result => Ok(Some(result?)),
    }
}

fn assign_splits(corpus: &Corpus) -> Vec<(&CorpusFinger, Split)> {
    let subjects: BTreeSet<_> = corpus.training.iter().map(|finger| &finger.subject).collect();
    let fusion: BTreeSet<_> = subjects.into_iter().step_by(FUSION_SUBJECT_INTERVAL).collect();
    let training = corpus.training.iter().map(|finger| {
        (finger, if fusion.contains(&finger.subject) { Split::Fusion } else { Split::Networks })
    });
    training.chain(corpus.validation.iter().map(|finger| (finger, Split::Validation))).collect()
}

/// Enrols each real finger, its mirror image as a further finger, and `generated_count` generated ones.
pub(super) fn enroll_fingers(
    context: &TrainingContext,
    extractors: &SampleExtractors,
    generated_count: usize,
) -> Result<Enrollment, Error> {
    let real = assign_splits(context.corpus);
    let total = 2 * real.len() + generated_count;
    let enrollments = context.map_parallel("extracting references", total, |index| {
        let Some(&(finger, split)) = real.get(index / 2) else {
            let rng = &mut context.create_rng(GENERATION_STREAM, index);
            let finger = Finger::random(rng);
            let prints = vec![
                finger.press(Pressing::Plain, rng)?.print,
                finger.press(Pressing::Rolled, rng)?.print,
            ];
            return enroll_finger(extractors, (index, Split::Networks, true), prints, &[]);
        };
        let is_mirrored = index % 2 == 1;
        let step = if is_mirrored { -1 } else { 1 };
        let orient_print =
            |print: &Print| Print::new(print.pixels().slice(s![.., ..;step]).to_owned());
        let prints = finger.prints.iter().map(|(_, print)| orient_print(print));
        let prints = prints.collect::<Result<_, _>>()?;
        let latents: Vec<_> = finger.latents.iter().map(orient_print).collect::<Result<_, _>>()?;
        let mut enrollment =
            enroll_finger(extractors, (index / 2, split, false), prints, &latents)?;
        if is_mirrored {
            enrollment.registered_latent_count = 0;
        }
        Ok(enrollment)
    })?;
    let mut merged = Enrollment::default();
    enrollments.into_iter().for_each(|enrollment| merged.append(enrollment));
    Ok(merged)
}

fn enroll_finger(
    extractors: &SampleExtractors,
    (finger_id, split, is_generated): (usize, Split, bool),
    prints: Vec<Print>,
    latents: &[Print],
) -> Result<Enrollment, Error> {
    let (mut enrollment, mut impressions) = (Enrollment::default(), Vec::new());
    for print in prints {
        let Some(template) = try_extract(&extractors.registration, &print)? else { continue };
        let registration_features = template.features();
        let reference = match &extractors.reference {
            Some(extractor) => try_extract(extractor, &print)?,
            None => Some(template),
        };
        let Some(features) = reference else { continue };
        enrollment.references.push(ReferenceEntry { finger_id, split, is_generated, features });
        impressions.push((print, registration_features));
    }
    for (index, (print, features)) in impressions.iter().enumerate() {
        // A finger's only impression is its own mate, which is easier than a real search.
        let mate_index = (index + 1) % impressions.len();
        let registration = if mate_index == index {
            Some(Pose::IDENTITY.into())
        } else {
            register_mates(features, &impressions[mate_index].1)?
        };
        enrollment.sources.extend(registration.map(|source_to_mate| SourceImpression {
            print: print.clone(),
            skin: build_skin(print, &features.ridges),
            mate_index,
            source_to_mate,
        }));
    }
    for print in latents {
        let Some(latent) = try_extract(&extractors.latent, print)? else { continue };
        let (features, previous_count) = (latent.features(), enrollment.real_samples.len());
        for (mate_index, (_, mate)) in impressions.iter().enumerate() {
            let ground_truth = register_mates(&features, mate)?
                .and_then(|registration| GroundTruth::new(registration, |_| true, &features, mate));
            enrollment.real_samples.extend(ground_truth.map(|ground_truth| TrainingSample {
                split,
                latent: latent.clone(),
                mate_index,
                distractor_index: None,
                ground_truth,
                image: None,
            }));
        }
        enrollment.registered_latent_count +=
            usize::from(enrollment.real_samples.len() > previous_count);
    }
    Ok(enrollment)
}
