//! The Manhattan scan: 16 queries side by side, eight bytes at a time, against every row.
//!
//! With [`Pools`] it scans rows an eighth as long, and measures only those that they leave.

mod pools;

pub use pools::{POOL, Pools};

use std::ops::Range;

use bytemuck::{Zeroable, cast, cast_mut};

use super::blocks::{Ones, at_most, vectors};
use super::collector::{Collector, key};
use super::metric::{Distance, Manhattan};
use super::{Grouping, Query, Rows, Search};
use crate::runtime::error::Result;
use crate::runtime::job::ranges;
use crate::runtime::memory::Aligned;
use crate::runtime::simd::{LANES, Lanes, Simd, dispatch};

/// The queries of a block. Each takes two lanes, and has its sum in the first.
pub const BLOCK: usize = LANES / 2;
const FIRST_LANES: u32 = 0x5555_5555;
/// Enough queries to share the cost of reading a row.
const MAX_GROUP: usize = 16 * BLOCK;
/// Bytes of rows that stay in the second-level cache while a group passes over them.
const CACHED_BYTES: usize = 1 << 17;
/// Measuring a pair singly costs about as much as pooling saves on this many.
const SURVIVOR_COST: usize = 6;

/// `cost` is the nanoseconds that a query takes.
pub fn scan(
    search: &Search,
    pools: Option<&Pools>,
    queries: &mut [Query<impl Collector>],
    cost: f64,
) -> Result<()> {
    search.in_groups(queries, Grouping { sizes: (BLOCK, MAX_GROUP), cost }, |group| {
        let done = if pools.is_some() { scan_from(search, pools, group, 0)? } else { 0 };
        if done < search.training.rows.len() {
            scan_from(search, None, group, done)?;
        }
        search.finish(group);
        Ok(())
    })
}

/// Scans the rows from `start` on, and returns where it stopped. Only pools stop early, once they
/// have let too much through.
fn scan_from(
    search: &Search,
    pools: Option<&Pools>,
    group: &mut [Query<impl Collector>],
    start: usize,
) -> Result<usize> {
    let Search { job, training, .. } = *search;
    let scanned = pools.map_or(&training.rows, |pools| &pools.rows);
    let words = scanned.padded(0).len();
    let mut blocks = Aligned::<Lanes>::zeroed(group.len().div_ceil(BLOCK) * words)?;
    for (number, query) in group.iter().enumerate() {
        let pooled = pools.map(|pools| pools.pool(query.row));
        let block = &mut blocks[number / BLOCK * words..];
        for (lanes, &word) in block.iter_mut().zip(pooled.as_deref().unwrap_or(query.row)) {
            cast_mut::<_, [u64; BLOCK]>(lanes)[number % BLOCK] = word;
        }
    }
    let limit = |bound| pools.map_or(bound, |pools| pools.limit(bound));
    let mut survivors = 0;
    for rows in ranges(scanned.len() - start, CACHED_BYTES.div_ceil(training.rows.width())) {
        job.check()?;
        let rows = start + rows.start..start + rows.end;
        let affordable = 4 * search.early_survivors() + rows.start / SURVIVOR_COST;
        if pools.is_some() && survivors > group.len() * affordable {
            return Ok(rows.start);
        }
        for (block, queries) in blocks.chunks(words).zip(group.chunks_mut(BLOCK)) {
            let (mut limits, mut used) = (Lanes::zeroed(), 0);
            for (place, query) in queries.iter().enumerate() {
                limits.0[2 * place] = limit(query.collector.bound());
                used |= FIRST_LANES & 3 << (2 * place);
            }
            dispatch!(job.backend, |simd| compare(
                simd,
                block,
                (scanned, rows.clone()),
                #[inline(always)]
                |row, sums| {
                    for lane in Ones((used & within(simd, &sums, &limits)).into()) {
                        let Query { row: query, collector } = &mut queries[lane / 2];
                        let distance = match pools {
                            Some(_) => Manhattan::between(simd, query, training.rows.padded(row)),
                            None => cast::<_, Lanes>(sums).0[lane],
                        };
                        collector.offer(key(distance, training.ties.rank(row)));
                        limits.0[lane] = limit(collector.bound());
                        survivors += 1;
                    }
                }
            ));
        }
    }
    Ok(scanned.len())
}

#[inline(always)]
fn within<S: Simd>(simd: S, sums: &S::Vectors, limits: &Lanes) -> u32 {
    at_most(simd, sums.as_ref(), vectors::<S>(limits))
}

/// Hands `sink` the distances of each of some rows from a block. It must be `#[inline(always)]`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "indices unroll into registers")]
fn compare<S: Simd>(
    simd: S,
    block: &[Lanes],
    (rows, numbers): (&Rows, Range<usize>),
    mut sink: impl FnMut(usize, S::Vectors),
) {
    /// Rows that share each load of the block. The last fills up its tile.
    const TILE: usize = 2;
    for first in numbers.clone().step_by(TILE) {
        let tile: [_; TILE] = std::array::from_fn(|member| {
            &rows.padded((first + member).min(numbers.end - 1))[..block.len()]
        });
        let mut sums = [S::Vectors::zeroed(); TILE];
        for (word, lanes) in block.iter().enumerate() {
            for member in 0..TILE {
                let splat = vectors::<S>(&cast([tile[member][word]; BLOCK]))[0];
                for (sum, &lanes) in sums[member].as_mut().iter_mut().zip(vectors::<S>(lanes)) {
                    *sum = simd.add(*sum, simd.absolute_differences(splat, lanes));
                }
            }
        }
        for member in 0..TILE {
            if first + member < numbers.end {
                sink(first + member, sums[member]);
            }
        }
    }
}
