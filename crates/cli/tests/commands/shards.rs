//! Galleries in parts.

use super::fixture::{TestFixture, assert_contains};

#[test]
fn shards_give_the_list_and_the_decision_of_the_whole() {
    let fixture = TestFixture::new();
    fixture.write("d1.png", fixture.read("b2.png"));
    fixture.run("enroll g d1.png", 0);
    fixture.run("gallery split g one two", 0);
    // By zlib, the CRC-32s of b1 and d1 are even, and those of a1 and c1 are odd.
    assert_eq!(fixture.list_ids("one"), ["b1", "d1"]);
    assert_eq!(fixture.list_ids("two"), ["a1", "c1"]);
    let whole = fixture.run("search g c2.png --json", 0).parse_json();
    assert_eq!(
        fixture.run("search one --shard two c2.png --json --report r.html", 0).parse_json(),
        whole
    );
    assert_eq!((&whole[0]["hit"], &whole[0]["searched"]), (&true.into(), &4.into()));
    assert_eq!(fixture.run("search one c2.png --json", 0).parse_json()[0]["hit"], false);
}

#[test]
fn a_missing_or_repeated_shard_is_an_error_and_a_split_overwrites_nothing() {
    let fixture = TestFixture::new();
    assert!(fixture.run("search g --shard absent a2.png", 1).stdout.is_empty());
    assert_contains(&fixture.run("search g --shard g a2.png", 2).stderr, &["more than one shard"]);
    for shards in ["new a1.png", "new ./new", "new 2 3 4"] {
        fixture.run(&format!("gallery split g {shards}"), 2);
        assert!(!fixture.get_path("new").exists());
    }
}

/// A limit on a file's size interrupts the split while it writes the larger shard.
#[cfg(unix)]
#[test]
fn an_interrupted_split_leaves_no_shard_and_can_be_repeated() {
    let fixture = TestFixture::new();
    let script = "ulimit -f 400; exec \"$0\" gallery split g one two";
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(fixture.get_root()).args(["-c", script, env!("CARGO_BIN_EXE_ridgepair")]);
    assert_eq!(shell.output().unwrap().status.code(), None);
    assert!(!fixture.get_path("one").exists() && !fixture.get_path("two").exists());

    for _ in 0..2 {
        fixture.run("gallery split g one two", 0);
        assert_eq!([fixture.list_ids("one"), fixture.list_ids("two")].concat(), ["b1", "a1", "c1"]);
    }
    let mut names =
        std::fs::read_dir(fixture.get_root()).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!names.any(|name| name.to_string_lossy().contains("draft")));
}
