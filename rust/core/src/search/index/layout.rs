//! The training rows' sketches, in order of similarity and turned sideways.

use std::array::from_fn;
use std::borrow::Cow;

use bytemuck::{Pod, Zeroable, cast, cast_slice};

use super::sketch::{BOXED, Corner, STAGE, Sketches, Stage};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Aligned};
use crate::runtime::simd::{LANES, Lanes, Simd, dispatch};
use crate::search::bisect;
use crate::search::blocks::{self, EXACT, each_vector, vectors};

pub const CELL_ROWS: usize = LANES * LANES;
/// Enough rows to tell in which direction a set is widest.
const SAMPLE: usize = 32;

/// One stage of 32 sketches.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StageBlock {
    /// Minus the coordinates, as signed bytes.
    words: [Lanes; STAGE / 4],
    /// What turns the product with a query's bytes into |x|² / 2 - q·x.
    terms: Lanes,
}

/// A lane for each of its blocks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    /// The first stage of each block's mean.
    pub centroids: StageBlock,
    /// Each block's box, widened by a step for the rounding of both corners that meet there.
    lows: [Lanes; BOXED / 4],
    highs: [Lanes; BOXED / 4],
}

pub struct Layout {
    /// The row at each place.
    pub rows: Vec<u32>,
    pub cells: Aligned<Cell>,
    /// For each cell, for each stage, each block.
    stages: Aligned<[StageBlock; LANES]>,
}

impl Layout {
    pub fn new(job: &Job, sketches: &Sketches) -> Result<Self> {
        let mut order = memory::collect((sketches.corners.iter().copied()).zip(0..u32::MAX))?;
        bisect::order(job, &mut order, LANES, halve)?;
        let (count, each) = (order.len().div_ceil(CELL_ROWS), sketches.of(0).1.len());
        let (mut cells, mut stages) =
            (Aligned::<Cell>::zeroed(count)?, Aligned::zeroed(count * each)?);
        let tasks = cells.iter_mut().zip(stages.chunks_mut(each)).zip(order.chunks(CELL_ROWS));
        job.map(tasks, |((cell, stages), rows)| {
            fill(job, sketches, rows, (cell, stages));
            Ok(())
        })?;
        Ok(Self { rows: memory::collect(order.iter().map(|&(_, row)| row))?, cells, stages })
    }

    #[inline(always)]
    pub fn stages_of(&self, cell: usize) -> &[[StageBlock; LANES]] {
        let each = self.stages.len() / self.cells.len();
        &self.stages[cell * each..][..each]
    }

    /// A bit for each block of a cell that has rows.
    #[inline(always)]
    pub fn blocks_of(&self, cell: usize) -> u32 {
        let count = (self.rows.len() - cell * CELL_ROWS).div_ceil(LANES).min(LANES);
        u32::MAX >> (LANES - count)
    }
}

/// Splits rows across the coordinate in which they vary most.
fn halve(part: &mut [(Corner, u32)], at: usize) {
    let sample = bisect::sample(part, SAMPLE);
    let (count, mut sums, mut squares) = (sample.len() as u32, [0; BOXED], [0; BOXED]);
    for (corner, _) in sample {
        for (i, value) in corner.iter().map(|&byte| u32::from(byte)).enumerate() {
            (sums[i], squares[i]) = (sums[i] + value, squares[i] + value * value);
        }
    }
    let widest = (0..BOXED).max_by_key(|&i| count * squares[i] - sums[i] * sums[i]);
    let widest = widest.expect("a box has coordinates");
    part.select_nth_unstable_by_key(at, |(corner, _)| corner[widest]);
}

fn fill(
    job: &Job,
    sketches: &Sketches,
    rows: &[(Corner, u32)],
    (cell, stages): (&mut Cell, &mut [[StageBlock; LANES]]),
) {
    let (mut centroids, mut lows, mut highs) = (Vec::new(), Vec::new(), Vec::new());
    for (block, rows) in rows.chunks(LANES).enumerate() {
        let own = Vec::from_iter(rows.iter().map(|&(_, row)| sketches.of(row as usize).1));
        for (number, stage) in stages.iter_mut().enumerate() {
            stage[block].pack(job, own.iter().map(|stages| &stages[number]), sketches.zero);
        }
        centroids.push(Stage::mean(own.iter().map(|stages| &stages[0]), sketches.zero));
        let [low, high] = bounding_box(rows.iter().map(|(corner, _)| corner));
        lows.push(cast::<_, [u32; BOXED / 4]>(low.map(|x| x.saturating_sub(1))));
        highs.push(cast::<_, [u32; BOXED / 4]>(high.map(|x| x.saturating_add(1))));
    }
    cell.centroids.pack(job, centroids.iter(), sketches.zero);
    for (block, corners) in [(&mut cell.lows, &lows), (&mut cell.highs, &highs)] {
        blocks::pack(block, &Vec::from_iter(corners.iter().map(|words| &words[..])), |word| word);
    }
}

