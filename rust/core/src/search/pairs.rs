//! The simplest scan: one pair of rows at a time. It needs nothing built, and wastes no lanes.

use super::collector::{Collector, key};
use super::metric::Distance;
use super::{Grouping, Query, Search};
use crate::runtime::error::Result;
use crate::runtime::job::ranges;
use crate::runtime::simd::dispatch;

/// Bytes of rows that stay in the second-level cache while the queries pass over them.
const CACHED_BYTES: usize = 1 << 17;

/// `cost` is the nanoseconds that a query takes.
pub fn scan<D: Distance>(
    search: &Search,
    queries: &mut [Query<impl Collector>],
    cost: f64,
) -> Result<()> {
    let Search { job, training, .. } = search;
    search.in_groups(queries, Grouping { sizes: (1, 64), cost }, |group| {
        for rows in ranges(training.rows.len(), CACHED_BYTES.div_ceil(training.rows.width())) {
            job.check()?;
            for Query { row: query, collector } in group.iter_mut() {
                dispatch!(job.backend, |simd| {
                    for (number, row) in rows.clone().zip(training.rows.padded_in(rows.clone())) {
                        let distance = D::between(simd, query, row);
                        if distance <= collector.bound() {
                            collector.offer(key(distance, training.ties.rank(number)));
                        }
                    }
                });
            }
        }
        search.finish(group);
        Ok(())
    })
}
