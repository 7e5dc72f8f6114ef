//! Rows in, nearest rows out. Nothing here knows of images or labels.
//!
//! [`Neighbours`] is the way in. Below it, rows are known by their rank in a [`TieOrder`]; a scan
//! computes distances and offers them to a [`Collector`](collector::Collector) for each query.

mod blocks;
mod collector;
mod exact;
mod index;
mod metric;
mod neighbours;
mod plain;
mod random;
mod rows;
mod sum;
#[cfg(test)]
mod tests;
mod ties;
mod tile;

pub use neighbours::{Metric, Neighbour, Neighbours, Queries, Usage};
pub use rows::Rows;
pub use ties::TieOrder;

use collector::Key;

use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;

struct Training {
    rows: Rows,
    ties: TieOrder,
}

/// One batch of queries put to a scan.
#[derive(Clone, Copy)]
struct Search<'a> {
    job: &'a Job<'a>,
    training: &'a Training,
    queries: &'a Rows,
    k: usize,
}

impl Search<'_> {
    /// Has `answer` write the k keys of each query, on the job's threads.
    fn each_query(
        &self,
        answer: impl Fn(usize, &mut [Key]) -> Result<()> + Sync,
    ) -> Result<Vec<Key>> {
        /// Enough to be worth a thread.
        const KEYS_PER_TASK: usize = 1 << 13;
        let &Self { job, queries, k, .. } = self;
        let (mut keys, per_task) = (memory::zeroed(queries.len() * k)?, KEYS_PER_TASK.div_ceil(k));
        job.map(
            ranges(queries.len(), per_task).zip(keys.chunks_mut(per_task * k)),
            |(queries, keys)| {
                job.advance(queries.len());
                queries
                    .zip(keys.chunks_exact_mut(k))
                    .try_for_each(|(query, keys)| answer(query, keys))
            },
        )?;
        Ok(keys)
    }
}
