//! The scan that needs no index: every query against every training row.
//!
//! Here the queries lie in the lanes, so the training rows are read as they are stored.

use std::ops::Range;

use super::blocks::Blocks;
use super::collector::{Collector, Key, TopK, key, split};
use super::metric::Metric;
use super::tile::{self, LaneSet};
use super::{Search, Training};
use crate::runtime::error::Result;
use crate::runtime::job::ranges;
use crate::runtime::memory;
use crate::runtime::simd::{LANES, Lanes, Simd, dispatch};

/// Training words that stay in the second-level cache while a group of queries passes over them.
const STRIP_WORDS: usize = 1 << 15;
const MAX_GROUP_BLOCKS: usize = 8;
/// Pairs of words that take about as long to compare as a thread takes to start.
const THREAD_WORTH: usize = 1 << 22;

/// The nearest rows to each of the queries with these numbers, in groups.
pub fn scan<M: Metric>(search: &Search, numbers: &[usize]) -> Result<Vec<Vec<Key>>> {
    let Search { job, training, .. } = search;
    let block_work = LANES * training.rows.len() * training.rows.word_count();
    let least = THREAD_WORTH.div_ceil(block_work).min(MAX_GROUP_BLOCKS);
    let tasks = job.tapering(numbers.len(), least * LANES, MAX_GROUP_BLOCKS * LANES);
    job.map(tasks.into_iter(), |group| scan_group::<M>(search, &numbers[group]))
}

fn scan_group<M: Metric>(search: &Search, group: &[usize]) -> Result<Vec<Key>> {
    let &Search { job, training, queries, k } = search;
    let blocks = Blocks::new::<M>(job.backend, group.len(), |i| queries.words(group[i]))?;
    let mut nearest = group.iter().map(|_| TopK::new(k)).collect::<Result<Vec<_>>>()?;
    let mut terms = Vec::new();
    let strip_rows = (STRIP_WORDS / blocks.words).next_multiple_of(8);
    for strip in ranges(training.rows.len(), strip_rows) {
        job.check()?;
        dispatch!(job.backend, |simd| {
            terms.clear();
            for row in strip.clone() {
                terms.push(M::term(training.rows.words(row)));
            }
            for (block, nearest) in nearest.chunks_mut(LANES).enumerate() {
                scan_strip::<M, _>(simd, training, (&strip, &terms), blocks.block(block), nearest);
            }
        });
    }
    job.advance(group.len());
    let mut keys = memory::with_capacity(group.len() * k)?;
    nearest.iter_mut().for_each(|top| keys.extend(top.sorted()));
    Ok(keys)
}

#[inline(always)]
fn scan_strip<M: Metric, S: Simd>(
    simd: S,
    Training { rows, ties }: &Training,
    (strip, terms): (&Range<usize>, &[u32]),
    block: &[Lanes],
    nearest: &mut [impl Collector],
) {
    // Nothing gets past the limits of an unused lane.
    let (mut limits, mut rank_limits) = (Lanes([0; LANES]), Lanes([0; LANES]));
    for (lane, top) in nearest.iter().enumerate() {
        (limits.0[lane], rank_limits.0[lane]) = split(top.cutoff());
    }
    tile::sweep::<M, S, 8>(
        simd,
        (strip.len(), rows.word_count()),
        #[inline(always)]
        |place| (block, rows.words(strip.start + place)),
        #[inline(always)]
        |place, sums| {
            let distances = tile::distances::<M, S>(simd, sums, block, terms[place]);
            let within = tile::at_most(simd, &distances, &limits);
            if within == 0 {
                return;
            }
            // Duplicates tie by the thousand, so ties are settled for all lanes at once.
            let rank = ties.rank(strip.start + place);
            let tied = tile::at_most(simd, &limits, &distances);
            let outranked = tile::at_most(simd, &rank_limits, &Lanes([rank; LANES]));
            for lane in LaneSet(within & !(tied & outranked)) {
                nearest[lane].offer(key(distances.0[lane], rank));
                (limits.0[lane], rank_limits.0[lane]) = split(nearest[lane].cutoff());
            }
        },
    );
}
