//! A column that is kept as text: labels, ids, or an end that may yet be pixels.

use std::collections::HashSet;

use csv::ByteRecord;

use super::{TableFault, cell};
use crate::formats::quote;
use crate::runtime::error::Result;
use crate::runtime::memory;

const MISSING: [&str; 10] = ["", "?", "nan", "na", "n/a", "<na>", "null", "none", "inf", "-inf"];
/// As programs spell a gap. Among words, "na", "none" and "null" may be classes.
const MISSING_WORD: [&str; 5] = ["NA", "NaN", "nan", "<NA>", "#N/A"];
/// Up to this many rows may well be one example of each class.
const MAX_UNREPEATED_LABELS: usize = 50;
/// Up to this many rows that count up may be the ten digits.
const MAX_COUNTING_LABELS: usize = 10;

pub struct Texts {
    pub column: usize,
    bytes: Vec<u8>,
    /// Where each cell starts, and where the last ends.
    bounds: Vec<usize>,
}

impl Texts {
    pub fn new(column: usize) -> Self {
        Self { column, bytes: Vec::new(), bounds: vec![0] }
    }

    pub fn push(&mut self, record: &ByteRecord) -> Result<()> {
        let cell = record[self.column].trim_ascii();
        memory::reserve(&mut self.bytes, cell.len())?;
        memory::reserve(&mut self.bounds, 1)?;
        self.bytes.extend(cell);
        self.bounds.push(self.bytes.len());
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.bounds.windows(2).map(|bounds| &self.bytes[bounds[0]..bounds[1]])
    }

    pub fn is_words(&self) -> bool {
        2 * self.cells().filter(|cell| cell::number(cell).is_none()).count() > self.len()
    }

    pub fn has_repeats(&self) -> bool {
        let mut seen = HashSet::new();
        !self.cells().all(|cell| seen.insert(cell))
    }

    /// Whether these are ids rather than labels.
    pub fn names_rows(&self) -> bool {
        self.is_numbering() || self.len() > MAX_UNREPEATED_LABELS && !self.has_repeats()
    }

    /// Whether these count up or are the names of files, as neither labels nor pixels would.
    pub fn is_numbering(&self) -> bool {
        let counts = self.len() > MAX_COUNTING_LABELS && self.steps() + 1 == self.len();
        counts || self.cells().all(is_file_name) && !self.has_repeats()
    }

    /// Whether most rows repeat an earlier one, and not as the indices of joined frames do.
    pub fn is_classes(&self) -> bool {
        let distinct = self.cells().collect::<HashSet<_>>().len();
        2 * distinct < self.len() && 2 * self.steps() < self.len()
    }

    /// How many cells are one more than the cell above.
    fn steps(&self) -> usize {
        let numbers = || self.cells().map(cell::number);
        let is_step =
            |(above, number): (Option<f64>, _)| above.is_some_and(|a| number == Some(a + 1.0));
        numbers().zip(numbers().skip(1)).filter(|&pair| is_step(pair)).count()
    }

    /// None for the index that pandas adds unasked, which has no name and counts from 0.
    pub fn ids(&self, is_unnamed: bool) -> Option<Vec<String>> {
        let counts = |(row, cell)| cell::number(cell) == Some(row as f64);
        let is_added = is_unnamed && self.cells().enumerate().all(counts);
        (!is_added).then(|| self.cells().map(|id| String::from_utf8_lossy(id).into()).collect())
    }

    /// None if all are left open, as in a table that waits for its answers.
    pub fn labels(&self, rows: &[u64]) -> Result<Option<Vec<String>>> {
        if self.cells().all(|cell| cell::text(cell).is_some_and(is_missing)) {
            return Ok(None);
        }
        let are_numbers = !self.is_words();
        // Among signs and letters, "?" may be one.
        let has_signs = self.cells().any(|cell| cell.len() == 1 && cell != b"?");
        let mut labels = memory::with_capacity(self.len())?;
        for (cell, &row) in self.cells().zip(rows) {
            let fault = match cell::text(cell) {
                None => TableFault::LabelEncoding,
                Some("") => TableFault::NoLabel,
                Some(label) if label.contains(['\n', '\r']) => TableFault::EndlessLabel,
                Some(label) if are_numbers && is_botched_number(label) => {
                    TableFault::BotchedLabel(quote(cell))
                }
                Some(label) if MISSING_WORD.contains(&label) || label == "?" && !has_signs => {
                    TableFault::MissingLabel(quote(cell))
                }
                Some(label) => {
                    labels.push(label.into());
                    continue;
                }
            };
            return Err(fault.in_cell(row, self.column));
        }
        Ok(Some(labels))
    }
}

fn is_file_name(cell: &[u8]) -> bool {
    let suffix = cell::text(cell).and_then(|name| name.rsplit_once('.'));
    suffix.is_some_and(|(_, s)| {
        (3..=4).contains(&s.len()) && s.bytes().all(|c| c.is_ascii_alphabetic())
    })
}

fn is_missing(label: &str) -> bool {
    MISSING.iter().any(|missing| label.eq_ignore_ascii_case(missing))
}

/// Whether a label is likelier a missing or mistyped number than a class of its own, such as "A".
fn is_botched_number(label: &str) -> bool {
    let is_sheet_error = label.len() > 1 && label.starts_with('#');
    cell::number(label.as_bytes()).is_none()
        && (label.contains(char::is_numeric) || is_sheet_error || is_missing(label))
}
