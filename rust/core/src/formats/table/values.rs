//! The pixels' cells as numbers, and the one step from those to images.

use csv::ByteRecord;

use super::{End, TableFault, Texts, cell};
use crate::images::scale::MIN_TELLING_PIXELS;
use crate::images::{Images, Shape};
use crate::runtime::error::{Place, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::{Number, Reals};

pub struct Values {
    /// Where each of an image's values stands in the table.
    columns: Vec<usize>,
    numbers: Numbers,
}

/// Bytes for as long as every number is one, which takes an eighth of the memory.
enum Numbers {
    Bytes(Vec<u8>),
    Reals(Vec<f64>),
}

impl Values {
    pub fn new(columns: Vec<usize>) -> Self {
        Self { columns, numbers: Numbers::Bytes(Vec::new()) }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn get(&self, image: usize, pixel: usize) -> f32 {
        let place = image * self.width() + pixel;
        match &self.numbers {
            Numbers::Bytes(bytes) => bytes[place].into(),
            Numbers::Reals(reals) => reals[place] as f32,
        }
    }

    pub fn push(&mut self, record: &ByteRecord, row: u64) -> Result<()> {
        self.numbers.reserve(self.columns.len())?;
        let mut latest = None;
        for &column in &self.columns {
            self.numbers.push(&record[column], row, column, &mut latest)?;
        }
        Ok(())
    }

    /// Gives each image one more value, at its start or its end.
    pub fn add_column(&mut self, end: End, texts: &Texts, rows: &[u64]) -> Result<()> {
        // The new values are appended, so that they are read as the others were, and then moved.
        self.numbers.reserve(rows.len())?;
        for (cell, &row) in texts.cells().zip(rows) {
            self.numbers.push(cell, row, texts.column, &mut None)?;
        }
        let width = self.width();
        self.columns.insert(if end == End::First { 0 } else { width }, texts.column);
        match &mut self.numbers {
            Numbers::Bytes(bytes) => deal_out(bytes, width, end),
            Numbers::Reals(reals) => deal_out(reals, width, end),
        }
    }

    pub fn into_images(self, job: &Job, rows: &[u64]) -> Result<Images<'static>> {
        let (width, shape) = (self.width(), Shape::from_sizes(&[self.width()]));
        let reals = match self.numbers {
            Numbers::Bytes(bytes) => return Images::from_bytes(shape, bytes),
            Numbers::Reals(reals) => reals,
        };
        let error = match Images::from_decimals(job, shape, &reals) {
            Ok(images) => return Ok(images),
            Err(error) => error,
        };
        let Place::Value(place) = error.place else { return Err(error) };
        if has_one_stray_row(&reals, width) {
            let fault = TableFault::Stray(reals[place]);
            return Err(fault.in_cell(rows[place / width], self.columns[place % width]));
        }
        Ok(Images::of_finite(shape, Reals::new(f64::values(reals), width)))
    }
}

/// Among images of bytes, one row of other numbers is a slip or a total, and not another scale.
fn has_one_stray_row(values: &[f64], width: usize) -> bool {
    let are_bytes = |row: &[f64]| row.iter().all(|&value| f64::from(value as u8) == value);
    let strays = values.chunks(width).filter(|row| !are_bytes(row)).take(2).count();
    strays == 1 && width >= MIN_TELLING_PIXELS && values.len() > width
}

impl Numbers {
    fn reserve(&mut self, more: usize) -> Result<()> {
        match self {
            Self::Bytes(bytes) => memory::reserve(bytes, more),
            Self::Reals(reals) => memory::reserve(reals, more),
        }
    }

    /// `latest` is the last cell that had to be parsed: paper repeats one long spelling of 0.
    #[inline(always)]
    fn push<'a>(
        &mut self,
        cell: &'a [u8],
        row: u64,
        column: usize,
        latest: &mut Option<(&'a [u8], f64)>,
    ) -> Result<()> {
        match (cell::byte(cell), &mut *self) {
            (Some(byte), Self::Bytes(bytes)) => bytes.push(byte),
            (Some(byte), Self::Reals(reals)) => reals.push(byte.into()),
            (None, _) => {
                let refuse = || TableFault::NoNumber(cell::describe(cell)).in_cell(row, column);
                let number = match *latest {
                    Some((same, number)) if same == cell => number,
                    _ => cell::number(cell).ok_or_else(refuse)?,
                };
                *latest = Some((cell, number));
                self.push_number(number)?;
            }
        }
        Ok(())
    }

    fn push_number(&mut self, number: f64) -> Result<()> {
        match self {
            Self::Reals(reals) => reals.push(number),
            Self::Bytes(bytes) if f64::from(number as u8) == number => bytes.push(number as u8),
            Self::Bytes(bytes) => {
                let mut reals = memory::with_capacity(bytes.capacity())?;
                reals.extend(bytes.iter().map(|&byte| f64::from(byte)).chain([number]));
                *self = Self::Reals(reals);
            }
        }
        Ok(())
    }
}

/// Rows of `width` values are followed by one more value for each; moves those into their rows.
fn deal_out<T: Copy>(values: &mut [T], width: usize, end: End) -> Result<()> {
    let count = values.len() / (width + 1);
    let added = memory::collect(values[count * width..].iter().copied())?;
    let (shift, place) = if end == End::First { (1, 0) } else { (0, width) };
    for (row, value) in added.into_iter().enumerate().rev() {
        let start = row * (width + 1);
        values.copy_within(row * width..(row + 1) * width, start + shift);
        values[start + place] = value;
    }
    Ok(())
}
