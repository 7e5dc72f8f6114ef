//! Reading pictures.

use digits_knn_core::picture;
use pyo3::prelude::*;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(normalise_picture, module)?)
}

#[pyfunction]
fn normalise_picture(py: Python, grey: &[u8], width: usize) -> Option<Vec<u8>> {
    py.detach(|| picture::normalise(grey, width)).map(Vec::from)
}
