//! The text and JSON forms of the results of `search` and `compare`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use ridgepair::files::{Cause, FileError, Origin};
use ridgepair::store::Entry;
use ridgepair::{Candidate, Comparison, FalseMatchRate, Geometry, PixelMap};
use serde::Serialize;

use crate::console::Console;
use crate::markup::describe_markup;
use crate::probe::LoadedPrint;
use crate::tables::print_table;

/// A reference, and its comparison with a latent.
pub struct CandidateResult<'a> {
    /// The reference's id.
    pub id: &'a str,
    /// Its subject.
    pub subject: Option<&'a str>,
    /// Its finger.
    pub finger: Option<&'a str>,
    /// From its file's pixels to those of its features.
    pub pixel_map: PixelMap,
    /// The score and the registration.
    pub comparison: &'a Comparison,
}

impl<'a> From<&'a Candidate<Entry>> for CandidateResult<'a> {
    fn from(Candidate { reference, comparison }: &'a Candidate<Entry>) -> Self {
        let Entry { id, subject, finger, ppi, .. } = reference;
        let pixel_map = PixelMap::from_ppi(*ppi);
        Self { id, subject: subject.as_deref(), finger: finger.as_deref(), pixel_map, comparison }
    }
}

impl<'a> CandidateResult<'a> {
    /// The columns of [`CandidateResult::format_cells`].
    pub const HEADER: [&'static str; 9] =
        ["Rank", "Id", "Score", "FMR", "Minutiae", "Rotation", "At", "Subject", "Finger"];

    /// Formats its row in a table of candidates.
    pub fn format_cells(&self, rank: usize, latent: &LoadedPrint) -> [String; 9] {
        let FalseMatchRate { estimate, extrapolated } = self.comparison.false_match_rate;
        let Geometry { region, pose, correspondences } = self.compute_geometry(latent);
        let centre = region.map(|area| (area.x + area.width / 2.0, area.y + area.height / 2.0));
        [
            rank.to_string(),
            self.id.to_owned(),
            format!("{:.2}", self.comparison.score),
            format!("{}{estimate:.0e}", if extrapolated { "~" } else { "" }),
            correspondences.len().to_string(),
            pose.map_or("no pose".to_owned(), |pose| format!("{}°", pose.rotation.round() as i32)),
            centre.map(|(x, y)| format!("{x:.0},{y:.0}")).unwrap_or_default(),
            self.subject.unwrap_or_default().to_owned(),
            self.finger.unwrap_or_default().to_owned(),
        ]
    }

    /// Returns its JSON fields.
    pub fn to_json(&self, latent: &LoadedPrint) -> CandidateJson<'a> {
        let Comparison { score, false_match_rate, networks, .. } = self.comparison;
        CandidateJson {
            id: self.id,
            score: *score,
            false_match_rate: false_match_rate.estimate,
            extrapolated: false_match_rate.extrapolated,
            subject: self.subject,
            finger: self.finger,
            networks: networks.iter().map(|(name, value)| (name.as_str(), *value)).collect(),
            geometry: self.compute_geometry(latent),
        }
    }

    fn compute_geometry(&self, latent: &LoadedPrint) -> Geometry {
        self.comparison.geometry(latent.pixel_map, self.pixel_map)
    }
}

/// The JSON fields of one comparison.
#[derive(Serialize)]
pub struct CandidateJson<'a> {
    id: &'a str,
    score: f32,
    false_match_rate: f64,
    extrapolated: bool,
    subject: Option<&'a str>,
    finger: Option<&'a str>,
    networks: BTreeMap<&'a str, f32>,
    #[serde(flatten)]
    geometry: Geometry,
}

/// The JSON fields that identify a latent.
#[derive(Serialize)]
pub struct LatentJson<'a> {
    latent: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idc: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ordinal: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    markup: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quality: Option<u8>,
}

impl<'a> From<&'a Origin> for LatentJson<'a> {
    fn from(&Origin { ref path, page, idc, ordinal }: &'a Origin) -> Self {
        Self {
            latent: path.to_string_lossy(),
            page,
            idc,
            ordinal,
            markup: Vec::new(),
            quality: None,
        }
    }
}

impl<'a> From<&'a LoadedPrint> for LatentJson<'a> {
    fn from(LoadedPrint { source, quality, .. }: &'a LoadedPrint) -> Self {
        Self {
            markup: describe_markup(&source.markup),
            quality: *quality,
            ..(&source.origin).into()
        }
    }
}

/// Prints a latent's name and a table of its candidates.
pub fn print_candidates(latent: &LoadedPrint, candidates: &[CandidateResult], console: &Console) {
    let (origin, minutia_count) = (&latent.source.origin, latent.template.minutiae().len());
    let quality = latent.quality.map(|quality| format!("quality {quality}, ")).unwrap_or_default();
    let markup = describe_markup(&latent.source.markup);
    let markup = String::from_iter(markup.iter().map(|phrase| format!("; {phrase}")));
    console.print_line(format!("{origin}: {quality}{minutia_count} minutiae{markup}"));
    let rows =
        candidates.iter().zip(1..).map(|(candidate, rank)| candidate.format_cells(rank, latent));
    print_table(console, CandidateResult::HEADER, rows);
}

/// Reports a latent that could not be extracted, with a line of JSON if `is_json` is set.
pub fn report_latent_failure(error: &FileError, is_json: bool, console: &Console) -> Result<()> {
    console.report_failure(error);
    if matches!(error.cause, Cause::Extraction(ridgepair::Error::Markup(_)))
        && error.origin.idc.is_some()
    {
        console.print_note("--ignore-markup ignores the file's own markup");
    }
    if is_json { print_failure_json(&error.origin, error, console) } else { Ok(()) }
}

/// Prints the line of JSON of a `latent` that has no result.
pub fn print_failure_json(latent: &Origin, error: &FileError, console: &Console) -> Result<()> {
    #[derive(Serialize)]
    struct FailureJson<'a> {
        #[serde(flatten)]
        latent: LatentJson<'a>,
        error: String,
    }
    console.print_json(&FailureJson { latent: latent.into(), error: error.to_string() })
}
