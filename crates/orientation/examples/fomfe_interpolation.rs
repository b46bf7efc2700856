//! Fits FOMFE to the angles of a loop with a masked hole, and finds its core and delta.
//!
//! `cargo run --release -p ridgepair-orientation --example fomfe_interpolation`

use ridgepair_core::ndarray::Array2;
use ridgepair_core::{Orientation, OrientationField, Point};
use ridgepair_orientation::{Error, Fomfe, FomfeConfig};

const BLOCK_SIZE: usize = 8;

fn main() -> Result<(), Error> {
    let (core, delta) = (Point::new(150.0, 140.0), Point::new(230.0, 270.0));
    let angles = Array2::from_shape_fn((50, 42), |(row, column)| {
        let point = Point::new((column * BLOCK_SIZE) as f32, (row * BLOCK_SIZE) as f32);
        (point.relative_to(core).arg() - point.relative_to(delta).arg()) / 2.0
    });
    let mask = Array2::from_shape_fn(angles.dim(), |(row, column)| {
        row.abs_diff(32) > 4 || column.abs_diff(10) > 4
    });

    let model = Fomfe::fit_angles(angles.view(), mask.view(), BLOCK_SIZE, &FomfeConfig::default())?;
    let predicted = model.predict_angles(angles.dim(), BLOCK_SIZE);
    let error =
        Orientation::new(predicted[[32, 10]]).angular_distance(Orientation::new(angles[[32, 10]]));
    println!("The error at the centre of the hole is {:.1}°.", error.to_degrees());

    let field = OrientationField::from_angles(angles.view(), mask.view(), BLOCK_SIZE)?;
    for singularity in model.find_singularities(&field) {
        println!(
            "{:?} at ({:.0}, {:.0})",
            singularity.kind, singularity.position.x, singularity.position.y
        );
    }
    Ok(())
}
