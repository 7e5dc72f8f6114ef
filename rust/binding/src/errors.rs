//! The core's errors as Python's exceptions, with their places put into words.

use digits_knn_core::{Error, Kind, Place};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    digits_knn._core,
    Refusal,
    PyValueError,
    "A refusal of something that only the caller can name; see `side` and `number`."
);

/// `file` is what the call was reading, if anything.
pub fn raise(error: Error, file: Option<&str>) -> PyErr {
    let place = match (file, error.place) {
        (None, _) => String::new(),
        (Some(file), Place::Line(line)) => format!("{file}, line {line}: "),
        (Some(file), Place::Row(row)) => format!("{file}, row {row}: "),
        (Some(file), Place::Cell { row, column }) => {
            format!("{file}, row {row}, column {column}: ")
        }
        (Some(file), _) => format!("{file}: "),
    };
    let message = format!("{place}{error}");
    let (side, number) = match (error.kind, error.place) {
        (Kind::Io(source), _) => {
            let message = message.split(" (os error").next().unwrap_or_default();
            return std::io::Error::new(source.kind(), message).into();
        }
        (Kind::OutOfMemory(_), _) => return PyMemoryError::new_err(message),
        (_, Place::Training) => ("training", None),
        (_, Place::Queries) => ("queries", None),
        (_, Place::Query(number)) => ("queries", Some(number)),
        (_, Place::Value(number)) => ("values", Some(number)),
        _ => return PyValueError::new_err(message),
    };
    let refusal = Refusal::new_err(message);
    let labelled = Python::attach(|py| {
        refusal.value(py).setattr("side", side)?;
        refusal.value(py).setattr("number", number)
    });
    labelled.err().unwrap_or(refusal)
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for digits_knn_core::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| raise(error, None))
    }
}
