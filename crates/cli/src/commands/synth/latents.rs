//! `ridgepair synth latents`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use ridgepair::files::{Input, Role};
use ridgepair::{Extractor, Print};
use ridgepair_core::PPI;
use ridgepair_io::to_png;
use ridgepair_synth::{Conditions, Latent, Pressing, Props, Skin, paper_latent};

use super::finger::{GeneratedFinger, RandomStream};
use super::prints::{ReferenceRow, check_reference_files, write_reference_manifest};
use crate::console::Console;
use crate::engine::GlobalOptions;
use crate::inputs::{list_print_files, read_single_print};
use crate::output::OutputDirectory;
use crate::tables::encode_csv;

/// Each grade's name and difficulty. Latents cycle through them.
const GRADES: [(&str, f32); 3] = [("good", 0.25), ("bad", 0.55), ("ugly", 0.85)];
const DEFAULT_GENERATED_COUNT: usize = 12;
const PROBES_FILE: &str = "probes.csv";

#[derive(Clone, Copy, ValueEnum)]
enum Recipe {
    /// Part of a finger, developed on a cluttered surface and photographed
    Casework,
    /// The whole print, distorted and blended with a texture
    Paper,
}

/// The arguments of `synth latents`.
#[derive(Args)]
pub struct LatentsCommand {
    /// A manifest of the prints to cycle through [default: generate fingers and their references]
    pub manifest: Option<PathBuf>,
    /// The number of latents [default: one for each print, or 12 without a manifest]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// The directory to write to
    #[arg(long = "out", value_name = "DIR")]
    output_directory: PathBuf,
    /// Selects the scenes, and the generated fingers
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// How a latent is simulated
    #[arg(long, value_enum, default_value = "casework")]
    recipe: Recipe,
    /// A directory of photographs to use as surfaces
    #[arg(long, value_name = "DIR")]
    textures: Option<PathBuf>,
}

/// A row of `probes.csv`.
type ProbeRow = [String; 5];

/// The print from which latents are simulated.
struct SourceImpression {
    mate_id: String,
    print: Print,
    skin: Skin,
}

struct LatentWriter<'a> {
    command: &'a LatentsCommand,
    latent_count: usize,
    output: OutputDirectory,
    textures: Vec<Print>,
    console: &'a Console,
}

fn format_latent_name(index: usize) -> String {
    format!("latents/{:05}.png", index + 1)
}

impl LatentsCommand {
    /// Writes the latents and their manifest.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        let inputs = self.manifest.as_ref().map(|path| Input::read_manifest(path, Role::Reference));
        let inputs = inputs.transpose()?;
        let texture_paths = self.textures.as_ref().map(|path| list_print_files(path, console));
        let paths = inputs.iter().flatten().map(|input| &input.path);
        let paths = paths.chain(texture_paths.iter().flatten()).chain(&self.manifest);
        let output = OutputDirectory::new(&self.output_directory, options.collect_inputs(paths));
        let default_count = inputs.as_ref().map_or(DEFAULT_GENERATED_COUNT, Vec::len);
        let latent_count = self.count.map_or(default_count, NonZeroUsize::get);
        output.check_replaceable(
            (0..latent_count).map(format_latent_name).chain([PROBES_FILE.into()]),
        )?;

        let textures = texture_paths.map(|paths| read_textures(&paths, console)).transpose()?;
        let textures = textures.unwrap_or_default();
        let writer = LatentWriter { command: &self, latent_count, output, textures, console };
        let rows = match inputs {
            Some(inputs) => {
                writer.write_from_prints(&inputs, &options.load_engine()?.pipeline.reference)?
            }
            None => writer.write_from_generated_fingers()?,
        };
        ensure!(!rows.is_empty(), "no latent could be simulated");
        let csv = encode_csv(["path", "mate", "grade", "medium", "rotation"], rows)?;
        console.print_line(writer.output.write_file(PROBES_FILE, csv)?.display());
        Ok(())
    }
}

