//! `search`, `compare` and their report.

use ridgepair::store::Gallery;
use ridgepair_gallery::StoredFeatures;
use serde_json::Value;

use super::fixture::{TestFixture, assert_contains, get_candidate_ids};
use crate::common::to_f64;

#[test]
fn each_latent_gets_a_line_in_order_whatever_the_threads() {
    let fixture = TestFixture::new();
    let arguments = "search g ./b2.png blank.png broken.png a2.png --top 2 --json --threads";
    let output = fixture.run(&format!("{arguments} 1"), 1);
    assert_eq!(output.stdout, fixture.run(&format!("{arguments} 3"), 1).stdout);

    let lines = output.parse_json();
    let latents: Vec<_> = lines.iter().map(|line| &line["latent"]).collect();
    assert_eq!(latents, ["./b2.png", "blank.png", "broken.png", "a2.png"]);
    assert_eq!(
        (
            get_candidate_ids(&lines[0])[0],
            get_candidate_ids(&lines[3])[0],
            get_candidate_ids(&lines[3]).len()
        ),
        ("b1", "a1", 2)
    );
    assert_contains(lines[1]["error"].as_str().unwrap(), &["blank.png: no usable ridges"]);
    assert!(lines[1].get("candidates").is_none() && lines[2]["error"].is_string());
}

#[test]
fn the_pose_takes_each_minutia_near_to_its_counterpart() {
    let fixture = TestFixture::new();
    image::imageops::rotate90(&fixture.read_image("a2.png"))
        .save(fixture.get_path("rotated.png"))
        .unwrap();
    let line = &fixture.run("compare rotated.png a1.png --json", 0).parse_json()[0];
    let (rotation, shift) = (to_f64(&line["pose"]["rotation"]), &line["pose"]["shift"]);
    assert!((rotation + 90.0).abs() < 30.0, "{rotation}");
    let (sin, cos) = rotation.to_radians().sin_cos();
    let pairs = line["correspondences"].as_array().unwrap();
    assert!(pairs.len() >= 5);
    for pair in pairs {
        let (x, y) = (to_f64(&pair["latent"]["x"]), to_f64(&pair["latent"]["y"]));
        let across = cos * x - sin * y + to_f64(&shift["x"]) - to_f64(&pair["reference"]["x"]);
        let down = sin * x + cos * y + to_f64(&shift["y"]) - to_f64(&pair["reference"]["y"]);
        assert!(across.hypot(down) < 60.0, "{pair}");
    }
}

#[test]
fn compare_gives_the_score_of_search_in_both_pipelines() {
    let fixture = TestFixture::new();
    let before = fixture.read("g");
    for pipeline in ["default", "paper"] {
        let run = |arguments: &str| {
            fixture
                .run(&format!("{arguments} --json --pipeline {pipeline}"), 0)
                .parse_json()
                .remove(0)
        };
        let best = &run("search g c2.png")["candidates"][0];
        let compared = run(&format!("compare c2.png {}.png", best["id"].as_str().unwrap()));
        assert_eq!(best["rank"], 1);
        assert!(compared["score"].is_number() && compared["score"] == best["score"]);
        assert!(compared["networks"].as_object().unwrap().values().all(Value::is_number));
    }
    assert_eq!(fixture.read("g"), before);
}

#[test]
fn a_finger_is_listed_once_however_many_prints_it_has() {
    let fixture = TestFixture::new();
    // More prints of the mate than a shortlist holds.
    let rows: String =
        (0..26).map(|impression| format!("a1.png,a-{impression:02},ann,1\n")).collect();
    fixture
        .write("m.csv", format!("path,id,subject,finger\n{rows}b1.png,b,ann,2\nc1.png,c,cy,1\n"));
    fixture.run("enroll many m.csv", 0);
    let line = &fixture.run("search many a2.png --top 2 --json", 0).parse_json()[0];
    assert!(
        matches!(get_candidate_ids(line)[..], ["a-00", "b" | "c"]),
        "{:?}",
        get_candidate_ids(line)
    );
}

#[test]
fn a_transaction_gives_its_fingers_as_references_and_its_latent_as_the_latent() {
    let fixture = TestFixture::new();
    let records = [(13, 0, "b2.png"), (14, 1, "a1.png"), (14, 2, "b1.png"), (14, 13, "c1.png")];
    fixture.write_transaction("case.an2", &records);
    let output = fixture.run("enroll new case.an2", 0);
    assert_contains(&output.stderr, &["Type-13 record with IDC 1", "IDC 4: it is a slap"]);
    assert_eq!(fixture.list_ids("new"), ["case:2", "case:3"]);

    let lines = fixture.run("search new case.an2 --json", 0).parse_json();
    assert_eq!(
        (lines.len(), &lines[0]["idc"], get_candidate_ids(&lines[0])[0]),
        (1, &1.into(), "case:3")
    );
    assert_eq!(
        fixture.run("compare case.an2 case.an2 --json", 0).parse_json()[0]["reference_idc"],
        3
    );

    fixture.write_transaction("card.an2", &records[1..3]);
    let lines = fixture.run("search g card.an2 --json", 0).parse_json();
    assert_eq!(
        lines.iter().map(|line| get_candidate_ids(line)[0]).collect::<Vec<_>>(),
        ["a1", "b1"]
    );
    fixture.write_transaction("mark.an2", &records[..1]);
    assert_contains(
        &fixture.run("enroll new mark.an2", 1).stderr,
        &["mark.an2: it holds no usable print"],
    );
}

