//! A process-wide thread pool that works after `fork`, for bindings.
//!
//! A forked child inherits rayon's global pool without its threads, so work sent to it never runs.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

struct PoolState {
    /// 0 selects `RAYON_NUM_THREADS`, or else one thread for each core.
    thread_count: usize,
    /// The pool, and the id of the process that has its threads.
    pool: Option<(u32, Arc<ThreadPool>)>,
}

static STATE: Mutex<PoolState> = Mutex::new(PoolState { thread_count: 0, pool: None });

/// Sets the size of the pool that [`get_thread_pool`] returns from now on. 0 selects
/// `RAYON_NUM_THREADS`, or else one thread for each core.
pub fn set_thread_count(thread_count: usize) {
    let mut state = lock_state();
    (state.thread_count, state.pool) = (thread_count, None);
}

/// Returns this process's pool, starting its threads on the first call and after a `fork`.
pub fn get_thread_pool() -> Result<Arc<ThreadPool>, ThreadPoolBuildError> {
    let mut state = lock_state();
    if let Some((_, pool)) = &state.pool {
        return Ok(pool.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(state.thread_count).build()?);
    state.pool = Some((std::process::id(), pool.clone()));
    Ok(pool)
}

fn lock_state() -> std::sync::MutexGuard<'static, PoolState> {
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    // Dropping the parent's pool would take locks that its absent threads may hold.
    std::mem::forget(state.pool.take_if(|(process_id, _)| *process_id != std::process::id()));
    state
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_is_reused_until_the_thread_count_is_set() {
        for thread_count in [3, 1] {
            set_thread_count(thread_count);
            let pool = get_thread_pool().unwrap();
            assert_eq!(pool.current_num_threads(), thread_count);
            assert!(Arc::ptr_eq(&pool, &get_thread_pool().unwrap()));
        }
    }
}
