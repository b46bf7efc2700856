//! The self-contained HTML page of `--report`.

mod data_url;
mod pair;

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use maud::{DOCTYPE, Html, html};
use ridgepair::files::{FileError, Input, Source};
use ridgepair::{Template, sha256};
use ridgepair_io::read_file;

use crate::engine::{Engine, GlobalOptions};
use crate::error::PathContext;
use crate::markup::describe_markup;
use crate::output::OutputPage;
use crate::probe::{LatentOptions, LoadedPrint};
use crate::rendering::{GreyLayer, get_pixel_bounds};
use crate::results::CandidateResult;
use data_url::encode_data_url;

/// The number of candidates of each latent that have images.
const ILLUSTRATED_CANDIDATE_COUNT: usize = 3;
/// Prevents the page from loading anything, whatever a name in it contains.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A report that is being built.
pub struct Report<'a> {
    output: OutputPage,
    engine: &'a Engine,
    warnings: Vec<String>,
    sections: Vec<Html>,
    settings: Vec<(&'static str, String)>,
    digests: Vec<(String, String)>,
}

fn push_unique<T: PartialEq>(list: &mut Vec<T>, element: T) {
    if !list.contains(&element) {
        list.push(element);
    }
}

impl<'a> Report<'a> {
    /// Starts the report that `latent_options` request, if any. Fails if its file must not be replaced.
    pub fn create_if_requested(
        latent_options: &LatentOptions,
        inputs: &[Input],
        engine: &'a Engine,
        options: &GlobalOptions,
    ) -> Result<Option<Self>> {
        let Some(path) = &latent_options.report else { return Ok(None) };
        let output = OutputPage::new(
            path,
            options.collect_inputs(inputs.iter().flat_map(Input::list_paths)),
        )?;
        let (warnings, sections, settings, digests) = Default::default();
        let mut report = Self { output, engine, warnings, sections, settings, digests };
        report.add_setting("Version", concat!("ridgepair ", env!("CARGO_PKG_VERSION")));
        report.add_setting("Model SHA-256", &engine.model_digest);
        report.add_setting("Pipeline", engine.preset.name());
        report.add_setting("Shortlist", if engine.pipeline.exhaustive { "off" } else { "on" });
        let markup_paths = inputs.iter().flat_map(|input| input.overrides.list_paths());
        for path in markup_paths.filter(|path| path.is_file()) {
            report.add_file_digest(path)?;
        }
        Ok(Some(report))
    }

    /// Records a setting.
    pub fn add_setting(&mut self, name: &'static str, value: impl Display) {
        push_unique(&mut self.settings, (name, value.to_string()));
    }

    /// Records the hash of the file that a print came from.
    pub fn add_source_digest(&mut self, Source { origin, bytes, .. }: &Source) -> Result<()> {
        // `bytes` may be one record of the file, so the file is read again unless it is a pipe.
        if origin.path.is_file() {
            return self.add_file_digest(&origin.path);
        }
        self.add_digest(origin.to_string(), bytes);
        Ok(())
    }

    fn add_file_digest(&mut self, path: &Path) -> Result<()> {
        let name = path.display().to_string();
        if !self.digests.iter().any(|digest| digest.0 == name) {
            self.add_digest(name, &read_file(path).with_path(path)?);
        }
        Ok(())
    }

    fn add_digest(&mut self, name: String, bytes: &[u8]) {
        push_unique(&mut self.digests, (name, sha256(bytes)));
    }

    /// Adds a warning at the top of the page.
    pub fn add_warning(&mut self, text: impl Display) {
        self.warnings.push(text.to_string());
    }

    /// Adds a print that has no result.
    pub fn add_failure(&mut self, error: &FileError) {
        self.sections.push(html! { p.warning { (format!("Not compared: {error}")) } });
    }

