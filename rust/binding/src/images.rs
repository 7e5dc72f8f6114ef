//! A set of images as Python holds it: the core's own, or a view of a Python buffer.

use digits_knn_core::{self as core, Scale, Shape};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::run::{self, Threads, raise};

enum Storage {
    Owned(core::Images<'static>),
    Lent(PyBuffer<u8>, Shape),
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
            Storage::Owned(images) => images.slice(0..images.len()),
            Storage::Lent(buffer, shape) => values(buffer)
                .and_then(|bytes| core::Images::new(*shape, bytes).map_err(raise))
                .expect("checked in `new`"),
        }
    }
}

#[pymethods]
impl Images {
    #[new]
    fn new(pixels: PyBuffer<u8>, shape: Vec<usize>) -> PyResult<Self> {
        let shape = to_shape(&shape)?;
        core::Images::new(shape, values(&pixels)?).map_err(raise)?;
        Ok(Self(Storage::Lent(pixels, shape)))
    }

    /// The images, or else the place of the first value that stands for no byte.
    #[staticmethod]
    #[pyo3(signature = (numbers, shape, *, factor, tolerance, threads))]
    fn from_numbers<'py>(
        numbers: &Bound<'py, PyAny>,
        shape: Vec<usize>,
        factor: f64,
        tolerance: f64,
        threads: Threads,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, scale) = (numbers.py(), Scale { factor, tolerance });
        let bytes = if let Ok(buffer) = PyBuffer::<f32>::get(numbers) {
            let values = values(&buffer)?;
            run::detached(py, threads, None, |job| scale.bytes(job, values, f64::from))?
        } else if let Ok(buffer) = PyBuffer::<f64>::get(numbers) {
            let values = values(&buffer)?;
            run::detached(py, threads, None, |job| scale.bytes(job, values, |x| x))?
        } else {
            let buffer = PyBuffer::<i64>::get(numbers)?;
            let values = values(&buffer)?;
            run::detached(py, threads, None, |job| scale.bytes(job, values, |x| x as f64))?
        };
        Ok(match bytes {
            Ok(bytes) => Bound::new(
                py,
                Self::from(core::Images::new(to_shape(&shape)?, bytes).map_err(raise)?),
            )?
            .into_any(),
            Err(place) => place.into_pyobject(py)?.into_any(),
        })
    }

    fn __len__(&self) -> usize {
        self.view().len()
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        match self.view().shape() {
            Shape::Picture { height, width } => vec![height, width],
            Shape::Flat(pixels) => vec![pixels],
        }
    }

    fn matches(&self, others: &Self) -> bool {
        self.view().shape().matches(others.view().shape())
    }

    fn only_bits(&self) -> bool {
        self.view().peak_up_to(2) == 1
    }

    fn select(&self, numbers: Vec<usize>) -> PyResult<Self> {
        let images = self.view();
        let bytes = images.bytes_of(numbers.into_iter());
        bytes
            .and_then(|bytes| core::Images::new(images.shape(), bytes))
            .map(Self::from)
            .map_err(raise)
    }

    fn followed_by(&self, others: &Self) -> PyResult<Self> {
        self.view().followed_by(&others.view()).map(Self::from).map_err(raise)
    }

    fn pixels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let images = self.view();
        let (size, mut spare) = (images.shape().pixels(), Vec::new());
        PyByteArray::new_with(py, images.len() * size, |bytes| {
            for (number, image) in bytes.chunks_exact_mut(size).enumerate() {
                image.copy_from_slice(images.image(number, &mut spare));
            }
            Ok(())
        })
    }
}

fn to_shape(sizes: &[usize]) -> PyResult<Shape> {
    match *sizes {
        [height, width] => Ok(Shape::Picture { height, width }),
        [pixels] => Ok(Shape::of_row(pixels)),
        _ => Err(PyValueError::new_err("a shape is (height, width) or (pixels,)")),
    }
}

pub fn values<T: Element>(buffer: &PyBuffer<T>) -> PyResult<&[T]> {
    if buffer.item_count() == 0 {
        return Ok(&[]);
    }
    if !buffer.is_c_contiguous() {
        return Err(PyValueError::new_err("the buffer must be in C order"));
    }
    // SAFETY: `PyBuffer` has checked the type and alignment, and keeps this contiguous memory
    // allocated and unmoved while it lives. As with numpy's own routines, callers must not write
    // to an array during a call that reads it.
    Ok(unsafe { std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.item_count()) })
}
