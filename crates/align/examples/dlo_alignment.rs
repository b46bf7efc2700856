//! Recovers a known pose between two orientation fields with DLO, and with minutiae by M-DLO.
//!
//! `cargo run --release -p ridgepair-align --example dlo_alignment`

use ridgepair_align::{Dlo, DloConfig, MDlo};
use ridgepair_core::ndarray::Array2;
use ridgepair_core::{Direction, Error, Grid, Minutia, OrientationField, Point, Pose};

const CORE: Point = Point::new(200.0, 170.0);
const DELTA: Point = Point::new(270.0, 280.0);

/// The ridge angle of a loop at `point`.
fn compute_angle(point: Point) -> f32 {
    (point.relative_to(CORE).arg() - point.relative_to(DELTA).arg()) / 2.0
}

/// The loop within `radius` of its core, in an image that `pose` maps to the finger.
fn render_print(pose: Pose, radius: f32) -> Result<(OrientationField, Vec<Minutia>), Error> {
    let (blocks, inverse) = (Grid::from_blocks(Array2::from_elem((50, 50), ()), 8), pose.inverse());
    let angles =
        blocks.map_points(|point| compute_angle(pose.apply(point)) + inverse.rotation().radians());
    let mask = blocks.map_points(|point| pose.apply(point).distance(CORE) < radius);
    let minutiae = [(150.0, 120.0), (260.0, 150.0), (170.0, 240.0)].map(|(x, y)| Minutia {
        position: inverse.apply(Point::new(x, y)),
        direction: Direction::new(compute_angle(Point::new(x, y))) + inverse.rotation(),
        reliability: 1.0,
    });
    Ok((
        OrientationField::from_angles(angles.values.view(), mask.values.view(), 8)?,
        minutiae.into(),
    ))
}

fn main() -> Result<(), Error> {
    let centre = Point::new(190.0, 205.0);
    let true_pose = Pose::from_correspondence(centre, CORE, Direction::new(70f32.to_radians()));
    let (probe, probe_minutiae) = render_print(true_pose, 120.0)?;
    let (reference, reference_minutiae) = render_print(Pose::IDENTITY, 400.0)?;

    let config = DloConfig { spacing: 24.0, ..DloConfig::default() };
    let dlo = Dlo::new(config)?.align_fields(&probe, &reference, 1)?;
    let m_dlo = MDlo::new(config)?.align_fields(
        (&probe, &probe_minutiae),
        (&reference, &reference_minutiae),
        1,
    )?;
    println!("The true rotation is 70°.");
    for (name, best) in [("DLO", dlo.first()), ("M-DLO", m_dlo.first())] {
        let Some(best) = best else { continue };
        let (rotation, error) =
            (best.pose.rotation().radians().to_degrees(), best.pose.apply(centre).distance(CORE));
        println!("{name}: rotation {rotation:.1}°, position error {error:.1} px");
    }
    Ok(())
}
