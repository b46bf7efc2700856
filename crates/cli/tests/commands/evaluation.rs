//! `evaluate` and `inspect`.

use serde_json::Value;

use super::fixture::{TestFixture, assert_contains};

#[test]
fn probes_are_counted_by_column_and_a_failure_is_a_miss() {
    let fixture = TestFixture::new();
    fixture.write(
        "p.csv",
        "path,mate,grade\na2.png,a1,good\nb2.png,b1,good\nblank.png,c1,ugly\nc2.png,c1,ugly\n",
    );
    let figures = fixture.run("evaluate g p.csv --json --out out", 1).parse_json().remove(0);
    assert_eq!((&figures["searches"], &figures["rank1"]), (&4.into(), &0.75.into()));
    let grades = &figures["by"]["grade"];
    assert_eq!((&grades["good"]["rank1"], &grades["ugly"]["rank1"]), (&1.0.into(), &0.5.into()));
    assert_eq!(figures["failures"][0]["path"], "blank.png");
    assert_eq!(
        serde_json::from_slice::<Value>(&fixture.read("out/summary.json")).unwrap(),
        figures
    );
    assert_eq!(fixture.read_text("out/scores.csv").lines().count(), 1 + 3 * 3);
    assert!(
        fixture.read_text("out/cmc.svg").starts_with("<svg")
            && fixture.read_text("out/det.svg").starts_with("<svg")
    );
    fixture.run("evaluate g p.csv --by colour", 2);
}

#[test]
fn any_print_of_the_mates_finger_is_a_hit_and_an_unknown_mate_is_an_error() {
    let fixture = TestFixture::new();
    fixture.write("m.csv", "path,id,subject,finger\na1.png,one,ann,1\na2.png,two,ann,1\n");
    fixture.run("enroll new m.csv b1.png", 0);
    fixture.write("p.csv", "path,mate\na2.png,one\n");
    let table = fixture.run("evaluate new p.csv", 0).stdout;
    assert_eq!(table.lines().nth(1).unwrap().split_whitespace().nth(2), Some("100.0%"));
    assert_contains(&fixture.run("evaluate g p.csv", 1).stderr, &["p.csv", "\"one\""]);
}

#[test]
fn all_pairs_are_scored_once_and_written_without_formulas() {
    let fixture = TestFixture::new();
    let rows = "a1.png,=1+1,a,1\na2.png,a2,a,1\nb1.png,b1,b,1\nb2.png,b2,b,1\n";
    fixture.write("scores.csv", format!("path,id,subject,finger\n{rows}"));
    let figures =
        fixture.run("evaluate --all-pairs scores.csv --json --out out", 0).parse_json().remove(0);
    assert_eq!((&figures["genuine_pairs"], &figures["impostor_pairs"]), (&2.into(), &4.into()));
    assert_eq!(figures["eer"], 0.0);
    assert_contains(&fixture.read_text("out/scores.csv"), &["\n'=1+1,a2,"]);
    assert_contains(
        &fixture.run("evaluate --all-pairs scores.csv --out .", 2).stderr,
        &["is an input"],
    );
    fixture.run("evaluate g --all-pairs scores.csv", 2);
}

#[test]
fn inspect_renders_every_stage_and_does_not_overwrite_its_input() {
    let fixture = TestFixture::new();
    let listing = fixture.run("inspect a1.png --out out", 0).stdout;
    let images: Vec<_> = listing.lines().filter(|name| name.ends_with(".png")).collect();
    assert_eq!(images.len(), 9);
    for name in images {
        let image = fixture.read_image(name);
        assert_eq!(image.dimensions(), fixture.read_image("a1.png").dimensions(), "{name}");
        assert!(image.pixels().any(|pixel| *pixel != image[(0, 0)]), "{name} is blank");
    }
    let features: Value = serde_json::from_slice(&fixture.read("out/features.json")).unwrap();
    assert!(features["minutiae"].as_array().unwrap().len() >= 5 && features["cores"].is_array());
    fixture.run("inspect out/print.png --out out", 2);
    assert_contains(
        &fixture.run("inspect blank.png --out none", 1).stderr,
        &["blank.png: no usable ridges"],
    );
}

#[test]
fn a_probes_markup_columns_are_used() {
    let fixture = TestFixture::new();
    fixture.create_two_finger_image().save(fixture.get_path("two.png")).unwrap();
    let mask = image::GrayImage::from_fn(800, 520, |x, _| image::Luma([255 * u8::from(x < 400)]));
    mask.save(fixture.get_path("left.png")).unwrap();
    fixture.write("outside.xyt", "5000 10 0 50\n");
    let rows = "two.png,a1,left.png,,\ntwo.png,c1,,400 0 800 0 800 520 400 520,\na2.png,a1,,,outside.xyt\n";
    fixture.write("p.csv", format!("path,mate,roi,polygon,minutiae\n{rows}"));

    let output = fixture.run("evaluate g p.csv --json", 1);
    assert_eq!(output.parse_json()[0]["rank1"], 2.0 / 3.0);
    assert_contains(&output.stderr, &["a2.png: the marked minutia"]);
    let lines = fixture.run("search g p.csv --json", 1).parse_json();
    assert_eq!([0, 1].map(|row| &lines[row]["candidates"][0]["id"]), ["a1", "c1"]);
}

#[test]
fn unmated_probes_give_open_set_figures_and_the_matrix_has_every_score() {
    let fixture = TestFixture::new();
    fixture.run("enroll new a1.png b1.png", 0);
    // The label of b2 is false, so it is the one false alarm.
    fixture.write("p.csv", "path,mate\na2.png,a1\nc2.png,\nb2.png,\n");
    let figures =
        &fixture.run("evaluate new p.csv --json --out out --score-matrix", 0).parse_json()[0];
    assert_eq!((&figures["searches"], &figures["rank1"]), (&1.into(), &1.0.into()));
    let open_set = &figures["open_set"];
    assert_eq!(
        (&open_set["unmated_searches"], &open_set["false_alarm_rate"]),
        (&2.into(), &0.5.into())
    );

    let matrix = fixture.read_text("out/matrix.csv");
    let rows = Vec::from_iter(matrix.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!((rows.len(), &rows[0][..]), (4, &["probe", "a1", "b1"][..]));
    let expected = &fixture.run("compare c2.png b1.png --json", 0).parse_json()[0]["score"];
    assert_eq!((rows[2][0], rows[2][2].parse::<f64>().ok()), ("c2.png", expected.as_f64()));
}
