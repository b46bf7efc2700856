//! The native half of the Python package, whose public half is in `python/ridgepair`.

#![cfg(feature = "bindings")]

mod arrays;
mod components;
mod errors;
mod gallery;
mod inputs;
mod pipeline;
mod results;
mod stages;
mod template;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::components::{
        PairNetwork, Rbm, align_fields, build_tensor, compute_coherence, enhance_stft,
        estimate_orientation, extract_patches, fit_fomfe,
    };
    #[pymodule_export]
    use crate::gallery::{Gallery, assign_shard, create_gallery, find_enrolled_ids};
    #[pymodule_export]
    use crate::inputs::{list_print_ids, read_manifest};
    #[pymodule_export]
    use crate::pipeline::Pipeline;
    #[pymodule_export]
    use crate::results::{Candidate, Ranking};
    #[pymodule_export]
    use crate::template::Template;
    #[pymodule_export]
    use crate::threads::set_thread_count;
}
