//! Reading pictures.

use digits_knn_core::picture::{self, ItemisedStep, Judges, Mark, Number, Rect, Term};
use pyo3::prelude::*;

use crate::model::Model;
use crate::run::{Run, Threads};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Sheet>()?;
    module.add_function(wrap_pyfunction!(find_sheet, module)?)?;
    module.add_function(wrap_pyfunction!(is_on_black, module)?)?;
    module.add_function(wrap_pyfunction!(itemised_steps, module)?)?;
    module.add_function(wrap_pyfunction!(read_sheets, module)?)
}

#[pyclass(frozen, module = "digits_knn._core")]
struct Sheet(picture::Sheet);

#[pymethods]
impl Sheet {
    #[getter]
    fn candidates(&self) -> usize {
        self.0.candidates()
    }

    #[getter]
    fn whole(&self) -> &[u8] {
        &self.0.whole
    }
}

#[pyfunction]
fn find_sheet(py: Python, grey: &[u8], width: usize, threads: Threads) -> PyResult<Option<Sheet>> {
    Ok(Run::on(threads).detached(py, |job| picture::Sheet::find(job, grey, width))?.map(Sheet))
}

#[pyfunction]
fn is_on_black(image: &[u8]) -> bool {
    image.try_into().is_ok_and(picture::is_on_black)
}

/// The image, the nearest rows with their distances, and the chance of each digit.
type PyJudged = (Vec<u8>, Vec<(usize, f64)>, [f32; 10]);
type PyMark = (char, [usize; 4], Option<PyJudged>);
/// The line, the confidence and the marks.
type PyNumber = (usize, f32, Vec<PyMark>);

#[pyfunction]
fn read_sheets(
    py: Python,
    sheets: Vec<Py<Sheet>>,
    digits: &Model,
    others: &Model,
    threads: Threads,
) -> PyResult<Vec<Vec<PyNumber>>> {
    let sheets = Vec::from_iter(sheets.iter().map(|sheet| &sheet.get().0));
    let judges = Judges { digits: &digits.0, others: &others.0 };
    let read = Run::on(threads).detached(py, |job| picture::Sheet::read(job, &sheets, judges))?;
    Ok(read.into_iter().map(|numbers| numbers.into_iter().map(number).collect()).collect())
}

/// The first part, the part after the last, the digit if it is one, and the terms of the cost.
type PyStep = (usize, usize, Option<usize>, Vec<Term>);

#[pyfunction]
fn itemised_steps(
    py: Python,
    sheet: &Sheet,
    digits: &Model,
    others: &Model,
) -> PyResult<Vec<PyStep>> {
    let judges = Judges { digits: &digits.0, others: &others.0 };
    let steps = Run::on(None).detached(py, |job| picture::itemised_steps(job, &sheet.0, judges))?;
    let plain = |ItemisedStep { parts, digit, terms }| (parts.start, parts.end, digit, terms);
    Ok(steps.into_iter().map(plain).collect())
}

fn number(Number { line, confidence, marks }: Number) -> PyNumber {
    (line, confidence, marks.into_iter().map(mark).collect())
}

fn mark(Mark { glyph, bounds, judged, .. }: Mark) -> PyMark {
    let Rect { left, top, right, bottom } = bounds;
    let judged = judged.map(|judged| (judged.image.to_vec(), judged.nearest, judged.chances));
    (glyph.character(), [left, top, right, bottom], judged)
}
