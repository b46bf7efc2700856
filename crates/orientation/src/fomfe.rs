//! The Fourier model of orientation (Wang, Hu and Phillips, 2007; Wang and Hu, 2011).

use std::f64::consts::PI;

use ndarray::{Array1, Array2, ArrayView2, Zip};
use ridgepair_core::{
    Complex32, Config, Grid, Orientation, OrientationField, OrientationModel, Point, StageError,
    define_config,
};

use crate::Error;
use crate::solve::solve;

define_config! {
    /// Parameters of [`Fomfe`]. As an [`OrientationModel`], it fits and evaluates the model.
    pub struct FomfeConfig {
        /// The highest harmonic `k`, which gives `(2k + 1)²` terms.
        order: usize = 5, 0..=12;
        /// The penalty on high harmonics, which also constrains them where there are no data.
        smoothing: f64 = 0.02, 1e-12..=1e12;
        /// The size of the periodic basis's domain relative to the data's bounding box.
        padding: f32 = 1.3, 1.0..=10.0;
        /// The minimum half-width of the domain, in pixels. A smaller domain would fit the noise
        /// of a build_partial_field print.
        min_half_width: f32 = 170.0, 1.0..=1e5;
    }
}

impl OrientationModel for FomfeConfig {
    fn smooth_orientation(&self, field: &OrientationField) -> Result<OrientationField, StageError> {
        Ok(Fomfe::fit(field, self)?.smooth_field(field))
    }

    fn id(&self) -> String {
        format!("{self:?}")
    }
}

/// `1, cos(πu), sin(πu), cos(2πu), …` along one axis.
#[derive(Clone, Copy, Debug)]
struct Basis {
    centre: f32,
    half_width: f32,
    terms: usize,
}

impl Basis {
    /// A row of terms for each of `count` coordinates.
    fn evaluate(&self, first: f32, step: f32, count: usize) -> Array2<f64> {
        Array2::from_shape_fn((count, self.terms), |(index, term)| {
            let angle = PI
                * term.div_ceil(2) as f64
                * f64::from((first + index as f32 * step - self.centre) / self.half_width);
            if term == 0 || term % 2 == 1 { angle.cos() } else { angle.sin() }
        })
    }
}

/// cos 2θ and sin 2θ as two-dimensional Fourier series.
#[derive(Clone, Debug)]
pub struct Fomfe {
    x_basis: Basis,
    y_basis: Basis,
    /// `[y term, x term]`, for the cosine and the sine.
    coefficients: [Array2<f64>; 2],
}

impl Fomfe {
    /// Fits the model to one angle in radians for each block of `block_size` pixels, using the
    /// blocks where `mask` is true.
    pub fn fit_angles(
        angles: ArrayView2<f32>,
        mask: ArrayView2<bool>,
        block_size: usize,
        config: &FomfeConfig,
    ) -> Result<Self, Error> {
        Self::fit(&OrientationField::from_angles(angles, mask, block_size)?, config)
    }

    /// The model's angle in radians for each block of an array with this `shape` and `block_size`.
    pub fn predict_angles(&self, shape: (usize, usize), block_size: usize) -> Array2<f32> {
        self.evaluate_series(&Grid::from_blocks(Array2::from_elem(shape, ()), block_size))
            .to_angles()
            .values
    }

    /// Fits the model by least squares, each block weighted by the length of its vector.
    pub fn fit(field: &OrientationField, config: &FomfeConfig) -> Result<Self, Error> {
        config.validate()?;
        let bounds =
            field.find_bounds(|vector| vector.norm_sqr() > 0.0).ok_or(Error::EmptyField)?;
        let terms = 2 * config.order + 1;
        let basis = |centre: f32, length: f32| Basis {
            centre,
            half_width: (config.padding * length / 2.0).max(config.min_half_width),
            terms,
        };
        let (x_basis, y_basis) = (
            basis(bounds.centre().x, bounds.size().re),
            basis(bounds.centre().y, bounds.size().im),
        );
        let (x, y) = evaluate_bases(x_basis, y_basis, field);

        // The basis is separable, so the normal equations are sums along one axis, then the other.
        let squares = |table: &Array2<f64>| {
            Array2::from_shape_fn((table.nrows(), terms * terms), |(coordinate, pair)| {
                table[[coordinate, pair / terms]] * table[[coordinate, pair % terms]]
            })
        };
        let weights = field.values.mapv(|vector| f64::from(vector.norm_sqr().sqrt()));
        let sums = squares(&y).t().dot(&weights.dot(&squares(&x)));
        let normal = Array2::from_shape_fn((terms * terms, terms * terms), |(row, column)| {
            let roughness =
                ((row / terms).div_ceil(2).pow(2) + (row % terms).div_ceil(2).pow(2)) as f64;
            let penalty =
                if row == column { config.smoothing * (roughness * roughness + 1e-3) } else { 0.0 };
            sums[[row / terms * terms + column / terms, row % terms * terms + column % terms]]
                + penalty
        });
        let parts = field.values.view().split_complex();
        let moments = [parts.re, parts.im].map(|part| y.t().dot(&part.mapv(f64::from).dot(&x)));
        let right = Array2::from_shape_fn((terms * terms, 2), |(term, part)| {
            moments[part][[term / terms, term % terms]]
        });
        let solution = solve(normal, right)?;
        if !solution.iter().all(|value| value.is_finite()) {
            return Err(Error::Unsolvable);
        }
        let coefficients = [0, 1].map(|part| {
            Array2::from_shape_fn((terms, terms), |(y, x)| solution[[y * terms + x, part]])
        });
        Ok(Self { x_basis, y_basis, coefficients })
    }

