//! Runs the binary.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// The binary, to be run in `directory` with these space-separated arguments.
pub fn create_command(directory: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ridgepair"));
    command.current_dir(directory).args(arguments.split_whitespace());
    command
}

/// What a run wrote.
pub struct CommandOutput {
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Runs `command`, which must exit with `status`.
    #[track_caller]
    pub fn run(command: &mut Command, status: i32) -> Self {
        let Output { status: found, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let output = Self { stdout, stderr };
        assert_eq!(found.code(), Some(status), "{command:?}\n{}\n{}", output.stdout, output.stderr);
        output
    }

    /// Each line of standard output.
    pub fn parse_json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub fn to_f64(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
