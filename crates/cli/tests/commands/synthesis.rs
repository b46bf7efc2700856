//! `synth` and `demo`.

use super::fixture::{TestFixture, assert_contains};

#[test]
fn generated_data_depends_on_the_seed_alone() {
    let fixture = TestFixture::new();
    fixture.run("synth latents --count 2 --out one --threads 1", 0);
    fixture.run("synth latents --count 2 --out two --threads 3", 0);
    for name in ["probes.csv", "references.csv", "latents/00002.png", "s1-00002_1.png"] {
        assert_eq!(
            fixture.read(&format!("one/{name}")),
            fixture.read(&format!("two/{name}")),
            "{name}"
        );
    }
    fixture.run("synth prints --count 1 --out one --seed 2", 0);
    assert_ne!(fixture.read("one/s2-00001_1.png"), fixture.read("one/s1-00001_1.png"));

    fixture.run("enroll new two/references.csv", 0);
    assert_eq!(fixture.list_ids("new"), ["s1-00001_1", "s1-00002_1"]);
    assert_contains(
        &fixture.read_text("two/probes.csv"),
        &["path,mate,grade,medium,rotation", "2.png,s1-00002_1,bad,"],
    );
}

#[test]
fn latents_are_made_from_a_manifests_prints_in_turn() {
    let fixture = TestFixture::new();
    fixture.write("m.csv", "path\na1.png\nblank.png\n");
    fixture.write("surfaces/skin.png", fixture.read("c1.png"));
    for recipe in ["casework", "paper"] {
        let arguments = format!(
            "synth latents m.csv --count 3 --out {recipe} --recipe {recipe} --textures surfaces"
        );
        assert_contains(&fixture.run(&arguments, 1).stderr, &["blank.png: no usable ridges"]);
        let manifest = fixture.read_text(&format!("{recipe}/probes.csv"));
        assert_contains(&manifest, &["00001.png,a1,", "00003.png,a1,"]);
        assert_eq!(manifest.lines().count(), 3);
    }
    assert_eq!(
        fixture.read_image("paper/latents/00003.png").dimensions(),
        fixture.read_image("a1.png").dimensions()
    );
}

#[test]
fn the_demo_finds_its_mate_and_replaces_only_its_own_gallery() {
    let fixture = TestFixture::new();
    fixture.write("demo/demo.gallery", fixture.read("g"));
    fixture.run("demo", 2);
    fixture.run("gallery remove demo/demo.gallery a1 b1 c1", 0);
    // As an earlier run of another seed would leave it.
    fixture.write("demo-01.png", fixture.read("a1.png"));
    fixture.run("enroll demo/demo.gallery demo-01.png", 0);

    assert_contains(&fixture.run("demo", 0).stdout, &["at rank 1 of 24"]);
    assert_contains(&fixture.read_text("demo/report.html"), &["demo-17", "Window scores"]);
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let script = TestFixture::new().run("completions bash", 0).stdout;
    assert!(script.contains("enroll") && script.contains("--false-alarm-rate"));
}
