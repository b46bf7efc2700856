//! One candidate beside the latent, with the latent rotated onto the reference.

use anyhow::Result;
use image::{Rgb, Rgba};
use maud::{Html, html};
use ridgepair::{Features, Pipeline, Print, Template};
use ridgepair_core::{Bounds, Grid, Minutia, Point, Pose};

use super::data_url::encode_data_url;
use crate::rendering::{GreyLayer, quantize_level, render_grey, render_image};
use crate::results::CandidateResult;

/// The minimum side of a view, and its margin around the high-quality blocks.
const MIN_VIEW_PIXELS: f32 = 240.0;
const MARGIN_PIXELS: f32 = 24.0;
/// A view covers the blocks with at min_quality this fraction of the overlap's highest quality.
const MIN_RELATIVE_QUALITY: f32 = 0.6;
/// A view of a whole lift could otherwise be far larger than any finger.
const MAX_VIEW_PIXELS: f32 = 1200.0;
/// The end colours of the heat map's scale, as in the style sheet, and the log-odds that reach them.
const SIMILAR_COLOUR: [f32; 3] = [0.0, 0.45, 0.7];
const DISSIMILAR_COLOUR: [f32; 3] = [0.84, 0.37, 0.0];
const SATURATED_LOG_ODDS: f32 = 4.0;
const OVERLAY_COLOUR: [u8; 3] = [226, 24, 110];

/// The latent's features and image layers.
pub struct LatentLayers<'a> {
    /// Its features.
    pub template: &'a Template,
    /// Its image.
    pub image: &'a GreyLayer,
    /// Its enhancement.
    pub ridges: &'a GreyLayer,
}

/// Renders the card of one candidate. Without its `image`, its ridge map is shown.
pub fn render_card(
    pipeline: &Pipeline,
    latent: &LatentLayers,
    candidate: &CandidateResult,
    rank: usize,
    template: &Template,
    image: Option<&Print>,
) -> Result<Html> {
    Ok(html! {
        article.card {
            h3 {
                span.rank { (rank) } span.name { (candidate.id) }
                span.score { "score " b { (format!("{:.2}", candidate.comparison.score)) } }
            }
            (render_panels(pipeline, latent, candidate, template, image)?)
        }
    })
}

fn render_panels(
    pipeline: &Pipeline,
    latent: &LatentLayers,
    candidate: &CandidateResult,
    template: &Template,
    image: Option<&Print>,
) -> Result<Html> {
    let Some(result) = &candidate.comparison.registration_result else {
        return Ok(html! { p { "No alignment of the latent with this print was found." } });
    };
    let (registration, pose) = (&result.registration, result.registration.pose);
    let features = template.features();
    let reference = image.map_or_else(|| GreyLayer::from_ridges(&features), GreyLayer::from_print);
    let (view, to_latent) = (compute_view_bounds(latent.template, &features, pose), pose.inverse());
    let (latent_minutiae, reference_minutiae): (Vec<_>, Vec<_>) =
        candidate.comparison.correspondences.iter().copied().unzip();
    let hidden_count =
        reference_minutiae.iter().filter(|minutia| !contains_point(view, minutia.position)).count();

    let rotated = render_grey(view, |point| latent.image.sample_level(to_latent.apply(point)));
    let warped = render_grey(view, |point| {
        reference.sample_level(registration.apply(to_latent.apply(point)))
    });
    let overlay = render_image(view, |point| {
        let [red, green, blue] = OVERLAY_COLOUR;
        Rgba([
            red,
            green,
            blue,
            quantize_level(1.0 - latent.ridges.sample_level(to_latent.apply(point))),
        ])
    });
    let windows = pipeline.compute_heat_map(latent.template, template, result)?;
    let heat_map = windows.map(|windows| {
        let (log_odds, pair_quality) =
            (windows.map(|window| window.0), windows.map(|window| window.1));
        render_image(view, |point| {
            compute_heat_colour(&log_odds, &pair_quality, latent.ridges, to_latent.apply(point))
        })
    });
    Ok(html! {
        div.panels {
            figure {
                div.stack { img src=(encode_data_url(rotated)?) alt="The latent"; (render_minutiae(view, &latent_minutiae, pose)) }
                figcaption { b { "Latent" } "rotated to fit" }
            }
            figure {
                div.stack {
                    img src=(encode_data_url(reference.render(view))?) alt="The reference";
                    (render_minutiae(view, &reference_minutiae, Pose::IDENTITY))
                }
                figcaption {
                    b { @if image.is_some() { "Reference" } @else { "Reference’s ridge map" } }
                    (reference_minutiae.len()) " paired minutiae"
                    @if hidden_count > 0 { ", " (hidden_count) " out of view" }
                    @if image.is_none() { "; its image was not kept" }
                }
            }
            figure {
                div.stack {
                    img src=(encode_data_url(warped)?) alt="The reference, warped to fit";
                    img.ink src=(encode_data_url(overlay)?) alt="The latent’s ridges";
                }
                figcaption {
                    b { "Overlay" } "reference"
                    input type="range" min="0" max="1" step="0.01" value="0.7"
                        aria-label="Opacity of the latent’s ridges"
                        oninput="this.closest('figure').querySelector('.ink').style.opacity = this.value";
                    "latent"
                }
            }
            @if let Some(heat_map) = heat_map {
                figure {
                    img src=(encode_data_url(heat_map)?) alt="The window scores";
                    figcaption { b { "Window scores" } "dissimilar" span.scale {} "similar" }
                }
            }
        }
    })
}

