//! Real rows to rows of codes, with a measure of what that lost.

use super::grid::{Grid, code_of, within_window};
use super::levels::{Levels, MAX_DEVIATION};
use super::points::{Points, sum};
use super::{RealMetric, Reals, Values};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::dispatch;
use crate::search::Rows;

/// Larger excesses are cut to this, so that neither they nor their squares have overflowed.
const MAX_EXCESS: f64 = 1e8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Norm {
    L1,
    L2,
}

impl Norm {
    /// What a difference adds to the sum that searches compare.
    #[inline(always)]
    pub fn term(self, difference: f64) -> f64 {
        if self == Self::L1 { difference.abs() } else { difference * difference }
    }

    #[inline(always)]
    pub fn length(self, sum: f64) -> f64 {
        if self == Self::L1 { sum } else { sum.sqrt() }
    }
}

pub struct Coding {
    pub grid: Grid,
    /// If the training rows are wholly on them.
    pub levels: Option<Levels>,
    /// In which codes are compared.
    pub norm: Norm,
    /// The furthest that rounding moved a training row, in steps.
    pub error: f64,
}

/// What coding did to a query.
#[derive(Default)]
pub struct Placing {
    pub is_on_levels: bool,
    /// How far rounding moved it, in steps.
    pub error: f64,
    pub outliers: Vec<Outlier>,
}

/// A value that is `excess` steps past the end of its window, which is the `code`.
pub struct Outlier {
    pub column: usize,
    pub code: u8,
    pub excess: f64,
}

/// One row's values, and their errors.
struct Scratch(Vec<f64>, Vec<f64>);

impl Coding {
    pub fn fit(
        job: &Job,
        metric: RealMetric,
        rows: &Reals,
        points: Points,
    ) -> Result<(Self, Rows)> {
        let size = (rows.len(), rows.width());
        let norm = if metric == RealMetric::Manhattan { Norm::L1 } else { Norm::L2 };
        if let Some(levels) = (metric != RealMetric::Cosine).then(|| Levels::guess(rows)).flatten()
        {
            let error = norm.length(size.1 as f64 * norm.term(2.0 * MAX_DEVIATION));
            let coding = Self { grid: levels.grid(size.1), levels: Some(levels), norm, error };
            let (codes, fits) = Rows::build_reporting(job, size, 8 * size.1, |numbers, codes| {
                let mut scratch = Scratch::new(size.1);
                Ok(dispatch!(job.backend, |_| numbers.zip(codes).all(
                    #[inline(always)]
                    |(row, codes)| coding.is_on_levels((&points, row), codes, &mut scratch, true)
                )))
            })?;
            if !fits.contains(&false) {
                return Ok((coding, codes));
            }
        }
        let coding =
            Self { grid: Grid::fit(job, &points, size.0)?, levels: None, norm, error: 0.0 };
        let (codes, errors) = Rows::build_reporting(job, size, 8 * size.1, |numbers, codes| {
            let (mut scratch, mut largest) = (Scratch::new(size.1), 0f64);
            dispatch!(job.backend, |_| {
                for (row, codes) in numbers.zip(codes) {
                    largest = largest.max(coding.round((&points, row), codes, &mut scratch)?);
                }
                Ok(largest)
            })
        })?;
        Ok((Self { error: errors.into_iter().fold(0.0, f64::max), ..coding }, codes))
    }

    /// Codes the queries that are these rows of the `points`.
    pub fn place(&self, job: &Job, points: Points, rows: &[u32]) -> Result<(Rows, Vec<Placing>)> {
        let size = (rows.len(), points.width());
        let (codes, parts) = Rows::build_reporting(job, size, 8 * size.1, |numbers, codes| {
            let mut scratch = Scratch::new(size.1);
            let mut placings = memory::with_capacity(numbers.len())?;
            dispatch!(job.backend, |_| {
                for (&row, codes) in rows[numbers].iter().zip(codes) {
                    placings.push(self.place_one((&points, row as usize), codes, &mut scratch)?);
                }
                Ok(placings)
            })
        })?;
        let mut placings = memory::with_capacity(rows.len())?;
        placings.extend(parts.into_iter().flatten());
        Ok((codes, placings))
    }

    #[inline(always)]
    fn place_one(
        &self,
        point: (&Points, usize),
        codes: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<Placing> {
        if self.is_on_levels(point, codes, scratch, false) {
            return Ok(Placing { is_on_levels: true, error: self.error, outliers: Vec::new() });
        }
        let mut placing =
            Placing { error: self.round(point, codes, scratch)?, ..Placing::default() };
        for (column, place) in self.grid.places(&scratch.0).enumerate() {
            let excess = (place - within_window(place)).abs();
            if excess > 1.0 {
                memory::reserve(&mut placing.outliers, 1)?;
                let (code, excess) = (code_of(place).1, excess.min(MAX_EXCESS));
                placing.outliers.push(Outlier { column, code, excess });
            }
        }
        Ok(placing)
    }

    /// If it is, it has its codes. See [`Levels::encode`].
    #[inline(always)]
    fn is_on_levels(
        &self,
        (points, row): (&Points, usize),
        codes: &mut [u8],
        Scratch(values, _): &mut Scratch,
        teaches: bool,
    ) -> bool {
        let Some(levels) = &self.levels else { return false };
        let are_codes = match points {
            Points::Plain(rows) => matches!(rows.values(), Values::U8(_)) && levels.are_bytes(),
            Points::Directions(..) => false,
            Points::Coded(..) => true,
        };
        if are_codes {
            codes[..values.len()].copy_from_slice(points.stored(row));
            return true;
        }
        points.read(row, values);
        levels.encode(values, codes, teaches)
    }

    /// Writes a row's codes, and returns how far rounding moved it.
    #[inline(always)]
    fn round(
        &self,
        (points, row): (&Points, usize),
        codes: &mut [u8],
        Scratch(values, errors): &mut Scratch,
    ) -> Result<f64> {
        points.read(row, values);
        self.grid.encode(values, codes, errors);
        let error = self.norm.length(sum(errors, |error| self.norm.term(error)));
        match points {
            Points::Plain(rows) | Points::Directions(rows, _) if error.is_nan() => {
                Err(rows.not_finite_from(row))
            }
            _ => Ok(error),
        }
    }
}

impl Scratch {
    fn new(width: usize) -> Self {
        Self(vec![0.0; width], vec![0.0; width])
    }
}
