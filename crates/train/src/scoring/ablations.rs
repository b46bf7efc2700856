//! The paper's ablations, which keep a subset of the networks and refit the RBM.

use ridgepair_matcher::NetworkScorer;
use ridgepair_patch::{PatchLayout, PatchSpec, TensorKind};

use super::fusion::FeatureTable;
use super::pairs::MinedPairs;
use crate::context::TrainingContext;
use crate::error::{Error, WithPath};

/// A model's name in the paper, and whether it keeps a network.
type Ablation = (&'static str, fn(PatchSpec) -> bool);

const ABLATIONS: [Ablation; 3] = [
    ("M-Half", |spec| {
        let sizes = if spec.layout() == PatchLayout::Single { [80, 192] } else { [48, 96] };
        sizes.contains(&spec.patch_size())
    }),
    ("M-C", |spec| spec.layout() == PatchLayout::Single),
    ("M-F", |spec| spec.kind() == TensorKind::Fit),
];

/// The JSON list of each ablation's `(name, network names, RBM)`.
pub(super) fn fit_ablations(
    context: &TrainingContext,
    scorer: &NetworkScorer,
    mined: &[MinedPairs],
) -> Result<String, Error> {
    let table = FeatureTable::compute(context, scorer, mined)?;
    let mut models = Vec::new();
    for (name, is_kept) in ABLATIONS {
        let specs =
            scorer.networks.iter().map(|network| network.spec()).filter(|&spec| is_kept(spec));
        let input_names = Vec::from_iter(specs.map(|spec| spec.to_string()));
        if !input_names.is_empty() {
            let fusion = table.fit_fusion(&input_names, &context.recipe.paper.rbm)?;
            models.push((name, input_names, fusion.rbm().clone()));
        }
    }
    serde_json::to_string(&models).with_path(context.output_directory)
}
