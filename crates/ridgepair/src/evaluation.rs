//! Running the protocols of `ridgepair-eval` on files, with a pipeline.
//!
//! ```no_run
//! use ridgepair::evaluation::evaluate;
//! use ridgepair::files::manifest::read_probes;
//! use ridgepair::store::{Cache, Gallery, References};
//! use ridgepair::{Model, Pipeline, Preset, UNWATCHED};
//!
//! let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
//! let references = References::load(Gallery::open("set.gallery")?, &pipeline.reference, Cache::Leave, UNWATCHED)?;
//! let evaluation = evaluate(&pipeline, &references, &read_probes("probes.csv".as_ref())?, &[], UNWATCHED)?;
//! println!("rank-1: {}", evaluation.report.all.summary.rank1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::PathBuf;

pub use ridgepair_eval::protocol::*;
pub use ridgepair_eval::{Interval, Summary, plot};
use ridgepair_search::map_with_progress;

use crate::files::manifest::{Probe, Reference};
use crate::files::{Cause, Contents, FileError, Input, Role, SkippedRecord, Source};
use crate::store::{self, Entry, References};
use crate::{
    DEFAULT_FALSE_ALARM_RATE, Error, FingerKey, Pipeline, Ranking, ReferenceIdentity, Template,
    UNWATCHED, Watch,
};

