//! Fits FOMFE to a print with a hole in it, and measures how well it fills the hole.
//!
//! `cargo run --release -p ridgepair-examples --example fomfe [PRINT]`

use ridgepair::Orientation;
use ridgepair_examples::{Prints, generate_rolled_print};
use ridgepair_orientation::{Fomfe, FomfeConfig};

fn main() -> anyhow::Result<()> {
    let print = if std::env::args().len() > 1 {
        Prints::from_arguments(0)?.latent
    } else {
        generate_rolled_print(0)?
    };
    let field = ridgepair_enhance::Stft::default().compute_ridges(&print).trimmed().orientation;
    let centre = field.bounds().centre();
    let hole = centre.translated(field.bounds().size() * 0.2);
    let is_hidden = |point: ridgepair::Point| point.distance(hole) < 50.0;
    let partial =
        field.map_points(|point| field.sample(point) * f32::from(u8::from(!is_hidden(point))));

    let model = Fomfe::fit(&partial, &FomfeConfig::default())?;
    let hidden = field.points().filter(|&(point, vector)| is_hidden(point) && vector.norm() > 0.3);
    let errors: Vec<f32> = hidden
        .map(|(point, &vector)| {
            model
                .predict_orientation(point)
                .angular_distance(Orientation::from_doubled(vector))
                .to_degrees()
        })
        .collect();
    anyhow::ensure!(!errors.is_empty(), "the print has no clear ridges where the hole was made");
    println!(
        "In {} hidden blocks the model is {:.1}° off on average.",
        errors.len(),
        errors.iter().sum::<f32>() / errors.len() as f32
    );
    for singularity in model.find_singularities(&field) {
        println!(
            "{:?} at {:.0}, {:.0}",
            singularity.kind, singularity.position.x, singularity.position.y
        );
    }
    Ok(())
}
