//! Ridge logistic regression by Newton's method, which sets the machine's direct term.

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

const MAX_ITERATIONS: usize = 50;
const MAX_HALVINGS: i32 = 30;
const TOLERANCE: f64 = 1e-9;

/// As [`fit`], but with a weight of zero for each centred column whose weight would point away
/// from the mates. Such a weight corrects another column within the data's range, and beyond it
/// would make a stronger mate score lower.
pub(crate) fn fit_towards_mates(centred: ArrayView2<f32>, mated: &[bool], ridge: f32) -> Vec<f32> {
    let labels: Array1<f32> = mated.iter().map(|&mated| f32::from(mated)).collect();
    let towards_mates = labels.dot(&centred);
    let mut columns: Vec<usize> = (0..centred.ncols()).collect();
    loop {
        let fitted = fit(centred.select(Axis(1), &columns).view(), mated, ridge);
        let mut weights = vec![0.0; 1 + centred.ncols()];
        weights[0] = fitted[0];
        for (&column, &weight) in columns.iter().zip(&fitted[1..]) {
            weights[1 + column] = weight;
        }
        columns.retain(|&column| weights[1 + column] * towards_mates[column] >= 0.0);
        if 1 + columns.len() == fitted.len() {
            return weights;
        }
    }
}

/// The bias, then a weight for each column, that minimise the mean loss plus `ridge / 2` times
/// the squared weights. Needs both classes.
fn fit(inputs: ArrayView2<f32>, mated: &[bool], ridge: f32) -> Vec<f32> {
    let (rows, columns) = inputs.dim();
    let mut design = Array2::<f64>::ones((rows, columns + 1));
    design.slice_mut(s![.., 1..]).zip_mut_with(&inputs, |to, &from| *to = f64::from(from));
    let labels: Array1<f64> = mated.iter().map(|&mated| f64::from(mated)).collect();
    let count = rows as f64;
    // The floor keeps the optimum finite when the classes are separable.
    let mut penalty = Array1::from_elem(columns + 1, f64::from(ridge).max(0.01 / count));
    penalty[0] = 0.0;

    let cost = |weights: &Array1<f64>| {
        let loss = |(&l, y): (&f64, &f64)| l.max(0.0) + (-l.abs()).exp().ln_1p() - l * y;
        design.dot(weights).iter().zip(&labels).map(loss).sum::<f64>() / count
            + (weights * weights).dot(&penalty) / 2.0
    };

    let mut weights = Array1::<f64>::zeros(columns + 1);
    weights[0] = (labels.sum() / (count - labels.sum())).ln();
    let mut lowest = cost(&weights);
    for _ in 0..MAX_ITERATIONS {
        let probability = design.dot(&weights).mapv(|l| 1.0 / (1.0 + (-l).min(100.0).exp()));
        let gradient = (&probability - &labels).dot(&design) / count + &penalty * &weights;
        let variance = probability.mapv(|p| p * (1.0 - p) / count).insert_axis(Axis(1));
        let mut hessian = design.t().dot(&(&design * &variance)) + Array2::from_diag(&penalty);
        let Ok(step) = hessian.solvec_into(gradient.insert_axis(Axis(1))) else { break };
        let step = step.remove_axis(Axis(1));
        let improved = (0..MAX_HALVINGS).find_map(|halvings| {
            let trial = &weights - &step * 0.5f64.powi(halvings);
            let cost = cost(&trial);
            (cost < lowest).then_some((trial, cost))
        });
        let Some((better, cost)) = improved else { break };
        let gain = lowest - cost;
        (weights, lowest) = (better, cost);
        if gain < TOLERANCE {
            break;
        }
    }
    weights.iter().map(|&weight| weight as f32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binary_input_gets_the_log_odds_ratio_of_its_table() {
        // Odds of 1:9 where the input is 0 and 4:1 where it is 1.
        let inputs = Array2::from_shape_fn((2000, 1), |(row, _)| f32::from(row >= 1000));
        let mated: Vec<bool> = (0..2000).map(|row| !(100..1200).contains(&row)).collect();
        let weights = fit(inputs.view(), &mated, 0.0);
        assert!((weights[0] + 9f32.ln()).abs() < 0.01, "{weights:?}");
        assert!((weights[1] - 36f32.ln()).abs() < 0.01, "{weights:?}");
    }
}
