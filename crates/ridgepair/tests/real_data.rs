//! What the networks add on the benchmark, from the directory that `RIDGEPAIR_DATA` names.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use ridgepair::files::{Input, Role, manifest};
use ridgepair::{Comparison, Extractor, Model, Pipeline, Preset, RegistrationResult, Template};
use ridgepair_eval::{Det, Search};

fn extract(path: &Path, extractor: &Extractor) -> Option<Template> {
    Input::new(path)
        .read_single_print(Role::Latent)
        .unwrap()
        .decode()
        .unwrap()
        .extract(extractor)
        .ok()
}

#[test]
#[ignore = "needs RIDGEPAIR_DATA"]
fn the_networks_remove_a_fifth_of_the_misses_that_fusion_without_them_leaves() {
    let bench = PathBuf::from(std::env::var_os("RIDGEPAIR_DATA").unwrap()).join("latent-bench");
    let pipeline = Pipeline::new(&Model::built_in().unwrap(), Preset::Default);
    let rows = manifest::read_references(&bench.join("gallery.csv")).unwrap();
    let references: Vec<Template> =
        rows.par_iter().map(|row| extract(&row.path, &pipeline.reference).unwrap()).collect();
    let probes = manifest::read_probes(&bench.join("probes.csv")).unwrap();
    let search = |latent: Template| pipeline.search(&latent, &references, 24).unwrap().candidates;
    let results: Vec<_> = probes
        .par_iter()
        .map(|probe| extract(&probe.path, &pipeline.latent).map(search).unwrap_or_default())
        .collect();

    let rows = &rows;
    let tar = |score: &dyn Fn(&Comparison) -> Option<f32>| {
        let searches = probes.iter().zip(&results).map(|(probe, candidates)| {
            let scores = |mated: bool| {
                let of_kind = candidates.iter().filter(move |candidate| {
                    (Some(&rows[candidate.reference].id) == probe.mate.as_ref()) == mated
                });
                of_kind.filter_map(|candidate| score(&candidate.comparison))
            };
            let impostors: Vec<f32> = scores(false).collect();
            Search {
                mate: scores(true).next(),
                dropped_impostors: rows.len() - 1 - impostors.len(),
                impostors,
                group: probe.mate.clone().unwrap(),
            }
        });
        Det::of_searches(&searches.collect::<Vec<_>>()).tar_at_far(1e-4).unwrap()
    };
    let discounted = |result: &RegistrationResult| {
        result.refined_score - result.displaced_coherence.unwrap().score
    };
    let fusions: [&dyn Fn(&RegistrationResult) -> f32; 5] = [
        &|result| result.refined_score,
        &|result| result.refined_score + 0.75 * (result.pairs.len() as f32).sqrt(),
        &discounted,
        &|result| result.inlier_score,
        &|result| result.phase_coherence.unwrap().score,
    ];
    let others = fusions
        .map(|fusion| tar(&|comparison| comparison.registration_result.as_ref().map(fusion)));
    let without = others.into_iter().fold(0.0, f64::max);
    let with = tar(&|comparison| Some(comparison.score));
    println!("TAR at FAR 1e-4: {with:.4} with the networks, {others:.4?} without");
    assert!(with >= 0.65 && 1.0 - with <= 0.8 * (1.0 - without));
}
