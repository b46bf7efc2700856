//! `ridgepair search`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use ridgepair::files::{FileError, Input, Role};
use ridgepair::store::Entry;
use ridgepair::{DEFAULT_FALSE_ALARM_RATE, Ranking};
use serde::Serialize;

use crate::console::Console;
use crate::engine::{Engine, GlobalOptions};
use crate::probe::{LatentOptions, LoadedPrint};
use crate::report::Report;
use crate::results::{
    CandidateJson, CandidateResult, LatentJson, print_candidates, report_latent_failure,
};
use crate::shards::Shards;

/// The number of latents extracted in parallel before their searches, for each thread.
const BATCH_LATENTS_PER_THREAD: usize = 4;

/// The arguments of `search`.
#[derive(Args)]
pub struct SearchCommand {
    /// The gallery to search
    pub gallery: PathBuf,
    /// Images, directories, ANSI/NIST-ITL files, or CSV manifests of path[,ppi,raw,roi,polygon,minutiae]
    #[arg(required = true, value_name = "LATENT")]
    pub latents: Vec<PathBuf>,
    /// A further gallery, searched as one with the first; may be repeated
    #[arg(long = "shard", value_name = "GALLERY")]
    pub shards: Vec<PathBuf>,
    /// How many fingers to list for each latent
    #[arg(long, value_name = "N", default_value = "20")]
    pub top: NonZeroUsize,
    /// The fraction of searches without a mate that may report a hit
    #[arg(long, value_name = "RATE", default_value_t = DEFAULT_FALSE_ALARM_RATE, value_parser = parse_rate)]
    pub false_alarm_rate: f64,
    #[command(flatten)]
    pub latent_options: LatentOptions,
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|&rate| rate > 0.0 && rate < 1.0);
    rate.ok_or("expected a number between 0 and 1, such as 0.01 for 1%")
}

#[derive(Serialize)]
struct SearchJson<'a> {
    #[serde(flatten)]
    latent: LatentJson<'a>,
    hit: bool,
    false_alarm_rate: f64,
    ppi: [f32; 2],
    minutiae: usize,
    searched: usize,
    not_searched: &'a [String],
    candidates: Vec<RankedJson<'a>>,
}

#[derive(Serialize)]
struct RankedJson<'a> {
    rank: usize,
    #[serde(flatten)]
    candidate: CandidateJson<'a>,
}

impl SearchCommand {
    /// Searches the latents, and prints the results in their order.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        self.run_with(&options.load_engine()?, options, console, |_| ())
    }

    /// As [`SearchCommand::run`], calling `on_ranking` after each latent's result is printed.
    pub fn run_with(
        &self,
        engine: &Engine,
        options: &GlobalOptions,
        console: &Console,
        mut on_ranking: impl FnMut(&Ranking<Entry>),
    ) -> Result<()> {
        let (latent_options, inputs) = (&self.latent_options, self.list_inputs(console)?);
        let shards = Shards::open([&self.gallery].into_iter().chain(&self.shards))?;
        let mut report = Report::create_if_requested(latent_options, &inputs, engine, options)?;

        let progress_bar = console.create_progress_bar("searching", inputs.len());
        let mut sources = inputs.iter().flat_map(|input| {
            progress_bar.inc(1);
            latent_options.read_latents(input, console)
        });
        let mut extract_batch = || -> Vec<Result<LoadedPrint, FileError>> {
            let batch_size = BATCH_LATENTS_PER_THREAD * rayon::current_num_threads();
            let batch = Vec::from_iter(sources.by_ref().take(batch_size)).into_par_iter();
            batch.map(|source| LoadedPrint::extract_latent(source?, &engine.pipeline)).collect()
        };
        // Loading uses one thread, so the others start on the latents.
        let (shards, mut batch) = rayon::join(|| shards.load(engine, console), &mut extract_batch);
        let shards = shards?;
        while !batch.is_empty() {
            for latent in batch {
                match latent {
                    Ok(latent) => {
                        let ranking = shards.search(&engine.pipeline, &latent, self.top.get())?;
                        self.output_ranking(&latent, &ranking, &shards, report.as_mut(), console)?;
                        on_ranking(&ranking);
                    }
                    Err(error) => {
                        latent_options.markup.check_read_error(&error)?;
                        report_latent_failure(&error, latent_options.json, console)?;
                        report.iter_mut().for_each(|report| report.add_failure(&error));
                    }
                }
            }
            batch = extract_batch();
        }
        shards.report_state(console);
        report.map_or(Ok(()), |report| self.finish_report(report, &shards))
    }

    fn list_inputs(&self, console: &Console) -> Result<Vec<Input>> {
        let LatentOptions { read, markup, .. } = &self.latent_options;
        let inputs = read.expand_paths(&self.latents, Role::Latent, console);
        markup.check_latent_count(inputs.len())?;
        Ok(inputs.into_iter().map(|input| markup.apply_to(input)).collect())
    }

    fn output_ranking(
        &self,
        latent: &LoadedPrint,
        ranking: &Ranking<Entry>,
        shards: &Shards,
        report: Option<&mut Report>,
        console: &Console,
    ) -> Result<()> {
        let candidates = Vec::from_iter(ranking.candidates.iter().map(CandidateResult::from));
        if candidates.is_empty() {
            let note = "the gallery has no searchable print of the requested fingers";
            console.print_file_note(&latent.source.origin.path, note);
        }
        let hit = ranking.is_hit_at(self.false_alarm_rate);
        let decision = if hit {
            "Hit: the first candidate stands out from a gallery of this size. An examiner must still compare the prints."
        } else {
            "No hit: no candidate stands out from a gallery of this size. The mate may still be in the list or in the gallery."
        };
        if self.latent_options.json {
            let to_json = |(candidate, rank): (&'_ _, _)| RankedJson {
                rank,
                candidate: CandidateResult::to_json(candidate, latent),
            };
            console.print_json(&SearchJson {
                latent: latent.into(),
                hit,
                false_alarm_rate: ranking.false_alarm_rate(),
                ppi: [latent.ppi.x, latent.ppi.y],
                minutiae: latent.template.minutiae().len(),
                searched: ranking.searched,
                not_searched: &ranking.not_searched,
                candidates: candidates.iter().zip(1..).map(to_json).collect(),
            })?;
        } else {
            print_candidates(latent, &candidates, console);
            console.print_unescaped(format!("{decision}\n"));
        }
        report.map_or(Ok(()), |report| {
            report.add_latent(latent, &candidates, Some(decision), |id| {
                shards.read_print(id, console)
            })
        })
    }

    fn finish_report(&self, mut report: Report, shards: &Shards) -> Result<()> {
        shards.describe_galleries().for_each(|gallery| report.add_setting("Gallery", gallery));
        report.add_setting("Candidates requested", self.top);
        report.add_setting("False-alarm rate", self.false_alarm_rate);
        shards.list_unsearchable().for_each(|print| report.add_warning(print));
        report.write_page()
    }
}
