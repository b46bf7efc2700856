//! `enroll` and `gallery`.

use super::fixture::{TestFixture, assert_contains, upscale_twice};
use crate::common::create_command;

#[test]
fn bad_files_are_named_and_the_good_ones_beside_them_are_enrolled() {
    let fixture = TestFixture::new();
    for (to, from) in
        [("blank.png", "blank.png"), ("broken.PNG", "broken.png"), ("sub/odd.dat", "a1.png")]
    {
        fixture.write(&format!("in/{to}"), fixture.read(from));
    }
    fixture.write("in/notes.md", "some words");
    let output = fixture.run("enroll new in absent.png b1.png", 1);
    assert_eq!(output.stdout, "enrolled odd\nenrolled b1\n");
    assert_contains(
        &output.stderr,
        &["blank.png: no usable ridges", "broken.PNG: the PNG", "absent.png: cannot read"],
    );
    assert_contains(&output.stderr, &["notes.md: skipped"]);
    assert_eq!(fixture.list_ids("new"), ["b1", "odd"]);
}

#[test]
fn a_command_that_enrols_nothing_creates_and_changes_nothing() {
    let fixture = TestFixture::new();
    fixture.run("enroll new absent.png blank.png absent.csv", 1);
    fixture.run("enroll new a1.png --ppi 5", 2);
    fixture.run("enroll new", 2);
    fixture.run("gallery merge new absent", 1);
    assert_contains(&fixture.run("search new a2.png", 1).stderr, &["no gallery at new"]);
    assert!(!fixture.get_path("new").exists());

    let before = fixture.read("a1.png");
    assert_contains(
        &fixture.run("enroll a1.png b1.png", 1).stderr,
        &["a1.png is not a ridgepair gallery"],
    );
    assert_eq!(fixture.read("a1.png"), before);
}

#[test]
fn a_rerun_adds_nothing_and_a_used_id_is_rejected() {
    let fixture = TestFixture::new();
    let before = fixture.read("g");
    assert_eq!(fixture.run("enroll g a1.png", 0).stdout, "already enrolled a1\n");
    fixture.write("m.csv", "path,id,subject\nb2.png,a1,\nc1.png,c1,carol\n");
    let output = fixture.run("enroll g m.csv", 1);
    assert_contains(
        &output.stderr,
        &["b2.png: the id \"a1\" already names a different image", "subject \"carol\""],
    );
    assert_eq!(fixture.read("g"), before);
}

#[test]
fn a_print_at_the_wrong_scale_is_rejected_until_its_resolution_is_given() {
    let fixture = TestFixture::new();
    upscale_twice(&fixture.read_image("a2.png")).save(fixture.get_path("large.png")).unwrap();
    assert_contains(
        &fixture.run("enroll g large.png", 1).stderr,
        &["large.png: it was read at 500 ppi", "set ppi"],
    );
    let line = &fixture.run("search g large.png --ppi 1000 --json", 0).parse_json()[0];
    assert_eq!(line["candidates"][0]["id"], "a1");
}

#[test]
fn galleries_are_merged_pruned_and_checked() {
    let fixture = TestFixture::new();
    assert_eq!(fixture.run("gallery merge all g", 0).stdout.lines().count(), 3);
    assert_contains(
        &fixture.run("gallery remove all b1 nobody", 1).stderr,
        &["no print \"nobody\""],
    );
    assert_eq!(fixture.list_ids("all"), ["a1", "c1"]);
    assert_contains(&fixture.run("gallery check all", 0).stdout, &["sound: 2 prints"]);

    let (mut bytes, image) = (fixture.read("all"), fixture.read("a1.png"));
    let piece =
        |start: usize| bytes.windows(64).position(|found| found == &image[start..start + 64]);
    let position = piece(20_000).or_else(|| piece(21_000)).unwrap();
    bytes[position] ^= 1;
    fixture.write("all", bytes);
    assert_contains(&fixture.run("gallery check all", 1).stderr, &["the image of \"a1\""]);
}

#[test]
fn a_closed_pipe_is_no_error_and_the_work_is_finished() {
    let fixture = TestFixture::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        create_command(fixture.get_root(), "enroll g a2.png")
            .stdout(writer)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(fixture.list_ids("g"), ["a1", "a2", "b1", "c1"]);
}
