//! `ridgepair evaluate GALLERY PROBES`.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use ridgepair::evaluation::{
    EvaluationError, IdentificationReport, Interval, ProtocolError, SearchEvaluation, Summary,
    evaluate,
};
use ridgepair::files::Input;
use ridgepair::files::manifest::{Probe, read_probes};

use super::output::{DET_FILE, EvaluationOptions, SCORES_FILE, format_percent};
use crate::console::Console;
use crate::engine::{GlobalOptions, report_gallery_state};
use crate::error::{PathContext, UsageError, add_gallery_path, open_gallery};
use crate::tables::{encode_csv, print_table};

const CMC_FILE: &str = "cmc.svg";
const MATRIX_FILE: &str = "matrix.csv";

/// The options of the identification protocol.
#[derive(Args)]
pub struct ProbeOptions {
    /// Group the figures by this column [default: each that has few distinct values]
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    /// Score every reference, as --exhaustive does, and write matrix.csv with a row for each probe
    #[arg(long, requires = "output_directory")]
    score_matrix: bool,
}

impl ProbeOptions {
    /// Searches the gallery with every probe of `manifest`, and outputs the figures.
    pub fn run(
        &self,
        gallery_path: &Path,
        manifest: &Path,
        options: &EvaluationOptions,
        global_options: &GlobalOptions,
        console: &Console,
    ) -> Result<()> {
        let (gallery, mut probes) = (open_gallery(gallery_path)?, read_probes(manifest)?);
        probes.iter_mut().for_each(|probe| probe.ppi = options.ppi.or(probe.ppi));
        let inputs = Vec::from_iter(probes.iter().map(Input::from).chain([Input::new(manifest)]));
        let inputs = global_options.collect_inputs(inputs.iter().flat_map(Input::list_paths));
        let extra_names =
            if self.score_matrix { &[CMC_FILE, MATRIX_FILE][..] } else { &[CMC_FILE] };
        let output = options.open_output(inputs, extra_names)?;
        let mut engine = global_options.load_engine()?;
        engine.pipeline.exhaustive |= self.score_matrix;
        let references = engine.load_references(gallery, gallery_path, console)?;

        let result =
            evaluate(&engine.pipeline, &references, &probes, &self.by, &console.create_watch());
        report_gallery_state(&references, gallery_path, console);
        let evaluation = match result {
            Err(EvaluationError::Protocol(error @ ProtocolError::UnknownAttribute { .. })) => {
                Err(UsageError(error.to_string())).with_path(manifest)
            }
            Err(EvaluationError::Protocol(error)) => Err(error).with_path(manifest),
            Err(EvaluationError::Pipeline(error)) => add_gallery_path(Err(error), gallery_path),
            Ok(evaluation) => Ok(evaluation),
        }?;
        options.output_summary(&evaluation, print_report, &engine, output.as_ref(), console)?;
        let Some(output) = output else { return Ok(()) };
        output.write_file(SCORES_FILE, encode_scores(&probes, &evaluation)?)?;
        output.write_file(CMC_FILE, evaluation.report.plot_cmc()?)?;
        output.write_file(DET_FILE, evaluation.report.plot_det()?)?;
        if self.score_matrix {
            output.write_file(MATRIX_FILE, encode_matrix(&probes, &evaluation)?)?;
        }
        Ok(())
    }
}

fn encode_scores(probes: &[Probe], evaluation: &SearchEvaluation) -> Result<Vec<u8>> {
    let protocol = &evaluation.protocol;
    let searches = probes.iter().zip(protocol.probes()).zip(&evaluation.scores);
    let rows = searches.flat_map(|((probe, label), scores)| {
        scores.iter().zip(1usize..).map(move |(scored, rank)| {
            [
                probe.path.to_string_lossy().into_owned(),
                protocol.references()[scored.index].id.clone(),
                rank.to_string(),
                scored.score.to_string(),
                protocol.is_mate(label, scored.index).to_string(),
            ]
        })
    });
    encode_csv(["probe", "reference", "rank", "score", "is_mate"], rows)
}

fn encode_matrix(probes: &[Probe], evaluation: &SearchEvaluation) -> Result<Vec<u8>> {
    let protocol = &evaluation.protocol;
    let format_score = |score: f32| if score.is_nan() { String::new() } else { score.to_string() };
    let rows = probes.iter().zip(&evaluation.scores).map(|(probe, scores)| {
        let cells = protocol.to_dense_row(scores).into_iter().map(format_score);
        [probe.path.to_string_lossy().into_owned()].into_iter().chain(cells)
    });
    let ids = protocol.references().iter().map(|reference| reference.id.as_str());
    encode_csv(["probe"].into_iter().chain(ids), rows)
}

fn print_report(report: &IdentificationReport, console: &Console) {
    let header = [
        "Probes", "Count", "Rank-1", "Rank-5", "Rank-20", "TAR@1e-4", "TAR@1e-3", "FNIR@1%",
        "FNIR@10%",
    ];
    let groups = report.list_groups().into_iter();
    print_table(console, header, groups.map(|(name, group)| format_cells(name, &group.summary)));
    console.print_line("");
    console.print_line(format!(
        "{} references. Brackets are 95% intervals; - marks a rate that needs more impostors.",
        report.references
    ));
    console.print_line(format!(
        "Hits: {} on the mate, and {} with the mate left out.",
        format_percent(Some(report.hits.on_the_mate)),
        format_percent(Some(report.hits.without_the_mate))
    ));
    if let Some(open_set) = report.open_set {
        console.print_line(format!(
            "Open set: {} of {} unmated probes report a hit; FNIR is {} at an FPIR of 1%, and {} at 10%.",
            format_percent(Some(open_set.false_alarm_rate)),
            open_set.unmated_searches,
            format_percent(open_set.fnir_at_fpir_1pct),
            format_percent(open_set.fnir_at_fpir_10pct),
        ));
    }
}

fn format_cells(name: String, summary: &Summary) -> [String; 9] {
    let format_with_interval = |rate, interval: Option<Interval>| match interval {
        Some(Interval { low, high }) => {
            format!("{} ({:.0}–{:.0})", format_percent(rate), 100.0 * low, 100.0 * high)
        }
        None => format_percent(rate),
    };
    [
        name,
        summary.searches.to_string(),
        format_with_interval(Some(summary.rank1), summary.rank1_interval),
        format_percent(Some(summary.rank5)),
        format_percent(Some(summary.rank20)),
        format_with_interval(summary.tar_at_far_1e4, summary.tar_at_far_1e4_interval),
        format_percent(summary.tar_at_far_1e3),
        format_percent(summary.fnir_at_fpir_1pct),
        format_percent(summary.fnir_at_fpir_10pct),
    ]
}
