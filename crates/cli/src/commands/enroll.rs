//! `ridgepair enroll`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use ridgepair::files::{Input, Role};
use ridgepair::store::{Enrolment, Event};

use crate::console::Console;
use crate::engine::GlobalOptions;
use crate::error::add_gallery_path;
use crate::inputs::ReadOptions;

/// The arguments of `enroll`.
#[derive(Args)]
pub struct EnrollCommand {
    /// The gallery, which is created if it does not exist
    gallery: PathBuf,
    /// Images, directories, ANSI/NIST-ITL files, or CSV manifests of path,id[,subject,finger,ppi,raw]
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
    /// Keep no images; the prints must then be enrolled again after a change of model
    #[arg(long)]
    no_sources: bool,
}

impl EnrollCommand {
    /// Enrols every print, and lists each once it is on disk.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        let engine = options.load_engine()?;
        let inputs = self.read.expand_paths(&self.paths, Role::Reference, console);
        let enrolment = Enrolment {
            keep_sources: !self.no_sources,
            ..Enrolment::new(&engine.pipeline.reference)
        };
        run_enrolment(enrolment, &self.gallery, &inputs, console, |line| console.print_line(line))
    }
}

/// Runs `enrolment` with a progress bar. `on_stored` receives a line for each print that is on disk.
pub fn run_enrolment(
    enrolment: Enrolment,
    gallery: &Path,
    inputs: &[Input],
    console: &Console,
    on_stored: impl Fn(String),
) -> Result<()> {
    let watch = console.create_watch();
    let (mut added_count, mut existing_count, mut failed_count) = (0, 0, 0);
    let result =
        Enrolment { watch: &watch, ..enrolment }.run(gallery, inputs, |event| match event {
            Event::Added(id) => {
                added_count += 1;
                on_stored(format!("enrolled {id}"));
            }
            Event::AlreadyEnrolled(id) => {
                existing_count += 1;
                on_stored(format!("already enrolled {id}"));
            }
            Event::Failed(error) => {
                failed_count += 1;
                console.report_failure(error);
            }
            Event::Skipped(path, record) => console.print_file_note(path, record),
        });
    drop(watch);
    add_gallery_path(result, gallery)?;
    let summary =
        format!("{added_count} added, {existing_count} already enrolled, {failed_count} failed");
    console.print_file_note(gallery, summary);
    Ok(())
}
