//! Rows in, nearest rows out. Nothing here knows of images or labels.
//!
//! [`Neighbours`] is the way in. Below it, rows are known by their rank in a [`TieOrder`]. A scan
//! computes distances and offers them to each query's [`Collector`]; [`choice`] picks the scan:
//!
//! | Metric | A few queries | Many queries |
//! |---|---|---|
//! | Hamming | [`pairs`] | [`sliced`] |
//! | Euclidean | [`pairs`] | [`plain`], or [`index`] where the rows have structure |
//! | Manhattan | [`pairs`] | [`manhattan`] |
//!
//! [`RealNeighbours`] is the way in for rows of real numbers, and uses the same scans.

mod bisect;
mod blocks;
mod choice;
mod collector;
mod index;
mod manhattan;
mod metric;
mod neighbours;
mod pairs;
mod plain;
mod random;
mod real;
mod rows;
mod sliced;
mod sum;
#[cfg(test)]
mod tests;
mod ties;
mod ways;

pub use choice::Usage;
pub use neighbours::{Metric, Neighbour, Neighbours, Queries};
pub use real::{Number, RealMetric, RealNeighbour, RealNeighbours, Reals, Values, length};
pub use rows::Rows;
pub use ties::TieOrder;

use collector::Collector;

use crate::runtime::error::Result;
use crate::runtime::job::Job;

/// Work of fewer nanoseconds than this is not worth starting a thread for.
const THREAD_WORTH: f64 = 100_000.0;

struct Training {
    rows: Rows,
    ties: TieOrder,
}

struct Query<'a, C> {
    row: &'a [u64],
    collector: C,
}

/// What the queries of one batch share.
#[derive(Clone, Copy)]
struct Search<'a> {
    job: &'a Job<'a>,
    training: &'a Training,
    /// No collector wants a row that has this many nearer ones.
    k: usize,
}

/// How a scan wants its queries.
struct Grouping {
    /// Groups are multiples of the first size, up to the second.
    sizes: (usize, usize),
    /// Roughly the nanoseconds that a query takes.
    cost: f64,
}

impl Search<'_> {
    /// Has `scan` work on consecutive groups of the queries, on the job's threads.
    fn in_groups<T: Send>(
        &self,
        mut queries: &mut [T],
        Grouping { sizes: (step, most), cost }: Grouping,
        scan: impl Fn(&mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        if queries.len() as f64 * cost < 2.0 * THREAD_WORTH {
            return queries.chunks_mut(most).try_for_each(scan);
        }
        let least = ((THREAD_WORTH / cost) as usize).clamp(1, most).next_multiple_of(step);
        let groups = self.job.tapering(queries.len(), least, most.max(least)).into_iter();
        let groups = groups.map(|group| queries.split_off_mut(..group.len()).expect("they add up"));
        self.job.map(groups, scan).map(drop)
    }

    /// For scans that look at about k rows for a query, and gain nothing from groups.
    fn one_by_one<C: Collector>(
        &self,
        queries: &mut [Query<C>],
        scan: impl Fn(&mut Query<C>) -> Result<()> + Sync,
    ) -> Result<()> {
        let cost = 200.0 + 40.0 * self.k as f64;
        let most = (50.0 * THREAD_WORTH / cost).ceil() as usize;
        self.in_groups(queries, Grouping { sizes: (1, most), cost }, |group| {
            group.iter_mut().try_for_each(&scan).map(|()| self.finish(group))
        })
    }

    /// Until a query's bound has settled, about this many rows get past it, however good the filter.
    fn early_survivors(&self) -> usize {
        16 * self.k
    }

    /// Ends the search for these queries.
    fn finish<'a, 'q: 'a, C: Collector + 'a>(
        &self,
        queries: impl IntoIterator<Item = &'a mut Query<'q, C>>,
    ) {
        self.job.advance(queries.into_iter().map(|query| query.collector.finish()).count());
    }
}
