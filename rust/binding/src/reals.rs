//! The search among rows of real numbers, for the classes that stand in for scikit-learn's.

use digits_knn_core::{
    self as core, Number, Queries, RealMetric, RealNeighbour, Reals, TieOrder, Values, limits,
    memory, with_values,
};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::buffers::{Bytes, bytes, values};
use crate::errors::OrRaise;
use crate::run::{Run, Threads};

/// A buffer of any type that the core reads.
#[derive(FromPyObject)]
pub enum Numbers {
    F32(PyBuffer<f32>),
    F64(PyBuffer<f64>),
    U8(PyBuffer<u8>),
    I64(PyBuffer<i64>),
}

impl Numbers {
    pub fn rows(&self, width: usize) -> PyResult<Reals<'_>> {
        let values = match self {
            Self::F32(buffer) => Number::values(values(buffer)?),
            Self::F64(buffer) => Number::values(values(buffer)?),
            Self::U8(buffer) => Number::values(values(buffer)?),
            Self::I64(buffer) => Number::values(values(buffer)?),
        };
        let count = with_values!(&values, |values| values.len());
        limits::check_size(count / width.max(1), width).or_raise()?;
        require(count.is_multiple_of(width), "the values must be whole rows")?;
        Ok(Reals::new(values, width))
    }
}

/// The values, and the code of their type in Python's `struct` module.
pub fn typed_bytes<'py>(py: Python<'py>, rows: &Reals) -> PyResult<(Bytes<'py>, &'static str)> {
    let code = match rows.values() {
        Values::U8(_) => "B",
        Values::I64(_) => "q",
        Values::F32(_) => "f",
        Values::F64(_) => "d",
    };
    Ok((with_values!(rows.values(), |values| bytes(py, values))?, code))
}

#[pyclass(frozen, module = "digits_knn._core")]
pub struct RealNeighbours {
    neighbours: core::RealNeighbours,
    len: usize,
    width: usize,
}

/// Neighbours, query after query.
#[derive(Default)]
struct Found {
    distances: Vec<f64>,
    indices: Vec<i64>,
}

impl Found {
    fn reserve(&mut self, more: usize) -> core::Result<()> {
        memory::reserve(&mut self.distances, more).and(memory::reserve(&mut self.indices, more))
    }

    fn extend(&mut self, neighbours: &[RealNeighbour]) {
        self.distances.extend(neighbours.iter().map(|neighbour| neighbour.distance));
        self.indices.extend(neighbours.iter().map(|neighbour| i64::from(neighbour.row)));
    }
}

#[pymethods]
impl RealNeighbours {
    #[new]
    fn new(
        py: Python,
        rows: Numbers,
        width: usize,
        metric: &str,
        threads: Threads,
    ) -> PyResult<Self> {
        let metric = match metric {
            "euclidean" => RealMetric::Euclidean,
            "cosine" => RealMetric::Cosine,
            "manhattan" => RealMetric::Manhattan,
            _ => return Err(PyValueError::new_err(format!("no metric {metric:?}"))),
        };
        let rows = rows.rows(width)?;
        let len = rows.len();
        require(len > 0, "there must be rows")?;
        let neighbours = Run::on(threads).detached(py, |job| {
            core::RealNeighbours::new(job, &rows, metric, TieOrder::by_number(len))
        })?;
        Ok(Self { neighbours, len, width })
    }

    fn rows<'py>(&self, py: Python<'py>) -> PyResult<(Bytes<'py>, &'static str)> {
        typed_bytes(py, &self.neighbours.rows().or_raise()?)
    }

    fn is_on_levels(&self) -> bool {
        self.neighbours.is_on_levels()
    }

    fn usage(&self) -> (usize, usize) {
        let usage = self.neighbours.usage();
        (usage.scanned, usage.indexed)
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        queries: Numbers,
        k: usize,
        threads: Threads,
    ) -> PyResult<(Bytes<'py>, Bytes<'py>)> {
        let (queries, mut found) = (queries.rows(self.width)?, Found::default());
        require((1..=self.len).contains(&k), "k is out of range")?;
        Run::on(threads).detached(py, |job| {
            found.reserve(k * queries.len())?;
            self.neighbours
                .nearest(job, Queries::Rows(&queries), k, |nearest| found.extend(nearest))
        })?;
        Ok((bytes(py, &found.distances)?, bytes(py, &found.indices)?))
    }

    fn within<'py>(
        &self,
        py: Python<'py>,
        queries: Numbers,
        radii: PyBuffer<f64>,
        by_distance: bool,
        threads: Threads,
    ) -> PyResult<(Bytes<'py>, Bytes<'py>, Bytes<'py>)> {
        let (queries, radii) = (queries.rows(self.width)?, values(&radii)?);
        require(queries.len() == radii.len(), "each query must have a radius")?;
        let (mut found, mut ends) =
            (Found::default(), memory::with_capacity(radii.len()).or_raise()?);
        Run::on(threads).detached(py, |job| {
            self.neighbours.within(job, (&queries, radii), |within| {
                if !by_distance {
                    within.sort_unstable_by_key(|neighbour| neighbour.row);
                }
                found.reserve(within.len())?;
                found.extend(within);
                ends.push(found.indices.len() as i64);
                Ok(())
            })
        })?;
        Ok((bytes(py, &found.distances)?, bytes(py, &found.indices)?, bytes(py, &ends)?))
    }
}

fn require(holds: bool, message: &'static str) -> PyResult<()> {
    if holds { Ok(()) } else { Err(PyValueError::new_err(message)) }
}
