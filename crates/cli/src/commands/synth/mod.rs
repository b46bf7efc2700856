//! `ridgepair synth`.

mod finger;
mod latents;
mod prints;

use anyhow::Result;
use clap::Subcommand;

use crate::console::Console;
use crate::engine::{GlobalOptions, OptionScope};
pub use finger::GeneratedFinger;

/// The subcommands of `synth`.
#[derive(Subcommand)]
pub enum SynthCommand {
    /// Generate reference prints of synthetic fingers, and references.csv
    Prints(prints::PrintsCommand),
    /// Simulate latents from a manifest's prints or from generated fingers, and probes.csv
    Latents(latents::LatentsCommand),
}

impl SynthCommand {
    /// Returns the global options that the subcommand uses. Only a manifest's prints are extracted.
    pub fn get_option_scope(&self) -> OptionScope {
        match self {
            Self::Latents(command) if command.manifest.is_some() => OptionScope::Extraction,
            _ => OptionScope::Threads,
        }
    }

    /// Writes the images and their manifests.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        match self {
            Self::Prints(command) => command.run(console),
            Self::Latents(command) => command.run(options, console),
        }
    }
}
