//! A probe's ridge signal, in a layout for comparison with many references and poses.

use ndarray::Array2;
use ridgepair_core::{Complex32, Grid, Phasor, Point, Registration};

use super::difference::{Cell, PhaseDifference};

/// Samples that are compared at once.
const BATCH_SIZE: usize = 32;

/// Phasors as a structure of arrays, so that arithmetic on them vectorises.
#[derive(Clone, Copy, Debug, Default)]
struct Batch([[f32; BATCH_SIZE]; 3]);

impl Batch {
    #[inline(always)]
    fn get(&self, lane: usize) -> Phasor {
        Phasor { even: self.0[0][lane], odd: Complex32::new(self.0[1][lane], self.0[2][lane]) }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, Phasor { even, odd }: Phasor) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = (even, odd.re, odd.im);
    }
}

/// The samples of a probe's signal whose amplitude is high enough to compare.
#[derive(Clone, Debug)]
pub struct PhaseSamples {
    positions: Vec<Point>,
    batches: Vec<Batch>,
    /// The row-major index of the difference cell that each sample adds to.
    cells: Vec<usize>,
    layout: Grid<()>,
}

impl PhaseSamples {
    /// Selects the samples of `signal` above `min_amplitude`. Their differences have one cell for
    /// each `pool_size` × `pool_size` samples.
    pub fn new(signal: &Grid<Phasor>, pool_size: usize, min_amplitude: f32) -> Self {
        let (pool_size, (rows, columns)) = (pool_size.max(1), signal.values.dim());
        let (rows, columns) = (rows.div_ceil(pool_size), columns.div_ceil(pool_size));
        let layout = Grid {
            values: Array2::default((rows, columns)),
            origin: signal
                .origin
                .translated(Complex32::new(0.5, 0.5) * signal.step * (pool_size - 1) as f32),
            step: signal.step * pool_size as f32,
        };
        let mut samples =
            Self { positions: Vec::new(), batches: Vec::new(), cells: Vec::new(), layout };
        let selected = signal
            .values
            .indexed_iter()
            .filter(|(_, phasor)| phasor.power() > min_amplitude * min_amplitude);
        for (index, ((row, column), &phasor)) in selected.enumerate() {
            samples.batches.resize_with(index / BATCH_SIZE + 1, Batch::default);
            samples.batches[index / BATCH_SIZE]
                .set(index % BATCH_SIZE, phasor * (1.0 / (pool_size * pool_size) as f32));
            samples.positions.push(signal.position(row, column));
            samples.cells.push(row / pool_size * columns + column / pool_size);
        }
        samples
    }

    /// The positions of the samples.
    pub fn positions(&self) -> &[Point] {
        &self.positions
    }

    /// The positions of the difference cells.
    pub fn layout(&self) -> &Grid<()> {
        &self.layout
    }

    /// The phase difference from a reference's signal.
    pub fn compute_difference(
        &self,
        reference: &Grid<Phasor>,
        registration: &Registration,
    ) -> PhaseDifference {
        self.compute_difference_at(
            reference,
            registration.pose.rotation_vector(),
            &registration.apply_all(&self.positions),
        )
    }

    /// The phase difference for a probe that is rotated by `rotation`, and whose
    /// [positions](Self::positions) map to `targets` in the reference.
    pub fn compute_difference_at(
        &self,
        reference: &Grid<Phasor>,
        rotation: Complex32,
        targets: &[Point],
    ) -> PhaseDifference {
        let mut cells = Array2::from_elem(self.layout.values.dim(), Cell::default());
        let sums = cells.as_slice_mut().unwrap_or_default();
        let values = reference.values.as_standard_layout();
        let values = values.as_slice().unwrap_or_default();
        let batches =
            self.batches.iter().zip(targets.chunks(BATCH_SIZE)).zip(self.cells.chunks(BATCH_SIZE));
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for ((batch, targets), cells) in batches {
                    let sampled = sample_batch(reference, values, targets);
                    let mut products = [Cell::default(); BATCH_SIZE];
                    for (lane, product) in products.iter_mut().enumerate() {
                        let (probe_phasor, reference_phasor) = (batch.get(lane), sampled.get(lane));
                        let Phasor { even, odd } = probe_phasor
                            .phase_difference(reference_phasor.rotated(rotation.conj()));
                        *product = [
                            even,
                            odd.re,
                            odd.im,
                            (probe_phasor.power() * reference_phasor.power()).sqrt(),
                        ];
                    }
                    for (&cell, product) in cells.iter().zip(products) {
                        sums[cell] = std::array::from_fn(|part| sums[cell][part] + product[part]);
                    }
                }
            },
        );
        PhaseDifference { cells }
    }
}

