//! Rows as the points that a metric sees, and their true distances.
//!
//! Sums are in `f64` and in a fixed order, so every back end gives the same bits.

use super::levels::Levels;
use super::{RealMetric, Reals};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::runtime::simd::dispatch;
use crate::search::Rows;

/// Sums that are kept apart, so that they can be added in parallel.
const SUMS: usize = 16;
/// About 200 microseconds of squaring.
const VALUES_PER_TASK: usize = 1 << 19;
/// A sum of squares in this range has neither overflowed nor lost anything to underflow.
const SAFE_SQUARES: std::ops::Range<f64> = 1e-280..f64::INFINITY;
/// 2⁶⁰⁰: times this or over it, the squares of any other values are safe.
const BOOST: f64 = f64::from_bits((1023 + 600) << 52);

/// Two factors that bring a row to unit length, where one alone might overflow. Zero stays zero.
pub type Unit = [f64; 2];

#[derive(Clone, Copy)]
pub enum Points<'a> {
    Plain(&'a Reals<'a>),
    /// For the cosine, each row at unit length.
    Directions(&'a Reals<'a>, &'a [Unit]),
    Coded(&'a Rows, &'a Levels),
}

impl<'a> Points<'a> {
    /// `units` are those of [`units`].
    pub fn new(rows: &'a Reals, units: &'a [Unit]) -> Self {
        if units.is_empty() { Self::Plain(rows) } else { Self::Directions(rows, units) }
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        match self {
            Self::Plain(rows) | Self::Directions(rows, _) => rows.width(),
            Self::Coded(codes, _) => codes.width(),
        }
    }

    /// The memory of a row.
    #[inline(always)]
    pub fn stored(&self, row: usize) -> &[u8] {
        match self {
            Self::Plain(rows) | Self::Directions(rows, _) => rows.stored(row),
            Self::Coded(codes, _) => codes.bytes(row),
        }
    }

    #[inline(always)]
    pub fn read(&self, row: usize, into: &mut [f64]) {
        self.update(row, into, |_, value| value);
    }

    /// Gives each of the `places` what `new` makes of it and the point's coordinate.
    #[inline(always)]
    fn update(&self, row: usize, places: &mut [f64], new: impl Fn(f64, f64) -> f64) {
        match self {
            Self::Plain(rows) => rows.update(row, places, new),
            Self::Directions(rows, units) => {
                let [boost, inverse] = units[row];
                rows.update(row, places, |old, value| new(old, value * boost * inverse));
            }
            Self::Coded(codes, levels) => {
                for (place, &code) in places.iter_mut().zip(codes.bytes(row)) {
                    *place = new(*place, levels.value(code));
                }
            }
        }
    }

    #[inline(always)]
    fn is_zero(&self, row: usize) -> bool {
        matches!(self, Self::Directions(_, units) if units[row][1] == 0.0)
    }
}

/// Each row's [`Unit`] if the metric wants them, and else none.
pub fn units(job: &Job, metric: RealMetric, rows: &Reals) -> Result<Vec<Unit>> {
    let mut units = memory::zeroed(if metric == RealMetric::Cosine { rows.len() } else { 0 })?;
    let each = VALUES_PER_TASK.div_ceil(rows.width());
    job.map(ranges(units.len(), each).zip(units.chunks_mut(each)), |(numbers, units)| {
        let mut values = vec![0.0; rows.width()];
        dispatch!(job.backend, |_| for (row, unit) in numbers.zip(units) {
            rows.read(row, &mut values);
            let (boost, length) = boosted_length(&values);
            *unit = [boost, if length == 0.0 { 0.0 } else { length.recip() }];
        });
        Ok(())
    })?;
    Ok(units)
}

/// `gaps` is room for a row.
#[inline(always)]
pub fn distance(
    metric: RealMetric,
    (a, i): (&Points, usize),
    (b, j): (&Points, usize),
    gaps: &mut [f64],
) -> f64 {
    // As in scikit-learn, a row without a direction is at right angles to all.
    if a.is_zero(i) || b.is_zero(j) {
        return 1.0;
    }
    a.read(i, gaps);
    b.update(j, gaps, |gap, value| gap - value);
    from_gaps(metric, gaps)
}

/// The distance of points whose coordinates are this far apart.
#[inline(always)]
pub fn from_gaps(metric: RealMetric, gaps: &[f64]) -> f64 {
    match metric {
        RealMetric::Manhattan => sum(gaps, f64::abs),
        // Unlike 1 - a·b, this keeps its precision for the nearest rows.
        RealMetric::Cosine => (sum(gaps, |gap| gap * gap) / 2.0).min(2.0),
        RealMetric::Euclidean => length(gaps),
    }
}

/// The Euclidean length, however large or small the values are.
#[inline(always)]
pub fn length(values: &[f64]) -> f64 {
    match boosted_length(values) {
        (1.0, length) => length,
        (boost, length) => length / boost,
    }
}

/// A power of two, and the Euclidean length of the values times it.
#[inline(always)]
fn boosted_length(values: &[f64]) -> (f64, f64) {
    let squares = sum(values, |value| value * value);
    if SAFE_SQUARES.contains(&squares) {
        return (1.0, squares.sqrt());
    }
    let boost = if squares < 1.0 { BOOST } else { BOOST.recip() };
    (boost, sum(values, |value| (value * boost).powi(2)).sqrt())
}

#[inline(always)]
pub fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (whole, rest) = values.as_chunks::<SUMS>();
    let rest: f64 = rest.iter().fold(0.0, |sum, &value| sum + term(value));
    if whole.is_empty() {
        return rest;
    }
    let mut sums = [0.0; SUMS];
    for values in whole {
        (0..SUMS).for_each(|lane| sums[lane] += term(values[lane]));
    }
    // Kept in memory, or the compiler shuffles the lanes in the loop above.
    std::hint::black_box(&sums).iter().sum::<f64>() + rest
}
