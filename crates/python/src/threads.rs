//! Running work on the library's thread pool, without the GIL.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use ridgepair::threads::get_thread_pool;
use ridgepair::{UNWATCHED, Watch};

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Sets the number of threads for all later calls. 0 is `RAYON_NUM_THREADS`, or one for each core.
#[pyfunction]
pub fn set_thread_count(thread_count: usize) {
    ridgepair::threads::set_thread_count(thread_count);
}

/// Runs `job` on the pool. Its `Watch` cancels once a signal handler raises, as on Ctrl-C.
pub fn run_in_pool<T: Send>(py: Python, job: impl FnOnce(Watch) -> T + Send) -> PyResult<T> {
    let pool = get_thread_pool().map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    // A Python stage that calls the library is on a worker already, which must not wait for others.
    if pool.current_thread_index().is_some() {
        return Ok(py.detach(|| job(UNWATCHED)));
    }
    let is_cancelled = AtomicBool::new(false);
    let watch = |_| match is_cancelled.load(Ordering::Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    // Python runs signal handlers only on its main thread, so the caller polls while a worker works.
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(job(&watch))));
            loop {
                match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
                    Ok(result) => return Ok(result),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?,
                    // The scope propagates the job's panic.
                    Err(cause) => return Err(PyRuntimeError::new_err(cause.to_string())),
                }
            }
        })
    })
}
