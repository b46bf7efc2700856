//! The options and the output that both protocols share.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use ridgepair::evaluation::Evaluation;
use serde::Serialize;

use crate::console::Console;
use crate::engine::Engine;
use crate::inputs::parse_ppi;
use crate::output::{InputSet, OutputDirectory};

const SUMMARY_FILE: &str = "summary.json";
pub const SCORES_FILE: &str = "scores.csv";
pub const DET_FILE: &str = "det.svg";

/// The options of both protocols.
#[derive(Args)]
pub struct EvaluationOptions {
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Write plots, scores.csv and summary.json to this directory
    #[arg(long = "out", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// The resolution of the manifest's images, overriding its and their own
    #[arg(long, value_name = "N", value_parser = parse_ppi)]
    pub ppi: Option<f32>,
}

#[derive(Serialize)]
struct SummaryJson<'a, Report> {
    #[serde(flatten)]
    report: &'a Report,
    failures: Vec<FailureJson>,
    version: &'a str,
    model: &'a str,
    pipeline: &'a str,
}

#[derive(Serialize)]
struct FailureJson {
    path: String,
    error: String,
}

impl EvaluationOptions {
    /// Opens `--out`, and checks before the run that its files and `extra_names` can be written.
    pub fn open_output(
        &self,
        inputs: InputSet,
        extra_names: &[&str],
    ) -> Result<Option<OutputDirectory>> {
        let Some(path) = &self.output_directory else { return Ok(None) };
        let output = OutputDirectory::new(path, inputs);
        output
            .check_replaceable([SUMMARY_FILE, SCORES_FILE, DET_FILE].iter().chain(extra_names))?;
        Ok(Some(output))
    }

    /// Reports the failures, prints the figures as JSON or by `print_report`, and writes the summary.
    pub fn output_summary<Protocol, Report: Serialize, Score>(
        &self,
        Evaluation { report, failures, skipped, .. }: &Evaluation<Protocol, Report, Score>,
        print_report: fn(&Report, &Console),
        engine: &Engine,
        output: Option<&OutputDirectory>,
        console: &Console,
    ) -> Result<()> {
        skipped.iter().for_each(|(path, record)| console.print_file_note(path, record));
        failures.iter().for_each(|error| console.report_failure(error));
        let failures = failures.iter().map(|error| FailureJson {
            path: error.origin.path.to_string_lossy().into_owned(),
            error: error.to_string(),
        });
        let summary = SummaryJson {
            report,
            failures: failures.collect(),
            version: env!("CARGO_PKG_VERSION"),
            model: &engine.model_digest,
            pipeline: engine.preset.name(),
        };
        if self.json {
            console.print_json(&summary)?;
        } else {
            print_report(report, console);
            for failure in &summary.failures {
                console.print_line(format!("Failed, and counted as rejected: {}", failure.path));
            }
        }
        output.map_or(Ok(()), |output| output.write_json(SUMMARY_FILE, &summary).map(drop))
    }
}

/// Formats a fraction as a percentage, or as `-` if it is unknown.
pub fn format_percent(rate: Option<f64>) -> String {
    rate.map_or("-".to_owned(), |rate| format!("{:.1}%", 100.0 * rate))
}
