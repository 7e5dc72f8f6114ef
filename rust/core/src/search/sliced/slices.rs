//! The training rows, in order of their *weight* (their number of ones), as blocks of slices.

use std::ops::RangeInclusive;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Aligned};
use crate::runtime::simd::{Lanes, Simd, dispatch};
use crate::search::Training;

/// The bits of a word, and the side of the squares of bits that are transposed.
const SQUARE: usize = 32;
/// About 100 microseconds of transposing.
const BYTES_PER_TASK: usize = 1 << 18;

pub struct Slices {
    /// For each block: a slice for each bit of a row, then the bits of width - weight.
    slices: Aligned<Lanes>,
    /// The bits of a row, padded to whole words.
    pub width: usize,
    pub blocks: Vec<Block>,
    /// The row at each place. A block has as many places as a vector has bits.
    rows: Vec<u32>,
}

pub struct Block {
    pub weights: RangeInclusive<u32>,
    pub least_rank: u32,
}

impl Slices {
    pub fn build(job: &Job, training: &Training) -> Result<Self> {
        let (count, words) = (training.rows.len(), training.rows.word_count());
        let (width, vector_bytes) = (words * SQUARE, job.backend.traits().vector_bytes);
        let mut weights = memory::with_capacity(count)?;
        dispatch!(job.backend, |_| for row in training.rows.padded_in(0..count) {
            weights.push(weight(row));
        });
        let rows = by_weight(training, &weights, width)?;

        let (block_rows, block_bytes) = (8 * vector_bytes, (width + SQUARE) * vector_bytes);
        let bytes = count.div_ceil(block_rows) * block_bytes;
        let mut slices = Aligned::<Lanes>::zeroed(bytes / size_of::<Lanes>())?;
        let per_task = BYTES_PER_TASK.div_ceil(block_bytes);
        let tasks = cast_slice_mut::<_, u32>(&mut slices).chunks_mut(per_task * block_bytes / 4);
        let blocks = job.map(tasks.zip(rows.chunks(per_task * block_rows)), |(blocks, rows)| {
            let block = |(block, rows): (&mut [u32], &[u32])| {
                // Word w of place p goes to lane p / 32 of vector 32 w + p % 32.
                let lanes = vector_bytes / 4;
                for (place, &row) in rows.iter().enumerate() {
                    let targets = &mut block[place % SQUARE * lanes + place / SQUARE..];
                    for (number, &word) in training.rows.words(row as usize).iter().enumerate() {
                        targets[number * SQUARE * lanes] = word;
                    }
                    targets[width * lanes] = width as u32 - weights[row as usize];
                }
                dispatch!(job.backend, |simd| transpose(simd, block));
                let weight = |place: usize| weights[rows[place] as usize];
                let ranks = rows.iter().map(|&row| training.ties.rank(row as usize));
                let least_rank = ranks.min().expect("no block is empty");
                Block { weights: weight(0)..=weight(rows.len() - 1), least_rank }
            };
            Ok(Vec::from_iter(
                blocks.chunks_mut(block_bytes / 4).zip(rows.chunks(block_rows)).map(block),
            ))
        })?;
        Ok(Self { slices, width, blocks: blocks.into_iter().flatten().collect(), rows })
    }

    /// The rows of a block, and of those after it.
    #[inline(always)]
    pub fn rows_from<S: Simd>(&self, block: usize) -> &[u32] {
        &self.rows[block * 8 * size_of::<S::Vector>()..]
    }

    /// A block's slices, and the bits of width - weight.
    #[inline(always)]
    pub fn block<S: Simd>(&self, number: usize) -> (&[S::Vector], &[S::Vector]) {
        let vectors: &[S::Vector] = cast_slice(&self.slices);
        debug_assert_eq!(vectors.len(), self.blocks.len() * (self.width + SQUARE));
        vectors[number * (self.width + SQUARE)..][..self.width + SQUARE].split_at(self.width)
    }
}

#[inline(always)]
pub fn weight(row: &[u64]) -> u32 {
    row.iter().map(|word| word.count_ones()).sum()
}

/// A counting sort, with equal weights in order of rank.
fn by_weight(training: &Training, weights: &[u32], width: usize) -> Result<Vec<u32>> {
    let mut next_place = vec![0; width + 2];
    weights.iter().for_each(|&weight| next_place[weight as usize + 1] += 1);
    (0..=width).for_each(|weight| next_place[weight + 1] += next_place[weight]);
    let mut rows = memory::zeroed(weights.len())?;
    for row in (0..weights.len() as u32).map(|rank| training.ties.row(rank)) {
        let place = &mut next_place[weights[row as usize] as usize];
        rows[*place] = row;
        *place += 1;
    }
    Ok(rows)
}

/// Transposes the square of bits in each lane of each 32 vectors, by swapping ever smaller corners.
#[inline(always)]
fn transpose<S: Simd>(_simd: S, block: &mut [u32]) {
    #[inline(always)]
    fn swap_corners(square: &mut [u32], lanes: usize, side: usize, mask: u32) {
        for pair in square.chunks_exact_mut(2 * side * lanes) {
            let (upper, lower) = pair.split_at_mut(side * lanes);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> side ^ *lower) & mask;
                (*upper, *lower) = (*upper ^ differing << side, *lower ^ differing);
            }
        }
    }
    let lanes = size_of::<S::Vector>() / 4;
    for square in block.chunks_exact_mut(SQUARE * lanes) {
        swap_corners(square, lanes, 16, 0x0000_FFFF);
        swap_corners(square, lanes, 8, 0x00FF_00FF);
        swap_corners(square, lanes, 4, 0x0F0F_0F0F);
        swap_corners(square, lanes, 2, 0x3333_3333);
        swap_corners(square, lanes, 1, 0x5555_5555);
    }
}
