//! Progress reporting and cancellation.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use ridgepair_core::Error;

/// The progress of one step of a long call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The step's name, such as `scanning`.
    pub step: &'static str,
    /// The number of completed items.
    pub done: usize,
    /// The total number of items.
    pub total: usize,
}

/// A progress callback, called from any thread. `Break` ends the call with [`Error::Cancelled`].
pub type Watch<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

/// A [`Watch`] that never cancels.
pub const UNWATCHED: Watch = &|_| ControlFlow::Continue(());

impl Progress {
    /// Calls `watch`, and fails with [`Error::Cancelled`] if it returns `Break`.
    pub fn report_to(self, watch: Watch) -> Result<(), Error> {
        watch(self).continue_value().ok_or(Error::Cancelled)
    }
}

/// Maps `items` with `function` in parallel, and reports each result to `watch` as `step`.
pub fn map_with_progress<T: Send, U: Send>(
    step: &'static str,
    watch: Watch,
    items: Vec<T>,
    function: impl Fn(T) -> Result<U, Error> + Sync,
) -> Result<Vec<U>, Error> {
    let (done, total) = (AtomicUsize::new(0), items.len());
    let process = |item| {
        let result = function(item)?;
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        Progress { step, done, total }.report_to(watch).map(|()| result)
    };
    items.into_par_iter().with_max_len(1).map(process).collect()
}
