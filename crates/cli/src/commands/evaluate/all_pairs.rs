//! `ridgepair evaluate --all-pairs`.

use std::path::Path;

use anyhow::Result;
use ridgepair::evaluation::{AllPairsReport, PairEvaluation, evaluate_all_pairs, plot};
use ridgepair::files::manifest::read_references;

use super::output::{DET_FILE, EvaluationOptions, SCORES_FILE, format_percent};
use crate::console::Console;
use crate::engine::GlobalOptions;
use crate::error::PathContext;
use crate::tables::{encode_csv, print_table};

/// Scores each unordered pair of the prints in `manifest`, and outputs the figures.
pub fn run(
    manifest: &Path,
    options: &EvaluationOptions,
    global_options: &GlobalOptions,
    console: &Console,
) -> Result<()> {
    let mut prints = read_references(manifest)?;
    prints.iter_mut().for_each(|print| print.ppi = options.ppi.or(print.ppi));
    let manifest = &manifest.to_owned();
    let inputs =
        global_options.collect_inputs(prints.iter().map(|print| &print.path).chain([manifest]));
    let (output, engine) = (options.open_output(inputs, &[])?, global_options.load_engine()?);
    let evaluation = evaluate_all_pairs(&engine.pipeline, &prints, &console.create_watch())
        .with_path(manifest)?;
    options.output_summary(&evaluation, print_report, &engine, output.as_ref(), console)?;
    if let Some(output) = output {
        output.write_file(SCORES_FILE, encode_scores(&evaluation)?)?;
        output.write_file(DET_FILE, plot::det(&[("all pairs", &evaluation.report.det)])?)?;
    }
    Ok(())
}

fn encode_scores(PairEvaluation { protocol, scores, .. }: &PairEvaluation) -> Result<Vec<u8>> {
    let rows = protocol.pairs().iter().zip(scores).map(|(&pair, score)| {
        let [probe, reference] = pair.map(|index| protocol.prints()[index].id.clone());
        let score = score.map(|score| score.to_string()).unwrap_or_default();
        [probe, reference, score, protocol.is_genuine(pair).to_string()]
    });
    encode_csv(["probe", "reference", "score", "is_mate"], rows)
}

fn print_report(report: &AllPairsReport, console: &Console) {
    let header = ["Prints", "Genuine", "Impostor", "EER", "TAR@1e-4", "TAR@1e-3", "TAR@1e-2"];
    let row = [
        report.prints.to_string(),
        report.genuine_pairs.to_string(),
        report.impostor_pairs.to_string(),
        report.eer.map_or("-".to_owned(), |eer| format!("{:.2}%", 100.0 * eer)),
        format_percent(report.tar_at_far_1e4),
        format_percent(report.tar_at_far_1e3),
        format_percent(report.tar_at_far_1e2),
    ];
    print_table(console, header, [row]);
}
