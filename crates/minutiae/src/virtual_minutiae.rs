//! Virtual minutiae: anchors on a hexagonal lattice.

use std::f32::consts::PI;

use ridgepair_core::{
    Config, Direction, InvalidConfig, Minutia, Orientation, Point, Ridges, define_config,
};

/// The distance between the rows of a hexagonal lattice with unit spacing.
const ROW_HEIGHT: f32 = 0.866;

define_config! {
    /// Parameters of [`place_virtual_minutiae`]. The default is the sparse lattice of references.
    pub struct VirtualMinutiaeConfig {
        /// The minimum distance between lattice points, in pixels.
        spacing: f32 = 36.0, 1.0..=1e4;
        /// The spacing grows so that there are about this many lattice points at most.
        max_points: usize = 200, 1..=10_000;
        /// The minimum distance to a minutia, in pixels.
        min_minutia_distance: f32 = 26.0, 0.0..=1e4;
        /// The quality that a lattice point must exceed.
        min_quality: f32 = 0.4, 0.0..=1.0;
        /// Whether each point has a virtual minutia for both directions along its ridges.
        bidirectional: bool = false;
    }
}

impl VirtualMinutiaeConfig {
    /// For latents: dense enough that one lies near any anchor of the mate.
    pub const DENSE: Self = Self {
        spacing: 16.0,
        max_points: 300,
        min_minutia_distance: 0.0,
        min_quality: 0.15,
        bidirectional: true,
    };
}

/// Places virtual minutiae over the foreground of `ridges`, directed along the ridges.
pub fn place_virtual_minutiae(
    ridges: &Ridges,
    minutiae: &[Minutia],
    config: &VirtualMinutiaeConfig,
) -> Result<Vec<Minutia>, InvalidConfig> {
    config.validate()?;
    let quality = &ridges.quality;
    let block_count = quality.values.iter().filter(|&&value| value > config.min_quality).count();
    let area_per_point = block_count as f32 * quality.step.powi(2) / config.max_points as f32;
    let spacing = config.spacing.max((area_per_point / ROW_HEIGHT).sqrt());
    let (origin, size) = (quality.origin, quality.bounds().size());
    let shape = ((size.im / (spacing * ROW_HEIGHT)) as usize + 1, (size.re / spacing) as usize + 1);
    let rotations: &[f32] = if config.bidirectional { &[0.0, PI] } else { &[0.0] };
    let mut virtual_minutiae = Vec::new();
    for (row, column) in ndarray::indices(shape) {
        let position = Point::new(
            origin.x + (column as f32 + 0.5 * (row % 2) as f32) * spacing,
            origin.y + row as f32 * spacing * ROW_HEIGHT,
        );
        let reliability = quality.sample(position);
        let is_near =
            |minutia: &Minutia| minutia.position.distance(position) < config.min_minutia_distance;
        if reliability > config.min_quality && !minutiae.iter().any(is_near) {
            let angle = Orientation::from_doubled(ridges.orientation.sample(position)).radians();
            virtual_minutiae.extend(rotations.iter().map(|rotation| Minutia {
                position,
                direction: Direction::new(angle + rotation),
                reliability,
            }));
        }
    }
    Ok(virtual_minutiae)
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    const DENSE: VirtualMinutiaeConfig = VirtualMinutiaeConfig::DENSE;

    fn place_on_parallel_ridges(block_count: usize) -> Vec<Minutia> {
        let shape = (block_count, block_count);
        let orientation = Array2::from_elem(shape, Orientation::new(0.5).doubled());
        let ridges =
            Ridges::new(Array2::zeros([4 * block_count; 2]), orientation, Array2::ones(shape));
        place_virtual_minutiae(&ridges.unwrap(), &[], &DENSE).unwrap()
    }

    #[test]
    fn dense_lattice_has_a_point_near_any_position_in_both_directions() {
        let virtual_minutiae = place_on_parallel_ridges(24);
        for step in 0..100 {
            let position = Point::new(20.0 + 1.5 * step as f32, 20.0 + (step * 37 % 150) as f32);
            let expected = Direction::new(0.5 + PI * (step % 2) as f32);
            // The corners of a hexagonal cell are 1/√3 of the spacing from its centre.
            let is_near = |anchor: &Minutia| {
                anchor.position.distance(position) < 0.58 * DENSE.spacing
                    && anchor.direction.angular_distance(expected) < 1e-3
            };
            assert!(virtual_minutiae.iter().any(is_near), "{position:?}");
        }
    }

    #[test]
    fn spacing_grows_on_a_large_print() {
        let point_count = place_on_parallel_ridges(200).len() / 2;
        assert!(point_count.abs_diff(DENSE.max_points) < 30, "{point_count}");
    }
}
