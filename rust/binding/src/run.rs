//! Running the core without the GIL, while Python still sees Ctrl-C and progress.

use std::num::NonZero;
use std::sync::OnceLock;

use digits_knn_core::{Backend, Job};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::errors::{OrRaise, raise};

pub type Threads = Option<NonZero<usize>>;

pub fn backend(py: Python) -> PyResult<Backend> {
    static CHOSEN: PyOnceLock<Backend> = PyOnceLock::new();
    if let Some(&backend) = CHOSEN.get(py) {
        return Ok(backend);
    }
    // Setting it keeps the GIL throughout, so a fork never finds it half set.
    let backend = Backend::from_environment().or_raise()?;
    let _ = CHOSEN.set(py, backend);
    Ok(backend)
}

#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    pub threads: Threads,
    pub progress: Option<&'a Py<PyAny>>,
    /// The name of the file that is being read, for messages.
    pub file: Option<&'a str>,
}

impl Run<'_> {
    pub fn on(threads: Threads) -> Self {
        Self { threads, ..Self::default() }
    }

    pub fn detached<T: Send>(
        self,
        py: Python,
        work: impl FnOnce(&Job) -> digits_knn_core::Result<T> + Send,
    ) -> PyResult<T> {
        let backend = backend(py)?;
        let raised = OnceLock::new();
        let watcher = |share: f64| {
            // An interpreter that is shutting down wants no answer.
            let outcome = Python::try_attach(|py| {
                py.check_signals()?;
                self.progress.map_or(Ok(()), |progress| progress.call1(py, (share,)).map(drop))
            });
            outcome.is_some_and(|outcome| outcome.map_err(|error| raised.set(error)).is_ok())
        };
        let outcome = py.detach(|| work(&Job::new(backend, self.threads).watched_by(&watcher)));
        raised.into_inner().map_or_else(|| outcome.map_err(|error| raise(error, self.file)), Err)
    }
}
