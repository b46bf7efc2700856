//! An examiner's markup, from options and from Type-9 records.

use image::imageops::{flip_horizontal, invert, overlay, rotate90};
use image::{GrayImage, Luma};
use serde_json::{Value, json};

use super::fixture::{TestFixture, assert_contains, get_candidate_ids, upscale_twice};
use crate::common::to_f64;

fn run_for_json(fixture: &TestFixture, arguments: &str) -> Value {
    let [line] = fixture.run(&format!("{arguments} --json"), 0).parse_json().try_into().unwrap();
    line
}

fn inspect_features(fixture: &TestFixture, arguments: &str) -> Value {
    fixture.run(&format!("inspect {arguments} --out seen"), 0);
    serde_json::from_slice(&fixture.read("seen/features.json")).unwrap()
}

/// Whether one of the `minutiae` is this one, but for rounding.
fn has_minutia(minutiae: &Value, [x, y, degrees]: [f64; 3]) -> bool {
    minutiae.as_array().unwrap().iter().any(|found| {
        (to_f64(&found["x"]) - x).hypot(to_f64(&found["y"]) - y) < 0.75
            && (to_f64(&found["direction"]) - degrees).to_radians().cos() > 0.9997
    })
}

#[test]
fn a_mask_or_a_polygon_chooses_between_two_fingers_in_one_image() {
    let fixture = TestFixture::new();
    upscale_twice(&fixture.create_two_finger_image()).save(fixture.get_path("large.png")).unwrap();
    let mask = GrayImage::from_fn(1600, 1040, |x, _| Luma([255 * u8::from(x < 800)]));
    mask.save(fixture.get_path("mask.png")).unwrap();
    let polygon = "--polygon 800,-5,1700,-5,1700,1040,800,1040";
    for (region, mate) in [("--roi mask.png", "a1"), (polygon, "c1")] {
        let line = run_for_json(&fixture, &format!("search g large.png --ppi 1000 {region}"));
        assert_eq!(get_candidate_ids(&line)[0], mate);
    }
    assert_contains(
        &fixture.run("search g a2.png --roi mask.png", 1).stderr,
        &["mask is 1600×1040"],
    );
    let outside = fixture.run("search g a2.png --polygon 900,0,990,0,990,90", 1);
    assert_contains(&outside.stderr, &["a2.png: the region covers none"]);
    fixture.run("search g a2.png --polygon 0,0,9,9", 2);
}

#[test]
fn results_are_in_the_pixels_of_each_file_even_if_rescaled_and_mirrored() {
    let fixture = TestFixture::new();
    let image = fixture.read_image("a1.png");
    upscale_twice(&image).save(fixture.get_path("large.png")).unwrap();
    flip_horizontal(&image).save(fixture.get_path("mirror.png")).unwrap();
    fixture.run("enroll new large.png --ppi 1000", 0);
    let last = f64::from(image.width() - 1);

    let searched = run_for_json(&fixture, "search new mirror.png --mirrored");
    let compared =
        run_for_json(&fixture, "compare mirror.png large.png --mirrored --reference-ppi 1000");
    for found in [&searched["candidates"][0], &compared] {
        let (pose, pairs) = (&found["pose"], found["correspondences"].as_array().unwrap());
        let matrix = [0, 1].map(|row| [0, 1].map(|at| to_f64(&pose["matrix"][row][at]).round()));
        assert_eq!(matrix, [[-2.0, 0.0], [0.0, 2.0]]);
        assert!(
            (to_f64(&pose["shift"]["x"]) - 2.0 * last).hypot(to_f64(&pose["shift"]["y"])) < 8.0
        );
        // Two enhancement networks may differ by half a ridge, which is 9 px here.
        let is_exact = |pair: &&Value| {
            let [latent, reference] = ["latent", "reference"]
                .map(|side| ["x", "y", "direction"].map(|part| to_f64(&pair[side][part])));
            (2.0 * (last - latent[0]) + 0.5 - reference[0])
                .hypot(2.0 * latent[1] + 0.5 - reference[1])
                < 9.0
                && (180.0 - latent[2] - reference[2]).to_radians().cos() > 0.95
        };
        let exact = pairs.iter().filter(is_exact).count();
        assert!(exact >= 5 && 4 * exact > 3 * pairs.len(), "{exact} of {}", pairs.len());
    }
}

