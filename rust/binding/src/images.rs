//! A set of images as Python holds it: the core's own, or a view of a Python buffer.

use digits_knn_core::{self as core, Scale, Shape, with_values};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::buffers::{Bytes, values};
use crate::errors::OrRaise;
use crate::reals::{Numbers, typed_bytes};
use crate::run::{Run, Threads};

const SCALES: [(&str, Scale); 6] = [
    ("bytes", Scale::Bytes),
    ("bits", Scale::Bits),
    ("/255", Scale::Over255),
    ("/256", Scale::Over256),
    ("ink", Scale::Ink),
    ("real", Scale::Real),
];

enum Storage {
    Owned(core::Images<'static>),
    Lent(PyBuffer<u8>, Shape, Scale),
    LentReals(Numbers, Shape),
}

#[pyclass(frozen, module = "digits_knn._core")]
pub struct Images(Storage);

impl From<core::Images<'static>> for Images {
    fn from(images: core::Images<'static>) -> Self {
        Self(Storage::Owned(images))
    }
}

impl Images {
    pub fn view(&self) -> core::Images<'_> {
        match &self.0 {
            Storage::Owned(images) => images.borrowed(),
            Storage::Lent(buffer, shape, scale) => values(buffer)
                .and_then(|bytes| core::Images::new(*shape, *scale, bytes).or_raise())
                .expect("checked in `new`"),
            Storage::LentReals(numbers, shape) => core::Images::of_finite(
                *shape,
                numbers.rows(shape.pixels()).expect("checked in `from_reals`"),
            ),
        }
    }
}

#[pymethods]
impl Images {
    #[new]
    #[pyo3(signature = (pixels, shape, scale=None))]
    fn new(pixels: PyBuffer<u8>, shape: Vec<usize>, scale: Option<&str>) -> PyResult<Self> {
        let (shape, bytes) = (Shape::from_sizes(&shape), values(&pixels)?);
        let images = match scale {
            Some(name) => core::Images::new(shape, scale_named(name)?, bytes),
            None => core::Images::from_bytes(shape, bytes),
        };
        let scale = images.or_raise()?.scale();
        Ok(Self(Storage::Lent(pixels, shape, scale)))
    }

    #[staticmethod]
    #[pyo3(signature = (numbers, shape, *, tolerance, likeliest, threads))]
    fn from_numbers(
        py: Python,
        numbers: Numbers,
        shape: Vec<usize>,
        tolerance: f64,
        likeliest: &str,
        threads: Threads,
    ) -> PyResult<Self> {
        let (mut scales, likeliest) = (Scale::OF_NUMBERS, scale_named(likeliest)?);
        scales.sort_by_key(|&scale| scale != likeliest);
        let shape = Shape::from_sizes(&shape);
        let rows = numbers.rows(shape.pixels())?;
        Run::on(threads).detached(py, |job| {
            with_values!(rows.values(), |values| core::Images::from_numbers(
                job, shape, values, tolerance, &scales
            ))
            .map(Self::from)
        })
    }

    #[staticmethod]
    fn from_reals(
        py: Python,
        numbers: Numbers,
        shape: Vec<usize>,
        threads: Threads,
    ) -> PyResult<Self> {
        let shape = Shape::from_sizes(&shape);
        let rows = numbers.rows(shape.pixels())?;
        Run::on(threads)
            .detached(py, |job| core::Images::from_reals(job, shape, rows).map(drop))?;
        Ok(Self(Storage::LentReals(numbers, shape)))
    }

    fn __len__(&self) -> usize {
        self.view().len()
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        self.view().shape().sizes()
    }

    #[getter]
    fn scale(&self) -> &'static str {
        let scale = self.view().scale();
        SCALES.iter().find(|entry| entry.1 == scale).expect("every scale has a name").0
    }

    fn matches(&self, others: &Self) -> bool {
        self.view().shape().matches(others.view().shape())
    }

    fn is_blank(&self) -> bool {
        self.view().peak_up_to(1) == 0
    }

    fn select(&self, numbers: PyBuffer<u32>) -> PyResult<Self> {
        let numbers = values(&numbers)?.iter().map(|&number| number as usize);
        self.view().select(numbers).map(Self::from).or_raise()
    }

    fn followed_by(&self, others: &Self) -> PyResult<Self> {
        self.view().followed_by(&others.view()).map(Self::from).or_raise()
    }

    fn transposed(&self) -> PyResult<Self> {
        self.view().transposed().map(Self::from).or_raise()
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        to_bytes(py, &self.view())
    }

    fn to_values<'py>(&self, py: Python<'py>) -> PyResult<(Bytes<'py>, &'static str)> {
        to_values(py, &self.view())
    }
}

pub fn to_values<'py>(
    py: Python<'py>,
    images: &core::Images,
) -> PyResult<(Bytes<'py>, &'static str)> {
    images.reals().map_or_else(|| Ok((to_bytes(py, images)?, "B")), |rows| typed_bytes(py, rows))
}

fn to_bytes<'py>(py: Python<'py>, images: &core::Images) -> PyResult<Bytes<'py>> {
    let (size, mut scratch) = (images.shape().pixels(), Vec::new());
    PyByteArray::new_with(py, images.len() * size, |bytes| {
        for (number, image) in bytes.chunks_exact_mut(size).enumerate() {
            image.copy_from_slice(images.bytes(number, &mut scratch));
        }
        Ok(())
    })
}

fn scale_named(name: &str) -> PyResult<Scale> {
    let entry = SCALES.iter().find(|entry| entry.0 == name);
    entry.map(|entry| entry.1).ok_or_else(|| PyValueError::new_err(format!("no scale {name:?}")))
}