/// [`Grid::sample`] for a batch of points, without branches. `values` are the grid's, row by row.
#[inline(always)]
fn sample_batch(grid: &Grid<Phasor>, values: &[Phasor], points: &[Point]) -> Batch {
    let ((rows, columns), mut batch) = (grid.values.dim(), Batch::default());
    if rows < 2 || columns < 2 {
        points.iter().enumerate().for_each(|(lane, &point)| batch.set(lane, grid.sample(point)));
        return batch;
    }
    let (mut starts, mut weights) = ([0u32; BATCH_SIZE], [[0.0; BATCH_SIZE]; 4]);
    for (lane, point) in points.iter().take(BATCH_SIZE).enumerate() {
        let offset = point.relative_to(grid.origin) * (1.0 / grid.step);
        let (column, left, right) = find_neighbours(offset.re, columns);
        let (row, above, below) = find_neighbours(offset.im, rows);
        starts[lane] = row * columns as u32 + column;
        (weights[0][lane], weights[1][lane]) = (above * left, above * right);
        (weights[2][lane], weights[3][lane]) = (below * left, below * right);
    }
    for (lane, &start) in starts.iter().enumerate() {
        let square = &values[start as usize..][..columns + 2];
        let corner = |index: usize, offset: usize| square[offset] * weights[index][lane];
        batch
            .set(lane, corner(0, 0) + corner(1, 1) + (corner(2, columns) + corner(3, columns + 1)));
    }
    batch
}

/// The first of the two samples nearest to `coordinate` along an axis, and the weight of each.
#[inline(always)]
fn find_neighbours(coordinate: f32, length: usize) -> (u32, f32, f32) {
    /// Added to an integer, this leaves it in the low bits. A cast would not vectorise.
    const MANTISSA_OFFSET: f32 = 8_388_608.0;
    let positive = |value: f32| if value > 0.0 { value } else { 0.0 };
    let (first, last) = (positive(coordinate.floor()), (length - 2) as f32);
    let first = if first < last { first } else { last };
    let weight = |sample: f32| positive(1.0 - (coordinate - sample).abs());
    (
        (first + MANTISSA_OFFSET).to_bits() - MANTISSA_OFFSET.to_bits(),
        weight(first),
        weight(first + 1.0),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use ridgepair_core::{Direction, Pose};

    use super::*;
    use ridgepair_signal::{compute_phasors, downsample_mean};

    const MIN_AMPLITUDE: f32 = 0.08;

    fn build_signal(shape: (usize, usize), wavenumber: f32) -> Grid<Phasor> {
        let wave = |(y, x)| (wavenumber * x as f32 + 0.1 * (y * y) as f32).sin();
        let values = compute_phasors(Array2::from_shape_fn(shape, wave).view());
        Grid { values, origin: Point::new(3.0, -2.0), step: 2.0 }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn each_cell_equals_the_scalar_product_even_at_the_edges(
            shape in (0usize..12, 0usize..12), angle in -3f32..3.0, translation in -9f32..9.0,
        ) {
            let (probe, reference) = (build_signal((10, 12), 1.3), build_signal(shape, 0.9));
            let centre = Point::new(12.0, 8.0);
            let pose = Pose::from_correspondence(centre, Point::new(12.0 + translation, 8.0), Direction::new(angle));
            let actual = PhaseSamples::new(&probe, 1, MIN_AMPLITUDE).compute_difference(&reference, &pose.into());
            for ((point, &probe_phasor), cell) in probe.points().zip(&actual.cells) {
                let reference_phasor = reference.sample(pose.apply(point)).rotated(pose.rotation_vector().conj());
                let probe_phasor = probe_phasor * f32::from(u8::from(probe_phasor.amplitude() > MIN_AMPLITUDE));
                let Phasor { even, odd } = probe_phasor.phase_difference(reference_phasor);
                let expected = [even, odd.re, odd.im, probe_phasor.amplitude() * reference_phasor.amplitude()];
                prop_assert!(cell.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4));
            }
            let weights = PhaseSamples::new(&probe, 2, MIN_AMPLITUDE).compute_difference(&reference, &pose.into()).weights();
            let errors = weights - downsample_mean(actual.weights().view(), 2);
            prop_assert!(errors.iter().all(|error| error.abs() < 1e-5));
        }
    }
}
