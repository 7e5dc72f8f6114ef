//! The Hamming scan for many queries: a bit-sliced filter that stops early at each query's bound.
//!
//! A *slice* is a vector that holds one bit of each row of a block. Adding up the slices of a
//! query's ones gives q·x for the whole block, and d(q, x) = |q| + |x| - 2 q·x.
//!
//! ```text
//! for each group of similar queries:
//!     c = their majority in each bit
//!     for each block, from those with as many ones as c outwards:
//!         scores = width - |x| + 2 c·x                    # the slices of c's ones
//!         y = x XOR c                                     # only where some query differs from c
//!         for each query q, unless ||q| - |x|| alone is past its bound for the whole block:
//!             own = scores + 2 (q XOR c)·y                # few slices, as q is much like c
//!             for each row with |c| + |q XOR c| + width - own <= bound:
//!                 offer XOR-popcount(q, x) to the collector
//! ```

mod counters;
mod group;
mod slices;

pub use slices::Slices;

use group::Group;

use super::collector::Collector;
use super::metric::{Distance, Hamming};
use super::{Grouping, Query, Search, bisect};
use crate::runtime::error::Result;
use crate::runtime::simd::dispatch;

/// Smaller groups are more alike, and larger ones share the work on c among more. A byte counts them.
const GROUP: usize = 240;
/// Enough queries to find the two ends of a set.
const SAMPLE: usize = 48;
/// Bits of a score, which is at most three times the width: for digits, and for the widest rows.
const FEW_PLANES: usize = 12;
const MANY_PLANES: usize = 18;

/// `cost` is the nanoseconds that a query takes.
pub fn scan<C: Collector>(
    slices: &Slices,
    search: &Search,
    queries: &mut [Query<C>],
    cost: f64,
) -> Result<()> {
    let job = search.job;
    bisect::order(job, queries, GROUP, |part, at| {
        dispatch!(job.backend, |simd| {
            // Two centres, as from a round of 2-means; the queries are split by which is the nearer.
            let mut sample = Vec::from_iter(bisect::sample(part, SAMPLE).map(|query| query.row));
            let mut centres = [sample[0].to_vec(), sample[sample.len() / 2].to_vec()];
            let leaning = |[a, b]: &[Vec<u64>; 2], row: &[u64]| {
                Hamming::between(simd, a, row) as i32 - Hamming::between(simd, b, row) as i32
            };
            for _ in 0..3 {
                sample.sort_by_cached_key(
                    #[inline(always)]
                    |row| leaning(&centres, row),
                );
                let (first, second) = sample.split_at(sample.len() / 2);
                centres = [group::majority(first), group::majority(second)];
            }
            let mut leanings = Vec::with_capacity(part.len());
            for query in part.iter() {
                leanings.push(leaning(&centres, query.row));
            }
            bisect::split_by(part, &leanings, at);
        })
    })?;
    search.in_groups(
        queries,
        Grouping { sizes: (GROUP.min(queries.len().div_ceil(2)), GROUP), cost },
        |queries| {
            dispatch!(job.backend, |simd| {
                let mut group = Group::new(simd, slices, search, queries)?;
                match 3 * slices.width < 1 << FEW_PLANES {
                    true => group.scan::<FEW_PLANES>(),
                    false => group.scan::<MANY_PLANES>(),
                }
            })?;
            search.finish(queries);
            Ok(())
        },
    )
}
