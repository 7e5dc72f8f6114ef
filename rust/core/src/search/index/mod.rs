//! The Euclidean index: it rules most rows out by lower bounds, and never changes an answer.
//!
//! A row's *sketch* is its leading principal components as small integers, in *stages* of 32. Each
//! stage adds to a lower bound on the distance. Similar rows share a *block* of 32, which has a
//! bounding box and a centroid, and similar blocks share a *cell* of 32.
//!
//! ```text
//! sort the queries by their home, the block with the nearest centroid
//! for each group of queries:
//!     for each query: visit(its home block); visit(the rest of that cell)     # a first bound
//!     for each cell within the group's reach, the nearest first:
//!         visit(its blocks, each with the queries whose bound reaches its box)
//!
//! visit(blocks):
//!     for each block, for each stage:
//!         add the stage's distance to the sums of the block's rows, for each query
//!         drop the queries for which every sum is past the bound
//!     measure the rows that are left, and offer them to the collector
//! ```
//!
//! A query that leaves too many rows to measure is handed back for the plain scan.

mod components;
mod layout;
mod scan;
mod sketch;
#[cfg(test)]
mod tests;

pub use components::SAMPLE;
pub use sketch::coordinates;

use layout::Layout;
use scan::{Group, Member};
use sketch::Sketcher;

use super::collector::Collector;
use super::{Grouping, Query, Rows, Search};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::dispatch;

/// Queries that pass over a cell together, while it is in cache. More would be less alike, and so
/// agree less on which cells are near.
const GROUP: (usize, usize) = (1, 256);

pub struct Index {
    sketcher: Sketcher,
    layout: Layout,
}

impl Index {
    /// `None` where the rows have too little structure for sketches to pay.
    pub fn build(job: &Job, rows: &Rows) -> Result<Option<Self>> {
        let Some(mut sketcher) = Sketcher::fit(job, rows)? else { return Ok(None) };
        let sketches = sketcher.sketch_all(job, rows.len(), |row| rows.words(row))?;
        sketcher.allow_for(&sketches);
        Ok(Some(Self { layout: Layout::new(job, &sketches)?, sketcher }))
    }

    /// Returns the queries that would have had to measure more rows than the `budget`. `cost` is
    /// the nanoseconds that a query takes.
    pub fn search<'q, C: Collector>(
        &self,
        search: &Search,
        queries: Vec<Query<'q, C>>,
        cost: f64,
        budget: usize,
    ) -> Result<Vec<Query<'q, C>>> {
        let job = search.job;
        let rows = memory::collect(queries.iter().map(|query| query.row))?;
        let sketches =
            self.sketcher.sketch_all(job, rows.len(), |q| bytemuck::cast_slice(rows[q]))?;
        let member = |(number, query)| Member::new(query, sketches.of(number), budget);
        let mut members = memory::collect(queries.into_iter().enumerate().map(member))?;
        search.in_groups(
            &mut members,
            Grouping { sizes: GROUP, cost: cost / 32.0 },
            |members| {
                dispatch!(job.backend, |simd| for member in members {
                    member.find_home(simd, &self.layout);
                });
                Ok(())
            },
        )?;
        members.sort_unstable_by_key(|member| member.home);
        search.in_groups(&mut members, Grouping { sizes: GROUP, cost }, |members| {
            dispatch!(job.backend, |simd| Group::new(simd, self, search, members).scan())?;
            search.finish(members.iter_mut().filter(|m| !m.gave_up()).map(|m| &mut m.query));
            Ok(())
        })?;
        members.retain(Member::gave_up);
        members.iter_mut().for_each(|member| member.query.collector.restart());
        memory::collect(members.into_iter().map(|member| member.query))
    }
}
