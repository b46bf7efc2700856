//! The commands.

mod compare;
mod demo;
mod enroll;
mod evaluate;
mod gallery;
mod inspect;
mod search;
mod synth;

use anyhow::Result;
use clap::Subcommand;

use crate::console::Console;
use crate::engine::{GlobalOptions, OptionScope};

/// A command and its arguments.
#[derive(Subcommand)]
pub enum Command {
    /// Generate fingers, enrol them, search a latent of one, and write a report
    Demo(demo::DemoCommand),
    /// Create or extend a gallery of reference prints
    #[command(alias = "enrol")]
    Enroll(enroll::EnrollCommand),
    /// Rank a gallery's fingers for each latent
    Search(search::SearchCommand),
    /// Score one latent against one reference
    Compare(compare::CompareCommand),
    /// Write every intermediate result for one print, as images and JSON
    Inspect(inspect::InspectCommand),
    /// Measure error rates on prints whose mates are known
    Evaluate(evaluate::EvaluateCommand),
    /// List, remove, check, rebuild, merge or split a gallery's prints
    #[command(subcommand)]
    Gallery(gallery::GalleryCommand),
    /// Generate prints or latents, with manifests
    #[command(subcommand)]
    Synth(synth::SynthCommand),
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Runs the command. An error ends it; an input that fails is only reported to `console`.
    pub fn run(
        self,
        options: &GlobalOptions,
        build_parser: fn() -> clap::Command,
        console: &Console,
    ) -> Result<()> {
        options.check_scope(self.get_option_scope())?;
        options.start_thread_pool()?;
        match self {
            Self::Demo(command) => command.run(options, console),
            Self::Enroll(command) => command.run(options, console),
            Self::Search(command) => command.run(options, console),
            Self::Compare(command) => command.run(options, console),
            Self::Inspect(command) => command.run(options, console),
            Self::Evaluate(command) => command.run(options, console),
            Self::Gallery(command) => command.run(options, console),
            Self::Synth(command) => command.run(options, console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut build_parser(), "ridgepair", &mut script);
                console.print_unescaped(String::from_utf8(script)?);
                Ok(())
            }
        }
    }

    fn get_option_scope(&self) -> OptionScope {
        match self {
            Self::Demo(_) | Self::Search(_) => OptionScope::Search,
            Self::Enroll(_) | Self::Compare(_) | Self::Inspect(_) => OptionScope::Extraction,
            Self::Evaluate(command) => command.get_option_scope(),
            Self::Gallery(command) => command.get_option_scope(),
            Self::Synth(command) => command.get_option_scope(),
            Self::Completions { .. } => OptionScope::Threads,
        }
    }
}
