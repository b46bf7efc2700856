//! The model and the pipeline.

use std::ffi::c_char;

use ridgepair::store::Cache;
use ridgepair::{Model, Pipeline, Preset};

use crate::pointers::{free_boxed, get_output, read_text, write_boxed};
use crate::status::{Failure, RpStatus, catch_failure};
use crate::threads::run_in_pool;

/// The default pipeline, with a model's weights.
pub struct RpEngine {
    pub(crate) pipeline: Pipeline,
    pub(crate) cache: Cache,
}

/// Loads the model file at `model`, or the built-in model if that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_engine_new(
    model: *const c_char,
    engine: *mut *mut RpEngine,
) -> RpStatus {
    catch_failure(|| {
        // SAFETY: the crate's contract.
        let (path, output) = unsafe { (read_text(model)?, get_output(engine)?) };
        let read_model = |path| {
            std::fs::read(path)
                .map_err(|cause| Failure(RpStatus::BadInput, format!("{path}: {cause}")))
        };
        let bytes = path.map(read_model).transpose()?;
        let pipeline = run_in_pool(|| {
            let model = bytes.as_deref().map_or_else(Model::built_in, Model::from_bytes)?;
            Pipeline::try_new(&model, Preset::Default)
        })?;
        write_boxed(
            RpEngine { pipeline, cache: Cache::select(path.is_none(), Preset::Default) },
            output,
        );
        Ok(())
    })
}

/// Frees an engine. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_engine_free(engine: *mut RpEngine) {
    // SAFETY: the crate's contract.
    unsafe { free_boxed(engine) }
}
