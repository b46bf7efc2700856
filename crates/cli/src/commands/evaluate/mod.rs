//! `ridgepair evaluate`.

mod all_pairs;
mod output;
mod probes;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::console::Console;
use crate::engine::{GlobalOptions, OptionScope};
use output::EvaluationOptions;

/// The arguments of `evaluate`.
#[derive(Args)]
#[command(override_usage = "ridgepair evaluate [OPTIONS] <GALLERY> <PROBES>\n       \
                            ridgepair evaluate [OPTIONS] --all-pairs <REFERENCES>")]
pub struct EvaluateCommand {
    /// The gallery to search
    #[arg(required_unless_present = "all_pairs")]
    gallery: Option<PathBuf>,
    /// A CSV manifest of path,mate[,ppi,raw,roi,polygon,minutiae,…]; an empty mate is an unmated probe
    #[arg(required_unless_present = "all_pairs")]
    probes: Option<PathBuf>,
    /// Compare every pair of the prints in a CSV manifest of path,id,subject,finger[,ppi]
    #[arg(long, value_name = "REFERENCES")]
    #[arg(conflicts_with_all = ["gallery", "probes", "by", "score_matrix"])]
    all_pairs: Option<PathBuf>,
    #[command(flatten)]
    probe_options: probes::ProbeOptions,
    #[command(flatten)]
    options: EvaluationOptions,
}

impl EvaluateCommand {
    /// Returns the global options that the selected protocol uses.
    pub fn get_option_scope(&self) -> OptionScope {
        if self.all_pairs.is_some() { OptionScope::Extraction } else { OptionScope::Search }
    }

    /// Runs the selected protocol.
    pub fn run(self, global_options: &GlobalOptions, console: &Console) -> Result<()> {
        match (&self.all_pairs, &self.gallery, &self.probes) {
            (Some(manifest), ..) => {
                all_pairs::run(manifest, &self.options, global_options, console)
            }
            (None, Some(gallery), Some(manifest)) => {
                self.probe_options.run(gallery, manifest, &self.options, global_options, console)
            }
            _ => unreachable!("the parser requires one of the two forms"),
        }
    }
}
