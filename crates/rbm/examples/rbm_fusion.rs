//! Fits an RBM to two scores of labelled pairs, and fuses new scores by name.
//!
//! `cargo run --release -p ridgepair-rbm --example rbm_fusion`

use ridgepair_core::FusionFeatures;
use ridgepair_core::ndarray::Array2;
use ridgepair_rbm::{Error, Rbm, RbmFusion, Training};

fn main() -> Result<(), Error> {
    let is_mated = Vec::from_iter((0..400).map(|row| row % 4 == 0));
    let scores = Array2::from_shape_fn((is_mated.len(), 2), |(row, column)| {
        let noise = ((row * row + 7 * column * row) as f32).sin();
        [0.3, 20.0][column] * (1.5 * f32::from(is_mated[row]) + noise)
    });
    let rbm = Rbm::fit(scores.view(), &is_mated, &Training { hidden: 4, ..Training::default() })?;
    let fusion = RbmFusion::new(vec!["texture".into(), "minutiae".into()], rbm)?;

    for (minutiae, texture) in [(35.0, 0.5), (-5.0, 0.0)] {
        let scores = vec![("minutiae".into(), minutiae), ("texture".into(), texture)];
        let log_odds =
            fusion.compute_log_odds(&FusionFeatures { scores, ..FusionFeatures::default() })?;
        println!("minutiae {minutiae}, texture {texture}: log-odds of a mate {log_odds:.1}");
    }
    Ok(())
}
