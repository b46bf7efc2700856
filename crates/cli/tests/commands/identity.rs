//! Which prints are of one person and one finger.

use super::fixture::{TestFixture, get_candidate_ids};

#[test]
fn transactions_with_one_file_name_are_different_people() {
    let fixture = TestFixture::new();
    fixture.write_transaction("041/card.an2", &[(14, 2, "a1.png"), (14, 3, "b1.png")]);
    fixture.write_transaction("042/card.an2", &[(14, 2, "c1.png"), (14, 3, "b2.png")]);
    fixture.write("m.csv", "path,id\n041/card.an2,alice\n042/card.an2,bob\n");
    fixture.run("enroll new m.csv", 0);
    let line = &fixture.run("search new a2.png --json", 0).parse_json()[0];
    let mut ids = get_candidate_ids(line);
    ids.sort();
    assert_eq!(ids, ["alice:1", "alice:2", "bob:1", "bob:2"]);
}

#[test]
fn a_manifests_id_for_a_one_print_transaction_is_a_probes_mate() {
    let fixture = TestFixture::new();
    fixture.write_transaction("rolled.eft", &[(14, 2, "a1.png")]);
    fixture.write("references.csv", "path,id\nrolled.eft,g001\nb1.png,g002\n");
    fixture.write("probes.csv", "path,mate\na2.png,g001\n");
    fixture.run("enroll new references.csv", 0);
    assert_eq!(fixture.run("evaluate new probes.csv --json", 0).parse_json()[0]["rank1"], 1.0);
}

#[test]
fn finger_0_groups_nothing_and_2_point_0_is_finger_2() {
    let fixture = TestFixture::new();
    let rows = "a1.png,ann,2\na2.png,ann,2.0\nb1.png,ann,0\nc1.png,ann,0\n";
    fixture.write("m.csv", format!("path,subject,finger\n{rows}"));
    fixture.run("enroll new m.csv", 0);
    let line = &fixture.run("search new a2.png --json", 0).parse_json()[0];
    let mut ids = get_candidate_ids(line);
    ids.sort();
    assert_eq!(ids, ["a2", "b1", "c1"]);
}

#[test]
fn a_print_stored_with_its_file_name_as_subject_is_already_enrolled() {
    let fixture = TestFixture::new();
    fixture.write_transaction("card.an2", &[(14, 2, "a1.png")]);
    fixture.write("m.csv", "path,subject\ncard.an2,card.an2\n");
    fixture.run("enroll new m.csv", 0);
    assert_eq!(fixture.run("enroll new card.an2", 0).stdout, "already enrolled card:1\n");
}
