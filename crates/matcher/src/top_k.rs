//! Stable top-k selection.

use itertools::Itertools;

/// The `count` items with the highest scores, in descending order. Ties keep their input order.
pub fn select_top_k<T>(scored: Vec<(f32, T)>, count: usize) -> impl Iterator<Item = T> {
    let count = count.min(scored.len());
    (scored.into_iter().enumerate())
        .k_smallest_relaxed_by(count, |(a, (a_score, _)), (b, (b_score, _))| {
            b_score.total_cmp(a_score).then(a.cmp(b))
        })
        .map(|(_, (_, item))| item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_keep_their_order_and_count_may_exceed_the_input() {
        let select = |count| {
            String::from_iter(select_top_k(
                vec![(1.0, 'a'), (3.0, 'b'), (1.0, 'c'), (3.0, 'd')],
                count,
            ))
        };
        assert_eq!([0, 3, usize::MAX].map(select), ["", "bda", "bdac"]);
    }
}