/// Why an evaluation could not be completed.
#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    /// The manifest's labels are inconsistent with each other or with the gallery.
    #[error(transparent)]
    Protocol(#[from] ProtocolError),
    /// The gallery or a stage failed, or the evaluation was cancelled.
    #[error(transparent)]
    Pipeline(#[from] Error),
}

/// The result of an evaluation.
#[derive(Debug)]
pub struct Evaluation<Protocol, Report, Score> {
    /// The labels, which give the meaning of each index.
    pub protocol: Protocol,
    /// The figures.
    pub report: Report,
    /// The scores of each probe or pair.
    pub scores: Vec<Score>,
    /// The files that gave no features, and so count as misses.
    pub failures: Vec<FileError>,
    /// The unused records of the files, to report to the user.
    pub skipped: Vec<(PathBuf, SkippedRecord)>,
}

/// The result of [`evaluate`], with each probe's scores in descending order.
pub type SearchEvaluation = Evaluation<Identification, IdentificationReport, Vec<ScoredReference>>;
/// The result of [`evaluate_all_pairs`]. A pair has no score if either print failed.
pub type PairEvaluation = Evaluation<AllPairs, AllPairsReport, Option<f32>>;

/// Searches `references` with each of `probes`, under its markup, and computes the figures.
///
/// `group_columns` is as for [`Identification::new`]. Set [`Pipeline::exhaustive`] to score every pair.
pub fn evaluate(
    pipeline: &Pipeline,
    references: &References,
    probes: &[Probe],
    group_columns: &[String],
    watch: Watch,
) -> Result<SearchEvaluation, EvaluationError> {
    references.refresh(watch)?;
    if references.count_searchable() == 0 {
        return Err(Error::from(store::Error::Empty).into());
    }
    let to_label =
        |probe: &Probe| ProbeLabel { mate: probe.mate.clone(), attributes: probe.columns.clone() };
    let labels = probes.iter().map(to_label).collect();
    let protocol = Identification::new(label_references(references), labels, group_columns)?;

    let inputs = Vec::from_iter(probes.iter().map(Input::from));
    let search = |input: &Input, sources| {
        let ranking = search_probe(pipeline, references, input, sources)?;
        Ok(ranking.map(|ranking| list_scores(&ranking, &protocol)))
    };
    let FileResults { results, failures, skipped } =
        process_files(&inputs, Role::Latent, "searching", watch, search)?;
    let scores = Vec::from_iter(results.into_iter().map(Option::unwrap_or_default));
    Ok(Evaluation { report: protocol.compute_report(&scores), protocol, scores, failures, skipped })
}

/// Compares each unordered pair of `prints` once, with the earlier as the latent.
pub fn evaluate_all_pairs(
    pipeline: &Pipeline,
    prints: &[Reference],
    watch: Watch,
) -> Result<PairEvaluation, EvaluationError> {
    let to_label = |Reference { id, subject, finger, .. }: &Reference| {
        label_reference(id, FingerKey::new(id, subject.as_deref(), finger.as_deref()))
    };
    let protocol = AllPairs::new(prints.iter().map(to_label).collect())?;

    let inputs = Vec::from_iter(prints.iter().cloned().map(Input::from));
    let extract = |input: &Input, sources| -> Result<[Template; 2], FileError> {
        let decoded = input.require_single_print(sources)?.decode()?;
        Ok([decoded.extract(&pipeline.latent)?, decoded.extract(&pipeline.reference)?])
    };
    let FileResults { results: templates, failures, skipped } =
        process_files(&inputs, Role::Reference, "extracting", watch, |input, sources| {
            Ok(extract(input, sources))
        })?;
    let scores =
        map_with_progress("comparing", watch, protocol.pairs().to_vec(), |pair| {
            match pair.map(|index| &templates[index]) {
                [Some([latent, _]), Some([_, reference])] => {
                    Ok(Some(pipeline.compare(latent, reference)?.score))
                }
                _ => Ok(None),
            }
        })?;
    Ok(Evaluation { report: protocol.compute_report(&scores), protocol, scores, failures, skipped })
}

/// Labels every enrolled print, so that a probe whose mate is unsearchable counts as a miss.
fn label_references(references: &References) -> Vec<ReferenceLabel> {
    let entries = references.list_entries();
    let unsearchable = references.list_unsearchable();
    let unsearchable = unsearchable.iter().map(|print| {
        let finger =
            print.entry.as_ref().map_or(FingerKey::Unlabelled(&print.id), Entry::finger_key);
        label_reference(&print.id, finger)
    });
    let searchable = entries.iter().map(|entry| label_reference(&entry.id, entry.finger_key()));
    searchable.chain(unsearchable).collect()
}

fn label_reference(id: &str, finger: FingerKey) -> ReferenceLabel {
    ReferenceLabel { id: id.to_owned(), finger: format!("{finger:?}") }
}

/// Searches a probe's one latent. One that may be mirrored keeps the better of its two rankings.
fn search_probe(
    pipeline: &Pipeline,
    references: &References,
    input: &Input,
    sources: Vec<Source>,
) -> Result<Result<Ranking<Entry>, FileError>, Error> {
    let is_one_latent = sources.len() == 2 && sources[0].origin == sources[1].origin;
    let sources = match is_one_latent {
        true => Ok(sources),
        false => input.require_single_print(sources).map(|source| vec![source]),
    };
    let latents: Result<Vec<_>, _> = sources.and_then(|sources| {
        sources.into_iter().map(|source| source.extract(Role::Latent, pipeline)).collect()
    });
    let latents = match latents {
        Ok(latents) => latents,
        Err(error) => return Ok(Err(error)),
    };
    let get_best_score =
        |ranking: &Ranking<Entry>| ranking.candidates.first().map(|best| best.comparison.score);
    let mut best = Ranking::merge([], 0);
    for latent in latents {
        let ranking = references.rank(pipeline, &latent.template, &latent.markup, 1, UNWATCHED)?;
        if get_best_score(&ranking) > get_best_score(&best) {
            best = ranking;
        }
    }
    Ok(Ok(best))
}

/// A print that was enrolled during the evaluation has no label, and is left out.
fn list_scores(ranking: &Ranking<Entry>, protocol: &Identification) -> Vec<ScoredReference> {
    let scores = ranking.candidates.iter().filter_map(|candidate| {
        Some(ScoredReference {
            index: protocol.find_reference(&candidate.reference.id)?,
            score: candidate.comparison.score,
            is_hit: ranking.is_candidate_hit(candidate, DEFAULT_FALSE_ALARM_RATE),
        })
    });
    scores.collect()
}

struct FileResults<T> {
    /// `None` for a file that failed.
    results: Vec<Option<T>>,
    failures: Vec<FileError>,
    skipped: Vec<(PathBuf, SkippedRecord)>,
}

/// Reads each input and runs `job` on its prints. The inner error fails that file alone.
fn process_files<T: Send>(
    inputs: &[Input],
    role: Role,
    step: &'static str,
    watch: Watch,
    job: impl Fn(&Input, Vec<Source>) -> Result<Result<T, FileError>, Error> + Sync,
) -> Result<FileResults<T>, Error> {
    let outcomes = map_with_progress(step, watch, Vec::from_iter(inputs), |input| {
        match input.read(role) {
            Ok(Contents { prints, skipped }) => match job(input, prints)? {
                // A faulty custom stage is not a property of the file.
                Err(FileError {
                    cause:
                        Cause::Extraction(error @ (Error::Stage(_) | Error::InvalidStageOutput { .. })),
                    ..
                }) => Err(error),
                result => Ok((result, skipped)),
            },
            Err(error) => Ok((Err(error), Vec::new())),
        }
    })?;
    let mut files = FileResults { results: Vec::new(), failures: Vec::new(), skipped: Vec::new() };
    for (input, (result, skipped)) in inputs.iter().zip(outcomes) {
        files.skipped.extend(skipped.into_iter().map(|record| (input.path.clone(), record)));
        files.results.push(result.map_err(|error| files.failures.push(error)).ok());
    }
    Ok(files)
}