#[test]
fn a_rotation_limit_keeps_the_true_pose_only_if_it_allows_it() {
    let fixture = TestFixture::new();
    rotate90(&fixture.read_image("a1.png")).save(fixture.get_path("rotated.png")).unwrap();
    let rotation = |limit: &str| {
        let searched = run_for_json(&fixture, &format!("search g rotated.png {limit}"));
        let position = get_candidate_ids(&searched).iter().position(|&id| id == "a1").unwrap();
        let compared = run_for_json(&fixture, &format!("compare rotated.png a1.png {limit}"));
        assert_eq!(searched["candidates"][position]["score"], compared["score"]);
        compared["pose"]["rotation"].as_f64()
    };
    assert!((rotation("--rotation -80 --max-rotation 20").unwrap() + 90.0).abs() < 3.0);
    assert!(rotation("--max-rotation 30").is_none_or(|degrees| degrees.abs() < 45.0));
}

#[test]
fn finger_positions_rule_out_only_fingers_known_to_be_others() {
    let fixture = TestFixture::new();
    fixture.write("m.csv", "path,subject,finger\na1.png,ann,02\nb1.png,ann,7\nc1.png,cy,\n");
    fixture.run("enroll new m.csv", 0);
    assert_eq!(
        get_candidate_ids(&run_for_json(&fixture, "search new a2.png --fingers 1,2")),
        ["a1", "c1"]
    );
    let line = run_for_json(&fixture, "search new a2.png --fingers 3 --top 1");
    assert_eq!((get_candidate_ids(&line), &line["searched"]), (vec!["c1"], &json!(1)));
    fixture.run("search new a2.png --fingers 11", 2);
}

#[test]
fn exported_minutiae_come_back_as_marked_ones() {
    let fixture = TestFixture::new();
    upscale_twice(&fixture.read_image("a2.png")).save(fixture.get_path("large.png")).unwrap();
    let found = inspect_features(&fixture, "large.png --ppi 1000");
    let parts = |one: &Value| ["x", "y", "direction"].map(|part| to_f64(&one[part]));
    let found: Vec<_> = found["minutiae"].as_array().unwrap().iter().map(parts).collect();
    // Another finger of the same size has none of these minutiae of its own.
    let mut other = upscale_twice(&fixture.read_image("a2.png"));
    overlay(&mut other, &upscale_twice(&fixture.read_image("b2.png")), 0, 0);
    other.save(fixture.get_path("other.png")).unwrap();
    let names = ["minutiae.iso", "minutiae.ansi378", "minutiae.xyt"];
    names.iter().for_each(|name| fixture.write(name, fixture.read(&format!("seen/{name}"))));
    for name in names {
        let marked = inspect_features(&fixture, &format!("other.png --ppi 1000 --minutiae {name}"));
        assert!(found.iter().all(|&one| has_minutia(&marked["minutiae"], one)), "{name}");
    }
    let get_error = |name| fixture.run(&format!("search g a2.png --minutiae {name}"), 1).stderr;
    assert_contains(&get_error("minutiae.iso"), &["a2.png: minutiae.iso: its minutiae are of a"]);
    assert_contains(&get_error("minutiae.xyt"), &["is not in the image"]);
}

#[test]
fn a_type_9_record_is_used_unless_it_is_ignored() {
    let fixture = TestFixture::new();
    // `c2` ends up at the top, mirrored and with its tip to the right.
    let mut lift = rotate90(&flip_horizontal(&fixture.create_two_finger_image()));
    invert(&mut lift);
    lift.save(fixture.get_path("lift.png")).unwrap();
    let markup = "300:2642/1981/0/0 301:-90/10 314:N 331:1270/1016/30/E";
    let write = |way| {
        fixture.write_transaction(
            "case.lff",
            &[(13, 0, "lift.png"), (9, 1, &format!("{markup} 315:{way}"))],
        );
    };
    write("L");
    let line = run_for_json(&fixture, "search g case.lff --report r.html");
    let best = &line["candidates"][0];
    assert!(
        best["id"] == "c1" && (to_f64(&best["pose"]["rotation"]) - 90.0).abs() < 30.0,
        "{best}"
    );
    assert_eq!(run_for_json(&fixture, "compare case.lff c1.png")["score"], best["score"]);
    let stated = "region 0,0 520,0 520,390 0,390; 1 marked minutiae; light ridges; mirrored; rotation -90° ± 40°";
    assert_contains(&fixture.read_text("r.html"), &[stated]);
    assert!(has_minutia(
        &inspect_features(&fixture, "case.lff")["minutiae"],
        [250.0, 200.0, -30.0]
    ));

    let ignored = fixture.run("search g case.lff --ignore-markup --json", 0);
    assert_contains(&ignored.stderr, &["skipped the Type-9 record"]);
    assert_eq!(
        ignored.parse_json()[0]["candidates"],
        run_for_json(&fixture, "search g lift.png")["candidates"]
    );

    write("U");
    let both_ways = fixture.run("search g case.lff --json", 0).parse_json();
    assert!(both_ways.len() == 2 && both_ways[0] != line && both_ways[1] == line);
    assert_eq!(run_for_json(&fixture, "search g case.lff --mirrored"), line);
}
