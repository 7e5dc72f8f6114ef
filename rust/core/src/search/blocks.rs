//! Rows turned sideways: a block holds 32 rows, one in each lane, word after word.

use super::metric::Metric;
use super::tile;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory::Aligned;
use crate::runtime::simd::{Backend, LANES, Lanes, Simd, dispatch};

const BLOCKS_PER_TASK: usize = 32;

pub struct Blocks {
    lanes: Aligned<Lanes>,
    /// Words in each row.
    pub words: usize,
    /// The words, and after them the rows' terms if the metric has any.
    stride: usize,
}

impl Blocks {
    fn zeroed<M: Metric>(count: usize, words: usize) -> Result<Self> {
        let stride = words + usize::from(M::HAS_TERMS);
        let lanes = Aligned::zeroed(count.div_ceil(LANES) * stride)?;
        Ok(Self { lanes, words, stride })
    }

    /// Packs `count` rows on this thread. The last one fills any unused lanes.
    pub fn new<'a, M: Metric>(
        backend: Backend,
        count: usize,
        row: impl Fn(usize) -> &'a [u32],
    ) -> Result<Self> {
        let mut blocks = Self::zeroed::<M>(count, row(0).len())?;
        pack::<M>(backend, &mut blocks.lanes, 0..count, &row);
        Ok(blocks)
    }

    /// Packs several tables of `count` rows, of these lengths, on the job's threads.
    /// `row(table, number)` is asked for the same numbers in each table in turn, while they are
    /// in cache.
    pub fn side_by_side<'a, M: Metric>(
        job: &Job,
        count: usize,
        lengths: &[usize],
        row: impl Fn(usize, usize) -> &'a [u32] + Sync,
    ) -> Result<Vec<Self>> {
        let tables = lengths.iter().map(|&words| Self::zeroed::<M>(count, words));
        let mut tables = tables.collect::<Result<Vec<_>>>()?;
        let mut stretches: Vec<_> = (tables.iter_mut())
            .map(|table| table.lanes.chunks_mut(BLOCKS_PER_TASK * table.stride))
            .collect();
        let tasks = ranges(count, BLOCKS_PER_TASK * LANES).map(|numbers| {
            (numbers, Vec::from_iter(stretches.iter_mut().flat_map(Iterator::next)))
        });
        job.map(tasks, |(numbers, stretches)| {
            for (table, lanes) in stretches.into_iter().enumerate() {
                pack::<M>(job.backend, lanes, numbers.clone(), &|number| row(table, number));
            }
            Ok(())
        })?;
        Ok(tables)
    }

    pub fn len(&self) -> usize {
        self.lanes.len() / self.stride
    }

    #[inline(always)]
    pub fn block(&self, number: usize) -> &[Lanes] {
        &self.lanes[number * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn prefetch(&self, simd: impl Simd, blocks: std::ops::Range<usize>) {
        for lanes in
            self.lanes.get(blocks.start * self.stride..blocks.end * self.stride).unwrap_or_default()
        {
            simd.prefetch(&lanes.0[0]);
            simd.prefetch(&lanes.0[LANES / 2]);
        }
    }

    /// Blocks from `first` on. The compiler can see their length, and drops its checks.
    #[inline(always)]
    pub fn several<const N: usize>(&self, first: usize, stride: usize) -> [&[Lanes]; N] {
        let mut blocks = [&self.lanes[..0]; N];
        for (number, block) in blocks.iter_mut().enumerate() {
            *block = &self.block(first + number)[..stride];
        }
        blocks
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
                let distances = tile::distances::<M, _>(simd, sums, block, M::term(row(number)));
                sink(number, distances.0);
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
    let blocks = lanes.chunks_exact_mut(stride).zip(numbers.clone().step_by(LANES));
    for (block, first) in blocks {
        // Finding all the rows first lets their cache misses overlap.
        let rows: [_; LANES] = std::array::from_fn(|lane| row((first + lane).min(numbers.end - 1)));
        // Left to the baseline instructions: vector scatters are slower than plain stores.
        for (lane, row) in rows.iter().enumerate() {
            for (lanes, word) in block.iter_mut().zip(*row) {
                lanes.0[lane] = word ^ M::LANE_FLIP;
            }
        }
        if M::HAS_TERMS {
            dispatch!(backend, |simd| {
                block[stride - 1] = tile::lane_terms::<M, _>(simd, &block[..stride - 1]);
            });
        }
    }
}