    /// The two series at the sample positions of `grid`. Their length is near 1, and falls to 0 at a singularity.
    pub fn evaluate_series<T>(&self, grid: &Grid<T>) -> Grid<Complex32> {
        let (x, y) = evaluate_bases(self.x_basis, self.y_basis, grid);
        let [cos, sin] =
            self.coefficients.each_ref().map(|coefficients| y.dot(coefficients).dot(&x.t()));
        grid.with_values(
            Zip::from(&cos)
                .and(&sin)
                .map_collect(|&cos, &sin| Complex32::new(cos as f32, sin as f32)),
        )
    }

    /// The model's orientation at `point`, which may be outside the data.
    pub fn predict_orientation(&self, point: Point) -> Orientation {
        let row =
            |basis: Basis, coordinate: f32| Array1::from_iter(basis.evaluate(coordinate, 0.0, 1));
        let (x, y) = (row(self.x_basis, point.x), row(self.y_basis, point.y));
        let [cos, sin] =
            self.coefficients.each_ref().map(|coefficients| y.dot(coefficients).dot(&x) as f32);
        Orientation::from_doubled(Complex32::new(cos, sin))
    }

    /// `field` with its weights kept and its orientations replaced by the model's.
    pub fn smooth_field(&self, field: &OrientationField) -> OrientationField {
        let mut smooth = self.evaluate_series(field);
        Zip::from(&mut smooth.values).and(&field.values).for_each(|series, measured| {
            *series *= (measured.norm_sqr() / series.norm_sqr().max(1e-12)).sqrt();
        });
        smooth
    }
}

fn evaluate_bases<T>(x_basis: Basis, y_basis: Basis, grid: &Grid<T>) -> (Array2<f64>, Array2<f64>) {
    (
        x_basis.evaluate(grid.origin.x, grid.step, grid.values.ncols()),
        y_basis.evaluate(grid.origin.y, grid.step, grid.values.nrows()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arch(point: Point) -> Orientation {
        Orientation::new(0.9 * ((point.x - 150.0) / 120.0).tanh())
    }

    fn build_partial_field(weight: impl Fn(Point) -> bool) -> OrientationField {
        Grid::new(Array2::from_elem((40, 40), ()), 8.0)
            .map_points(|point| arch(point).doubled() * f32::from(u8::from(weight(point))))
    }

    #[test]
    fn hole_is_filled_with_the_true_orientation() {
        let hole = Point::new(170.0, 150.0);
        let model = Fomfe::fit(
            &build_partial_field(|point| point.distance(hole) > 45.0),
            &FomfeConfig::default(),
        )
        .unwrap();
        assert!(model.predict_orientation(hole).angular_distance(arch(hole)) < 0.03);
    }

    #[test]
    fn masked_angles_are_interpolated() {
        let truth = Grid::from_blocks(Array2::from_elem((20, 20), ()), 16)
            .map_points(|point| arch(point).radians())
            .values;
        let mask =
            Array2::from_shape_fn((20, 20), |(y, x)| y.abs_diff(9) > 2 || x.abs_diff(10) > 2);
        let angles = Zip::from(&truth)
            .and(&mask)
            .map_collect(|&angle, &is_known| if is_known { angle } else { f32::NAN });
        let model =
            Fomfe::fit_angles(angles.view(), mask.view(), 16, &FomfeConfig::default()).unwrap();
        assert!((model.predict_angles((20, 20), 16)[[9, 10]] - truth[[9, 10]]).abs() < 0.03);
        let config = FomfeConfig { order: 13, ..FomfeConfig::default() };
        assert!(matches!(
            Fomfe::fit_angles(angles.view(), mask.view(), 16, &config),
            Err(Error::InvalidConfig(_))
        ));
    }

    #[test]
    fn fragment_with_fewer_blocks_than_terms_is_fitted() {
        let centre = Point::new(80.0, 200.0);
        let model = Fomfe::fit(
            &build_partial_field(|point| point.distance(centre) < 25.0),
            &FomfeConfig::default(),
        )
        .unwrap();
        for point in [centre, Point::new(110.0, 200.0)] {
            assert!(model.predict_orientation(point).angular_distance(arch(point)) < 0.05);
        }
        assert_eq!(
            Fomfe::fit(&build_partial_field(|_| false), &FomfeConfig::default()).err(),
            Some(Error::EmptyField)
        );
    }
}
