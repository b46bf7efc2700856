//! The library's main calls on one core, beside NBIS's mindtct and bozorth3, on generated prints.

use criterion::Criterion;
use ridgepair::{Model, Pipeline, Preset, Print, Template};
use ridgepair_synth::{Conditions, Finger, Latent, Pressing, Props, seeded};

const REFERENCE_COUNT: u64 = 100;

fn run_mindtct(print: &Print) -> Vec<fprint_bozorth3::Minutia> {
    let bytes: Vec<u8> = print.pixels().iter().map(|level| (level * 255.0).round() as u8).collect();
    let minutiae = fprint_mindtct::detect_minutiae(
        fprint_mindtct::GrayImage::new(&bytes, print.width(), print.height(), 500).unwrap(),
    );
    minutiae
        .iter()
        .map(|minutia| fprint_bozorth3::Minutia {
            x: minutia.x,
            y: minutia.y,
            theta: minutia.theta,
        })
        .collect()
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let pipeline = Pipeline::new(&Model::built_in().unwrap(), Preset::Default);

    let rng = &mut seeded(11, &[]);
    let finger = Finger::random(rng);
    let [plain, rolled] =
        [Pressing::Plain, Pressing::Rolled].map(|pressing| finger.press(pressing, rng).unwrap());
    let latent =
        Latent::simulate(&plain.skin(), &Conditions::crime_scene(0.5, rng), Props::default(), rng)
            .unwrap()
            .print;
    let extractions = [
        ("plain", &plain.print, &pipeline.reference),
        ("rolled", &rolled.print, &pipeline.reference),
        ("latent-640", &latent, &pipeline.latent),
    ];
    for (name, print, extractor) in extractions {
        criterion.bench_function(&format!("extract/{name}/ridgepair"), |bencher| {
            bencher.iter(|| extractor.extract(print).unwrap())
        });
        criterion.bench_function(&format!("extract/{name}/mindtct"), |bencher| {
            bencher.iter(|| run_mindtct(print))
        });
    }

    let (probe, mate) = (
        pipeline.latent.extract(&latent).unwrap(),
        pipeline.reference.extract(&rolled.print).unwrap(),
    );
    criterion.bench_function("compare/default", |bencher| {
        bencher.iter(|| pipeline.compare(&probe, &mate).unwrap())
    });

    let prints: Vec<Print> = (0..REFERENCE_COUNT)
        .map(|_| Finger::random(rng).press(Pressing::Plain, rng).unwrap().print)
        .collect();
    let gallery: Vec<Template> =
        prints.iter().map(|print| pipeline.reference.extract(print).unwrap()).collect();
    for size in [100, 10_000, 100_000] {
        let gallery: Vec<&Template> = gallery.iter().cycle().take(size).collect();
        criterion.bench_function(&format!("search/{size}/ridgepair"), |bencher| {
            bencher.iter(|| pipeline.search(&probe, &gallery, 10).unwrap())
        });
    }
    let (probe, gallery): (_, Vec<_>) =
        (run_mindtct(&latent), prints.iter().map(run_mindtct).collect());
    criterion.bench_function("search/100/bozorth3", |bencher| {
        bencher.iter(|| {
            gallery.iter().map(|reference| fprint_bozorth3::match_score(&probe, reference)).max()
        })
    });
}
