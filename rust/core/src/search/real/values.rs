//! Rows of numbers, kept in the type that they came in and read as `f64`.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;

use crate::runtime::error::{Error, Fault, Place, Result};
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::runtime::simd::dispatch;

/// About 100 microseconds of checking.
const VALUES_PER_TASK: usize = 1 << 19;

/// Its text goes on from "X[3, 7] is ".
#[derive(Debug, thiserror::Error)]
#[error("{0}, but values must be finite numbers, not NaN or inf")]
struct NotFinite(f64);

impl Fault for NotFinite {}

#[derive(Clone, Debug, PartialEq)]
pub enum Values<'a> {
    U8(Cow<'a, [u8]>),
    I64(Cow<'a, [i64]>),
    F32(Cow<'a, [f32]>),
    F64(Cow<'a, [f64]>),
}

/// `with_values!(values, |slice| body)` evaluates `body` for whichever type they have.
#[macro_export]
macro_rules! with_values {
    ($values:expr, |$slice:ident| $body:expr) => {
        match $values {
            $crate::Values::U8($slice) => $body,
            $crate::Values::I64($slice) => $body,
            $crate::Values::F32($slice) => $body,
            $crate::Values::F64($slice) => $body,
        }
    };
}

/// The types that arrays of values come in.
pub trait Number: Pod + Send + Sync {
    fn widen(self) -> f64;
    fn values<'a>(values: impl Into<Cow<'a, [Self]>>) -> Values<'a>;
}

macro_rules! numbers {
    ($($type:ty => $variant:ident),*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn widen(self) -> f64 {
                self as f64
            }

            fn values<'a>(values: impl Into<Cow<'a, [Self]>>) -> Values<'a> {
                Values::$variant(values.into())
            }
        }
    )*};
}
numbers!(u8 => U8, i64 => I64, f32 => F32, f64 => F64);

#[derive(Clone, Debug, PartialEq)]
pub struct Reals<'a> {
    values: Values<'a>,
    width: usize,
}

impl<'a> Reals<'a> {
    /// The values must be whole rows.
    pub fn new(values: Values<'a>, width: usize) -> Self {
        assert!(with_values!(&values, |values| values.len()).is_multiple_of(width) && width > 0);
        Self { values, width }
    }

    pub fn values(&self) -> &Values<'a> {
        &self.values
    }

    #[allow(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        with_values!(&self.values, |values| values.len()) / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn read(&self, row: usize, into: &mut [f64]) {
        self.update(row, into, |_, value| value);
    }

    #[inline(always)]
    pub(super) fn update(&self, row: usize, into: &mut [f64], new: impl Fn(f64, f64) -> f64) {
        with_values!(&self.values, |values| {
            for (to, value) in into.iter_mut().zip(&values[row * self.width..]) {
                *to = new(*to, value.widen());
            }
        });
    }

    /// The memory of a row.
    #[inline(always)]
    pub fn stored(&self, row: usize) -> &[u8] {
        let place = row * self.width..(row + 1) * self.width;
        with_values!(&self.values, |values| bytemuck::cast_slice(&values[place]))
    }

    pub fn slice(&self, rows: Range<usize>) -> Reals<'_> {
        let place = rows.start * self.width..rows.end * self.width;
        Reals::new(with_values!(&self.values, |values| Number::values(&values[place])), self.width)
    }

    /// A copy of the rows with these numbers, which must exist.
    pub fn select(&self, rows: impl ExactSizeIterator<Item = usize>) -> Result<Reals<'static>> {
        let values = with_values!(&self.values, |values| {
            let mut chosen = memory::with_capacity(rows.len() * self.width)?;
            rows.for_each(|row| {
                chosen.extend_from_slice(&values[row * self.width..][..self.width])
            });
            Number::values(chosen)
        });
        Ok(Reals::new(values, self.width))
    }

    /// A copy with the columns in this order.
    pub fn reorder(&self, columns: &[usize]) -> Result<Reals<'static>> {
        let values = with_values!(&self.values, |values| {
            let mut moved = memory::with_capacity(values.len())?;
            values.chunks(self.width).for_each(|row| moved.extend(columns.iter().map(|&c| row[c])));
            Number::values(moved)
        });
        Ok(Reals::new(values, columns.len()))
    }

    pub fn check_finite(&self, job: &Job) -> Result<()> {
        let are_finite =
            job.map(ranges(self.len(), VALUES_PER_TASK.div_ceil(self.width)), |rows| {
                Ok(dispatch!(job.backend, |_| with_values!(self.slice(rows).values, |values| {
                    values.iter().fold(true, |all, value| all & value.widen().is_finite())
                })))
            })?;
        if are_finite.contains(&false) { Err(self.not_finite_from(0)) } else { Ok(()) }
    }

    /// The refusal of the first such value from this row on. There must be one.
    pub(super) fn not_finite_from(&self, row: usize) -> Error {
        let found = with_values!(&self.values, |values| {
            let mut values =
                values.iter().map(|value| value.widen()).enumerate().skip(row * self.width);
            values.find(|(_, value)| !value.is_finite())
        });
        let (place, value) = found.expect("there is one");
        NotFinite(value).at(Place::Value(place))
    }

    pub fn copy(&self, job: &Job) -> Result<Reals<'static>> {
        let values = with_values!(&self.values, |values| Number::values(job.copy(values)?));
        Ok(Reals::new(values, self.width))
    }
}
