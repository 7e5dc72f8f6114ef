//! Real numbers that are bytes under one scale and offset.
//!
//! Each code must always stand for the very same value, so nothing is lost by keeping only codes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::grid::{Grid, code_of};
use super::{Number, Reals, Values};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::search::Rows;

/// Enough values to meet most of the codes of an image.
const SAMPLE: usize = 1 << 13;
/// The furthest, in steps, that rounding may have moved a level. `f32` moves it by up to 3e-5.
pub const MAX_DEVIATION: f64 = 1e-4;
/// Operations that may have rounded a level.
const ROUNDINGS: f64 = 4.0;

pub struct Levels {
    offset: f64,
    step: f64,
    /// How far a value may be from offset + code x step.
    tolerance: f64,
    /// The bits of the value of each code, once a training row has had it.
    values: [AtomicU64; 256],
}

impl Levels {
    /// The levels that a sample of the rows suggests, if any.
    pub fn guess(rows: &Reals) -> Option<Self> {
        if matches!(rows.values(), Values::U8(_)) {
            return Some(Self::bytes());
        }
        let (count, width) = (SAMPLE.div_ceil(rows.width()).min(rows.len()), rows.width());
        let (mut seen, mut row) = (Vec::<f64>::new(), vec![0.0; width]);
        for number in (0..count).map(|i| i * rows.len() / count) {
            rows.read(number, &mut row);
            for &value in &row {
                let place = seen.partition_point(|&other| other < value);
                if seen.get(place) != Some(&value) {
                    seen.insert(place, value);
                }
                if seen.len() > 256 || !value.is_finite() {
                    return None;
                }
            }
        }
        if seen.iter().all(|&value| f64::from(value as u8) == value) {
            return Some(Self::bytes());
        }
        let (low, high) = (seen[0], seen[seen.len() - 1]);
        let least_gap = seen.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min)?;
        let steps = ((high - low) / least_gap).round();
        let step = (high - low) / steps;
        // Values that the sample missed may lie on either side.
        let offset = low - ((255.0 - steps) / 2.0).floor() * step;
        let are_single = seen.iter().all(|&value| is_single(value));
        let epsilons = [f64::EPSILON].into_iter().chain(are_single.then_some(f32::EPSILON.into()));
        let size = (255.0 * step).max(low.abs()).max(high.abs());
        let tolerance = |epsilon| f64::min(ROUNDINGS * epsilon * size, MAX_DEVIATION * step);
        epsilons
            .map(|epsilon| Self::new(offset, step, tolerance(epsilon)))
            .filter(|_| steps <= 255.0 && Grid::STEPS.contains(&step))
            .find(|levels| seen.iter().all(|&value| levels.is_near(value)))
    }

    fn new(offset: f64, step: f64, tolerance: f64) -> Self {
        Self {
            offset,
            step,
            tolerance,
            values: std::array::from_fn(|code| unknown(code as u8).into()),
        }
    }

    fn bytes() -> Self {
        let values = std::array::from_fn(|code| (code as f64).to_bits().into());
        Self { values, ..Self::new(0.0, 1.0, 0.0) }
    }

    pub fn are_bytes(&self) -> bool {
        (self.offset, self.step, self.tolerance) == (0.0, 1.0, 0.0)
    }

    pub fn grid(&self, width: usize) -> Grid {
        Grid { offsets: vec![self.offset; width], step: self.step }
    }

    #[inline(always)]
    pub fn value(&self, code: u8) -> f64 {
        f64::from_bits(self.values[usize::from(code)].load(Relaxed))
    }

    /// In the narrowest type that holds every level.
    pub fn decode(&self, codes: &Rows) -> Result<Reals<'static>> {
        fn each<T: Number>(codes: &Rows, value: impl Fn(u8) -> T) -> Result<Reals<'static>> {
            let mut values = memory::with_capacity(codes.len() * codes.width())?;
            (0..codes.len())
                .for_each(|row| values.extend(codes.bytes(row).iter().map(|&c| value(c))));
            Ok(Reals::new(T::values(values), codes.width()))
        }
        if self.are_bytes() {
            each(codes, |code| code)
        } else if (0..=255).map(|code| self.value(code)).all(|v| !v.is_finite() || is_single(v)) {
            each(codes, |code| self.value(code) as f32)
        } else {
            each(codes, |code| self.value(code))
        }
    }

    fn is_near(&self, value: f64) -> bool {
        let (code, _) = code_of((value - self.offset) / self.step);
        (value - self.offset - code * self.step).abs() <= self.tolerance
    }

    /// Writes a row's codes, and tells whether they stand for its values. Only a training row
    /// `teaches` the value of a code.
    #[inline(always)]
    pub fn encode(&self, values: &[f64], codes: &mut [u8], teaches: bool) -> bool {
        let per_unit = self.step.recip();
        for (code, value) in codes.iter_mut().zip(values) {
            *code = code_of((value - self.offset) * per_unit).1;
        }
        let mut differing = 0;
        for (&code, value) in codes.iter().zip(values) {
            differing |= self.value(code).to_bits() ^ value.to_bits();
        }
        differing == 0
            || codes.iter().zip(values).all(|(&c, &value)| self.admits(c, value, teaches))
    }

    fn admits(&self, code: u8, value: f64, teaches: bool) -> bool {
        if !self.value(code).is_finite() && self.is_near(value) {
            if !teaches {
                return true;
            }
            // Of threads that race, the first is heard, and the others are compared with it.
            let (slot, unknown) = (&self.values[usize::from(code)], unknown(code));
            let _ = slot.compare_exchange(unknown, value.to_bits(), Relaxed, Relaxed);
        }
        self.value(code) == value
    }
}

/// The bits of a value that never gets this code, so that no row matches it.
fn unknown(code: u8) -> u64 {
    if code == 0 { f64::INFINITY } else { f64::NEG_INFINITY }.to_bits()
}

fn is_single(value: f64) -> bool {
    f64::from(value as f32) == value
}
