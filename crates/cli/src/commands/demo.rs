//! `ridgepair demo`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use rayon::prelude::*;
use ridgepair::DEFAULT_FALSE_ALARM_RATE;
use ridgepair::files::Input;
use ridgepair::store::Enrolment;
use ridgepair_io::to_png;
use ridgepair_synth::{Conditions, Latent, Pressing, Props};

use super::enroll::run_enrolment;
use super::search::SearchCommand;
use super::synth::GeneratedFinger;
use crate::console::Console;
use crate::engine::GlobalOptions;
use crate::error::{PathContext, UsageError, add_gallery_path, open_gallery};
use crate::output::{OutputDirectory, OutputPage};
use crate::probe::LatentOptions;

const FINGER_COUNT: usize = 24;
/// The index of the finger from which the latent is simulated.
const MATE_INDEX: usize = 16;
const LATENT_DIFFICULTY: f32 = 0.5;
const CANDIDATE_COUNT: NonZeroUsize = NonZeroUsize::new(10).unwrap();
const LATENT_FILE: &str = "latent.png";

/// The arguments of `demo`.
#[derive(Args)]
pub struct DemoCommand {
    /// The directory for the prints, the gallery and the report
    #[arg(long = "out", value_name = "DIR", default_value = "demo")]
    output_directory: PathBuf,
    /// Selects the fingers and the latent
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

fn format_id(finger_index: usize) -> String {
    format!("demo-{:02}", finger_index + 1)
}

fn format_reference_name(finger_index: usize) -> String {
    format!("references/{}.png", format_id(finger_index))
}

impl DemoCommand {
    /// Generates prints, and runs `enroll` and `search` on them.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        let (engine, protected) = (options.load_engine()?, options.collect_inputs([]));
        let [gallery, latent, report] = ["demo.gallery", LATENT_FILE, "report.html"]
            .map(|name| self.output_directory.join(name));
        OutputPage::new(&report, protected.clone())?;
        let output = OutputDirectory::new(&self.output_directory, protected);
        output.check_replaceable(
            (0..FINGER_COUNT).map(format_reference_name).chain([LATENT_FILE.into()]),
        )?;
        remove_previous_gallery(&gallery)?;

        let inputs = self.generate_prints(&output, console)?;
        run_enrolment(
            Enrolment::new(&engine.pipeline.reference),
            &gallery,
            &inputs,
            console,
            drop,
        )?;
        let search = SearchCommand {
            gallery,
            latents: vec![latent],
            shards: Vec::new(),
            top: CANDIDATE_COUNT,
            false_alarm_rate: DEFAULT_FALSE_ALARM_RATE,
            latent_options: LatentOptions { report: Some(report.clone()), ..Default::default() },
        };
        search.run_with(&engine, options, console, |ranking| {
            let mate = format_id(MATE_INDEX);
            let rank = match ranking.candidates.iter().position(|found| found.reference.id == mate)
            {
                Some(index) => format!("at rank {} of {}", index + 1, ranking.searched),
                None => "not among these".to_owned(),
            };
            console.print_line(format!("The latent was made from finger {mate}, which is {rank}."));
        })?;
        console.print_line(format!("Report: {}", report.display()));
        Ok(())
    }

    /// Writes the references and the latent, and returns the references.
    fn generate_prints(&self, output: &OutputDirectory, console: &Console) -> Result<Vec<Input>> {
        let progress_bar = console.create_progress_bar("generating fingers", FINGER_COUNT);
        let generate = |index| {
            let finger = GeneratedFinger::new(self.seed, index);
            let reference = finger.create_reference(Pressing::Rolled, 0)?.print;
            let path =
                output.write_file(&format_reference_name(index), to_png(reference.pixels())?)?;
            if index == MATE_INDEX {
                let (skin, mut rng) =
                    (finger.create_latent_source()?.skin(), finger.create_scene_rng());
                let conditions = Conditions::crime_scene(LATENT_DIFFICULTY, &mut rng);
                let latent = Latent::simulate(&skin, &conditions, Props::default(), &mut rng)?;
                output.write_file(LATENT_FILE, to_png(latent.print.pixels())?)?;
            }
            progress_bar.inc(1);
            let subject = Some(format!("P{:02}", index + 1));
            Ok(Input { subject, finger: Some("2".to_owned()), ..Input::new(path) })
        };
        (0..FINGER_COUNT).into_par_iter().map(generate).collect()
    }
}

/// Another seed or version gives other fingers under the same ids, so each run starts empty.
fn remove_previous_gallery(path: &Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let entries = add_gallery_path(open_gallery(path)?.entries(), path)?;
    if !entries.iter().all(|entry| (0..FINGER_COUNT).any(|index| entry.id == format_id(index))) {
        let cause = "holds prints that are not the demo's; choose another directory with --out";
        bail!(UsageError(format!("{} {cause}", path.display())));
    }
    std::fs::remove_file(path).with_path(path)
}
