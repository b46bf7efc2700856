//! Solves symmetric, positive definite equations.

use ndarray::Array2;

use crate::Error;

#[cfg(not(feature = "openblas"))]
pub(crate) use solve_in_rust as solve;
#[cfg(feature = "openblas")]
pub(crate) use solve_with_lapack as solve;

#[cfg(any(test, not(feature = "openblas")))]
pub(crate) fn solve_in_rust(
    mut matrix: Array2<f64>,
    right: Array2<f64>,
) -> Result<Array2<f64>, Error> {
    linfa_linalg::cholesky::SolveCInplace::solvec_into(&mut matrix, right)
        .map_err(|_| Error::Unsolvable)
}

#[cfg(feature = "openblas")]
pub(crate) fn solve_with_lapack(
    matrix: Array2<f64>,
    mut right: Array2<f64>,
) -> Result<Array2<f64>, Error> {
    use ndarray_linalg::{FactorizeCInto, SolveC, UPLO};
    let factors = matrix.factorizec_into(UPLO::Lower).map_err(|_| Error::Unsolvable)?;
    for mut column in right.columns_mut() {
        let solved = factors.solvec(&column.to_owned()).map_err(|_| Error::Unsolvable)?;
        column.assign(&solved);
    }
    Ok(right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solver_in_use_and_the_default_both_find_a_known_solution() {
        let root = Array2::from_shape_fn((30, 30), |(y, x)| ((y * 31 + x * x) as f64).sin());
        let matrix = root.dot(&root.t()) + Array2::<f64>::eye(30);
        let expected = Array2::from_shape_fn((30, 2), |(y, x)| y as f64 - 7.0 * x as f64);
        for solver in [solve, solve_in_rust] {
            let actual = solver(matrix.clone(), matrix.dot(&expected)).unwrap();
            assert!((actual - &expected).iter().all(|error| error.abs() < 1e-9));
        }
    }
}
