//! The built-in model on generated fingers.

use std::sync::LazyLock;

use ndarray::{Array2, s};
use ridgepair::{Comparison, Error, Model, Pipeline, Preset, Print, Template};
use ridgepair_core::{Grid, Point};
use ridgepair_signal::{downsample_mean, gaussian_blur, upsample_bilinear};
use ridgepair_synth::{Conditions, Finger, Impression, Latent, Medium, Pressing, Props, seeded};

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::built_in().unwrap());

fn generate_impression(finger: u64, impression_index: u64) -> Impression {
    Finger::random(&mut seeded(5, &[finger]))
        .press(Pressing::Plain, &mut seeded(6, &[finger, impression_index]))
        .unwrap()
}

fn simulate_latent(source: &Impression, seed: u64) -> Latent {
    let rng = &mut seeded(seed, &[]);
    let conditions = Conditions {
        medium: Medium::LATENT[seed as usize % 7],
        ..Conditions::crime_scene(0.3, rng)
    };
    Latent::simulate(&source.skin(), &conditions, Props::default(), rng).unwrap()
}

fn to_print(pixels: Array2<f32>) -> Print {
    Print::new(pixels.mapv_into(|value| value.clamp(0.0, 1.0))).unwrap()
}

#[test]
fn a_latent_of_each_medium_finds_its_mate_at_the_true_pose() {
    let pipeline = Pipeline::new(&MODEL, Preset::Default);
    let prints: Vec<Impression> = (0..7).map(|finger| generate_impression(finger, 0)).collect();
    let references: Vec<Template> = prints
        .iter()
        .map(|impression| pipeline.reference.extract(&impression.print).unwrap())
        .collect();
    for finger in 0..7 {
        let source = generate_impression(finger as u64, 1);
        let simulated = simulate_latent(&source, finger as u64);
        let latent = pipeline.latent.extract(&simulated.print).unwrap();
        let best = pipeline.search(&latent, &references, 3).unwrap().candidates.remove(0);
        assert_eq!(best.reference, finger);
        assert_eq!(best.comparison, pipeline.compare(&latent, &references[finger]).unwrap());

        let result = best.comparison.registration_result.unwrap();
        let point: Point = latent.minutiae()[result.pairs[0].0].position;
        let on_finger = source.warp.source_of(simulated.warp.source_of(point));
        assert!(
            prints[finger].warp.source_of(result.registration.apply(point)).distance(on_finger)
                < 8.0
        );
    }
}

#[test]
fn the_paper_pipeline_has_24_outputs_and_prefers_the_mate() {
    let pipeline = Pipeline::new(&MODEL, Preset::Paper);
    let latent = pipeline.latent.extract(&generate_impression(0, 1).print).unwrap();
    let [mate, impostor] = [0, 1].map(|finger| {
        pipeline
            .compare(
                &latent,
                &pipeline.reference.extract(&generate_impression(finger, 0).print).unwrap(),
            )
            .unwrap()
    });
    assert_eq!(mate.networks.len(), 24);
    assert!(mate.score > impostor.score);
    assert!(matches!(pipeline.compare(&latent, &latent), Err(Error::ExtractorMismatch { .. })));
}

#[test]
fn images_without_ridges_are_rejected_at_any_size() {
    let extractor = Pipeline::new(&MODEL, Preset::Default).latent;
    let noise = |(y, x): (usize, usize)| {
        0.3 + 0.4 * (((y * 977 + x) as f32 * 12.9898).sin() * 43_758.547).fract().abs()
    };
    for size in [(1, 1), (3, 900), (17, 17), (400, 500)] {
        for pixels in [Array2::zeros(size), Array2::ones(size), Array2::from_shape_fn(size, noise)]
        {
            assert!(
                matches!(extractor.extract(&to_print(pixels)), Err(Error::NoRidges)),
                "{size:?}"
            );
        }
    }
}

#[test]
fn a_print_at_the_wrong_scale_is_rejected_with_an_estimate() {
    let original = generate_impression(2, 0).print;
    let (pixels, (rows, columns)) = (original.pixels(), original.pixels().dim());
    let larger = |factor| {
        gaussian_blur(
            upsample_bilinear(pixels, factor, (factor * rows, factor * columns)).view(),
            0.5,
        )
    };
    for preset in [Preset::Default, Preset::Paper] {
        for (expected, pixels) in
            [(2.0, larger(2)), (4.0, larger(4)), (0.5, downsample_mean(pixels, 2))]
        {
            match Pipeline::new(&MODEL, preset).reference.extract(&to_print(pixels)) {
                Err(Error::WrongScale { factor }) => {
                    assert!(
                        (factor / expected - 1.0f32).abs() < 0.2,
                        "{preset:?}: {factor} for {expected}"
                    )
                }
                actual => panic!("{preset:?} at {expected}: {:?}", actual.err()),
            }
        }
    }
}

