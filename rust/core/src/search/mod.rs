//! Finding each query's k nearest training rows.
//!
//! Every search returns, for each query, its first k [`Key`]s in order. Searches know rows only
//! by rank, their place in the order of (label, index), which settles all ties.

mod blocks;
mod distortion;
mod elastic;
mod exact;
mod index;
mod metric;
mod plain;
mod random;
mod sum;
mod tile;
mod top_k;

pub use elastic::Elastic;
pub use exact::Exact;
pub use metric::{Euclidean, Hamming};
pub use random::Random;
pub use sum::Sums;
pub use top_k::{Key, split};

use crate::error::Result;
use crate::job::{Job, ranges};
use crate::rows::Rows;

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

/// Answers `count` queries one by one on the job's threads. `effort` is the rough cost of one,
/// in insertions into a [`top_k::TopK`].
fn each_query(
    job: &Job,
    count: usize,
    effort: usize,
    answer: impl Fn(usize) -> Vec<Key> + Sync,
) -> Result<Vec<Vec<Key>>> {
    const TASK_EFFORT: usize = 1 << 13;
    let answers = job.map(ranges(count, TASK_EFFORT.div_ceil(effort)), |queries| {
        job.advance(queries.len());
        Ok(Vec::from_iter(queries.map(&answer)))
    })?;
    Ok(answers.into_iter().flatten().collect())
}
