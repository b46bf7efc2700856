//! Scores pairs, and prints their false-match rates.
//!
//! `cargo run --release -p ridgepair-examples --example verify [LATENT REFERENCE…]`

use ridgepair::{Model, Pipeline, Preset};
use ridgepair_examples::Prints;

fn main() -> anyhow::Result<()> {
    let Prints { latent, references } = Prints::from_arguments(2)?;
    let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
    let latent = pipeline.latent.extract(&latent)?;
    for (name, print) in references {
        let comparison = pipeline.compare(&latent, &pipeline.reference.extract(&print)?)?;
        let rate = comparison.false_match_rate;
        println!(
            "{name}: score {:.1}, {} minutiae in common, false-match rate {:.0e}{}",
            comparison.score,
            comparison.correspondences.len(),
            rate.estimate,
            if rate.extrapolated { " (extrapolated)" } else { "" },
        );
    }
    Ok(())
}
