//! `ridgepair synth prints`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use ridgepair_io::to_png;
use ridgepair_synth::Pressing;

use super::finger::GeneratedFinger;
use crate::console::Console;
use crate::output::{InputSet, OutputDirectory};
use crate::tables::encode_csv;

pub const REFERENCES_FILE: &str = "references.csv";

#[derive(Clone, Copy, ValueEnum)]
enum ImpressionType {
    /// Pressed flat
    Plain,
    /// Rolled from nail to nail
    Rolled,
}

/// The arguments of `synth prints`.
#[derive(Args)]
pub struct PrintsCommand {
    /// The number of fingers
    #[arg(long, value_name = "N")]
    count: NonZeroUsize,
    /// The directory to write to
    #[arg(long = "out", value_name = "DIR")]
    output_directory: PathBuf,
    /// Selects the fingers
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// The number of prints of each finger
    #[arg(long, value_name = "K", default_value = "1")]
    impressions: NonZeroUsize,
    /// The type of impression
    #[arg(long, value_enum, default_value = "rolled")]
    pressing: ImpressionType,
}

/// The names of one generated reference print.
pub struct ReferenceRow {
    /// Its id.
    pub id: String,
    subject: String,
    impression: usize,
}

impl ReferenceRow {
    /// The names include `seed`, so that the prints of two runs can share a gallery.
    pub fn new(seed: u64, finger_index: usize, impression: usize) -> Self {
        let subject = format!("s{seed}-{:05}", finger_index + 1);
        Self { id: format!("{subject}_{}", impression + 1), subject, impression }
    }

    /// Returns the name of its image.
    pub fn get_file_name(&self) -> String {
        format!("{}.png", self.id)
    }

    /// Generates and writes its image.
    pub fn write_image(
        &self,
        finger: &GeneratedFinger,
        pressing: Pressing,
        output: &OutputDirectory,
    ) -> Result<()> {
        let print = finger.create_reference(pressing, self.impression)?.print;
        output.write_file(&self.get_file_name(), to_png(print.pixels())?).map(drop)
    }
}

/// Fails if the image of one of `rows`, or their manifest, must not be replaced.
pub fn check_reference_files(rows: &[ReferenceRow], output: &OutputDirectory) -> Result<()> {
    output.check_replaceable(
        rows.iter().map(ReferenceRow::get_file_name).chain([REFERENCES_FILE.into()]),
    )
}

/// Writes the manifest of `rows`, and prints its path.
pub fn write_reference_manifest(
    rows: Vec<ReferenceRow>,
    output: &OutputDirectory,
    console: &Console,
) -> Result<()> {
    let rows = rows.into_iter().map(|row| [row.get_file_name(), row.id, row.subject, "1".into()]);
    let csv = encode_csv(["path", "id", "subject", "finger"], rows)?;
    console.print_line(output.write_file(REFERENCES_FILE, csv)?.display());
    Ok(())
}

impl PrintsCommand {
    /// Writes every impression of every finger.
    pub fn run(self, console: &Console) -> Result<()> {
        let output = OutputDirectory::new(&self.output_directory, InputSet::default());
        let (seed, impression_count) = (self.seed, self.impressions.get());
        let rows = Vec::from_iter((0..self.count.get()).flat_map(|index| {
            (0..impression_count).map(move |impression| ReferenceRow::new(seed, index, impression))
        }));
        check_reference_files(&rows, &output)?;
        let pressing = match self.pressing {
            ImpressionType::Plain => Pressing::Plain,
            ImpressionType::Rolled => Pressing::Rolled,
        };
        let progress_bar = console.create_progress_bar("generating fingers", self.count.get());
        rows.par_chunks(impression_count).enumerate().try_for_each(|(index, rows)| {
            let finger = GeneratedFinger::new(seed, index);
            progress_bar.inc(1);
            rows.iter().try_for_each(|row| row.write_image(&finger, pressing, &output))
        })?;
        write_reference_manifest(rows, &output, console)
    }
}
