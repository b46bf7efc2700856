//! The shortlist, the hit decision, and images of several prints, on generated fingers.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::{LazyLock, Mutex};

use ndarray::{Array2, s};
use rayon::prelude::*;
use ridgepair::{
    Collection, Error, IndexCode, Model, Pipeline, Preset, Print, Ranking, Template, UNWATCHED,
};
use ridgepair_synth::{Conditions, Finger, Latent, Pressing, Props, seeded};

/// More references than any stage of the cascade keeps.
const GALLERY_SIZE: u64 = 700;

static PIPELINE: LazyLock<Pipeline> =
    LazyLock::new(|| Pipeline::new(&Model::built_in().unwrap(), Preset::Default));

/// Sixty fingers, and then copies of the last half to fill the gallery cheaply.
static GALLERY: LazyLock<Vec<Template>> = LazyLock::new(|| {
    let extract = |number| {
        let print = generate_finger(number)
            .press(Pressing::Plain, &mut seeded(2, &[number]))
            .unwrap()
            .print;
        PIPELINE.reference.extract(&print).unwrap()
    };
    // A separate pool, since work stealing could otherwise deadlock on this initialisation.
    let distinct: Vec<Template> =
        build_pool(2).install(|| (0..60).into_par_iter().map(extract).collect());
    distinct
        .iter()
        .chain(distinct[30..].iter().cycle())
        .take(GALLERY_SIZE as usize)
        .cloned()
        .collect()
});

fn build_pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

fn generate_finger(number: u64) -> Finger {
    Finger::random(&mut seeded(1, &[number]))
}

fn simulate_print(number: u64, difficulty: f32) -> Print {
    let rng = &mut seeded(3, &[number]);
    let skin = generate_finger(number).press(Pressing::Plain, rng).unwrap().skin();
    let conditions = Conditions { side: 400, ..Conditions::crime_scene(difficulty, rng) };
    Latent::simulate(&skin, &conditions, Props::default(), rng).unwrap().print
}

fn extract_latent(number: u64) -> Template {
    PIPELINE.latent.extract(&simulate_print(number, 0.25)).unwrap()
}

#[test]
fn the_shortlist_keeps_the_mate_with_the_score_of_its_pair_on_any_number_of_threads() {
    let (latent, gallery) = (extract_latent(7), &*GALLERY);
    let [one, three] = [1, 3].map(|threads| {
        build_pool(threads).install(|| PIPELINE.search(&latent, gallery, 10).unwrap())
    });
    assert_eq!(one, three);
    assert_eq!(
        (one.candidates.len(), one.candidates[0].reference, one.searched),
        (10, 7, GALLERY_SIZE as usize)
    );
    for actual in &one.candidates {
        assert_eq!(
            actual.comparison,
            PIPELINE.compare(&latent, &gallery[actual.reference]).unwrap()
        );
    }
}

/// Templates with index codes that can be replaced.
struct TestCollection<'a>(Vec<(&'a Template, &'a IndexCode)>);

impl Collection for TestCollection<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn index_code(&self, index: usize) -> &IndexCode {
        self.0[index].1
    }

    fn template(&self, index: usize) -> Result<Option<Cow<'_, Template>>, Error> {
        Ok(Some(Cow::Borrowed(self.0[index].0)))
    }
}

#[test]
fn index_scan_selects_the_mate_by_its_code() {
    // The scan keeps under a tenth of these references, so a random scan would keep all four mates
    // with a probability below 1e-4. The mate is in the middle, so order cannot favour it.
    const COUNT: usize = 20_000;
    assert!(PIPELINE.cascade.compute_stage_sizes(COUNT, 1, 1.0, 1).aligned < COUNT / 10);
    let impostors = GALLERY[30..60]
        .iter()
        .cycle()
        .take(COUNT)
        .map(|template| (template, template.index_code()));
    let (mut collection, empty_code) = (TestCollection(impostors.collect()), IndexCode::default());
    for number in [0, 1, 2, 7] {
        let (latent, mate) = (extract_latent(number), &GALLERY[number as usize]);
        for (code, expected) in [(mate.index_code(), true), (&empty_code, false)] {
            collection.0[COUNT / 2] = (mate, code);
            let ranking = PIPELINE.rank(&latent, &collection, 1, UNWATCHED).unwrap();
            assert_eq!(ranking.candidates[0].reference == COUNT / 2, expected, "finger {number}");
        }
    }
}

