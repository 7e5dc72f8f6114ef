//! A table of equally long rows of features, each padded with zeros to whole `u64` words.

use std::ops::Range;
use std::slice::ChunksExactMut;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::runtime::simd::dispatch;

/// Bytes read by one task that makes rows: enough to be worth a thread.
const TASK_BYTES: usize = 1 << 21;

#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    data: Vec<u64>,
    /// Bytes in use in each row.
    width: usize,
}

impl Rows {
    /// `data` holds the padded rows, one after another.
    pub fn from_padded(data: Vec<u64>, width: usize) -> Self {
        Self { data, width }
    }

    /// Makes `len` rows, each from about `effort` bytes of input. `fill` gets the numbers of a
    /// stretch of rows, and those rows to write.
    pub fn build_stretches(
        job: &Job,
        size: (usize, usize),
        effort: usize,
        fill: impl Fn(Range<usize>, ChunksExactMut<u8>) + Sync,
    ) -> Result<Self> {
        let built = Self::build_reporting(job, size, effort, |numbers, rows| {
            fill(numbers, rows);
            Ok(())
        });
        Ok(built?.0)
    }

    /// The same, with what `fill` returns for each stretch.
    pub(super) fn build_reporting<R: Send>(
        job: &Job,
        (len, width): (usize, usize),
        effort: usize,
        fill: impl Fn(Range<usize>, ChunksExactMut<u8>) -> Result<R> + Sync,
    ) -> Result<(Self, Vec<R>)> {
        let stride = width.div_ceil(8);
        let mut data = memory::zeroed(len * stride)?;
        let stretch = (TASK_BYTES / effort).max(8);
        let tasks = ranges(len, stretch).zip(data.chunks_mut(stretch * stride));
        let reports = job.map(tasks, |(numbers, rows)| {
            fill(numbers, cast_slice_mut(rows).chunks_exact_mut(stride * 8))
        })?;
        Ok((Self { data, width }, reports))
    }

    /// The same, a row at a time. An inlined `fill` is vectorised for the job's back end.
    pub fn build(
        job: &Job,
        (len, width): (usize, usize),
        effort: usize,
        fill: impl Fn(usize, &mut [u8]) + Sync,
    ) -> Result<Self> {
        Self::build_stretches(job, (len, width), effort, |numbers, rows| {
            dispatch!(job.backend, |_| for (number, row) in numbers.zip(rows) {
                fill(number, &mut row[..width]);
            })
        })
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.width.div_ceil(8)
    }

    #[allow(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        self.data.len() / self.stride()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The kernels work on 32-bit words, and skip a last one that is all padding.
    #[inline(always)]
    pub fn word_count(&self) -> usize {
        self.width.div_ceil(4)
    }

    #[inline(always)]
    pub fn words(&self, row: usize) -> &[u32] {
        &cast_slice(&self.data)[2 * self.stride() * row..][..self.word_count()]
    }

    #[inline(always)]
    pub fn padded(&self, row: usize) -> &[u64] {
        &self.data[self.stride() * row..][..self.stride()]
    }

    #[inline(always)]
    pub fn padded_in(&self, rows: Range<usize>) -> std::slice::ChunksExact<'_, u64> {
        self.data[self.stride() * rows.start..self.stride() * rows.end].chunks_exact(self.stride())
    }

    /// Some rows with their padding, one after another.
    #[inline(always)]
    pub fn words_in(&self, rows: Range<usize>) -> &[u32] {
        cast_slice(&self.data[self.stride() * rows.start..self.stride() * rows.end])
    }

    #[inline(always)]
    pub fn bytes(&self, row: usize) -> &[u8] {
        &cast_slice(self.words(row))[..self.width]
    }

    /// A copy of the rows with these numbers.
    pub fn select(&self, rows: impl ExactSizeIterator<Item = usize>) -> Result<Self> {
        let mut data = memory::with_capacity(rows.len() * self.stride())?;
        rows.for_each(|row| data.extend(&self.data[row * self.stride()..][..self.stride()]));
        Ok(Self::from_padded(data, self.width))
    }
}
