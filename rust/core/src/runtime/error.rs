//! What can go wrong: a kind and a place. Only the caller knows the place's name, so it adds that.

use std::{fmt, io};

use super::limits::{MAX_BYTES, MAX_IMAGES, MAX_PIXELS};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    pub kind: Kind,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Whatever the call was given, as a whole.
    Whole,
    Training,
    Queries,
    /// The query with this number, counted from 0.
    Query(usize),
    /// Among the values of an array, counted from 0.
    Value(usize),
    /// Lines, rows and columns count from 1, as in an editor.
    Line(u64),
    Row(u64),
    Cell {
        row: u64,
        column: usize,
    },
}

/// A refusal by a layer above the runtime, which has its own list of kinds.
pub trait Fault: fmt::Debug + fmt::Display + Send + Sync + 'static {
    fn at(self, place: Place) -> Error
    where
        Self: Sized,
    {
        Error { kind: Kind::Refused(Box::new(self)), place }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Kind {
    #[error("{0}")]
    Refused(Box<dyn Fault>),
    #[error("{0}")]
    Io(io::Error),
    #[error("not enough memory: {} MB more are needed", .0.div_ceil(1_000_000))]
    OutOfMemory(usize),
    #[error("cancelled")]
    Cancelled,
    #[error("images of {0} pixels are outside the limit of 1 to {MAX_PIXELS}")]
    TooWide(usize),
    #[error("{0} images are past the limit of {MAX_IMAGES}")]
    TooMany(usize),
    #[error("{count} images of {pixels} pixels are past the limit of {} GiB", MAX_BYTES >> 30)]
    TooLarge { count: usize, pixels: usize },
    #[error("DIGITS_KNN_SIMD is {wanted:?}, but this CPU can only run: {}", .available.join(", "))]
    NoSuchBackend { wanted: String, available: Vec<&'static str> },
}

impl Error {
    /// The same error, in a place that a caller knows better.
    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }
}

impl From<Kind> for Error {
    fn from(kind: Kind) -> Self {
        Self { kind, place: Place::Whole }
    }
}

impl<F: Fault> From<F> for Error {
    fn from(fault: F) -> Self {
        fault.at(Place::Whole)
    }
}
