//! Reads what stands above a table's images: titles, and the names of the columns.

use std::collections::HashSet;

use csv::ByteRecord;

use super::cell::{name, width};
use super::columns::is_label_name;
use super::{Records, TableFault, cell};
use crate::runtime::error::{Fault, Place, Result};

/// Titles, notes and the header come to no more rows than this.
pub const MAX_PREAMBLE: usize = 100;
/// A row this long that counts up is pandas' default header, not an image.
const MIN_COUNTING_HEADER: usize = 9;

#[derive(Default)]
pub struct Header {
    /// In lower case; empty if the table has no header.
    pub names: Vec<String>,
    pub width: usize,
    /// The header's row, or else the first image's.
    pub row: u64,
    /// R gives the column of row names no cell in the header. Here it has an empty name.
    pub lacks_row_names: bool,
    record: Option<ByteRecord>,
}

impl Header {
    /// Leaves `records` at the first row below the header.
    pub fn read(records: &mut Records) -> Result<Self> {
        if records.is_arff {
            return Self::read_arff(records);
        }
        let mut rows = Vec::new();
        while rows.last().is_none_or(|(_, record)| !is_numbers(record)) {
            let mut record = ByteRecord::new();
            if !records.next(&mut record)? || rows.len() > MAX_PREAMBLE {
                return Err(TableFault::NoImages.into());
            }
            rows.push((records.row, record));
        }
        // Rows above the first that spans the table are titles. None below it is left out.
        let size = |place: usize| cell::filled(&rows[place].1).count();
        let last = rows.len() - 1;
        let fullest = (0..last).rev().max_by_key(|&place| size(place));
        let top = fullest.filter(|&place| 2 * size(place) > size(last)).unwrap_or(last);
        let (row, first) = rows[top].clone();
        if !is_header(&first) {
            records.put_back(rows.drain(top..));
            return Ok(Self { width: width(&first), row, ..Self::default() });
        }
        records.put_back(rows.drain(top + 1..));
        let below = records.peek()?.map(width);
        let mut names: Vec<_> = first.iter().take(width(&first)).map(name).collect();
        // numpy's "# " before the header is a cell of its own where spaces separate them.
        if &first[0] == b"#" && below == Some(names.len() - 1) {
            names.remove(0);
        }
        let lacks_row_names = below == Some(names.len() + 1);
        if lacks_row_names {
            names.insert(0, String::new());
        }
        Ok(Self { width: names.len(), names, row, lacks_row_names, record: Some(first) })
    }

    fn read_arff(records: &mut Records) -> Result<Self> {
        let (mut names, mut record) = (Vec::new(), ByteRecord::new());
        while records.next(&mut record)? {
            let line = name(&record[0]);
            if let Some(declared) = line.strip_prefix("@attribute").map(str::trim_start) {
                let name = match declared.strip_prefix(['\'', '"']) {
                    Some(quoted) => quoted.split(['\'', '"']).next(),
                    None => declared.split([' ', '\t', '{']).next(),
                };
                names.extend(name.map(String::from));
            } else if line.starts_with('{') {
                return Err(TableFault::SparseArff.at(Place::Row(records.row)));
            } else if !line.starts_with(['@', '%']) {
                records.put_back([(records.row, record)]);
                break;
            }
        }
        Ok(Self { width: names.len(), names, row: records.row, ..Self::default() })
    }

    /// Joining files repeats the header, perhaps after a byte-order mark.
    pub fn is_repeated_by(&self, record: &ByteRecord) -> bool {
        let same =
            |header: &ByteRecord| header.iter().map(cell::text).eq(record.iter().map(cell::text));
        self.record.as_ref().is_some_and(same)
    }

    /// Whether someone named the columns, which numbers alone do not show.
    pub fn has_words(&self) -> bool {
        self.names.iter().any(|name| !name.is_empty() && cell::number(name.as_bytes()).is_none())
    }

    /// pandas and R write their index under no name, and make one up when they read that back.
    pub fn is_unnamed(&self, column: usize) -> bool {
        let Some(name) = self.names.get(column) else { return false };
        // Among names such as "y" and "z", an "x" is a measurement.
        let is_rs = name == "x" && self.names[self.width / 2].contains(char::is_numeric);
        name.is_empty() || name.starts_with("unnamed: 0") || name == "...1" || is_rs
    }
}

fn numbers(record: &ByteRecord) -> Vec<f64> {
    record.iter().filter_map(cell::number).collect()
}

fn is_numbers(record: &ByteRecord) -> bool {
    record.len() > 1 && 2 * numbers(record).len() > cell::filled(record).count()
}

fn is_header(record: &ByteRecord) -> bool {
    if !is_numbers(record) {
        // Names differ from each other, unlike a row of "NA".
        return 2 * cell::filled(record).collect::<HashSet<_>>().len()
            > cell::filled(record).count();
    }
    let numbers = numbers(record);
    let steps = numbers.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
    let is_telling = numbers.len() >= MIN_COUNTING_HEADER
        || cell::is_blank(&record[0])
        || record.iter().any(|cell| is_label_name(&name(cell)));
    // Frames that were put side by side, or lost some columns, count with a few breaks.
    is_telling && numbers[0] <= 1.0 && 4 * steps >= 3 * (numbers.len() - 1)
}
