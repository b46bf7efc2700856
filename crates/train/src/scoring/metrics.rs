//! Reports the accuracy of each network and RBM on the validation pairs.

use itertools::Itertools;
use ridgepair_eval::{Det, Search, Summary};
use ridgepair_matcher::NetworkScorer;
use ridgepair_rbm::RbmFusion;

use super::fusion::FeatureTable;
use super::pairs::MinedPairs;
use crate::context::TrainingContext;
use crate::error::Error;

/// Reports one line for each network of `scorer`, and one for each named RBM of `fusions`.
pub(super) fn report_validation_metrics(
    context: &TrainingContext,
    job: &str,
    scorer: &NetworkScorer,
    fusions: &[(&str, &RbmFusion)],
    mined: &[MinedPairs],
) -> Result<(), Error> {
    let rows = FeatureTable::compute(context, scorer, mined)?.rows;
    let report_scores = |name: &str, scores: Vec<f32>| {
        context.report_metrics(&format!("{job}: {name}: {}", format_metrics(mined, scores)));
    };
    for (index, network) in scorer.networks.iter().enumerate() {
        report_scores(
            &network.spec().to_string(),
            rows.iter().map(|row| row.scores[index].1).collect(),
        );
    }
    for (name, fusion) in fusions {
        report_scores(name, rows.iter().map(|row| fusion.compute_log_odds(row)).try_collect()?);
    }
    Ok(())
}

/// `scores` are in the order of [`MinedPairs::iter`].
fn format_metrics(mined: &[MinedPairs], scores: Vec<f32>) -> String {
    let mut scores = scores.into_iter();
    let searches = Vec::from_iter(mined.iter().map(|pairs| {
        let labeled = pairs.iter().zip(&mut scores).map(|(pair, score)| (score, pair.is_mated));
        Search::tally(labeled, pairs.impostor_count, pairs.finger_id.to_string())
    }));
    // The AUC is of the correctly registered mates against each latent's hardest negative.
    let mates = searches.iter().filter_map(|search| search.mate);
    let hardest = searches.iter().filter_map(|search| search.impostors.first().copied());
    let auc = Det::new(mates.collect(), 0, hardest.collect(), 0).auc();
    let summary = Summary::of(&searches);
    let [auc, rank1, tar_1e3, tar_1e4] =
        [auc, Some(summary.rank1), summary.tar_at_far_1e3, summary.tar_at_far_1e4]
            .map(|rate| rate.map_or("-".to_owned(), |rate| format!("{rate:.3}")));
    format!("AUC {auc}, rank-1 {rank1}, TAR at 1e-3 {tar_1e3}, at 1e-4 {tar_1e4}")
}
