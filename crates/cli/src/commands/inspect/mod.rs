//! `ridgepair inspect`.

mod description;
mod images;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use ridgepair::Extractor;
use ridgepair::files::{FileError, Input, Role, Source};
use ridgepair_io::minutiae::{self, Format};
use ridgepair_orientation::{Fomfe, FomfeConfig};

use crate::console::Console;
use crate::engine::GlobalOptions;
use crate::inputs::{ReadOptions, read_prints};
use crate::markup::MarkupOptions;
use crate::output::OutputDirectory;
use images::{FEATURE_IMAGES, PRINT_IMAGES};

const DESCRIPTION_FILE: &str = "features.json";
const MINUTIA_FILES: [(&str, Format); 3] = [
    ("minutiae.iso", Format::Iso),
    ("minutiae.ansi378", Format::Ansi378),
    ("minutiae.xyt", Format::Xyt),
];

/// The arguments of `inspect`.
#[derive(Args)]
pub struct InspectCommand {
    /// An image or an ANSI/NIST-ITL file
    image: PathBuf,
    /// The directory to write to
    #[arg(long = "out", value_name = "DIR")]
    output_directory: PathBuf,
    /// Extract it as a reference, rather than as a latent
    #[arg(long, conflicts_with = "ignore_markup")]
    reference: bool,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    markup: MarkupOptions,
}

impl InspectCommand {
    /// Writes the intermediate results of each print in the file.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        let engine = options.load_engine()?;
        let input = self.markup.apply_to(self.read.apply_to(Input::new(&self.image)));
        let (role, extractor) = match self.reference {
            true => (Role::Reference, &engine.pipeline.reference),
            false => (Role::Latent, &engine.pipeline.latent),
        };
        let sources = read_prints(&input, role, console);
        sources.as_ref().err().map_or(Ok(()), |error| self.markup.check_read_error(error))?;
        let sources = sources?;

        let output = OutputDirectory::new(
            &self.output_directory,
            options.collect_inputs(input.list_paths()),
        );
        let prefixes =
            Vec::from_iter(sources.iter().map(|source| get_prefix(source, sources.len())));
        for prefix in &prefixes {
            let names = PRINT_IMAGES.into_iter().chain(FEATURE_IMAGES).chain([DESCRIPTION_FILE]);
            let names = names.chain(MINUTIA_FILES.map(|(name, _)| name));
            output.check_replaceable(names.map(|name| format!("{prefix}{name}")))?;
        }
        for (source, prefix) in sources.into_iter().zip(prefixes) {
            let write_file = |name: &str, contents: Vec<u8>| {
                console
                    .print_line(output.write_file(&format!("{prefix}{name}"), contents)?.display());
                Ok(())
            };
            match inspect_print(source, extractor, write_file) {
                Err(error) if error.is::<FileError>() => console.report_failure(error),
                other => other?,
            }
        }
        Ok(())
    }
}

/// The subdirectory of `source`, with its separator, if its file has several prints.
fn get_prefix(source: &Source, source_count: usize) -> String {
    let suffix = if source.markup.mirrored { "-mirrored" } else { "" };
    let label = source.origin.to_label().filter(|_| source_count > 1);
    label.map(|label| format!("{label}{suffix}/")).unwrap_or_default()
}

fn inspect_print(
    source: Source,
    extractor: &Extractor,
    write_file: impl Fn(&str, Vec<u8>) -> Result<()>,
) -> Result<()> {
    let decoded = source.decode()?;
    let print = &*decoded.source.markup.correct_print(&decoded.print)?;
    // These need no features, and help to explain a failed extraction.
    for (name, contents) in PRINT_IMAGES.into_iter().zip(images::render_print_images(print)?) {
        write_file(name, contents)?;
    }

    let template = decoded.extract(extractor)?;
    let features = template.features();
    let orientation = &features.ridges.orientation;
    let singularities =
        Fomfe::fit(orientation, &FomfeConfig::default())?.find_singularities(orientation);
    let feature_images = images::render_feature_images(print, &features, &singularities)?;
    for (name, contents) in FEATURE_IMAGES.into_iter().zip(feature_images) {
        write_file(name, contents)?;
    }
    let description =
        description::describe_print(&decoded, template.extractor_id(), &features, &singularities);
    write_file(DESCRIPTION_FILE, serde_json::to_vec(&description)?)?;

    let to_file = decoded.pixel_map().inverse();
    let minutiae =
        Vec::from_iter(features.minutiae.iter().map(|minutia| to_file.apply_to_minutia(minutia)));
    MINUTIA_FILES.into_iter().try_for_each(|(name, format)| {
        write_file(name, minutiae::write(&minutiae, decoded.size, decoded.ppi, format)?)
    })
}
