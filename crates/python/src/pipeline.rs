//! The pipeline's calls. Each releases the GIL while it runs.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use ridgepair::evaluation::{EvaluationError, evaluate};
use ridgepair::files::{Cause, Role, manifest};
use ridgepair::store::{self, Cache, Enrolment, Entry, Event, References};
use ridgepair::{Calibration, Error, Extracted, Extractor, Grid, Model, Preset, Region, Watch};

use crate::arrays::parse_minutiae;
use crate::errors::{convert_error, convert_file_error, create_input_error};
use crate::gallery::Gallery;
use crate::inputs::{Row, parse_row};
use crate::results::{Candidate, Ranking};
use crate::stages::{PythonAligner, PythonEnhancer, PythonFusion};
use crate::template::{Field, Template, to_field};
use crate::threads::run_in_pool;

/// The replaced stages, as `ridgepair.stages.Stages` holds them.
#[derive(FromPyObject)]
struct Stages {
    enhancer: Option<Py<PyAny>>,
    reference_enhancer: Option<Py<PyAny>>,
    enhancer_id: String,
    aligner: Option<Py<PyAny>>,
    fusion: Option<Py<PyAny>>,
}

impl Stages {
    /// Returns whether any stage was replaced.
    fn apply_to(self, pipeline: &mut ridgepair::Pipeline) -> bool {
        let Self { enhancer, reference_enhancer, enhancer_id, aligner, fusion } = self;
        let is_custom =
            [&enhancer, &reference_enhancer, &aligner, &fusion].iter().any(|stage| stage.is_some());
        for (function, extractor) in
            [(enhancer, &mut pipeline.latent), (reference_enhancer, &mut pipeline.reference)]
        {
            if let Some(function) = function {
                let (id, config) = (enhancer_id.clone(), extractor.config.enhanced_image);
                extractor.enhancer = Arc::new(PythonEnhancer { function, id, config });
            }
        }
        if let Some(function) = aligner {
            pipeline.matcher.aligner = Arc::new(PythonAligner(function));
        }
        if let Some(function) = fusion {
            pipeline.fusion = Arc::new(PythonFusion(function));
        }
        is_custom
    }
}

/// Loads a model from its bytes, or the built-in one, and finds the preset with this name.
pub fn load_model(
    py: Python,
    bytes: Option<&[u8]>,
    preset_name: &str,
) -> PyResult<(Model, Preset)> {
    let preset = Preset::ALL.into_iter().find(|preset| preset.name() == preset_name);
    let preset =
        preset.ok_or_else(|| create_input_error(format!("unknown preset {preset_name:?}")))?;
    let model = run_in_pool(py, |_| bytes.map_or_else(Model::built_in, Model::from_bytes))?;
    Ok((model.map_err(convert_error)?, preset))
}

