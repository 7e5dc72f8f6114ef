//! Rows turned sideways: a block holds 32 rows, one in each lane, word after word.

use super::metric::Metric;
use super::tile;
use crate::error::Result;
use crate::job::{Job, ranges};
use crate::memory;
use crate::simd::{Backend, LANES, Lanes, dispatch};

const BLOCKS_PER_TASK: usize = 128;

pub struct Blocks {
    lanes: Vec<Lanes>,
    /// Words in each row.
    pub words: usize,
    /// The words, and after them the rows' terms if the metric has any.
    stride: usize,
}

impl Blocks {
    fn zeroed<M: Metric>(count: usize, words: usize) -> Result<Self> {
        let stride = words + usize::from(M::HAS_TERMS);
        let lanes = memory::zeroed(count.div_ceil(LANES) * stride)?;
        Ok(Self { lanes, words, stride })
    }

    /// Packs `count` rows on this thread. Lanes past the last row hold no meaning.
    pub fn new<'a, M: Metric>(
        backend: Backend,
        count: usize,
        row: impl Fn(usize) -> &'a [u32],
    ) -> Result<Self> {
        let mut blocks = Self::zeroed::<M>(count, row(0).len())?;
        pack::<M>(backend, &mut blocks.lanes, 0..count, &row);
        Ok(blocks)
    }

    /// Packs `count` rows on the job's threads.
    pub fn in_parallel<'a, M: Metric>(
        job: &Job,
        count: usize,
        row: impl Fn(usize) -> &'a [u32] + Sync,
    ) -> Result<Self> {
        let mut blocks = Self::zeroed::<M>(count, row(0).len())?;
        let stretches = blocks.lanes.chunks_mut(BLOCKS_PER_TASK * blocks.stride);
        let tasks = ranges(count, BLOCKS_PER_TASK * LANES).zip(stretches);
        job.map(tasks, |(numbers, lanes)| {
            pack::<M>(job.backend, lanes, numbers, &row);
            Ok(())
        })?;
        Ok(blocks)
    }

    pub fn len(&self) -> usize {
        self.lanes.len() / self.stride
    }

    #[inline(always)]
    pub fn block(&self, number: usize) -> &[Lanes] {
        &self.lanes[number * self.stride..][..self.stride]
    }

    /// Hands `sink` the distances from each of `count` rows to the rows of one block.
    pub fn measure<'a, M: Metric>(
        &'a self,
        backend: Backend,
        (block, count): (usize, usize),
        row: impl Fn(usize) -> &'a [u32],
        mut sink: impl FnMut(usize, [u32; LANES]),
    ) {
        let block = self.block(block);
        dispatch!(backend, |simd| tile::sweep::<M, _, 4>(
            simd,
            (count, self.words),
            #[inline(always)]
            |number| (block, row(number)),
            #[inline(always)]
            |number, sums| {
                let distances = tile::distances::<M, _>(simd, sums, block, M::terms(row(number)).0);
                sink(number, bytemuck::cast(distances));
            },
        ))
    }
}

fn pack<'a, M: Metric>(
    backend: Backend,
    lanes: &mut [Lanes],
    numbers: std::ops::Range<usize>,
    row: &impl Fn(usize) -> &'a [u32],
) {
    let stride = lanes.len() / numbers.len().div_ceil(LANES);
    dispatch!(backend, |_| for (place, number) in numbers.enumerate() {
        let (block, lane) = (&mut lanes[place / LANES * stride..][..stride], place % LANES);
        let row = row(number);
        for (lanes, word) in block.iter_mut().zip(row) {
            lanes.0[lane] = word ^ M::LANE_FLIP;
        }
        if M::HAS_TERMS {
            block[stride - 1].0[lane] = M::terms(row).1;
        }
    })
}
