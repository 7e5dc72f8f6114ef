//! Python's buffers as slices, and slices as bytes that both numpy and `memoryview` can view.

use bytemuck::{NoUninit, cast_slice};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

pub type Bytes<'py> = Bound<'py, PyByteArray>;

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

/// Unlike `PyByteArray::new` and a list, this raises `MemoryError` where memory runs out.
pub fn bytes<'py>(py: Python<'py>, values: &[impl NoUninit]) -> PyResult<Bytes<'py>> {
    PyByteArray::new_with(py, size_of_val(values), |bytes| {
        bytes.copy_from_slice(cast_slice(values));
        Ok(())
    })
}
