//! A column that is kept as text: labels, ids, or an end that may yet be pixels.

use std::collections::HashSet;

use csv::ByteRecord;

use super::{TableFault, cell};
use crate::formats::quote;
use crate::runtime::error::Result;
use crate::runtime::memory;

const MISSING: [&str; 10] = ["", "?", "nan", "na", "n/a", "<na>", "null", "none", "inf", "-inf"];
/// Up to this many rows may well be one example of each class.
const MAX_UNREPEATED_LABELS: usize = 50;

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
        self.len() > MAX_UNREPEATED_LABELS && !self.has_repeats()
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
        let mut labels = memory::with_capacity(self.len())?;
        for (cell, &row) in self.cells().zip(rows) {
            let fault = match cell::text(cell) {
                None => TableFault::LabelEncoding,
                Some("") => TableFault::NoLabel,
                Some(label) if label.contains(['\n', '\r']) => TableFault::EndlessLabel,
                Some(label) if are_numbers && is_botched_number(label) => {
                    TableFault::BotchedLabel(quote(cell))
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

fn is_missing(label: &str) -> bool {
    MISSING.iter().any(|missing| label.eq_ignore_ascii_case(missing))
}

/// Whether a label is likelier a missing or mistyped number than a class of its own, such as "A".
fn is_botched_number(label: &str) -> bool {
    let is_sheet_error = label.len() > 1 && label.starts_with('#');
    cell::number(label.as_bytes()).is_none()
        && (label.contains(char::is_numeric) || is_sheet_error || is_missing(label))
}
