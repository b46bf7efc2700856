//! The commands on a damaged gallery.

use super::fixture::{TestFixture, assert_contains, get_candidate_ids};

const PAGE_BYTES: usize = 8192;

/// Flips a bit of the stored template of the print `id`, in the gallery `g`.
fn damage_template(fixture: &TestFixture, id: &str) {
    let gallery = ridgepair::store::Gallery::open(fixture.get_path("g")).unwrap();
    let data =
        gallery.read_features(&gallery.find_print(id).unwrap().unwrap()).unwrap().unwrap().data;
    let mut bytes = fixture.read("g");
    let find_chunk = |chunk: &[u8; 256]| bytes.windows(256).position(|window| window == chunk);
    let offset = data.as_chunks().0.iter().rev().find_map(find_chunk).unwrap();
    bytes[offset] ^= 1;
    fixture.write("g", bytes);
}

#[test]
fn damaged_features_are_rebuilt_from_the_image_or_reported() {
    let fixture = TestFixture::new();
    let expected = fixture.run("search g a2.png --json", 0).parse_json().remove(0);
    damage_template(&fixture, "a1");
    let output = fixture.run("search g a2.png --json", 0);
    assert_eq!(output.parse_json()[0], expected);
    assert_contains(&output.stderr, &["1 prints are damaged"]);

    fixture.run("enroll g b2.png --no-sources", 0);
    damage_template(&fixture, "b2");
    let output = fixture.run("search g a2.png --json", 1);
    assert_contains(&output.stderr, &["\"b2\" is not searched"]);
    let line = &output.parse_json()[0];
    assert_eq!((&line["candidates"], &line["searched"]), (&expected["candidates"], &3.into()));
    assert_eq!(line["not_searched"], serde_json::json!(["b2"]));

    assert_contains(&fixture.run("gallery merge rescued g", 1).stderr, &["\"b2\"", "not copied"]);
    assert_eq!(fixture.run("search rescued a2.png --json", 0).parse_json()[0], expected);
}

#[test]
fn merge_rescues_every_print_after_a_zeroed_page() {
    let fixture = TestFixture::new();
    let intact = fixture.read("g");
    // The first page, each root page, and then a sample of the rest.
    for page in (0..10).chain((10..intact.len() / PAGE_BYTES).step_by(12)) {
        let mut bytes = intact.clone();
        bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(0);
        fixture.write("damaged", bytes);
        let arguments = format!("gallery merge rescued{page} damaged");
        crate::common::create_command(fixture.get_root(), &arguments).output().unwrap();
        let line = &fixture.run(&format!("search rescued{page} b2.png --json"), 0).parse_json()[0];
        assert_eq!(
            (get_candidate_ids(line)[0], &line["searched"]),
            ("b1", &3.into()),
            "page {page}"
        );
    }
}
