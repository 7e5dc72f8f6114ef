//! Numbers that stand for pixels, turned into bytes without rounding or wrapping any of them.

use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::dispatch;

const VALUES_PER_TASK: usize = 1 << 18;

/// How values relate to bytes.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// A value times this is its byte: 1, or 255 for values from 0 to 1.
    pub factor: f64,
    /// The relative error that storing the value may have caused.
    pub tolerance: f64,
}

impl Scale {
    /// The byte nearest to a value, and whether the value really stands for it.
    #[inline(always)]
    pub fn byte(self, value: f64) -> (u8, bool) {
        // Adding 2⁵² rounds, and leaves the result in the lowest bits; a cast would not vectorise.
        const ROUNDER: f64 = 4_503_599_627_370_496.0;
        let scaled = value * self.factor;
        let shifted = scaled + ROUNDER;
        let rounded = shifted - ROUNDER;
        let exact = ((scaled - rounded).abs() <= rounded * self.tolerance)
            & (0.0..=255.0).contains(&rounded);
        (shifted.to_bits() as u8, exact)
    }

    /// The bytes that the values stand for, or else the place of the first that stands for none.
    pub fn bytes<T: Copy + Sync>(
        self,
        job: &Job,
        values: &[T],
        to_float: impl Fn(T) -> f64 + Sync,
    ) -> Result<std::result::Result<Vec<u8>, usize>> {
        let misfit = |values: &[T]| values.iter().position(|&x| !self.byte(to_float(x)).1);
        // A wrong guess at the scale shows within the first few images.
        if let Some(place) = misfit(&values[..values.len().min(4096)]) {
            return Ok(Err(place));
        }
        let mut bytes = memory::zeroed(values.len())?;
        let tasks = bytes.chunks_mut(VALUES_PER_TASK).zip(values.chunks(VALUES_PER_TASK));
        let exact = job.map(tasks, |(bytes, values)| {
            Ok(dispatch!(job.backend, |_| {
                let mut all_exact = true;
                for (byte, &value) in bytes.iter_mut().zip(values) {
                    let exact;
                    (*byte, exact) = self.byte(to_float(value));
                    all_exact &= exact;
                }
                all_exact
            }))
        })?;
        let start = exact.iter().position(|&exact| !exact).map(|task| task * VALUES_PER_TASK);
        Ok(start.map_or(Ok(bytes), |start| Err(start + misfit(&values[start..]).unwrap_or(0))))
    }
}
