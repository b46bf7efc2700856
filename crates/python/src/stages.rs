//! Python callables as pipeline stages. `ridgepair.stages` converts their results to float32 arrays.

use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use ridgepair::{
    Aligner, Alignment, Enhancer, Features, Fusion, FusionFeatures, InvalidData, Print, Ridges,
    StageError,
};
use ridgepair_enhance::{EnhancedImageConfig, analyze_enhanced_image};

use crate::arrays::parse_pose;
use crate::template::Template;

pub struct PythonEnhancer {
    pub function: Py<PyAny>,
    pub id: String,
    pub config: EnhancedImageConfig,
}

impl Enhancer for PythonEnhancer {
    fn enhance(&self, print: &Print) -> Result<Ridges, StageError> {
        let pixels = Python::attach(|py| -> PyResult<_> {
            let result = self.function.bind(py).call1((print.pixels().to_pyarray(py),))?;
            Ok(result.extract::<PyReadonlyArray2<f32>>()?.as_array().to_owned())
        })?;
        let (actual, expected) = (pixels.dim(), print.pixels().dim());
        let image = InvalidData::ensure(actual == expected, || {
            format!("the image has shape {actual:?}, expected the input's {expected:?}")
        })
        .and_then(|()| Print::new(pixels).map_err(|cause| InvalidData(cause.to_string())))
        .map_err(|cause| cause.in_stage("enhancer"))?;
        Ok(analyze_enhanced_image(&image, &self.config)?)
    }

    fn id(&self) -> String {
        format!("python:{}", self.id)
    }
}

pub struct PythonAligner(pub Py<PyAny>);

impl Aligner for PythonAligner {
    fn align(
        &self,
        probe: &Features,
        reference: &Features,
        limit: usize,
    ) -> Result<Vec<Alignment>, StageError> {
        let [probe, reference] = [probe, reference]
            .map(|features| Template(ridgepair::Template::new(features, "").into()));
        Python::attach(|py| {
            let result = self.0.bind(py).call1((probe, reference))?;
            let matrices: Vec<PyReadonlyArray2<f32>> = result.extract()?;
            let poses = matrices.iter().take(limit).map(|matrix| parse_pose(matrix.as_array()));
            poses.map(|pose| Ok(pose.map_err(|cause| cause.in_stage("aligner"))?.into())).collect()
        })
    }
}

pub struct PythonFusion(pub Py<PyAny>);

impl Fusion for PythonFusion {
    fn fuse(&self, features: &FusionFeatures) -> Result<f32, StageError> {
        Python::attach(|py| {
            Ok(self.0.bind(py).call1((features.iter().into_py_dict(py)?,))?.extract()?)
        })
    }
}