    /// Adds a latent and its candidates. `read_print` returns a reference's features by id, and its
    /// image if that is available.
    pub fn add_latent(
        &mut self,
        latent: &LoadedPrint,
        candidates: &[CandidateResult],
        decision: Option<&str>,
        read_print: impl Fn(&str) -> Result<(Template, Option<Source>)>,
    ) -> Result<()> {
        self.add_source_digest(&latent.source)?;
        let decoded = latent.source.clone().decode()?;
        let print = &*latent.source.markup.correct_print(&decoded.print)?;
        let (features, markup) =
            (latent.template.features(), describe_markup(&latent.source.markup));
        let is_corrected = latent.source.markup.mirrored || latent.source.markup.light_ridges;
        let (image, ridges) = (GreyLayer::from_print(print), GreyLayer::from_ridges(&features));
        let layers =
            pair::LatentLayers { template: &latent.template, image: &image, ridges: &ridges };
        let mut pairs = Vec::new();
        for (candidate, rank) in candidates.iter().zip(1..=ILLUSTRATED_CANDIDATE_COUNT) {
            let (template, source) = read_print(candidate.id)?;
            if let Some(source) = &source {
                self.add_digest(format!("The image of {}", candidate.id), &source.bytes);
            }
            let reference = source.map(Source::decode).transpose()?.map(|decoded| decoded.print);
            let pipeline = &self.engine.pipeline;
            pairs.push(pair::render_card(
                pipeline,
                &layers,
                candidate,
                rank,
                &template,
                reference.as_ref(),
            )?);
        }
        let ([width, height], ppi) = (decoded.size, decoded.ppi);
        self.sections.push(html! {
            section.latent {
                h2 { "Latent " span.name { (latent.source.origin.to_string()) } }
                p.markup {
                    "Markup: "
                    @if markup.is_empty() { "none" } @else { (markup.join("; ")) }
                }
                @if let Some(decision) = decision { p.decision { (decision) } }
                div.card.overview {
                    figure {
                        img src=(encode_data_url(image.render(get_pixel_bounds(print)))?) alt="The latent";
                        figcaption {
                            b { @if is_corrected { "Reversal undone" } @else { "As given" } }
                            (width) " × " (height) " pixels, read at " (ppi) " ppi"
                        }
                    }
                    figure {
                        img src=(encode_data_url(ridges.render(get_pixel_bounds(print)))?) alt="Its enhancement";
                        figcaption { b { "Enhanced" } (features.minutiae.len()) " minutiae" @if let Some(quality) = latent.quality { ", quality " (quality) " of 100" } }
                    }
                    (render_candidate_table(candidates, latent))
                }
                @for pair in &pairs { (pair) }
            }
        });
        Ok(())
    }

    /// Writes the page.
    pub fn write_page(self) -> Result<()> {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Candidate report" }
                    style { (Html::from_already_escaped_const(include_str!("style.css"))) }
                }
                body {
                    header {
                        h1 { span { "ridgepair" } " Candidate report" }
                        p {
                            b { "This ranks candidates for an examiner. It is not an identification." }
                            " A score is the fusion’s log-odds on simulated training pairs: higher is \
                             more alike, and it is not the probability that two prints are of one \
                             finger. Some print comes first even when the mate is absent. FMR estimates how often \
                             another finger scores as high, from simulated latents; ~ marks a rate \
                             beyond those that were counted."
                        }
                    }
                    main {
                        @for warning in &self.warnings { p.warning { (warning) } }
                        @for section in &self.sections { (section) }
                    }
                    footer.card {
                        div { h3 { "Settings" } (render_definitions(&self.settings)) }
                        div { h3 { "SHA-256 of the inputs" } (render_definitions(&self.digests)) }
                    }
                }
            }
        };
        self.output.write_html(&page.into_string())
    }
}

fn render_candidate_table(candidates: &[CandidateResult], latent: &LoadedPrint) -> Html {
    html! {
        table {
            thead { tr { @for name in CandidateResult::HEADER { th { (name) } } } }
            tbody {
                @for (candidate, rank) in candidates.iter().zip(1..) {
                    tr { @for cell in candidate.format_cells(rank, latent) { td { (cell) } } }
                }
            }
        }
    }
}

fn render_definitions(entries: &[(impl AsRef<str>, String)]) -> Html {
    html! { dl { @for (name, value) in entries { dt { (name.as_ref()) } dd { (value) } } } }
}
