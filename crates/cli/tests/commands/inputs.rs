//! The paths and options that commands accept.

use super::fixture::{TestFixture, assert_contains, get_candidate_ids};

#[cfg(unix)]
#[test]
fn search_takes_directories_and_manifests_and_a_named_pipe_is_skipped() {
    let fixture = TestFixture::new();
    fixture.write("in/b2.png", fixture.read("b2.png"));
    fixture.write("in/sub/a2.png", fixture.read("a2.png"));
    let mut make_pipe = std::process::Command::new("mkfifo");
    assert!(make_pipe.arg(fixture.get_path("in/pipe.png")).status().unwrap().success());
    fixture.write("m.csv", "path,mate\nc2.png,c1\n");

    let output = fixture.run("search g in m.csv --json", 0);
    assert_contains(&output.stderr, &["pipe.png: skipped"]);
    let lines = output.parse_json();
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| get_candidate_ids(line)[0])),
        ["b1", "a1", "c1"]
    );
    assert_eq!(fixture.run("enroll new in", 0).stdout, "enrolled b2\nenrolled a2\n");
}

#[test]
fn each_type_9_record_has_its_own_result_and_output_directory() {
    let fixture = TestFixture::new();
    fixture.create_two_finger_image().save(fixture.get_path("two.png")).unwrap();
    let records = [(13, 0, "two.png"), (9, 1, "300:2032/2641/0/0"), (9, 1, "300:2032/2641/2032/0")];
    fixture.write_transaction("case.lffs", &records);
    let lines = fixture.run("search g case.lffs --json", 0).parse_json();
    let results = lines.iter().map(|line| (line["ordinal"].as_u64(), get_candidate_ids(line)[0]));
    assert_eq!(Vec::from_iter(results), [(None, "a1"), (Some(2), "c1")]);
    let listing = fixture.run("inspect case.lffs --out out", 0).stdout;
    assert_contains(&listing, &["idc-1/minutiae.xyt", "idc-1-2/minutiae.xyt"]);
}

#[test]
fn one_images_markup_with_several_latents_is_a_usage_error() {
    let fixture = TestFixture::new();
    fixture.write_transaction("case.lffs", &[(13, 0, "a2.png"), (13, 0, "b2.png")]);
    fixture.write("m.xyt", "100 100 0 50\n");
    for option in ["--polygon 0,0,300,0,0,300", "--roi a1.png", "--minutiae m.xyt"] {
        for command in [
            "search g a2.png b2.png",
            "search g case.lffs",
            "compare case.lffs a1.png",
            "inspect case.lffs --out out",
        ] {
            let output = fixture.run(&format!("{command} {option}"), 2);
            assert_contains(&output.stderr, &["there are 2 latents"]);
            assert!(output.stdout.is_empty());
        }
    }
}

#[test]
fn an_option_that_would_be_ignored_is_a_usage_error() {
    let fixture = TestFixture::new();
    for arguments in [
        "gallery list g --model absent",
        "--pipeline paper gallery check g",
        "synth prints --count 1 --out out --pipeline default",
        "synth latents --out out --model absent",
        "completions bash --exhaustive",
        "enroll g a2.png --exhaustive",
        "compare a2.png a1.png --exhaustive",
        "inspect a2.png --out out --exhaustive",
        "evaluate --all-pairs m.csv --exhaustive",
    ] {
        assert_contains(&fixture.run(arguments, 2).stderr, &["has no effect"]);
    }
    fixture.run("inspect a2.png --out out --reference --ignore-markup", 2);
    assert!(!fixture.get_path("out").exists());
}

/// Each record decodes to 16 MB, so decoding them all at once would exceed the limit.
#[cfg(target_os = "linux")]
#[test]
fn the_records_of_a_transaction_are_decoded_one_at_a_time() {
    const RECORD_COUNT: usize = 48;
    let fixture = TestFixture::new();
    image::GrayImage::new(2000, 2000).save(fixture.get_path("large.png")).unwrap();
    fixture.write_transaction("many.an2", &[(14, 1, "large.png"); RECORD_COUNT]);
    fixture.run("enroll new a1.png --pipeline paper", 0);
    let script = "ulimit -d 400000; exec \"$0\" enroll new many.an2 --threads 1 --pipeline paper";
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(fixture.get_root()).args(["-c", script, env!("CARGO_BIN_EXE_ridgepair")]);
    let output = crate::common::CommandOutput::run(&mut shell, 1);
    assert_eq!(output.stderr.matches("no usable ridges").count(), RECORD_COUNT);
}
