//! Results on standard output; progress, notes and failures on standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use ridgepair::Progress;
use serde::Serialize;

/// Whether `character` can command a terminal, break a line or reorder the text around it: C0 and
/// C1 controls, line and paragraph separators, and Unicode's `Bidi_Control` set.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn replace_unsafe(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match is_unsafe(character) {
            true => escaped += &escape(character),
            false => escaped.push(character),
        }
    }
    escaped
}

/// Escapes the characters of `text` that are unsafe on a terminal. Names come from users' files.
pub fn escape_text(text: impl Display) -> String {
    replace_unsafe(&text.to_string(), |character| character.escape_default().to_string())
}

/// The two output streams, and whether any input has failed. All text is escaped.
#[derive(Default)]
pub struct Console {
    /// Draws only if standard error is a terminal.
    progress_bars: MultiProgress,
    has_failed: AtomicBool,
    output_error: OnceLock<io::Error>,
}

impl Console {
    /// Writes one line of results.
    pub fn print_line(&self, text: impl Display) {
        self.print_unescaped(escape_text(text));
    }

    /// Writes a result as one line of JSON.
    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        // In compact JSON these characters occur only inside strings, where `\u` is equivalent.
        let escape = |character| format!("\\u{:04x}", u32::from(character));
        self.print_unescaped(replace_unsafe(&serde_json::to_string(value)?, escape));
        Ok(())
    }

    /// Writes text that is already safe. A write error does not stop the work, so that an enrolment
    /// finishes even if its reader has gone.
    pub fn print_unescaped(&self, text: impl Display) {
        if let Err(error) = self.progress_bars.suspend(|| writeln!(io::stdout(), "{text}")) {
            self.output_error.get_or_init(|| error);
        }
    }

    /// Writes a message that is not a result.
    pub fn print_note(&self, text: impl Display) {
        // A failure to write to standard error cannot be reported anywhere.
        let _ = self.progress_bars.suspend(|| writeln!(io::stderr(), "{}", escape_text(text)));
    }

    /// Writes a message about the file at `path`.
    pub fn print_file_note(&self, path: &Path, text: impl Display) {
        self.print_note(format!("{}: {text}", path.display()));
    }

    /// Reports a failure, which sets the exit status.
    pub fn report_failure(&self, error: impl Display) {
        self.has_failed.store(true, Ordering::Relaxed);
        self.print_note(format!("error: {error:#}"));
    }

    /// Creates a progress bar of `length` steps, which is cleared when dropped.
    pub fn create_progress_bar(&self, task: &'static str, length: usize) -> ProgressBar {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(length as u64).with_style(style).with_message(task);
        self.progress_bars.add(bar.with_finish(ProgressFinish::AndClear))
    }

    /// Creates a library call's progress callback, whose bar appears at the first report.
    pub fn create_watch(&self) -> impl Fn(Progress) -> ControlFlow<()> + Sync {
        let bar = OnceLock::new();
        move |Progress { step, done, total }| {
            let bar = bar.get_or_init(|| self.create_progress_bar(step, total));
            bar.set_message(step);
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            ControlFlow::Continue(())
        }
    }

    /// Whether [`Console::report_failure`] was called.
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    /// Fails if results were lost for a reason other than a closed pipe.
    pub fn check_output(&self) -> Result<()> {
        match self.output_error.get() {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => {
                bail!("cannot write to standard output: {error}")
            }
            _ => Ok(()),
        }
    }
}