/// The figures as JSON, the reference ids, the score matrix, the failures and the unsearched ids.
type EvaluationTuple<'py> =
    (String, Vec<String>, Option<Bound<'py, PyArray2<f32>>>, Vec<String>, Vec<String>);

#[pyclass(frozen, module = "ridgepair._native")]
pub struct Pipeline {
    pipeline: ridgepair::Pipeline,
    cache: Cache,
    /// The `PipelineConfig` as JSON.
    #[pyo3(get)]
    config: String,
}

impl Pipeline {
    fn select_role(&self, is_latent: bool) -> (Role, &Extractor) {
        match is_latent {
            true => (Role::Latent, &self.pipeline.latent),
            false => (Role::Reference, &self.pipeline.reference),
        }
    }

    fn load_references(&self, path: PathBuf, watch: Watch) -> Result<References, Error> {
        References::load(store::Gallery::open(path)?, &self.pipeline.reference, self.cache, watch)
    }
}

#[pymethods]
impl Pipeline {
    #[new]
    fn new(
        py: Python,
        model: Option<&[u8]>,
        preset: &str,
        exhaustive: bool,
        overrides: &str,
        stages: Stages,
    ) -> PyResult<Self> {
        let is_built_in = model.is_none();
        let (model, preset) = load_model(py, model, preset)?;
        let parts = model.get_preset(preset).map_err(convert_error)?;
        let overrides = serde_json::from_str(overrides).map_err(create_input_error)?;
        let config = parts.config.with_overrides(overrides).map_err(convert_error)?;
        let mut pipeline =
            ridgepair::Pipeline::from_parts(&config, model.networks(), &parts.scoring)
                .map_err(convert_error)?;
        pipeline.exhaustive |= exhaustive;
        let is_custom = stages.apply_to(&mut pipeline) || config != parts.config;
        if is_custom {
            pipeline.calibration = Calibration::default();
        }
        let config = serde_json::to_string(&config).map_err(create_input_error)?;
        Ok(Self { pipeline, cache: Cache::select(is_built_in && !is_custom, preset), config })
    }

    fn extract(
        &self,
        py: Python,
        image: Row,
        is_latent: bool,
        region: Option<PyReadonlyArray2<bool>>,
        mirrored: bool,
    ) -> PyResult<Template> {
        let mut input = parse_row(image);
        input.overrides.region =
            region.map(|mask| Region::Mask(Grid::new(mask.as_array().to_owned(), 1.0)));
        input.overrides.mirrored = mirrored;
        let role = self.select_role(is_latent).0;
        run_in_pool(py, |_| input.extract(role, &self.pipeline))?
            .map(Template)
            .map_err(convert_file_error)
    }

    fn extract_from_enhanced(&self, py: Python, image: Row, is_latent: bool) -> PyResult<Template> {
        let (role, extractor) = self.select_role(is_latent);
        let extract = |_: Watch| {
            let input = ridgepair::files::Input { ignores_markup: true, ..parse_row(image) };
            let decoded = input.read_single_print(role)?.decode()?;
            let template = extractor.extract_from_enhanced(&decoded.print, None);
            let template = template.map_err(|error| match error {
                Error::NoRidges => decoded.source.origin.error(Cause::NoRidges),
                error => decoded.source.origin.error(Cause::Extraction(error)),
            })?;
            Ok(Template(Extracted { pixel_map: decoded.pixel_map(), ..template.into() }))
        };
        run_in_pool(py, extract)?.map_err(convert_file_error)
    }

    fn replace_minutiae(
        &self,
        py: Python,
        template: &Template,
        minutiae: PyReadonlyArray2<f32>,
    ) -> PyResult<Template> {
        let Extracted { template, pixel_map, markup } = &template.0;
        let extractor = self.select_role(template.extractor_id() == self.pipeline.latent.id()).1;
        template.check_extractor_id(&extractor.id()).map_err(convert_error)?;
        let minutiae = parse_minutiae(minutiae.as_array()).map_err(convert_error)?;
        let minutiae =
            Vec::from_iter(minutiae.iter().map(|minutia| pixel_map.apply_to_minutia(minutia)));
        let template = run_in_pool(py, |_| {
            extractor.extract_from_minutiae(&template.features().ridges, &minutiae)
        })?;
        let (pixel_map, markup) = (*pixel_map, markup.clone());
        Ok(Template(Extracted { template: template.map_err(convert_error)?, pixel_map, markup }))
    }

    fn quality(&self, latent: &Template) -> Option<u8> {
        self.pipeline.quality(&latent.0.template)
    }

    fn compare(&self, py: Python, latent: &Template, reference: &Template) -> PyResult<Candidate> {
        let (latent, reference) = (&latent.0, &reference.0);
        let pipeline = self.pipeline.guided_by(&latent.markup);
        let comparison =
            run_in_pool(py, |_| pipeline.compare(&latent.template, &reference.template))?;
        let pixel_maps = [latent.pixel_map, reference.pixel_map];
        Ok(Candidate::new(None, comparison.map_err(convert_error)?, pixel_maps))
    }

    fn window_scores<'py>(
        &self,
        py: Python<'py>,
        latent: &Template,
        reference: &Template,
    ) -> PyResult<Option<Field<'py>>> {
        let (Extracted { template: latent, pixel_map, markup }, reference) =
            (&latent.0, &reference.0.template);
        let pipeline = self.pipeline.guided_by(markup);
        let windows =
            run_in_pool(py, |_| match pipeline.compare(latent, reference)?.registration_result {
                Some(result) => pipeline.compute_heat_map(latent, reference, &result),
                None => Ok(None),
            })?;
        let to_log_odds =
            |&(log_odds, quality): &(f32, f32)| if quality > 0.0 { log_odds } else { f32::NAN };
        let windows = windows.map_err(convert_error)?;
        Ok(windows.map(|windows| to_field(py, windows.map(to_log_odds), *pixel_map)))
    }

    fn search(
        &self,
        py: Python,
        latent: &Template,
        references: Vec<(String, Py<Template>)>,
        top: usize,
    ) -> PyResult<Ranking> {
        let (latent, pipeline) = (&latent.0, self.pipeline.guided_by(&latent.0.markup));
        let templates =
            Vec::from_iter(references.iter().map(|(_, template)| &template.get().0.template));
        let ranking = run_in_pool(py, |_| pipeline.search(&latent.template, &templates, top))?;
        let ranking = ranking.map_err(convert_error)?.map_references(|index| {
            let (id, template) = &references[index];
            let ppi = template.get().0.pixel_map.ppi();
            Entry { id: id.clone(), subject: None, finger: None, origin: String::new(), ppi }
        });
        Ok(Ranking { ranking, latent_map: latent.pixel_map })
    }

    /// Returns the added ids, the already enrolled ids, the failures and the skipped records. Only
    /// the prints with `selected_ids` are enrolled, if that is given.
    fn enroll(
        &self,
        py: Python,
        gallery: PathBuf,
        images: Vec<Row>,
        keep_sources: bool,
        selected_ids: Option<HashSet<String>>,
    ) -> PyResult<[Vec<String>; 4]> {
        let inputs = Vec::from_iter(images.into_iter().map(parse_row));
        let [mut added, mut existing, mut failed, mut skipped] = <[Vec<String>; 4]>::default();
        let report = |event: Event| match event {
            Event::Added(id) => added.push(id),
            Event::AlreadyEnrolled(id) => existing.push(id),
            Event::Failed(error) => failed.push(error.to_string()),
            Event::Skipped(path, record) => skipped.push(format!("{}: {record}", path.display())),
        };
        let id_filter = &|id: &str| selected_ids.as_ref().is_none_or(|ids| ids.contains(id));
        let extractor = &self.pipeline.reference;
        run_in_pool(py, |watch| {
            Enrolment { extractor, keep_sources, id_filter, watch }.run(&gallery, &inputs, report)
        })?
        .map_err(convert_error)?;
        Ok([added, existing, failed, skipped])
    }

    fn load(&self, py: Python, path: PathBuf) -> PyResult<Gallery> {
        let references = run_in_pool(py, |watch| self.load_references(path, watch))?;
        Ok(Gallery {
            references: references.map_err(convert_error)?,
            pipeline: self.pipeline.clone(),
        })
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        gallery: PathBuf,
        probes: PathBuf,
        group_columns: Vec<String>,
        score_matrix: bool,
    ) -> PyResult<EvaluationTuple<'py>> {
        let probes = manifest::read_probes(&probes).map_err(create_input_error)?;
        let mut pipeline = self.pipeline.clone();
        pipeline.exhaustive |= score_matrix;
        let result = run_in_pool(py, |watch| {
            let references = self.load_references(gallery, watch)?;
            let evaluation = evaluate(&pipeline, &references, &probes, &group_columns, watch)?;
            Ok((evaluation, references.list_unsearchable()))
        })?;
        let (evaluation, unsearchable) = result.map_err(|error| match error {
            EvaluationError::Pipeline(error) => convert_error(error),
            EvaluationError::Protocol(error) => create_input_error(error),
        })?;
        let (protocol, scores) = (&evaluation.protocol, &evaluation.scores);
        let matrix = score_matrix.then(|| {
            let cells = scores.iter().flat_map(|row| protocol.to_dense_row(row)).collect();
            Array2::from_shape_vec((scores.len(), protocol.references().len()), cells)
        });
        Ok((
            serde_json::to_string(&evaluation.report).map_err(create_input_error)?,
            protocol.references().iter().map(|reference| reference.id.clone()).collect(),
            matrix.transpose().map_err(create_input_error)?.map(|matrix| matrix.into_pyarray(py)),
            evaluation.failures.iter().map(ToString::to_string).collect(),
            unsearchable.iter().map(|print| print.id.clone()).collect(),
        ))
    }
}
