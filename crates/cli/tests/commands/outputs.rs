//! What commands write, and what they never overwrite.

use super::fixture::{TestFixture, assert_contains, get_candidate_ids};

/// Each command, and one of the files that it writes.
const WRITERS: [(&str, &str); 6] = [
    ("inspect a1.png --out inspected", "inspected/minutiae.xyt"),
    ("synth prints --count 1 --out prints", "prints/references.csv"),
    ("synth latents --count 1 --out latents", "latents/references.csv"),
    ("evaluate g p.csv --out results", "results/scores.csv"),
    ("search g a2.png --report reports/search.html", "reports/search.html"),
    ("compare a2.png a1.png --report reports/compare.html", "reports/compare.html"),
];

#[test]
fn only_unmodified_outputs_are_replaced() {
    let fixture = TestFixture::new();
    fixture.write("p.csv", "path,mate\na2.png,a1\n");
    for (arguments, name) in WRITERS {
        let assert_rejected = |contents: &[u8]| {
            fixture.write(name, contents);
            let output = fixture.run(arguments, 2);
            assert_contains(&output.stderr, &[name, "will not be overwritten"]);
            assert!(output.stdout.is_empty() && fixture.read(name) == contents);
        };
        assert_rejected(b"an examiner's work");
        std::fs::remove_file(fixture.get_path(name)).unwrap();
        fixture.run(arguments, 0);
        fixture.run(arguments, 0);
        assert_rejected(&[b"an edit\n", &fixture.read(name)[..]].concat());
    }
}

#[cfg(unix)]
#[test]
fn every_output_is_readable_by_its_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let fixture = TestFixture::new();
    fixture.write("p.csv", "path,mate\na2.png,a1\n");
    for (arguments, name) in WRITERS {
        fixture.run(arguments, 0);
        for entry in walkdir::WalkDir::new(fixture.get_path(name).parent().unwrap()) {
            let entry = entry.unwrap();
            assert_eq!(
                entry.path().metadata().unwrap().permissions().mode() & 0o077,
                0,
                "{entry:?}"
            );
        }
    }
}

#[test]
fn control_and_bidirectional_characters_never_reach_the_terminal() {
    const UNSAFE: [char; 6] = ['\u{202E}', '\u{2066}', '\u{200F}', '\u{61C}', '\u{9B}', '\u{7F}'];
    let fixture = TestFixture::new();
    let id = format!("x{}y", String::from_iter(UNSAFE));
    fixture.write(&format!("{id}.png"), fixture.read("a1.png"));
    for (arguments, status) in [
        (format!("enroll new {id}.png absent{id}.png"), 1),
        (format!("search new {id}.png"), 0),
        (format!("search new {id}.png --json"), 0),
        (format!("search new --{id}"), 2),
        ("gallery list new".to_owned(), 0),
    ] {
        let output = fixture.run(&arguments, status);
        assert!(
            !output.stdout.contains(UNSAFE) && !output.stderr.contains(UNSAFE),
            "{arguments:?}"
        );
    }
    assert_eq!(
        get_candidate_ids(&fixture.run("search new a2.png --json", 0).parse_json()[0]),
        [id]
    );
}