/// The lowest corner, and the highest.
#[inline(always)]
pub fn bounding_box<'a>(corners: impl Iterator<Item = &'a Corner>) -> [Corner; 2] {
    corners.fold([[u8::MAX; BOXED], [0; BOXED]], |[low, high], corner| {
        [from_fn(|i| low[i].min(corner[i])), from_fn(|i| high[i].max(corner[i]))]
    })
}

impl StageBlock {
    fn pack<'a>(&mut self, job: &Job, stages: impl Iterator<Item = &'a Stage>, zero: u8) {
        let (mut rows, mut count) = ([&[][..]; LANES], 0);
        for (lane, stage) in stages.enumerate() {
            (rows[lane], self.terms.0[lane], count) = (&stage.words, stage.half_norm, lane + 1);
        }
        let last = self.terms.0[count - 1];
        self.terms.0[count..].fill(last);
        blocks::pack(&mut self.words, &rows[..count], |word| word);
        dispatch!(job.backend, |simd| self.negate(simd, zero));
    }

    #[inline(always)]
    fn negate<S: Simd>(&mut self, simd: S, zero: u8) {
        for byte in bytemuck::cast_slice_mut::<_, u8>(&mut self.words) {
            *byte = zero.wrapping_sub(*byte);
        }
        let origin = [u32::from_ne_bytes([zero; 4]); STAGE / 4];
        let terms = &mut self.terms.0;
        blocks::multiply::<S, EXACT>(
            simd,
            &self.words,
            1,
            #[inline(always)]
            |_| &origin,
            #[inline(always)]
            |_, products| {
                for (term, &product) in terms.iter_mut().zip(cast_slice::<_, u32>(&[products])) {
                    *term = term.wrapping_sub(product) & sum_mask::<S>();
                }
            },
        );
    }

    /// Half of each row's squared distance from the query in this stage, plus up to 1. Where small
    /// dots wrap it is modulo 2¹⁶, which can only let a far row through.
    #[inline(always)]
    pub fn half_distances<S: Simd>(&self, simd: S, query: &Stage) -> S::Vectors {
        let mut partials: S::Vectors = cast(self.terms);
        for (lanes, &word) in self.words.iter().zip(&query.words) {
            for (partial, &lanes) in partials.as_mut().iter_mut().zip(vectors::<S>(lanes)) {
                *partial = simd.small_dot(*partial, simd.splat(word), lanes);
            }
        }
        // Both half norms were rounded down, and the sum must not fall below zero.
        let (term, mask) = (simd.splat(query.half_norm + 1), simd.splat(sum_mask::<S>()));
        each_vector::<S>(
            #[inline(always)]
            |v| simd.and(simd.add(simd.finish(partials.as_ref()[v]), term), mask),
        )
    }

    /// A copy where it fits the registers, so that a loop which writes to memory keeps it there.
    #[inline(always)]
    pub fn held<S: Simd>(&self) -> Cow<'_, Self> {
        if S::VECTORS <= 2 { Cow::Owned(*self) } else { Cow::Borrowed(self) }
    }
}

const fn sum_mask<S: Simd>() -> u32 {
    if S::SMALL_DOT_WRAPS { 0xFFFF } else { u32::MAX }
}

impl Cell {
    /// The squared distance from a box, which may be a point, to each block's box.
    #[inline(always)]
    pub fn box_distances<S: Simd>(&self, simd: S, corners: [&Corner; 2]) -> S::Vectors {
        let [own_lows, own_highs]: [[u32; BOXED / 4]; 2] = [cast(*corners[0]), cast(*corners[1])];
        each_vector::<S>(
            #[inline(always)]
            |v| {
                let mut sum = simd.splat(0);
                for word in 0..BOXED / 4 {
                    let low = simd
                        .max_bytes(simd.splat(own_lows[word]), vectors::<S>(&self.lows[word])[v]);
                    let high = simd
                        .min_bytes(simd.splat(own_highs[word]), vectors::<S>(&self.highs[word])[v]);
                    // Where the two do not overlap, `high` is below `low` by the gap.
                    sum = simd.add(sum, simd.squared_differences(low, simd.min_bytes(low, high)));
                }
                sum
            },
        )
    }
}
