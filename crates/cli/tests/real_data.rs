//! Accuracy on real prints, from the directory that `RIDGEPAIR_DATA` names.

mod common;

use std::path::PathBuf;

use common::{CommandOutput, create_command, to_f64};
use ridgepair::files::{Input, Role};
use ridgepair::{Minutia, Model, Pipeline, Preset};

const CASE: &str = "formats/ansi-nist/type-13-14-latent-match.an2";
const MARKED_CASE: &str = "formats/ansi-nist/type-9-13-9-14-m1.an2";

fn get_data_directory() -> PathBuf {
    std::env::var_os("RIDGEPAIR_DATA").expect("RIDGEPAIR_DATA is not set").into()
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn the_benchmark_is_met_and_a_real_latent_finds_its_mate() {
    let data = get_data_directory();
    let directory = tempfile::tempdir().unwrap();
    // A print or probe without ridges sets the exit status, but counts against the rates anyway.
    let run = |arguments: &str, file: &str| {
        let output =
            create_command(directory.path(), arguments).arg(data.join(file)).output().unwrap();
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let figures = |probes: &str| -> serde_json::Value {
        serde_json::from_slice(&run("evaluate --json g", probes)).unwrap()
    };
    run("enroll g", "latent-bench/gallery.csv");
    let latents = figures("latent-bench/probes.csv");
    let plain = figures("latent-bench/plain-probes.csv");
    for (name, found, minimum) in [
        ("rank-1", to_f64(&latents["rank1"]), 0.85),
        ("rank-1 of the ugly third", to_f64(&latents["by"]["grade"]["ugly"]["rank1"]), 0.7),
        ("TAR at FAR 1e-4", to_f64(&latents["tar_at_far_1e4"]), 0.78),
        ("hits on the mate", to_f64(&latents["hits"]["on_the_mate"]), 0.7),
        ("no hit without the mate", 1.0 - to_f64(&latents["hits"]["without_the_mate"]), 0.97),
        ("rank-1 of plain prints", to_f64(&plain["rank1"]), 0.987),
    ] {
        println!("{name}: {found:.4}");
        assert!(found >= minimum, "{name} is under {minimum}");
    }

    let on_case = |arguments| {
        CommandOutput::run(create_command(directory.path(), arguments).arg(data.join(CASE)), 0)
    };
    let enrolled = on_case("enroll g");
    assert!(enrolled.stderr.contains("skipped the Type-13"), "{}", enrolled.stderr);
    let first = on_case("search --json g").parse_json()[0]["candidates"][0]["id"].clone();

    assert!(first.as_str().unwrap().starts_with("type-13-14-latent-match:"), "{first}");
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn a_real_latent_finds_its_mate_with_and_without_its_markup() {
    let directory = tempfile::tempdir().unwrap();
    let run = |arguments: &str, file: &str| {
        CommandOutput::run(
            create_command(directory.path(), arguments).arg(get_data_directory().join(file)),
            0,
        )
    };
    run("enroll g", "formats/ansi-nist/type-4-tpcard.an2");
    run("enroll g", MARKED_CASE);
    for (option, markup) in [("", Some("48 marked minutiae")), ("--ignore-markup", None)] {
        let line = &run(&format!("search g --json {option}"), MARKED_CASE).parse_json()[0];
        assert_eq!(line["markup"][0].as_str(), markup);
        let candidates = line["candidates"].as_array().unwrap();
        let ids = candidates.iter().map(|one| one["id"].as_str().unwrap());
        let scores = ids.zip(candidates.iter().map(|one| to_f64(&one["score"])));
        let scores: Vec<_> = scores.take(3).collect();
        println!("with {}: {scores:.1?}", markup.unwrap_or("no markup"));
        assert_eq!(scores[0].0, "type-9-13-9-14-m1:2");
    }
}

fn compute_median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values[values.len() / 2]
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn detected_minutiae_agree_with_the_marked_ones() {
    /// In pixels: a little more than the distance between ridges.
    const NEAR: f32 = 12.0;
    let pipeline = Pipeline::new(&Model::built_in().unwrap(), Preset::Default);
    let rolled = "formats/ansi-nist/type-9-4-iafis.an2";
    for (file, extractor) in [(MARKED_CASE, &pipeline.latent), (rolled, &pipeline.reference)] {
        let decoded = Input::new(get_data_directory().join(file))
            .read_single_print(Role::Latent)
            .unwrap()
            .decode()
            .unwrap();
        let marked = &decoded.source.markup.minutiae;
        let template = extractor.extract(&decoded.print).unwrap();
        // Pairing by position alone leaves direction to be tested.
        let nearest = |mark: &Minutia| {
            let apart = |found: &Minutia| found.position.distance(mark.position);
            let found = template.minutiae().iter().min_by(|a, b| apart(a).total_cmp(&apart(b)))?;
            let angle_error = found.direction.angular_distance(mark.direction).to_degrees();
            (apart(found) <= NEAR).then(|| (apart(found), angle_error))
        };
        let errors: Vec<_> = marked.iter().filter_map(nearest).collect();
        let (near, aligned) = (errors.len(), errors.iter().filter(|error| error.1 <= 30.0).count());
        let distance = compute_median(errors.iter().map(|error| error.0));
        let angle_error = compute_median(errors.iter().map(|error| error.1));
        println!(
            "{file}: {near} of {} marked minutiae have one of {} detected within {NEAR} px, \
             {aligned} of them within 30°; median errors {distance:.1} px and {angle_error:.1}°",
            marked.len(),
            template.minutiae().len(),
        );
        assert!(2 * aligned >= marked.len() && distance < 7.0 && angle_error < 12.0);
    }
}
