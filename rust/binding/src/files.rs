//! The readers and writers of files.

use std::path::PathBuf;

use digits_knn_core::formats::{self, Contents, Source, idx, table, text};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::images::Images;
use crate::model::bytes;
use crate::run;

type Bytes<'py> = PyResult<Bound<'py, PyByteArray>>;

#[derive(IntoPyObject)]
pub enum Labels {
    Digits(Vec<u8>),
    Cells(Vec<String>),
}

/// Returns the name of the format, and each set of images in the file with its labels.
#[pyfunction]
pub fn read_file(
    py: Python,
    path: PathBuf,
    pixels: Option<usize>,
) -> PyResult<(&'static str, Vec<Set>)> {
    let read = |job: &digits_knn_core::Job| formats::read(Source::open(job, &path)?, pixels);
    Ok(match run::detached(py, None, None, read)? {
        Contents::Idx(images) => ("idx", vec![(images.into(), None)]),
        Contents::Text(sets) => ("text", sets.into_iter().map(from_samples).collect()),
        Contents::Table(table) => {
            ("table", vec![(table.images.into(), table.labels.map(Labels::Cells))])
        }
    })
}

type Set = (Images, Option<Labels>);

fn from_samples(samples: text::Samples) -> Set {
    (samples.images.into(), Some(Labels::Digits(samples.labels)))
}

/// Reads a training and a test set from the files, as if joined; "-" is standard input.
#[pyfunction]
pub fn read_text(py: Python, paths: Vec<PathBuf>) -> PyResult<Vec<Set>> {
    let sets = run::detached(py, None, None, |job| {
        let open = |path: &PathBuf| match path.as_os_str() == "-" {
            true => Source::new(job, "standard input".into(), std::io::stdin(), None),
            false => Source::open(job, path),
        };
        text::read(paths.iter().map(open), 2)
    })?;
    Ok(sets.into_iter().map(from_samples).collect())
}

#[pyfunction]
pub fn read_idx_images(py: Python, path: PathBuf) -> PyResult<Images> {
    run::detached(py, None, None, |job| {
        idx::read_images(Source::open(job, &path)?).map(Images::from)
    })
}

#[pyfunction]
pub fn read_idx_labels(py: Python, path: PathBuf) -> PyResult<Vec<i32>> {
    run::detached(py, None, None, |job| idx::read_labels(Source::open(job, &path)?))
}

#[pyfunction]
pub fn write_text<'py>(
    py: Python<'py>,
    images: &Images,
    labels: &[u8],
    threshold: u8,
) -> Bytes<'py> {
    bytes(py, &run::detached(py, None, None, |_| text::write(&images.view(), labels, threshold))?)
}

#[pyfunction]
pub fn write_table<'py>(
    py: Python<'py>,
    images: &Images,
    labels: Option<Vec<String>>,
    delimiter: char,
) -> Bytes<'py> {
    let write = |job: &digits_knn_core::Job| {
        table::write(job, &images.view(), labels.as_deref(), delimiter as u8)
    };
    bytes(py, &run::detached(py, None, None, write)?)
}

#[pyfunction]
pub fn write_idx_images<'py>(py: Python<'py>, images: &Images) -> Bytes<'py> {
    bytes(py, &run::detached(py, None, None, |_| idx::write_images(&images.view()))?)
}

#[pyfunction]
pub fn write_idx_labels(labels: Vec<i32>) -> Vec<u8> {
    idx::write_labels(&labels)
}
