//! Aligns a latent to references by DLO, by M-DLO and by descriptor voting.
//!
//! `cargo run --release -p ridgepair-examples --example aligners [LATENT REFERENCE…]`

use ridgepair::{Aligner, Model, Pipeline, Preset};
use ridgepair_align::{
    Dlo, MDlo, OrientationCostConfig, PairingConfig, Voting, compute_orientation_cost,
    pair_minutiae,
};
use ridgepair_examples::Prints;

fn main() -> anyhow::Result<()> {
    let Prints { latent, references } = Prints::from_arguments(2)?;
    let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
    let latent = pipeline.latent.extract(&latent)?.features();
    let aligners: [(&str, &dyn Aligner); 3] =
        [("DLO", &Dlo::default()), ("M-DLO", &MDlo::default()), ("Voting", &Voting::default())];
    for (name, print) in references {
        let reference = pipeline.reference.extract(&print)?.features();
        for (method, aligner) in aligners {
            let Some(best) =
                aligner.align(&latent, &reference, 1).map_err(anyhow::Error::from_boxed)?.pop()
            else {
                println!("{name}, {method}: no pose");
                continue;
            };
            let cost = compute_orientation_cost(
                &latent.model_orientation,
                &reference.model_orientation,
                &best.pose,
                &OrientationCostConfig::default(),
            );
            println!(
                "{name}, {method}: rotated by {:.0}°, {} minutiae correspond, orientations differ by {:.1}°",
                best.pose.rotation().radians().to_degrees(),
                pair_minutiae(
                    &latent.minutiae,
                    &reference.minutiae,
                    &best.pose.into(),
                    &PairingConfig::default()
                )
                .len(),
                cost.unwrap_or(f32::NAN).to_degrees(),
            );
        }
    }
    Ok(())
}
