//! The index that lets a scan stop early on most rows, without ever changing an answer.
//!
//! Each row gets a few *sketches*, from short to long, whose distance bounds the true distance
//! from below. A *level* holds one sketch of every row, in blocks. A block goes on to a longer
//! level only while one of its rows is still within the query's current k-th distance. Rows are
//! put in order of similarity, so that survivors share blocks and a query can start where its
//! neighbours are.

mod cascade;
mod clusters;
mod components;
mod fold;
mod level;
mod projection;
mod stage;
mod tour;

use std::ops::Range;

use super::collector::Key;
use super::metric::Metric;
use super::{Search, Training};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::Rows;
use clusters::Clusters;
use level::Level;
use tour::Member;

/// Makes the sketches for a metric. They are compared by that same metric.
pub trait Sketcher: Sized + Send + Sync {
    /// `None` where the rows have too little structure for sketches to pay.
    fn fit(job: &Job, rows: &Rows) -> Result<Option<Self>>;
    /// What each level compares, shortest first.
    fn parts(&self) -> Vec<Part>;
    /// The number of the part by which rows are put in order.
    fn guide(&self) -> usize;
    /// All the sketches of each row, in one row.
    fn sketch(&self, job: &Job, rows: &Rows) -> Result<Rows>;
    /// No two rows within `threshold` of each other are further apart than this by a sketch.
    fn limit(&self, sketch: usize, threshold: u32) -> u32;
}

pub trait Sketched: Metric {
    type Sketcher: Sketcher;
}

#[derive(Clone)]
pub enum Part {
    /// These words of the row of sketches.
    Sketch(Range<usize>),
    /// The row itself, which gives exact distances.
    Whole,
}

impl Part {
    /// The furthest that a row within `threshold` can seem by this part, which has this number.
    #[inline(always)]
    fn limit(&self, sketcher: &impl Sketcher, number: usize, threshold: u32) -> u32 {
        match self {
            Self::Sketch(_) => sketcher.limit(number, threshold),
            Self::Whole => threshold,
        }
    }
}

/// Rows beside their sketches.
struct Sketches<'a> {
    rows: &'a Rows,
    sketches: Rows,
}

impl<'a> Sketches<'a> {
    fn new(job: &Job, sketcher: &impl Sketcher, rows: &'a Rows) -> Result<Self> {
        let sketches = sketcher.sketch(job, rows)?;
        Ok(Self { rows, sketches })
    }

    #[inline(always)]
    fn part(&self, part: &Part, row: usize) -> &[u32] {
        match part {
            Part::Sketch(words) => &self.sketches.words(row)[words.clone()],
            Part::Whole => self.rows.words(row),
        }
    }
}

/// Some queries, and the k keys of each in turn.
#[derive(Default)]
pub struct Answered {
    pub queries: Vec<usize>,
    pub keys: Vec<Key>,
}

pub struct Index<M: Sketched> {
    sketcher: M::Sketcher,
    clusters: Clusters,
    /// The rank of the row at each place.
    ranks: Vec<u32>,
    parts: Vec<Part>,
    /// One for each part.
    levels: Vec<Level>,
}

impl<M: Sketched> Index<M> {
    pub fn build(job: &Job, Training { rows, ties }: &Training) -> Result<Option<Self>> {
        let Some(sketcher) = M::Sketcher::fit(job, rows)? else {
            return Ok(None);
        };
        let (sketches, parts) = (Sketches::new(job, &sketcher, rows)?, sketcher.parts());
        let guide = &parts[sketcher.guide()];
        let clusters = Clusters::new::<M>(job, rows.len(), |row| sketches.part(guide, row))?;
        let at_place = |level: usize, place: usize| {
            sketches.part(&parts[level], clusters.order[place] as usize)
        };
        let limit = |level: usize, threshold| parts[level].limit(&sketcher, level, threshold);
        let levels = level::build::<M>(job, (parts.len(), rows.len()), at_place, limit)?;
        let ranks = memory::collect(clusters.order.iter().map(|&row| ties.rank(row as usize)))?;
        Ok(Some(Self { sketcher, clusters, ranks, parts, levels }))
    }

    /// Answers the queries in groups, leaving out those on which pruning does not pay.
    pub fn search(&self, search: &Search) -> Result<Vec<Answered>> {
        /// Queries that pass over the index together, sharing each block while it is in cache.
        const GROUP: Range<usize> = 32..1024;
        let Search { job, queries, .. } = search;
        let sketches = Sketches::new(job, &self.sketcher, queries)?;
        let guide = &self.parts[self.sketcher.guide()];
        let homes = (self.clusters).homes::<M>(job, queries.len(), |q| sketches.part(guide, q))?;
        let mut by_home: Vec<_> =
            (0..).zip(homes).map(|(query, home)| Member { home, query }).collect();
        by_home.sort_unstable_by_key(|member| member.home);
        let tasks = job.tapering(queries.len(), GROUP.start, GROUP.end);
        job.map(tasks.into_iter(), |group| tour::scan(self, search, &sketches, &by_home[group]))
    }
}
