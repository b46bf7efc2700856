//! A print's features, and each stage's output as an array.

use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use ridgepair::{Extracted, Grid, PixelMap};

use crate::arrays::{to_degrees, to_minutia_rows};
use crate::errors::{convert_error, create_input_error};

/// The features of a latent or of a reference.
#[pyclass(frozen, module = "ridgepair")]
pub struct Template(pub Extracted);

/// A field's values, the position of its first sample, and the steps between samples.
pub type Field<'py> = (Bound<'py, PyArray2<f32>>, (f32, f32), (f32, f32));

pub fn to_field(py: Python<'_>, grid: Grid<f32>, pixel_map: PixelMap) -> Field<'_> {
    let [first, next] = [0, 1].map(|index| pixel_map.inverse().apply(grid.position(index, index)));
    (grid.values.into_pyarray(py), (first.x, first.y), (next.x - first.x, next.y - first.y))
}

#[pymethods]
impl Template {
    /// A row for each minutia: x, y, direction in degrees, and reliability.
    #[getter]
    fn minutiae<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        to_minutia_rows(self.0.template.minutiae(), self.0.pixel_map).into_pyarray(py)
    }

    /// The same for the anchors of the descriptors: the minutiae, and then the virtual minutiae.
    #[getter]
    fn anchors<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        to_minutia_rows(self.0.template.features().anchors(), self.0.pixel_map).into_pyarray(py)
    }

    /// A row for each anchor.
    #[getter]
    fn descriptors<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        self.0.template.features().descriptors.into_pyarray(py)
    }

    /// The field called `ridges`, `quality`, `orientation` or `model_orientation`.
    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Field<'py>> {
        let features = self.0.template.features();
        let grid = match name {
            "ridges" => features.ridges.map,
            "quality" => features.ridges.quality,
            "orientation" => to_degrees(&features.ridges.orientation, self.0.pixel_map),
            "model_orientation" => to_degrees(&features.model_orientation, self.0.pixel_map),
            _ => return Err(create_input_error(format!("there is no field called {name:?}"))),
        };
        Ok(to_field(py, grid, self.0.pixel_map))
    }

    /// Versioned bytes, the same as Rust's and C's.
    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.template.to_bytes())
    }

    /// Reads those bytes. Its positions are then pixels at 500 ppi.
    #[staticmethod]
    fn from_bytes(data: &[u8]) -> PyResult<Self> {
        Ok(Self(ridgepair::Template::from_bytes(data).map_err(convert_error)?.into()))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        postcard::from_bytes(state).map(Self).map_err(create_input_error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let state = postcard::to_vec(&self.0).map_err(create_input_error)?;
        Ok((py.get_type::<Self>().getattr("_restore")?, (state,)))
    }
}
