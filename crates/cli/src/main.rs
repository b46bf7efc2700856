//! The `ridgepair` command.

mod commands;
mod console;
mod engine;
mod error;
mod inputs;
mod markup;
mod output;
mod probe;
mod rendering;
mod report;
mod results;
mod shards;
mod tables;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use console::Console;
use error::UsageError;

const USAGE_EXIT_CODE: u8 = 2;

/// Finds a latent fingerprint's mate among reference prints.
///
/// It ranks candidates for an examiner, and never makes an identification.
#[derive(Parser)]
#[command(
    name = "ridgepair",
    version,
    after_help = "Exit status: 0 on success, 1 if any input failed (the rest are still processed), \
                  2 for a usage error."
)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    options: engine::GlobalOptions,
}

fn main() -> ExitCode {
    let console = Console::default();
    let Arguments { command, options } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // The message quotes arguments, which a shell may have expanded from file names.
        Err(error) if error.use_stderr() => {
            error.to_string().lines().for_each(|line| console.print_note(line));
            return ExitCode::from(USAGE_EXIT_CODE);
        }
        Err(help) => help.exit(),
    };
    let result = command.run(&options, Arguments::command, &console);
    if let Err(error) = result.and_then(|()| console.check_output()) {
        console.report_failure(format!("{error:#}"));
        if error.is::<UsageError>() {
            return ExitCode::from(USAGE_EXIT_CODE);
        }
    }
    if console.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
