//! A fitted model and its answers.

use bytemuck::{NoUninit, cast_slice};
use digits_knn_core::{self as core, Request, Settings, Strategy, Weights};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::images::{Images, values};
use crate::run::{self, Threads, raise};

#[pyclass(frozen, module = "digits_knn._core")]
pub struct Model(core::Model);

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (strategy, images, classes, *, threshold, seed, threads))]
    fn new(
        py: Python,
        strategy: &str,
        images: &Images,
        classes: PyBuffer<u32>,
        threshold: u8,
        seed: u64,
        threads: Threads,
    ) -> PyResult<Self> {
        let strategy = Strategy::named(strategy).map_err(raise)?;
        let (settings, classes) = (Settings { threshold, seed }, values(&classes)?);
        run::detached(py, threads, None, |job| {
            core::Model::fit(job, strategy, settings, &images.view(), classes).map(Self)
        })
    }

    fn training_images(&self, py: Python) -> PyResult<Images> {
        run::detached(py, None, None, |_| self.0.training_images().map(Images::from))
    }

    #[pyo3(signature = (queries, ks, *, weights, threads, left_out=None, shares=false, neighbours=false, progress=None))]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn answer(
        &self,
        py: Python,
        queries: &Images,
        ks: Vec<usize>,
        weights: &str,
        threads: Threads,
        left_out: Option<Vec<u32>>,
        shares: bool,
        neighbours: bool,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Answers> {
        let request = Request {
            ks: &ks,
            weights: match weights {
                "uniform" => Weights::Uniform,
                "distance" => Weights::Distance,
                _ => {
                    return Err(PyValueError::new_err(format!(
                        "weights must be \"uniform\" or \"distance\", not {weights:?}"
                    )));
                }
            },
            left_out: left_out.as_deref(),
            wants_shares: shares,
            wants_neighbours: neighbours,
        };
        run::detached(py, threads, progress.as_ref(), |job| {
            self.0.answer(job, &queries.view(), request).map(Answers)
        })
    }
}

/// Its parts come as bytes, which both numpy and `memoryview` can view.
#[pyclass(frozen, module = "digits_knn._core")]
pub struct Answers(core::Answers);

#[pymethods]
impl Answers {
    fn winners<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyByteArray>>> {
        self.0.winners.iter().map(|winners| bytes(py, winners)).collect()
    }

    fn shares<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        bytes(py, &self.0.shares)
    }

    fn winning_shares(&self) -> Vec<f64> {
        self.0.winning_shares.clone()
    }

    fn distances<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        bytes(py, &self.0.distances)
    }

    fn indices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        bytes(py, &self.0.indices)
    }
}

/// Unlike `PyByteArray::new`, this raises `MemoryError` where memory runs out.
pub fn bytes<'py>(py: Python<'py>, values: &[impl NoUninit]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(values), |bytes| {
        bytes.copy_from_slice(cast_slice(values));
        Ok(())
    })
}
