//! The readers and writers of files.

use std::path::{Path, PathBuf};

use digits_knn_core::formats::{self, Contents, Single, Source, idx, table, text};
use digits_knn_core::{Job, Result};
use pyo3::prelude::*;

use crate::buffers::{Bytes, bytes};
use crate::errors::raise;
use crate::images::Images;
use crate::run::Run;

const STANDARD_INPUT: &str = "standard input";

#[derive(IntoPyObject)]
pub enum Labels {
    Digits(Vec<u8>),
    Cells(Vec<String>),
}

type Set = (Images, Option<Labels>);
type Ids = Option<Vec<String>>;

fn read<T: Send>(
    py: Python,
    path: &Path,
    reader: impl FnOnce(Source) -> Result<T> + Send,
) -> PyResult<T> {
    let name = path.display().to_string();
    let run = Run { file: Some(&name), ..Run::default() };
    run.detached(py, |job| reader(Source::open(job, path)?))
}

fn write<'py>(
    py: Python<'py>,
    writer: impl FnOnce(&Job) -> Result<Vec<u8>> + Send,
) -> PyResult<Bytes<'py>> {
    bytes(py, &Run::default().detached(py, writer)?)
}

/// Returns the name of the format, each set of images in the file with its labels, and a table's ids.
#[pyfunction]
pub fn read_file(
    py: Python,
    path: PathBuf,
    pixels: Option<usize>,
    label_column: Option<&str>,
) -> PyResult<(&'static str, Vec<Set>, Ids)> {
    let hints = table::Hints { pixels, label: label_column.map(Into::into) };
    Ok(match read(py, &path, |source| formats::read(source, hints))? {
        Contents::Idx(images) => ("idx", vec![(images.into(), None)], None),
        Contents::Bitmap(image) => ("bitmap", vec![(image.into(), None)], None),
        Contents::Text(sets) => ("text", sets.into_iter().map(from_samples).collect(), None),
        Contents::Table(table::Table { images, labels, ids }) => {
            ("table", vec![(images.into(), labels.map(Labels::Cells))], ids)
        }
    })
}

/// Returns the labels for so many `images`, and the ids that stand before them.
#[pyfunction]
pub fn read_label_list(py: Python, path: PathBuf, images: usize) -> PyResult<(Vec<String>, Ids)> {
    let list = read(py, &path, |source| table::read_list(source, images))?;
    Ok((list.labels, list.ids))
}

#[pyfunction]
pub fn single_image(py: Python, path: PathBuf) -> PyResult<Option<&'static str>> {
    Ok(read(py, &path, formats::single_image)?.map(|single| match single {
        Single::Picture => "picture",
        Single::Bitmap => "bitmap",
    }))
}

fn from_samples(samples: text::Samples) -> Set {
    (samples.images.into(), Some(Labels::Digits(samples.labels)))
}

/// Reads a training and a test set from the files, as if joined; "-" is standard input.
#[pyfunction]
pub fn read_text(py: Python, paths: Vec<PathBuf>) -> PyResult<Vec<Set>> {
    let (mut reader, mut latest) = (text::Reader::default(), String::new());
    for path in &paths {
        if path.as_os_str() == "-" {
            latest = STANDARD_INPUT.into();
            let run = Run { file: Some(STANDARD_INPUT), ..Run::default() };
            run.detached(py, |job| reader.read(Source::new(job, std::io::stdin(), None)?))?;
        } else {
            latest = path.display().to_string();
            read(py, path, |source| reader.read(source))?;
        }
    }
    let sets = reader.finish(2).map_err(|error| raise(error, Some(&latest)))?;
    Ok(sets.into_iter().map(from_samples).collect())
}

#[pyfunction]
pub fn read_idx_images(py: Python, path: PathBuf) -> PyResult<Images> {
    read(py, &path, idx::read_images).map(Images::from)
}

#[pyfunction]
pub fn read_idx_labels(py: Python<'_>, path: PathBuf) -> PyResult<Bytes<'_>> {
    bytes(py, &read(py, &path, idx::read_labels)?)
}

#[pyfunction]
pub fn write_text<'py>(
    py: Python<'py>,
    images: &Images,
    labels: &[u8],
    threshold: u8,
) -> PyResult<Bytes<'py>> {
    write(py, |_| text::write(&images.view(), labels, threshold))
}

#[pyfunction]
pub fn write_table<'py>(
    py: Python<'py>,
    images: &Images,
    labels: Option<Vec<String>>,
    delimiter: char,
) -> PyResult<Bytes<'py>> {
    write(py, |job| table::write(job, &images.view(), labels.as_deref(), delimiter as u8))
}

#[pyfunction]
pub fn write_idx_images<'py>(py: Python<'py>, images: &Images) -> PyResult<Bytes<'py>> {
    write(py, |_| idx::write_images(&images.view()))
}

#[pyfunction]
pub fn write_idx_labels(labels: Vec<i32>) -> Vec<u8> {
    idx::write_labels(&labels)
}
