//! Runs the Rust program of the released manual. Never edit `manual/search.rs`.

use ridgepair::store::Gallery;
use ridgepair_synth::{Finger, Pressing, seeded};

mod program {
    include!("manual/search.rs");

    pub fn run() {
        main().unwrap();
    }
}

/// This is its binary's only test, because it changes the working directory.
#[test]
fn the_released_program_runs_unchanged() {
    let directory = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&directory).unwrap();
    for (seed, impression, name) in [(1, 0, "ann.png"), (2, 0, "bob.png"), (2, 1, "latent.png")] {
        let finger = Finger::random(&mut seeded(seed, &[]));
        let print = finger.press(Pressing::Plain, &mut seeded(seed, &[impression])).unwrap().print;
        std::fs::write(name, ridgepair_io::to_png(print.pixels()).unwrap()).unwrap();
    }
    program::run();
    let entries = Gallery::open("my.gallery").unwrap().entries().unwrap();
    assert_eq!(Vec::from_iter(entries.into_iter().map(|entry| entry.id)), ["ann", "bob"]);
}