#[test]
fn stale_features_are_rebuilt_and_a_print_without_its_image_is_reported() {
    let fixture = TestFixture::new();
    let expected = fixture.run("search g a2.png --json", 0).parse_json().remove(0);
    fixture.run("enroll g b2.png --no-sources", 0);
    let mut gallery = Gallery::open(fixture.get_path("g")).unwrap();
    let features = StoredFeatures { extractor_id: "older".into(), ..StoredFeatures::default() };
    let updates =
        ["a1", "b2"].map(|id| (gallery.find_print(id).unwrap().unwrap(), features.clone()));
    gallery.set_features(&updates).unwrap();

    let output = fixture.run("search g a2.png --json", 1);
    assert_contains(&output.stderr, &["\"b2\" is not searched", "enrol it again"]);
    assert_eq!(output.parse_json()[0]["candidates"], expected["candidates"]);
    assert_eq!(output.parse_json()[0]["not_searched"][0], "b2");
    let is_stale = fixture.list_extractor_ids("g").into_iter().map(|id| id == "older");
    assert_eq!(Vec::from_iter(is_stale), [false, false, true, false]);

    fixture.run("enroll g b2.png", 0);
    assert_eq!(fixture.run("search g a2.png --json", 0).parse_json()[0]["searched"], 4);
}

#[test]
fn names_stay_text_in_the_report_and_the_listing() {
    let fixture = TestFixture::new();
    fixture
        .write("m.csv", "path,id,subject\na1.png,<script>alert(1)</script>,\"\"\"><i>\x1b[2J\"\n");
    fixture.run("enroll new m.csv --no-sources", 0);
    fixture.run("search new a2.png blank.png --report r.html", 1);
    let page = fixture.read_text("r.html");
    assert_contains(
        &page,
        &["&lt;script&gt;alert(1)", "not an identification", "SHA-256", "ridge map"],
    );
    assert_contains(&page, &["type=\"range\"", "Not compared: blank.png"]);
    assert!(!page.contains("<script") && !page.contains("<i>") && !page.contains("http:"));
    assert_eq!(page.matches(" src=\"").count(), page.matches(" src=\"data:image/").count());
    assert!(!fixture.run("gallery list new", 0).stdout.contains('\x1b'));
}

#[test]
fn a_report_replaces_no_print_and_no_gallery() {
    let fixture = TestFixture::new();
    for name in ["g", "./a2.png", "c2.png"] {
        let before = fixture.read(name);
        assert_contains(
            &fixture.run(&format!("search g a2.png --report {name}"), 2).stderr,
            &[name],
        );
        fixture.run(&format!("compare a2.png a1.png --report {name}"), 2);
        assert_eq!(fixture.read(name), before);
    }
    fixture.run("compare a2.png a1.png --report r.html", 0);
    assert_contains(&fixture.read_text("r.html"), &["paired minutiae", "a1.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn json_is_valid_for_any_file_name() {
    use std::os::unix::ffi::OsStrExt;
    let fixture = TestFixture::new();
    let mut command = crate::common::create_command(fixture.get_root(), "search g --json");
    command.arg(std::ffi::OsStr::from_bytes(b"\"\n\xff.png"));
    assert_eq!(
        crate::common::CommandOutput::run(&mut command, 1).parse_json()[0]["latent"],
        "\"\n\u{fffd}.png"
    );
}

#[test]
fn only_gallery_rebuild_saves_the_features_of_another_model() {
    let fixture = TestFixture::new();
    fixture.write(
        "other",
        include_bytes!("../../../ridgepair/tests/fixtures/model-format-1.safetensors"),
    );
    let before = fixture.read("g");
    let output = fixture.run("search g a2.png --model other --json", 0);
    assert_contains(&output.stderr, &["3 prints", "gallery rebuild"]);
    assert!(fixture.read("g") == before);

    fixture.run("gallery rebuild g --model other", 0);
    let after_rebuild = fixture.run("search g a2.png --model other --json", 0);
    assert_eq!((after_rebuild.stdout, after_rebuild.stderr), (output.stdout, String::new()));
}