#[test]
fn a_hit_needs_the_mate_and_allows_for_the_size_of_the_gallery() {
    let searches = |numbers: [u64; 4]| {
        numbers.map(|number| PIPELINE.search(&extract_latent(number), &GALLERY[..40], 3).unwrap())
    };
    let (mated, unmated) = (searches([0, 1, 2, 3]), searches([100, 101, 102, 103]));
    assert!(mated.iter().all(Ranking::is_hit));
    assert!(!unmated.iter().any(Ranking::is_hit));
    assert!(!Ranking { searched: usize::MAX, ..mated[0].clone() }.is_hit());
}

#[test]
fn quality_falls_as_latents_get_harder() {
    let total = |difficulty| -> u32 {
        let latents = (0..6)
            .filter_map(|number| PIPELINE.latent.extract(&simulate_print(number, difficulty)).ok());
        latents.map(|latent| u32::from(PIPELINE.quality(&latent).unwrap())).sum()
    };
    let (easy, hard) = (total(0.1), total(1.0));
    assert!(easy > 6 * 85 && hard < easy - 6 * 15, "{easy} and {hard}");
}

#[test]
fn each_print_of_an_image_finds_its_mate_and_reports_its_region() {
    let mut canvas = Array2::zeros((400, 1200));
    for (index, number) in [4, 9, 12].into_iter().enumerate() {
        canvas
            .slice_mut(s![.., 400 * index..400 * (index + 1)])
            .assign(&simulate_print(number, 0.2).pixels());
    }
    let latent = PIPELINE.latent.extract(&Print::new(canvas).unwrap()).unwrap();
    let mut actual = PIPELINE.search(&latent, &GALLERY, 3).unwrap().candidates;
    actual.sort_by_key(|candidate| candidate.reference);
    for (index, (candidate, number)) in actual.iter().zip([4, 9, 12]).enumerate() {
        let (comparison, to_column) = (&candidate.comparison, |x: f32| (x / 400.0) as usize);
        let region = comparison.region.unwrap();
        assert_eq!(
            (candidate.reference, to_column(region.low.x), to_column(region.high.x)),
            (number, index, index)
        );
        let indexed = comparison.registration_result.iter().flat_map(|result| &result.pairs);
        assert!(
            indexed
                .map(|pair| latent.minutiae()[pair.0])
                .eq(comparison.correspondences.iter().map(|pair| pair.0))
        );
    }
}

#[test]
fn a_search_reports_each_step_and_can_be_cancelled() {
    let (latent, gallery, finished) =
        (extract_latent(1), GALLERY.as_slice(), Mutex::new(Vec::new()));
    let record_step = |progress: ridgepair::Progress| {
        finished.lock().unwrap().extend((progress.done == progress.total).then_some(progress.step));
        ControlFlow::Continue(())
    };
    PIPELINE.rank(&latent, &gallery, 1, &record_step).unwrap();
    finished.lock().unwrap().dedup();
    assert_eq!(finished.into_inner().unwrap(), ["scanning", "aligning", "refining", "scoring"]);
    assert!(matches!(
        PIPELINE.rank(&latent, &gallery, 1, &|_| ControlFlow::Break(())),
        Err(Error::Cancelled)
    ));
}

const _: () = {
    const fn assert_send_sync<T: Send + Sync>() {}
    assert_send_sync::<(Model, Pipeline, Template, Ranking, Error)>();
};