/// A square of the reference around the blocks where both prints have high quality. Spurious ridges
/// of low quality can be anywhere.
fn compute_view_bounds(latent: &Template, reference: &Features, pose: Pose) -> Bounds {
    let latent_quality = latent.features().ridges.quality;
    let mut quality =
        latent_quality.map_points(|point| reference.ridges.quality.sample(pose.apply(point)));
    quality.values *= &latent_quality.values;
    let min_quality =
        MIN_RELATIVE_QUALITY * quality.values.fold(0.0, |best: f32, &block| best.max(block));
    let selected = quality.points().filter(|(_, block)| **block >= min_quality);
    let bounds = Bounds::from_points(selected.map(|(point, _)| pose.apply(point)));
    let (centre, size) = bounds
        .map(|bounds| (bounds.centre(), bounds.expanded(MARGIN_PIXELS).size()))
        .unwrap_or_default();
    // On whole pixels, the reference is shown without resampling.
    let centre = Point::new(centre.x.round(), centre.y.round());
    let side = size.re.max(size.im).clamp(MIN_VIEW_PIXELS, MAX_VIEW_PIXELS);
    Bounds { low: centre, high: centre }.expanded((side / 2.0).round())
}

fn contains_point(Bounds { low, high }: Bounds, Point { x, y }: Point) -> bool {
    (low.x..=high.x).contains(&x) && (low.y..=high.y).contains(&y)
}

/// The ridges at low contrast, tinted by the windows' log-odds in proportion to their quality.
fn compute_heat_colour(
    log_odds: &Grid<f32>,
    pair_quality: &Grid<f32>,
    ridges: &GreyLayer,
    point: Point,
) -> Rgb<u8> {
    let similarity = (log_odds.sample(point) / SATURATED_LOG_ODDS).clamp(-1.0, 1.0);
    let strength = 0.85 * similarity.abs() * (2.0 * pair_quality.sample(point)).min(1.0);
    let shade = 0.7 + 0.3 * ridges.sample_level(point);
    let tint = if similarity > 0.0 { SIMILAR_COLOUR } else { DISSIMILAR_COLOUR };
    Rgb(tint.map(|channel| quantize_level(shade * (1.0 - strength * (1.0 - channel)))))
}

/// Renders numbered minutiae, to overlay on an image of `view`.
fn render_minutiae(view: Bounds, minutiae: &[Minutia], pose: Pose) -> Html {
    let (frame, round) = (view.expanded(0.5), |value: f32| (value * 10.0).round() / 10.0);
    let (side, corner) = (frame.size().re, frame.low);
    // Markers keep their size on the page, however much of the print is in view.
    let unit = side / 300.0;
    html! {
        svg viewBox=(format!("{} {} {side} {side}", corner.x, corner.y))
            font-size=(round(10.0 * unit)) stroke-width=(round(1.6 * unit)) {
            @for (minutia, number) in minutiae.iter().zip(1usize..) {
                @let centre = pose.apply(minutia.position);
                @let direction = pose.rotation_vector() * minutia.direction.unit_vector() * unit;
                @let [from, to, label] = [4.5, 13.0, -11.0].map(|length| centre.translated(direction * length));
                circle cx=(round(centre.x)) cy=(round(centre.y)) r=(round(4.5 * unit)) {}
                line x1=(round(from.x)) y1=(round(from.y)) x2=(round(to.x)) y2=(round(to.y)) {}
                text x=(round(label.x)) y=(round(label.y)) { (number) }
            }
        }
    }
}
