//! Finding each query's k nearest training rows.
//!
//! Every search returns the first k [`Key`]s of each query in turn. Searches know rows only
//! by rank, their place in the order of (label, index), which settles all ties.

mod blocks;
mod exact;
mod index;
mod metric;
mod plain;
mod random;
pub mod rows;
mod sum;
#[cfg(test)]
mod tests;
mod tile;
mod top_k;

pub use exact::Exact;
pub use metric::{Euclidean, Hamming};
pub use random::Random;
pub use sum::Sums;
pub use top_k::{Key, key, split};

use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::search::rows::Rows;

pub struct Training {
    pub rows: Rows,
    pub ranks: Vec<u32>,
}

/// One batch of queries put to a scan.
#[derive(Clone, Copy)]
struct Search<'a> {
    job: &'a Job<'a>,
    training: &'a Training,
    queries: &'a Rows,
    k: usize,
}

/// Answers `count` queries on the job's threads; `answer` appends the keys of one. `effort` is the
/// rough cost of that, in insertions into a [`top_k::TopK`].
pub fn each_query(
    job: &Job,
    count: usize,
    effort: usize,
    answer: impl Fn(usize, &mut Vec<Key>) + Sync,
) -> Result<Vec<Key>> {
    const TASK_EFFORT: usize = 1 << 13;
    let answers = job.map(ranges(count, TASK_EFFORT.div_ceil(effort)), |queries| {
        job.advance(queries.len());
        let mut keys = Vec::new();
        queries.for_each(|query| answer(query, &mut keys));
        Ok(keys)
    })?;
    Ok(answers.concat())
}
