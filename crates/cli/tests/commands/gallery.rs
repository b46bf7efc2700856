//! A gallery's durability under kills, a full disk, other processes and upgrades.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use image::imageops::{crop_imm, rotate90};
use rand::RngExt;
use ridgepair::store::Gallery;
use ridgepair_synth::seeded;

use super::fixture::{TestFixture, assert_contains, get_candidate_ids};
use crate::common::create_command;

/// Writes `m.csv`. Its prints are small, so that much of an enrolment is spent committing.
fn write_manifest(fixture: &TestFixture, prints: usize) {
    crop_imm(&fixture.read_image("b1.png"), 80, 130, 144, 144)
        .to_image()
        .save(fixture.get_path("small.png"))
        .unwrap();
    let rows: String = (0..prints).map(|number| format!("small.png,{number}\n")).collect();
    fixture.write("m.csv", format!("path,id\n{rows}"));
}

/// Checks that the gallery `new` is sound and holds all that `output` reports, and counts its prints.
#[track_caller]
fn count_reported_prints(fixture: &TestFixture, output: &str) -> usize {
    if output.is_empty() && !fixture.get_path("new").exists() {
        return 0;
    }
    let gallery = Gallery::open(fixture.get_path("new")).unwrap();
    assert_eq!(gallery.check().unwrap(), []);
    let stored = gallery.entries().unwrap();
    for line in output.lines() {
        let (_, id) = line.split_once("enrolled ").unwrap();
        assert!(stored.iter().any(|entry| entry.id == id), "{id} is lost");
    }
    stored.len()
}

#[test]
fn a_hundred_kills_lose_nothing_that_was_reported() {
    const PRINT_COUNT: usize = 16;
    const ARGUMENTS: &str = "enroll new m.csv --threads 1";
    let fixture = TestFixture::new();
    write_manifest(&fixture, PRINT_COUNT);
    let start = Instant::now();
    fixture.run(ARGUMENTS, 0);
    let whole_run = start.elapsed();

    let mut rng = seeded(1, &[]);
    let (mut kills, mut partway, mut stored, mut output) = (0, 0, PRINT_COUNT, String::new());
    while kills < 100 {
        if stored == PRINT_COUNT {
            std::fs::remove_file(fixture.get_path("new")).unwrap();
            output.clear();
        }
        let mut command = create_command(fixture.get_root(), ARGUMENTS);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run.mul_f64(rng.random()));
        child.kill().unwrap();
        let process = child.wait_with_output().unwrap();
        output += str::from_utf8(&process.stdout).unwrap();
        stored = count_reported_prints(&fixture, &output);
        assert!(!process.status.success() || stored == PRINT_COUNT);
        kills += usize::from(!process.status.success());
        partway += usize::from((1..PRINT_COUNT).contains(&stored));
    }
    println!("{partway} of {kills} kills left a gallery partly filled");
    assert!(partway > 0);
    assert_eq!(count_reported_prints(&fixture, &fixture.run(ARGUMENTS, 0).stdout), PRINT_COUNT);
}

/// A limit on a file's size fails a write partway as a full disk does, and needs no privilege.
#[cfg(unix)]
#[test]
fn a_disk_that_fills_loses_nothing_that_was_reported() {
    const PRINT_COUNT: usize = 24;
    let fixture = TestFixture::new();
    write_manifest(&fixture, PRINT_COUNT);
    let mut stored = 0;
    for blocks in [8, 300, 900] {
        let script =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" enroll new m.csv --threads 1");
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(fixture.get_root()).args([
            "-c",
            &script,
            env!("CARGO_BIN_EXE_ridgepair"),
        ]);
        let output = crate::common::CommandOutput::run(&mut shell, 1);
        assert_contains(&output.stderr, &["error: new: ", "disk"]);
        stored = count_reported_prints(&fixture, &output.stdout);
    }
    assert!((1..PRINT_COUNT).contains(&stored), "{stored}");
    assert_eq!(
        count_reported_prints(&fixture, &fixture.run("enroll new m.csv", 0).stdout),
        PRINT_COUNT
    );
}

#[test]
fn searches_run_while_another_process_enrols() {
    const PRINT_COUNT: usize = 5000;
    let fixture = TestFixture::new();
    write_manifest(&fixture, PRINT_COUNT);
    let mut command = create_command(fixture.get_root(), "enroll g m.csv --threads 1");
    let mut writer = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut reported = BufReader::new(writer.stdout.take().unwrap()).lines();
    reported.next();
    let searches = [(); 2]
        .map(|()| create_command(fixture.get_root(), "search g a2.png --top 1 --json").output());
    let is_still_enrolling = writer.try_wait().unwrap().is_none();
    writer.kill().unwrap();
    writer.wait().unwrap();

    assert!(is_still_enrolling);
    for output in searches.map(Result::unwrap) {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let line: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(
            get_candidate_ids(&line) == ["a1"] && line["searched"].as_u64() > Some(3),
            "{line}"
        );
    }
}

