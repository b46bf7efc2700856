//! The library's threads.

use ridgepair::threads::{get_thread_pool, set_thread_count};

use crate::status::{Failure, RpStatus};

/// Sets the number of threads for all later calls. With 0 it is `RAYON_NUM_THREADS`, or else one
/// for each core. A forked child inherits the number, and starts threads of its own.
#[unsafe(no_mangle)]
pub extern "C" fn rp_set_thread_count(thread_count: usize) {
    set_thread_count(thread_count);
}

/// Runs `job` on this process's thread pool.
pub(crate) fn run_in_pool<T: Send, E: Send>(
    job: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, Failure>
where
    Failure: From<E>,
{
    let pool = get_thread_pool()
        .map_err(|cause| Failure(RpStatus::Internal, format!("cannot start threads: {cause}")))?;
    Ok(pool.install(job)?)
}
