//! Finds a latent's mate in memory, with no gallery file.
//!
//! `cargo run --release -p ridgepair-examples --example identify [LATENT REFERENCE…]`

use ridgepair::{Model, Pipeline, Preset};
use ridgepair_examples::Prints;

fn main() -> anyhow::Result<()> {
    let Prints { latent, references } = Prints::from_arguments(8)?;
    let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
    let templates = references.iter().map(|(_, print)| pipeline.reference.extract(print));
    let templates = templates.collect::<Result<Vec<_>, _>>()?;

    let ranking = pipeline.search(&pipeline.latent.extract(&latent)?, &templates, 5)?;
    for candidate in &ranking.candidates {
        println!("{:8.1}  {}", candidate.comparison.score, references[candidate.reference].0);
    }
    println!(
        "{}",
        if ranking.is_hit() { "The first candidate is a hit." } else { "There is no hit." }
    );
    Ok(())
}
