//! A loaded gallery under other processes' changes, and under damage.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rand::RngExt;
use ridgepair::files::Input;
use ridgepair::store::{Cache, Enrolment, Entry, Event, Gallery, References};
use ridgepair::{Error, Extractor, Model, Pipeline, Preset, Print, Ranking, Template, UNWATCHED};
use ridgepair_synth::{Finger, Pressing, seeded};
use tempfile::TempDir;

const PAGE_BYTES: usize = 8192;

static PIPELINE: LazyLock<Pipeline> =
    LazyLock::new(|| Pipeline::new(&Model::built_in().unwrap(), Preset::Default));

fn generate_print(finger: u64, impression: u64) -> Print {
    let rng = &mut seeded(2, &[finger, impression]);
    Finger::random(&mut seeded(1, &[finger])).press(Pressing::Plain, rng).unwrap().print
}

fn extract_latent(finger: u64) -> Template {
    PIPELINE.latent.extract(&generate_print(finger, 1)).unwrap()
}

/// Enrols each of `fingers` under its number.
fn enrol_fingers(path: &Path, fingers: &[u64], keep_sources: bool) {
    let inputs = Vec::from_iter(fingers.iter().map(|&finger| {
        let bytes = ridgepair_io::to_png(generate_print(finger, 0).pixels()).unwrap();
        Input::from_bytes(finger.to_string(), bytes)
    }));
    let enrolment = Enrolment { keep_sources, ..Enrolment::new(&PIPELINE.reference) };
    enrolment.run(path, &inputs, |event| assert!(matches!(event, Event::Added(_)))).unwrap();
}

fn create_gallery(fingers: &[u64]) -> (TempDir, PathBuf) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("g");
    enrol_fingers(&path, fingers, true);
    (directory, path)
}

fn load_references(path: &Path, extractor: &Extractor) -> Result<References, Error> {
    References::load(Gallery::open(path)?, extractor, Cache::Update, UNWATCHED)
}

fn list_ids(ranking: &Ranking<Entry>) -> Vec<&str> {
    ranking.candidates.iter().map(|candidate| candidate.reference.id.as_str()).collect()
}

#[test]
fn a_search_sees_every_print_committed_before_it_began() {
    let (_directory, path) = create_gallery(&[0, 1]);
    let (references, latent) =
        (load_references(&path, &PIPELINE.reference).unwrap(), extract_latent(2));
    let search = || references.search(&PIPELINE, &latent, 10).unwrap();
    assert!(!search().is_hit());

    enrol_fingers(&path, &[2], true);
    assert_eq!((list_ids(&search())[0], search().searched), ("2", 3));
    // Finger 3 reuses the key of finger 2.
    Gallery::open(&path).unwrap().remove(&["0", "1", "2"]).unwrap();
    enrol_fingers(&path, &[3], true);
    assert_eq!((list_ids(&search()), search().searched), (vec!["3"], 1));

    fs::remove_file(&path).unwrap();
    enrol_fingers(&path, &[2], true);
    assert_eq!(list_ids(&search()), ["2"]);
}

#[test]
fn a_search_is_unchanged_after_another_extractor_replaces_the_stored_features() {
    let (_directory, path) = create_gallery(&[0, 1, 2]);
    let (references, latent) =
        (load_references(&path, &PIPELINE.reference).unwrap(), extract_latent(1));
    let expected = references.search(&PIPELINE, &latent, 10).unwrap();
    load_references(&path, &Pipeline::new(&Model::built_in().unwrap(), Preset::Paper).reference)
        .unwrap();
    assert_eq!(references.search(&PIPELINE, &latent, 10).unwrap(), expected);
    assert_eq!(references.get_rebuild_counts().stale, 3);
}

#[test]
fn after_flipped_bits_and_zeroed_pages_every_print_is_searched_correctly_or_reported() {
    let (_directory, path) = create_gallery(&[0, 1]);
    enrol_fingers(&path, &[2, 3], false);
    let latent = extract_latent(0);
    let search = || load_references(&path, &PIPELINE.reference)?.search(&PIPELINE, &latent, 10);
    let (intact, expected) = (fs::read(&path).unwrap(), search().unwrap());
    let (rng, page_count) = (&mut seeded(3, &[]), intact.len() / PAGE_BYTES);
    let mut reported_count = 0;
    for case in 0..60 {
        let mut bytes = intact.clone();
        for _ in 0..rng.random_range(1..=3) {
            // Pages 1 to 9 hold the details, the index codes and the B-tree roots.
            let end_page = if rng.random() { 10 } else { page_count };
            let page = &mut bytes[rng.random_range(1..end_page) * PAGE_BYTES..][..PAGE_BYTES];
            match rng.random() {
                true => page.fill(0),
                false => page[rng.random_range(0..PAGE_BYTES)] ^= 1 << rng.random_range(0..8),
            }
        }
        fs::write(&path, &bytes).unwrap();
        let ranking = search().unwrap();
        let is_reported = |id: &String| ranking.not_searched.contains(id);
        let searched = expected.candidates.iter().filter(|found| !is_reported(&found.reference.id));
        assert!(ranking.candidates.iter().eq(searched), "case {case}: {:?}", ranking.not_searched);
        assert_eq!(ranking.searched, ranking.candidates.len(), "case {case}");
        assert!(fs::read(&path).unwrap() == bytes, "case {case}: a damaged gallery was written");
        reported_count += usize::from(!ranking.not_searched.is_empty());
    }
    assert!((1..40).contains(&reported_count), "{reported_count}");
}
