//! A fitted model and its answers.

use digits_knn_core::{self as core, Detail, Request, Settings, Strategy, Weights};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::buffers::{Bytes, bytes, values};
use crate::errors::OrRaise;
use crate::images::{Images, to_values};
use crate::run::{Run, Threads};

#[pyclass(frozen, module = "digits_knn._core")]
pub struct Model(pub core::Model);

/// The winners for each k, the shares, the distances and the indices.
type Answers<'py> = (Vec<Bytes<'py>>, Bytes<'py>, Bytes<'py>, Bytes<'py>);

#[pymethods]
impl Model {
    #[new]
    fn new(
        py: Python,
        strategy: &str,
        images: &Images,
        labels: PyBuffer<i64>,
        threshold: u8,
        seed: u64,
        threads: Threads,
    ) -> PyResult<Self> {
        let strategy = Strategy::named(strategy).or_raise()?;
        let (settings, labels) = (Settings { threshold, seed }, values(&labels)?);
        Run::on(threads).detached(py, |job| {
            core::Model::fit(job, strategy, settings, &images.view(), labels).map(Self)
        })
    }

    fn training_values<'py>(&self, py: Python<'py>) -> PyResult<(Bytes<'py>, &'static str)> {
        to_values(py, &self.0.training_images().or_raise()?)
    }

    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        bytes(py, self.0.classes())
    }

    fn examples<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        bytes(py, self.0.examples())
    }

    fn build_index(&self, py: Python, threads: Threads) -> PyResult<()> {
        Run::on(threads).detached(py, |job| self.0.build_index(job))
    }

    fn usage(&self) -> (usize, usize) {
        let usage = self.0.usage();
        (usage.scanned, usage.indexed)
    }

    #[allow(clippy::too_many_arguments, reason = "they are Python's")]
    fn answer<'py>(
        &self,
        py: Python<'py>,
        queries: Option<&Images>,
        chosen: Option<PyBuffer<u32>>,
        ks: Vec<usize>,
        weights: &str,
        detail: Option<&str>,
        threads: Threads,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Answers<'py>> {
        let queries = queries.map(Images::view);
        let request = Request {
            queries: queries.as_ref(),
            chosen: chosen.as_ref().map(values).transpose()?,
            ks: &ks,
            weights: Weights::named(weights).or_raise()?,
            detail: match detail {
                None => Detail::Nothing,
                Some("winning shares") => Detail::WinningShares,
                Some("neighbours") => Detail::Neighbours,
                Some("shares") => Detail::Shares,
                Some(other) => return Err(PyValueError::new_err(format!("no detail {other:?}"))),
            },
        };
        let run = Run { threads, progress: progress.as_ref(), file: None };
        let found = run.detached(py, |job| self.0.answer(job, request))?;
        let winners = found.winners.iter().map(|winners| bytes(py, winners));
        Ok((
            winners.collect::<PyResult<_>>()?,
            bytes(py, &found.shares)?,
            bytes(py, &found.distances)?,
            bytes(py, &found.indices)?,
        ))
    }
}
