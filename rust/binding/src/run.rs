//! Running the core without the GIL, while Python still sees Ctrl-C and progress.

use std::num::NonZero;
use std::sync::OnceLock;

use digits_knn_core::{Backend, Error, Job};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

pub type Threads = Option<NonZero<usize>>;

pub fn backend() -> PyResult<Backend> {
    static CHOSEN: OnceLock<Backend> = OnceLock::new();
    if let Some(&backend) = CHOSEN.get() {
        return Ok(backend);
    }
    let backend = Backend::from_environment().map_err(raise)?;
    Ok(*CHOSEN.get_or_init(|| backend))
}

pub fn detached<T: Send>(
    py: Python,
    threads: Threads,
    progress: Option<&Py<PyAny>>,
    work: impl FnOnce(&Job) -> digits_knn_core::Result<T> + Send,
) -> PyResult<T> {
    let backend = backend()?;
    let raised = OnceLock::new();
    let watcher = |share: f64| {
        // An interpreter that is shutting down wants no answer.
        let outcome = Python::try_attach(|py| {
            py.check_signals()?;
            progress.map_or(Ok(()), |progress| progress.call1(py, (share,)).map(drop))
        });
        outcome.is_some_and(|outcome| outcome.map_err(|error| raised.set(error)).is_ok())
    };
    let outcome = py.detach(|| work(&Job::new(backend, threads).watched_by(&watcher)));
    raised.into_inner().map_or_else(|| outcome.map_err(raise), Err)
}

pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Io { source, .. } => {
            let message = message.split(" (os error").next().unwrap_or_default();
            std::io::Error::new(source.kind(), message).into()
        }
        Error::OutOfMemory(_) => PyMemoryError::new_err(message),
        Error::Invalid(_) | Error::Cancelled => PyValueError::new_err(message),
    }
}