fn read_textures(paths: &[PathBuf], console: &Console) -> Result<Vec<Print>> {
    // A texture has no true scale, so its pixels are not resampled.
    let read_texture = |path: &Path| -> Result<Print> {
        let input = Input::new(path).with_ppi(Some(PPI));
        Ok(read_single_print(&input, Role::Latent, console)?.decode()?.print)
    };
    let textures = paths
        .iter()
        .map(|path| read_texture(path).inspect_err(|error| console.report_failure(error)));
    let textures = Vec::from_iter(textures.flatten());
    ensure!(!textures.is_empty(), "--textures holds no usable photograph");
    Ok(textures)
}

impl LatentWriter<'_> {
    fn write_from_generated_fingers(&self) -> Result<Vec<ProbeRow>> {
        let seed = self.command.seed;
        let references =
            Vec::from_iter((0..self.latent_count).map(|index| ReferenceRow::new(seed, index, 0)));
        check_reference_files(&references, &self.output)?;
        let progress_bar =
            self.console.create_progress_bar("simulating latents", self.latent_count);
        let write_pair = |(index, reference): (usize, &ReferenceRow)| {
            let finger = GeneratedFinger::new(seed, index);
            reference.write_image(&finger, Pressing::Rolled, &self.output)?;
            let impression = finger.create_latent_source()?;
            let (mate_id, skin) = (reference.id.clone(), impression.skin());
            progress_bar.inc(1);
            self.write_latent(
                &SourceImpression { mate_id, skin, print: impression.print },
                index,
                index,
            )
        };
        let probes = references.par_iter().enumerate().map(write_pair).collect::<Result<_>>()?;
        write_reference_manifest(references, &self.output, self.console)?;
        Ok(probes)
    }

    fn write_from_prints(&self, inputs: &[Input], extractor: &Extractor) -> Result<Vec<ProbeRow>> {
        let load_source = |input| -> Result<SourceImpression> {
            let decoded = read_single_print(input, Role::Reference, self.console)?.decode()?;
            let orientation = decoded.extract(extractor)?.features().ridges.orientation;
            let skin = Skin::new(&decoded.print, orientation.map(|vector| vector.norm().min(1.0)));
            Ok(SourceImpression { mate_id: decoded.source.id, print: decoded.print, skin })
        };
        let progress_bar =
            &self.console.create_progress_bar("simulating latents", self.latent_count);
        let used_inputs = inputs.par_iter().take(self.latent_count).enumerate();
        let rows = used_inputs.flat_map_iter(|(input_index, input)| {
            let source =
                load_source(input).inspect_err(|error| self.console.report_failure(error)).ok();
            let latent_indices = (input_index..self.latent_count).step_by(inputs.len());
            latent_indices.enumerate().filter_map(move |(cycle, index)| {
                progress_bar.inc(1);
                Some(self.write_latent(source.as_ref()?, index, input_index + cycle))
            })
        });
        rows.collect()
    }

    /// Writes the latent at `index`, of the grade at `grade_index` modulo the number of grades.
    fn write_latent(
        &self,
        source: &SourceImpression,
        index: usize,
        grade_index: usize,
    ) -> Result<ProbeRow> {
        let rng = &mut RandomStream::Scene.create_rng(self.command.seed, index, 0);
        let (print, [grade, medium, rotation]) = match self.command.recipe {
            Recipe::Casework => {
                let (grade, difficulty) = GRADES[grade_index % GRADES.len()];
                let conditions = Conditions::crime_scene(difficulty, rng);
                let props = Props { photographs: &self.textures, bystander: None };
                let medium = format!("{:?}", conditions.medium).to_lowercase();
                let rotation = conditions.rotation.radians().to_degrees().round() as i32;
                let latent = Latent::simulate(&source.skin, &conditions, props, rng)?;
                (latent.print, [grade.to_owned(), medium, rotation.to_string()])
            }
            Recipe::Paper => {
                let (print, _) = paper_latent(&source.print, &self.textures, rng)?;
                (print, ["ungraded", "blend", "0"].map(str::to_owned))
            }
        };
        let name = format_latent_name(index);
        self.output.write_file(&name, to_png(print.pixels())?)?;
        Ok([name, source.mate_id.clone(), grade, medium, rotation])
    }
}
