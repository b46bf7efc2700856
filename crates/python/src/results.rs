//! Candidates and their lists.

use std::collections::BTreeMap;

use ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray2, PyArray3};
use pyo3::prelude::*;
use ridgepair::store::Entry;
use ridgepair::{AffinePose, Comparison, Geometry, PixelMap};

use crate::arrays::to_minutia_row;
use crate::errors::create_input_error;

/// A reference, and how it compares with a latent. Positions are pixels of the two images.
#[pyclass(frozen, module = "ridgepair")]
pub struct Candidate {
    /// Its id, or `None` from `compare`.
    #[pyo3(get)]
    id: Option<String>,
    #[pyo3(get)]
    subject: Option<String>,
    #[pyo3(get)]
    finger: Option<String>,
    comparison: Comparison,
    geometry: Geometry,
}

impl Candidate {
    pub fn new(
        entry: Option<&Entry>,
        comparison: Comparison,
        [latent, reference]: [PixelMap; 2],
    ) -> Self {
        Self {
            id: entry.map(|entry| entry.id.clone()),
            subject: entry.and_then(|entry| entry.subject.clone()),
            finger: entry.and_then(|entry| entry.finger.clone()),
            geometry: comparison.geometry(latent, reference),
            comparison,
        }
    }
}

#[pymethods]
impl Candidate {
    /// Higher is more similar. It is not a probability of identity.
    #[getter]
    fn score(&self) -> f32 {
        self.comparison.score
    }

    /// The estimated fraction of other fingers that score as high.
    #[getter]
    fn false_match_rate(&self) -> f64 {
        self.comparison.false_match_rate.estimate
    }

    /// Whether that estimate is beyond the rates that were counted.
    #[getter]
    fn extrapolated(&self) -> bool {
        self.comparison.false_match_rate.extrapolated
    }

    /// Each network's pooled output.
    #[getter]
    fn networks(&self) -> BTreeMap<String, f32> {
        self.comparison.networks.iter().cloned().collect()
    }

    /// The part of the latent that was compared: left, top, width and height.
    #[getter]
    fn region(&self) -> Option<(f32, f32, f32, f32)> {
        self.geometry.region.map(|part| (part.x, part.y, part.width, part.height))
    }

    /// The 2×3 matrix that takes the latent's (x, y, 1) to the reference's (x, y).
    #[getter]
    fn pose<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray2<f32>>> {
        let AffinePose { matrix: [[a, b], [c, d]], shift, .. } = self.geometry.pose?;
        Some(Array2::from(vec![[a, b, shift.x], [c, d, shift.y]]).into_pyarray(py))
    }

    /// The minutiae that coincide, as `[pair, latent or reference, x y direction reliability]`.
    #[getter]
    fn correspondences<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray3<f32>> {
        let pairs = self
            .geometry
            .correspondences
            .iter()
            .map(|pair| [pair.latent, pair.reference].map(to_minutia_row));
        Array3::from(pairs.collect::<Vec<_>>()).into_pyarray(py)
    }

    fn __repr__(&self) -> String {
        format!(
            "<Candidate {} with score {:.2}>",
            self.id.as_deref().unwrap_or("-").escape_debug(),
            self.score()
        )
    }
}

/// A list of candidates, the best first.
#[pyclass(frozen, module = "ridgepair")]
pub struct Ranking {
    pub ranking: ridgepair::Ranking<Entry>,
    pub latent_map: PixelMap,
}

#[pymethods]
impl Ranking {
    #[getter]
    fn candidates(&self) -> Vec<Candidate> {
        let to_candidate = |ridgepair::Candidate::<Entry> { reference, comparison }: &_| {
            Candidate::new(
                Some(reference),
                comparison.clone(),
                [self.latent_map, PixelMap::from_ppi(reference.ppi)],
            )
        };
        self.ranking.candidates.iter().map(to_candidate).collect()
    }

    /// How many prints were searched.
    #[getter]
    fn searched(&self) -> usize {
        self.ranking.searched
    }

    /// The ids of enrolled prints that could not be searched.
    #[getter]
    fn not_searched(&self) -> Vec<String> {
        self.ranking.not_searched.clone()
    }

    /// Whether the first stands out, at a false-alarm rate of 1%. This is never an identification.
    #[getter]
    fn hit(&self) -> bool {
        self.ranking.is_hit()
    }

    /// The estimated probability of a first score as high among as many other fingers.
    #[getter]
    fn false_alarm_rate(&self) -> f64 {
        self.ranking.false_alarm_rate()
    }

    /// One list from those of the same latent in several shards.
    #[staticmethod]
    #[pyo3(signature = (shards, top = 20))]
    fn merge(shards: Vec<PyRef<'_, Self>>, top: usize) -> PyResult<Self> {
        Ok(Self {
            latent_map: shards
                .first()
                .ok_or_else(|| create_input_error("there are no lists to merge"))?
                .latent_map,
            ranking: ridgepair::Ranking::merge(
                shards.iter().map(|shard| shard.ranking.clone()),
                top,
            ),
        })
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        let (ranking, latent_map) = postcard::from_bytes(state).map_err(create_input_error)?;
        Ok(Self { ranking, latent_map })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let state =
            postcard::to_vec(&(&self.ranking, self.latent_map)).map_err(create_input_error)?;
        Ok((py.get_type::<Self>().getattr("_restore")?, (state,)))
    }
}