#[test]
fn a_removed_print_leaves_none_of_its_bytes() {
    let fixture = TestFixture::new();
    fixture.write("m.csv", "path,id,subject\nb2.png,case-4711,Zebedee\nc2.png,other,Cy\n");
    fixture.run("enroll g m.csv", 0);
    let image = fixture.read("b2.png");
    let mut traces: Vec<&[u8]> =
        image[1000..].as_chunks::<48>().0.iter().map(|trace| &trace[..]).step_by(200).collect();
    traces.extend([&b"case-4711"[..], b"Zebedee", b"b2.png"]);
    let found = || {
        let file = fixture.read("g");
        traces.iter().filter(|trace| file.windows(trace.len()).any(|part| part == **trace)).count()
    };
    // A piece can be split between two pages.
    assert!(2 * found() > traces.len());
    fixture.run("gallery remove g case-4711", 0);
    assert_eq!(found(), 0);
    assert!(!fixture.get_path("g-journal").exists());
}

/// The fixture holds three generated prints, enrolled by the paper's pipeline. Never remake it.
#[test]
fn a_gallery_of_format_1_opens_whole_and_is_searched_after_a_rebuild() {
    let fixture = TestFixture::new();
    fixture.write("old", include_bytes!("../fixtures/gallery-format-1.sqlite"));
    assert_contains(&fixture.run("gallery check old", 0).stdout, &["sound: 3 prints"]);
    let gallery = Gallery::open(fixture.get_path("old")).unwrap();
    let entries = gallery.entries().unwrap();
    let details = entries.iter().map(|entry| {
        (&*entry.id, entry.subject.as_deref(), entry.finger.as_deref(), &*entry.origin, entry.ppi)
    });
    let expected = [
        ("ann-2", Some("Ann"), Some("2"), "ann.png", [500.0; 2]),
        ("bø-7", Some("Bø"), Some("7"), "bo.png", [520.0; 2]),
        ("lone", None, None, "lone.png", [500.0; 2]),
    ];
    assert_eq!(details.collect::<Vec<_>>(), expected);

    let stored =
        gallery.read_image(&gallery.find_print("bø-7").unwrap().unwrap()).unwrap().unwrap();
    rotate90(&image::load_from_memory(&stored).unwrap())
        .save(fixture.get_path("mark.png"))
        .unwrap();
    assert_eq!(fixture.list_extractor_ids("old"), ["stft-1"; 3]);
    let line = &fixture.run("search old mark.png --ppi 520 --json", 0).parse_json()[0];
    assert_eq!((get_candidate_ids(line)[0], get_candidate_ids(line).len()), ("bø-7", 3));
    assert_eq!(fixture.list_extractor_ids("old"), fixture.list_extractor_ids("g"));
    assert_contains(&fixture.run("gallery check old", 0).stdout, &["sound: 3 prints"]);
}

#[test]
fn a_subject_is_removed_without_using_the_temporary_directory() {
    let fixture = TestFixture::new();
    // More than SQLite's page cache holds, so that a temporary database would reach the disk.
    let rows = String::from_iter((0..24).map(|index| format!("b2.png,p{index},s{}\n", index / 2)));
    fixture.write("m.csv", format!("path,id,subject\n{rows}"));
    fixture.run("enroll g m.csv", 0);
    let temporary = tempfile::tempdir().unwrap();
    let epoch = std::time::SystemTime::UNIX_EPOCH;
    std::fs::File::open(temporary.path()).unwrap().set_modified(epoch).unwrap();

    let mut command =
        create_command(fixture.get_root(), "gallery remove g a1 --subject s3 --subject nobody");
    command.env("SQLITE_TMPDIR", temporary.path()).env("TMPDIR", temporary.path());
    let output = crate::common::CommandOutput::run(&mut command, 1);
    assert_eq!(output.stdout, "removed a1\nremoved p6\nremoved p7\n");
    assert_contains(&output.stderr, &["no subject \"nobody\""]);
    // Creating a file updates its directory's time, even if the file is unlinked at once.
    assert_eq!(temporary.path().metadata().unwrap().modified().unwrap(), epoch);
    assert_contains(&fixture.run("gallery check g", 0).stdout, &["sound: 24 prints"]);
}
