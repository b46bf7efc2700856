//! Fits the RBM alone, to pairs' registration features or to a table of your own.
//!
//! The table has a line for each pair: 1 for mates or 0, and then its scores, between commas.
//!
//! `cargo run --release -p ridgepair-examples --example rbm [TABLE.csv]`

use anyhow::{Context, Result};
use ndarray::{Array2, s};
use ridgepair::{Model, Pipeline, Preset};
use ridgepair_eval::Det;
use ridgepair_examples::{generate_latent, generate_rolled_print};
use ridgepair_rbm::{Rbm, Training};

fn generate_rows() -> Result<Vec<Vec<f32>>> {
    let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
    let references =
        (0..12).map(|finger| Ok(pipeline.reference.extract(&generate_rolled_print(finger)?)?));
    let (references, mut rows) = (references.collect::<Result<Vec<_>>>()?, Vec::new());
    for finger in 0..references.len() {
        let Ok(latent) = pipeline.latent.extract(&generate_latent(finger as u64, 0.6)?) else {
            continue;
        };
        for candidate in pipeline.search(&latent, &references, references.len())?.candidates {
            let label = f32::from(u8::from(candidate.reference == finger));
            rows.extend(candidate.comparison.registration_result.map(|result| {
                Vec::from_iter(
                    [label].into_iter().chain(
                        result.compute_fusion_features().into_iter().map(|(_, value)| value),
                    ),
                )
            }));
        }
    }
    Ok(rows)
}

fn read_rows(path: &str) -> Result<Vec<Vec<f32>>> {
    let mut table =
        csv::ReaderBuilder::new().has_headers(false).trim(csv::Trim::All).from_path(path)?;
    Ok(table.deserialize().collect::<Result<_, _>>()?)
}

fn main() -> Result<()> {
    let rows = std::env::args().nth(1).map_or_else(generate_rows, |path| read_rows(&path))?;
    let columns = rows.first().context("there are no pairs")?.len();
    let table = Array2::from_shape_vec((rows.len(), columns), rows.concat())?;
    let (training, test) = table.view().split_at(ndarray::Axis(0), rows.len() / 2);

    let mated: Vec<bool> = training.column(0).iter().map(|&label| label > 0.5).collect();
    let rbm = Rbm::fit(
        training.slice(s![.., 1..]),
        &mated,
        &Training { hidden: 4, ..Training::default() },
    )?;
    let [mut impostors, mut mates] = [Vec::new(), Vec::new()];
    for row in test.rows().into_iter().map(|row| row.to_vec()) {
        if row[0] > 0.5 { &mut mates } else { &mut impostors }.push(rbm.log_odds(&row[1..])?);
    }
    let auc = Det::new(mates, 0, impostors, 0)
        .auc()
        .context("the second half lacks mates or impostors")?;
    println!(
        "Fitted to {} pairs, it has an AUC of {auc:.3} on the other {}.",
        training.nrows(),
        test.nrows()
    );
    Ok(())
}