#[test]
fn ruled_paper_is_not_classified_as_a_finger_at_another_scale() {
    for (preset, period) in
        [(Preset::Default, 19.0), (Preset::Default, 40.0), (Preset::Paper, 19.0)]
    {
        let level = |(y, x): (usize, usize)| {
            let distance = 0.8 * x as f32 + 0.6 * y as f32;
            0.5 + 0.3 * (distance * std::f32::consts::TAU / period).sin()
        };
        let paper = to_print(Array2::from_shape_fn((640, 640), level));
        let actual = Pipeline::new(&MODEL, preset).reference.extract(&paper);
        assert!(matches!(actual, Err(Error::NoRidges)), "{preset:?}, {period}: {:?}", actual.err());
    }
}

#[test]
fn a_print_across_the_tiles_of_a_large_image_has_the_same_minutiae() {
    let extractor = Pipeline::new(&MODEL, Preset::Default).latent;
    let original = generate_impression(3, 0).print;
    let extract_positions = |side: usize, corner: usize| {
        let mut canvas = Array2::from_elem((side, side), original.pixels()[[0, 0]]);
        canvas
            .slice_mut(s![corner..corner + original.height(), corner..corner + original.width()])
            .assign(&original.pixels());
        let template = extractor.extract(&to_print(canvas)).unwrap();
        let reliable = template.minutiae().iter().filter(|minutia| minutia.reliability > 0.5);
        reliable
            .map(|minutia| {
                Point::new(minutia.position.x - corner as f32, minutia.position.y - corner as f32)
            })
            .collect::<Vec<_>>()
    };
    let (whole, tiled) = (extract_positions(1040, 240), extract_positions(1900, 1120));
    assert!(whole.len() > 10 && whole.len() == tiled.len());
    assert!(whole.iter().all(|point| tiled.iter().any(|actual| actual.distance(*point) < 0.1)));
}

#[test]
fn a_region_finds_a_small_print_beside_a_large_one() {
    let pipeline = Pipeline::new(&MODEL, Preset::Default);
    let large = Finger::random(&mut seeded(8, &[]))
        .press(Pressing::Rolled, &mut seeded(9, &[]))
        .unwrap()
        .print;
    let mut canvas = Array2::from_elem((640, 900), large.pixels()[[0, 0]]);
    canvas.slice_mut(s![..large.height(), ..large.width()]).assign(&large.pixels());
    canvas
        .slice_mut(s![200..340, 720..860])
        .assign(&generate_impression(1, 1).print.pixels().slice(s![150..290, 90..230]));
    let region = Grid::new(Array2::from_shape_fn(canvas.dim(), |(_, x)| x > 680), 1.0);

    let latent = pipeline.latent.extract_within(&to_print(canvas), Some(&region)).unwrap();
    assert!(latent.minutiae().iter().all(|minutia| minutia.position.x > 680.0));
    let references = [&large, &generate_impression(1, 0).print]
        .map(|print| pipeline.reference.extract(print).unwrap());
    assert_eq!(pipeline.search(&latent, &references, 1).unwrap().candidates[0].reference, 1);
}

#[test]
fn templates_round_trip_and_damaged_bytes_give_a_typed_error_or_a_valid_score() {
    let pipeline = Pipeline::new(&MODEL, Preset::Default);
    let template = pipeline.reference.extract(&generate_impression(4, 0).print).unwrap();
    let latent =
        pipeline.latent.extract(&simulate_latent(&generate_impression(4, 1), 0).print).unwrap();
    let bytes = template.to_bytes();
    assert_eq!(Template::from_bytes(&bytes).unwrap(), template);
    assert!(matches!(Template::from_bytes(&bytes[..bytes.len() / 2]), Err(Error::InvalidTemplate)));
    let mut scored_count = 0;
    for index in (0..48).chain((48..bytes.len()).rev().step_by(331).take(60)) {
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x7e;
        match Template::from_bytes(&damaged).and_then(|damaged| pipeline.compare(&latent, &damaged))
        {
            Ok(comparison) => {
                // The inputs of the fusion are checked too, since they are never clamped.
                let features = comparison
                    .registration_result
                    .iter()
                    .flat_map(|result| result.compute_fusion_features());
                assert!(
                    features.chain(comparison.networks).all(|(_, value)| value.is_finite()),
                    "byte {index}"
                );
                assert!(comparison.score.is_finite());
                scored_count += usize::from(comparison.score > Comparison::MIN_SCORE);
            }
            Err(Error::InvalidTemplate | Error::ExtractorMismatch { .. }) => {}
            Err(error) => panic!("byte {index}: {error}"),
        }
    }
    assert!(scored_count > 30, "{scored_count}");
}
