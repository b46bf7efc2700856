//! Draws a latent beside its ridges, with a ring on each minutia, in `enhanced.png`.
//!
//! `cargo run --release -p ridgepair-examples --example enhance [LATENT]`

use ndarray::{Array2, Axis, concatenate};
use ridgepair::{Model, Pipeline, Point, Preset};
use ridgepair_examples::{Prints, write_private_file};

fn main() -> anyhow::Result<()> {
    let latent = Prints::from_arguments(0)?.latent;
    let features =
        Pipeline::new(&Model::built_in()?, Preset::Default).latent.extract(&latent)?.features();
    let rendered = Array2::from_shape_fn(latent.pixels().dim(), |(y, x)| {
        let point = Point::new(x as f32, y as f32);
        let is_on_ring = features
            .minutiae
            .iter()
            .any(|minutia| (6.0..8.0).contains(&minutia.position.distance(point)));
        if is_on_ring { 0.0 } else { 0.7 - 0.3 * features.ridges.map.sample(point) }
    });
    write_private_file(
        "enhanced.png",
        ridgepair_io::to_png(concatenate![Axis(1), latent.pixels(), rendered].view())?,
    )?;
    println!("enhanced.png shows {} minutiae.", features.minutiae.len());
    Ok(())
}
