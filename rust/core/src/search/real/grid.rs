//! Rounding any real numbers to bytes: each column has its own offset, and all share one step.
//!
//! The 256 codes of a column are its *window*. A poor grid only lets more rows through.

use std::ops::RangeInclusive;

use super::points::Points;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::round::nearest_wide;

/// Rows enough to place the windows, and of them, enough for a rough median.
const SAMPLE: usize = 512;
const MEDIAN_SAMPLE: usize = 31;
/// One row in this many may have a value outside its window. Windows that held every outlier would
/// leave few codes for the rest: standardised MNIST reaches 245.
const OUTLIER_RARITY: usize = 24;

pub struct Grid {
    pub offsets: Vec<f64>,
    pub step: f64,
}

impl Grid {
    /// Neither these nor their inverses overflow in a window.
    pub const STEPS: RangeInclusive<f64> = 1e-300..=1e300;

    pub fn fit(job: &Job, points: &Points, count: usize) -> Result<Self> {
        let (width, size) = (points.width(), SAMPLE.min(count));
        let medians = medians(points, count)?;
        // For each column, how far below and above its median it reaches; for each row, how far.
        let (mut spans, mut reaches) = (vec![(0f64, 0f64); width], Vec::new());
        let mut row = vec![0.0; width];
        for number in (0..size).map(|i| i * count / size) {
            job.check()?;
            points.read(number, &mut row);
            let mut reach = 0;
            for ((value, median), (below, above)) in row.iter().zip(&medians).zip(&mut spans) {
                (*below, *above) = (below.max(median - value), above.max(value - median));
                // The bits of floats that are not negative are in the same order as they are.
                reach = (value - median).abs().to_bits().max(reach);
            }
            reaches.extend((reach > 0).then_some(reach));
        }
        reaches.sort_unstable_by(|a, b| b.cmp(a));
        let reach = reaches.get(reaches.len() / OUTLIER_RARITY).map_or(1.0, |&r| f64::from_bits(r));
        spans.iter_mut().for_each(|span| *span = (span.0.min(reach), span.1.min(reach)));
        let widest =
            spans.iter().fold(0.0, |widest, (below, above)| f64::max(widest, below + above));
        let step = (widest / 254.0).clamp(*Self::STEPS.start(), *Self::STEPS.end());
        // The median gets a code of its own, since in sparse data it is most of the values.
        let offset = |(median, (below, above)): (&f64, &(f64, f64))| {
            (median - code_of(127.5 + (below / 2.0 - above / 2.0) / step).0 * step).max(f64::MIN)
        };
        Ok(Self { offsets: medians.iter().zip(&spans).map(offset).collect(), step })
    }

    /// Each value's place in its window, in steps. It may lie outside.
    #[inline(always)]
    pub fn places(&self, values: &[f64]) -> impl Iterator<Item = f64> {
        let per_unit = self.step.recip();
        values.iter().zip(&self.offsets).map(move |(value, offset)| (value - offset) * per_unit)
    }

    /// Writes a row's codes, and how far rounding moved each. That is NaN unless it was finite.
    #[inline(always)]
    pub fn encode(&self, values: &[f64], codes: &mut [u8], errors: &mut [f64]) {
        for ((place, value), to) in
            self.places(values).zip(values).zip(codes.iter_mut().zip(errors))
        {
            let (rounded, code) = code_of(place);
            (*to.0, *to.1) = (code, within_window(place) - rounded + value * 0.0);
        }
    }
}

/// The code nearest to a place, as a float and as a byte.
#[inline(always)]
pub fn code_of(place: f64) -> (f64, u8) {
    nearest_wide(within_window(place))
}

/// Not `f64::clamp`, whose care for NaN stops loops from vectorising.
#[inline(always)]
pub fn within_window(place: f64) -> f64 {
    let floored = if place > 0.0 { place } else { 0.0 };
    if floored < 255.0 { floored } else { 255.0 }
}

fn medians(points: &Points, count: usize) -> Result<Vec<f64>> {
    let (width, size) = (points.width(), MEDIAN_SAMPLE.min(count));
    let mut sample = memory::zeroed(size * width)?;
    for (i, row) in sample.chunks_mut(width).enumerate() {
        points.read(i * count / size, row);
    }
    let mut column = Vec::new();
    let median = |number: usize| {
        column.clear();
        column.extend(sample[number..].iter().step_by(width));
        *column.select_nth_unstable_by(size / 2, f64::total_cmp).1
    };
    Ok((0..width).map(median).collect())
}
