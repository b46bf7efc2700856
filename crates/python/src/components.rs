//! The components on arrays. `ridgepair.components` documents them, and passes configs as JSON.

use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArray3, PyArray4, PyArray6, PyReadonlyArray2,
    PyReadonlyArray4,
};
use pyo3::prelude::*;
use ridgepair::{PixelMap, Print, StageError};
use ridgepair_align::{Dlo, MDlo};
use ridgepair_enhance::Stft;
use ridgepair_orientation::{Fomfe, FomfeConfig};
use serde::de::DeserializeOwned;

use crate::arrays::{parse_field, parse_minutiae, to_degrees, to_pose_matrix};
use crate::errors::create_input_error;
use crate::pipeline::load_model;
use crate::threads::run_in_pool;

type Input2<'py> = PyReadonlyArray2<'py, f32>;
type Output2<'py> = Bound<'py, PyArray2<f32>>;

/// Runs a component on the pool. Its errors are all about its arguments.
fn run_component<T: Send>(
    py: Python,
    job: impl FnOnce() -> Result<T, StageError> + Send,
) -> PyResult<T> {
    run_in_pool(py, |_| job())?.map_err(create_input_error)
}

fn parse_config<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(create_input_error)
}

fn parse_print(image: Input2) -> PyResult<Print> {
    Print::new(image.as_array().to_owned()).map_err(create_input_error)
}

#[pyfunction]
pub fn enhance_stft<'py>(
    py: Python<'py>,
    image: Input2,
    config: &str,
) -> PyResult<[Output2<'py>; 3]> {
    let (print, config) = (parse_print(image)?, parse_config(config)?);
    let ridges = run_component(py, || Ok(Stft::new(config)?.compute_ridges(&print)))?;
    let angles = to_degrees(&ridges.orientation, PixelMap::IDENTITY);
    Ok([ridges.map, angles, ridges.quality].map(|grid| grid.values.into_pyarray(py)))
}

#[pyfunction]
pub fn compute_coherence<'py>(py: Python<'py>, image: Input2) -> PyResult<Output2<'py>> {
    let print = parse_print(image)?;
    Ok(run_component(py, || Ok(ridgepair_enhance::compute_coherence(&print)))?.into_pyarray(py))
}

#[pyfunction]
pub fn estimate_orientation<'py>(py: Python<'py>, image: Input2) -> PyResult<Output2<'py>> {
    let print = parse_print(image)?;
    let field = run_component(py, || Ok(ridgepair_orientation::estimate_orientation(&print)))?;
    Ok(to_degrees(&field, PixelMap::IDENTITY).values.into_pyarray(py))
}

#[pyfunction]
pub fn fit_fomfe<'py>(
    py: Python<'py>,
    angles: Input2,
    block_size: usize,
    config: &str,
) -> PyResult<Output2<'py>> {
    let field = parse_field(angles.as_array(), block_size).map_err(create_input_error)?;
    let config: FomfeConfig = parse_config(config)?;
    let model = run_component(py, || Ok(Fomfe::fit(&field, &config)?.evaluate_series(&field)))?;
    Ok(model.to_angles().values.mapv_into(f32::to_degrees).into_pyarray(py))
}

/// DLO, or M-DLO if `minutiae` are given. Returns each pose with its cost and overlap.
#[pyfunction]
pub fn align_fields<'py>(
    py: Python<'py>,
    angles: [Input2; 2],
    minutiae: Option<[Input2; 2]>,
    block_size: usize,
    limit: usize,
    config: &str,
) -> PyResult<Vec<(Output2<'py>, f32, f32)>> {
    let [probe, reference] = angles.map(|angles| parse_field(angles.as_array(), block_size));
    let minutiae = minutiae.map(|both| both.map(|rows| parse_minutiae(rows.as_array())));
    let config = parse_config(config)?;
    let alignments = run_component(py, || {
        Ok(match minutiae {
            Some([probe_minutiae, reference_minutiae]) => MDlo::new(config)?.align_fields(
                (&probe?, &probe_minutiae?),
                (&reference?, &reference_minutiae?),
                limit,
            )?,
            None => Dlo::new(config)?.align_fields(&probe?, &reference?, limit)?,
        })
    })?;
    let alignments = alignments.into_iter().map(|alignment| {
        (
            to_pose_matrix(alignment.pose).into_pyarray(py),
            alignment.cost.to_degrees(),
            alignment.overlap,
        )
    });
    Ok(alignments.collect())
}

/// The OFT of two arrays of radians, or else the FIT of two images.
#[pyfunction]
pub fn build_tensor<'py>(
    py: Python<'py>,
    probe: Input2,
    reference: Input2,
    is_oft: bool,
) -> PyResult<Bound<'py, PyArray4<f32>>> {
    let build = if is_oft { ridgepair_patch::build_oft } else { ridgepair_patch::build_fit };
    Ok(build(probe.as_array(), reference.as_array()).map_err(create_input_error)?.into_pyarray(py))
}

#[pyfunction]
pub fn extract_patches<'py>(
    py: Python<'py>,
    tensor: PyReadonlyArray4<f32>,
    config: &str,
) -> PyResult<Bound<'py, PyArray6<f32>>> {
    let (tensor, config) = (tensor.as_array().to_owned(), parse_config(config)?);
    let patches =
        run_component(py, || Ok(ridgepair_patch::extract_patches(tensor.view(), &config)?))?;
    Ok(patches.into_pyarray(py))
}

#[pyclass(frozen, module = "ridgepair._native")]
pub struct PairNetwork(ridgepair_matcher::PairNetwork);

#[pymethods]
impl PairNetwork {
    /// Each pair network of a model's preset, with its name, window size and sample step.
    #[staticmethod]
    fn load_all(
        py: Python,
        model: Option<&[u8]>,
        preset: &str,
    ) -> PyResult<Vec<(String, usize, usize, Self)>> {
        let (model, preset) = load_model(py, model, preset)?;
        let networks =
            model.get_preset(preset).map_err(create_input_error)?.scoring.networks.iter();
        let describe = |network: &ridgepair_matcher::PairNetwork| {
            let spec = network.spec();
            (spec.to_string(), spec.window_size(), spec.sample_step(), Self(network.clone()))
        };
        Ok(networks.map(describe).collect())
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        tensor: PyReadonlyArray4<f32>,
    ) -> PyResult<Bound<'py, PyArray3<f32>>> {
        let tensor = tensor.as_array().as_standard_layout().into_owned();
        let logits = run_component(py, || Ok(self.0.network().run(tensor.view())?.remove(0)))?;
        Ok(logits.remove_axis(ndarray::Axis(3)).into_pyarray(py))
    }
}

#[pyclass(frozen, module = "ridgepair._native")]
pub struct Rbm(ridgepair_rbm::Rbm);

#[pymethods]
impl Rbm {
    #[new]
    fn new(py: Python, inputs: Input2, mated: Vec<bool>, config: &str) -> PyResult<Self> {
        let (inputs, config) = (inputs.as_array().to_owned(), parse_config(config)?);
        run_component(py, || Ok(Self(ridgepair_rbm::Rbm::fit(inputs.view(), &mated, &config)?)))
    }

    fn compute_log_odds<'py>(
        &self,
        py: Python<'py>,
        inputs: Input2,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let inputs = inputs.as_array();
        let log_odds = inputs.rows().into_iter().map(|row| self.0.log_odds(&row.to_vec()));
        Ok(log_odds.collect::<Result<Vec<_>, _>>().map_err(create_input_error)?.into_pyarray(py))
    }
}
