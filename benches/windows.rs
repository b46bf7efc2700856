//! The paper's 24 networks on a 250×250 overlap, on one core: densely on `infer`, and window by
//! window on burn's own operations.

use burn::tensor::Device;
use criterion::Criterion;
use ndarray::{Array4, Axis, concatenate, s};
use ridgepair::{Model, Pipeline, Preset};
use ridgepair_core::{Bounds, Pose, Registration};
use ridgepair_matcher::{
    PairTensor, PreparedProbe, TensorCache, compute_pair_score, prepare_features,
};
use ridgepair_nets::{TrainableNetwork, to_array, to_tensor};
use ridgepair_patch::{PatchSpec, WINDOW_STRIDE};
use ridgepair_synth::{Finger, Pressing, seeded};

/// A batch with each window of `spec` as a separate image.
fn extract_windows(tensor: &PairTensor, spec: PatchSpec) -> Array4<f32> {
    let (size, stride) =
        (spec.window_size() / spec.sample_step(), WINDOW_STRIDE / spec.sample_step());
    let windows =
        ndarray::indices(tensor.frame.count_windows(spec)).into_iter().map(|(row, column)| {
            let (y, x) = (row * stride, column * stride);
            tensor.values.slice(s![.., y..y + size, x..x + size, ..])
        });
    concatenate(Axis(0), &Vec::from_iter(windows)).unwrap()
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let model = Model::built_in().unwrap();
    let paper = model.get_preset(Preset::Paper).unwrap();
    let scorer = paper.scoring.to_scorer(paper.config.pooling);

    let rng = &mut seeded(11, &[]);
    let print = Finger::random(rng).press(Pressing::Rolled, rng).unwrap().print;
    let features =
        Pipeline::new(&model, Preset::Default).reference.extract(&print).unwrap().features();
    let (mut cropped, centre) = (features.clone(), features.ridges.quality.bounds().centre());
    cropped.ridges.quality =
        features.ridges.quality.crop(Bounds { low: centre, high: centre }.expanded(125.0));
    let probe = PreparedProbe::new(cropped, &paper.config.matcher).unwrap();
    let (reference, identity) = (prepare_features(features), Registration::from(Pose::IDENTITY));
    let pair = probe.to_pair(&reference, &identity);

    criterion.bench_function("24-networks/dense", |bencher| {
        bencher
            .iter(|| compute_pair_score(&scorer, &paper.scoring.fusion, pair, Vec::new()).unwrap())
    });

    let device = Device::flex();
    let modules = Vec::from_iter(scorer.networks.iter().map(|network| {
        (network.spec(), TrainableNetwork::from_weights(network.network(), &device))
    }));
    criterion.bench_function("24-networks/window-by-window", |bencher| {
        bencher.iter(|| {
            let (mut cache, mut logits) = (TensorCache::new(pair), Vec::new());
            for (spec, module) in &modules {
                for tensor in cache.get_tensors(*spec) {
                    let batch = to_tensor(extract_windows(tensor, *spec), &device);
                    logits
                        .extend(module.forward_portable(batch).unwrap().into_iter().map(to_array));
                }
            }
            logits
        })
    });
}
