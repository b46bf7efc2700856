//! Stored galleries.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::prelude::*;
use ridgepair::Pipeline;
use ridgepair::store::{self, References};

use crate::errors::convert_error;
use crate::results::Ranking;
use crate::template::Template;
use crate::threads::run_in_pool;

#[pyfunction]
pub fn create_gallery(py: Python, path: PathBuf) -> PyResult<()> {
    py.detach(|| store::Gallery::create_or_open(path).map(drop)).map_err(convert_error)
}

/// Those of `ids` that the gallery at `path` holds.
#[pyfunction]
pub fn find_enrolled_ids(py: Python, path: PathBuf, ids: Vec<String>) -> PyResult<Vec<String>> {
    let find_ids = || -> Result<_, store::Error> {
        let gallery = store::Gallery::open(path)?;
        let prints = ids.iter().filter_map(|id| gallery.find_print(id).transpose());
        prints.map(|print| Ok(print?.entry.id)).collect()
    };
    py.detach(find_ids).map_err(convert_error)
}

#[pyfunction]
pub fn assign_shard(id: &str, shard_count: NonZeroUsize) -> usize {
    store::assign_shard(id, shard_count)
}

/// A gallery that is ready to search. Each call sees every print that was committed before it.
#[pyclass(frozen, module = "ridgepair")]
pub struct Gallery {
    pub references: References,
    pub pipeline: Pipeline,
}

impl Gallery {
    fn refresh(&self, py: Python) -> PyResult<&References> {
        run_in_pool(py, |watch| self.references.refresh(watch))?.map_err(convert_error)?;
        Ok(&self.references)
    }
}

#[pymethods]
impl Gallery {
    /// The `top` fingers that are most similar to `latent`, each by its best impression.
    #[pyo3(signature = (latent, top = 20))]
    fn search(&self, py: Python, latent: &Template, top: usize) -> PyResult<Ranking> {
        let latent = &latent.0;
        let ranking = run_in_pool(py, |watch| {
            self.references.search_marked(
                &self.pipeline,
                &latent.template,
                &latent.markup,
                top,
                watch,
            )
        })?;
        Ok(Ranking { ranking: ranking.map_err(convert_error)?, latent_map: latent.pixel_map })
    }

    /// The ids of the searchable prints.
    #[getter]
    fn ids(&self, py: Python) -> PyResult<Vec<String>> {
        Ok(self.refresh(py)?.list_entries().into_iter().map(|entry| entry.id).collect())
    }

    fn __len__(&self, py: Python) -> PyResult<usize> {
        Ok(self.refresh(py)?.count_searchable())
    }
}
