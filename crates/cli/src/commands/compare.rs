//! `ridgepair compare`.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayon::iter::Either;
use rayon::prelude::*;
use ridgepair::files::{Cause, FileError, Input, RawSize, Role, Source};
use ridgepair::{Comparison, Pipeline};
use serde::Serialize;

use crate::console::Console;
use crate::engine::GlobalOptions;
use crate::error::PathContext;
use crate::inputs::{ReadOptions, parse_ppi, read_prints};
use crate::probe::{LatentOptions, LoadedPrint};
use crate::report::Report;
use crate::results::{
    CandidateJson, CandidateResult, LatentJson, print_candidates, print_failure_json,
    report_latent_failure,
};

/// The arguments of `compare`.
#[derive(Args)]
pub struct CompareCommand {
    /// An image or an ANSI/NIST-ITL file
    latent: PathBuf,
    /// An image, or a file of several prints, of which the best-scoring is used
    reference: PathBuf,
    /// The reference's resolution, overriding its file's
    #[arg(long, value_name = "N", value_parser = parse_ppi)]
    reference_ppi: Option<f32>,
    /// Read the reference as 8-bit grey pixels without a header, of this size
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    reference_raw: Option<RawSize>,
    #[command(flatten)]
    latent_options: LatentOptions,
}

#[derive(Serialize)]
struct ComparisonJson<'a> {
    #[serde(flatten)]
    latent: LatentJson<'a>,
    reference: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference_idc: Option<u32>,
    #[serde(flatten)]
    candidate: CandidateJson<'a>,
}

impl CompareCommand {
    /// Scores each latent of one file against the best print of the other.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        let (engine, latent_options) = (options.load_engine()?, &self.latent_options);
        let reference_options = ReadOptions { ppi: self.reference_ppi, raw: self.reference_raw };
        let inputs = [
            latent_options.markup.apply_to(latent_options.read.apply_to(Input::new(&self.latent))),
            reference_options.apply_to(Input::new(&self.reference)),
        ];
        let mut report = Report::create_if_requested(latent_options, &inputs, &engine, options)?;
        let (references, failures) = extract_references(&inputs[1], &engine.pipeline, console);
        if let Some(report) = &mut report {
            failures.iter().for_each(|error| report.add_failure(error));
        }
        for source in latent_options.read_latents(&inputs[0], console) {
            let latent =
                source.and_then(|source| LoadedPrint::extract_latent(source, &engine.pipeline));
            let latent = match latent {
                Ok(latent) => latent,
                Err(error) => {
                    latent_options.markup.check_read_error(&error)?;
                    report_latent_failure(&error, latent_options.json, console)?;
                    report.iter_mut().for_each(|report| report.add_failure(&error));
                    continue;
                }
            };
            match (find_best_reference(&engine.pipeline, &latent, &references)?, failures.first()) {
                (Some((reference, comparison)), _) => {
                    self.output_comparison(
                        &latent,
                        reference,
                        &comparison,
                        report.as_mut(),
                        console,
                    )?;
                }
                (None, Some(error)) if latent_options.json => {
                    print_failure_json(&latent.source.origin, error, console)?;
                }
                (None, _) => {}
            }
        }
        report.map_or(Ok(()), Report::write_page)
    }

    fn output_comparison(
        &self,
        latent: &LoadedPrint,
        reference: &LoadedPrint,
        comparison: &Comparison,
        report: Option<&mut Report>,
        console: &Console,
    ) -> Result<()> {
        let Source { id, subject, finger, origin, .. } = &reference.source;
        let (subject, finger) = (subject.as_deref(), finger.as_deref());
        let candidates =
            [CandidateResult { id, subject, finger, pixel_map: reference.pixel_map, comparison }];
        if self.latent_options.json {
            console.print_json(&ComparisonJson {
                latent: latent.into(),
                reference: self.reference.to_string_lossy(),
                reference_idc: origin.idc,
                candidate: candidates[0].to_json(latent),
            })?;
        } else {
            print_candidates(latent, &candidates, console);
        }
        let Some(report) = report else { return Ok(()) };
        report.add_source_digest(&reference.source)?;
        report.add_setting("Reference read at", format!("{} ppi", reference.ppi));
        let read_print = |_: &str| Ok((reference.template.clone(), Some(reference.source.clone())));
        report.add_latent(latent, &candidates, None, read_print)
    }
}

/// Extracts the prints of `input`, and reports and returns the failures.
fn extract_references(
    input: &Input,
    pipeline: &Pipeline,
    console: &Console,
) -> (Vec<LoadedPrint>, Vec<FileError>) {
    let (references, failures): (Vec<_>, Vec<_>) =
        match read_prints(input, Role::Reference, console) {
            Ok(sources) => sources
                .into_par_iter()
                .map(|source| LoadedPrint::extract(source, &pipeline.reference))
                .partition_map(|result| result.map_or_else(Either::Right, Either::Left)),
            Err(error) => (Vec::new(), vec![error]),
        };
    for error in &failures {
        console.report_failure(error);
        if matches!(error.cause, Cause::WrongScale { .. }) {
            console
                .print_note("--ppi is the latent's resolution; the reference's is --reference-ppi");
        }
    }
    (references, failures)
}

fn find_best_reference<'a>(
    pipeline: &Pipeline,
    latent: &LoadedPrint,
    references: &'a [LoadedPrint],
) -> Result<Option<(&'a LoadedPrint, Comparison)>> {
    let markup = &latent.source.markup;
    let admitted = references.iter().filter(|print| markup.admits(print.source.finger.as_deref()));
    let admitted = Vec::from_iter(admitted);
    ensure!(
        references.is_empty() || !admitted.is_empty(),
        "the reference is of none of the fingers that --fingers gives"
    );
    let pipeline = pipeline.guided_by(markup);
    let compare = |reference: &'a LoadedPrint| {
        let comparison = pipeline.compare(&latent.template, &reference.template);
        Ok((reference, comparison.with_path(&reference.source.origin.path)?))
    };
    let comparisons = admitted.into_par_iter().map(compare).collect::<Result<Vec<_>>>()?;
    Ok(comparisons.into_iter().min_by(|a, b| b.1.score.total_cmp(&a.1.score)))
}
