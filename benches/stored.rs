//! Times the library on a stored gallery, with one thread and with two.
//!
//! `cargo run --release -p ridgepair-benches --bin stored GALLERY LATENT…`

use std::error::Error;
use std::time::Instant;

use ridgepair::files::{Input, Role};
use ridgepair::store::{Cache, Gallery, References};
use ridgepair::{Model, Pipeline, Preset, UNWATCHED};

const REPEAT_COUNT: usize = 3;

/// The minimum duration of several calls of `function`, in seconds.
fn measure_min_seconds<T>(function: impl Fn() -> T) -> f64 {
    let measure_seconds = |_| {
        let start = Instant::now();
        std::hint::black_box(function());
        start.elapsed().as_secs_f64()
    };
    (0..REPEAT_COUNT).map(measure_seconds).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [gallery, latents @ ..] = &arguments[..] else {
        return Err("usage: stored GALLERY LATENT…".into());
    };
    let pipeline = Pipeline::try_new(&Model::built_in()?, Preset::Default)?;
    let load_references =
        || References::load(Gallery::open(gallery)?, &pipeline.reference, Cache::Leave, UNWATCHED);
    let (load_seconds, references) = (measure_min_seconds(load_references), load_references()?);
    println!("{} references load in {load_seconds:.3} s", references.count_searchable());

    let build_pool =
        |thread_count| rayon::ThreadPoolBuilder::new().num_threads(thread_count).build();
    let pools = [build_pool(1)?, build_pool(2)?];
    let (mut extraction_seconds, mut search_seconds) = ([0.0; 2], [0.0; 2]);
    for path in latents {
        let extract_latent = || Input::new(path).extract(Role::Latent, &pipeline);
        let latent = extract_latent()?.template;
        let search_gallery = || references.search(&pipeline, &latent, 20);
        for (index, pool) in pools.iter().enumerate() {
            extraction_seconds[index] += pool.install(|| measure_min_seconds(extract_latent));
            search_seconds[index] += pool.install(|| measure_min_seconds(search_gallery));
        }
    }
    for (name, totals) in [("features", extraction_seconds), ("search", search_seconds)] {
        let [single, dual] = totals.map(|total| total / latents.len() as f64);
        println!("{name}: {single:.4} s on one thread, {dual:.4} s on two, {:.2}×", single / dual);
    }
    Ok(())
}
