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
mod projection;

use std::ops::Range;

use super::blocks::Blocks;
use super::metric::Metric;
use super::top_k::Key;
use super::{Search, Training};
use crate::error::Result;
use crate::job::Job;
use crate::rows::Rows;
use crate::simd::LANES;
use clusters::Clusters;

/// Makes the sketches for a metric. They are compared by that same metric.
pub trait Sketcher: Sized + Send + Sync {
    /// `None` where the rows have too little structure for sketches to pay.
    fn fit(job: &Job, rows: &Rows) -> Result<Option<Self>>;
    /// What each level compares, shortest first.
    fn parts(&self) -> Vec<Part>;
    /// The part by which rows are put in order.
    fn guide(&self) -> Part;
    /// All the sketches of each row, in one row.
    fn sketch(&self, job: &Job, rows: &Rows) -> Result<Rows>;
    /// No two rows within `threshold` of each other have sketches of `words` words further apart
    /// than this.
    fn limit(&self, words: usize, threshold: u32) -> u32;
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

struct Level {
    part: Part,
    blocks: Blocks,
    /// The level that surviving blocks go on to; none for the last.
    next: Option<usize>,
    /// A query starts here only if its limit is below this: otherwise too many blocks survive.
    useful_below: u32,
}

pub struct Index<M: Sketched> {
    sketcher: M::Sketcher,
    clusters: Clusters,
    levels: Vec<Level>,
}

impl<M: Sketched> Index<M> {
    pub fn build(job: &Job, Training { rows, .. }: &Training) -> Result<Option<Self>> {
        let Some(sketcher) = M::Sketcher::fit(job, rows)? else {
            return Ok(None);
        };
        let sketches = Sketches::new(job, &sketcher, rows)?;
        let guide = sketcher.guide();
        let clusters = Clusters::new::<M>(job, rows.len(), |row| sketches.part(&guide, row))?;
        let parts = sketcher.parts();
        let lengths: Vec<_> = parts.iter().map(|p| sketches.part(p, 0).len()).collect();
        let mut levels = Vec::new();
        for (number, part) in parts.into_iter().enumerate() {
            let at_place = |place: usize| sketches.part(&part, clusters.order[place] as usize);
            let blocks = Blocks::in_parallel::<M>(job, rows.len(), at_place)?;
            let (next, useful_below) = match next_level(&lengths, number) {
                Some((next, share)) => {
                    let limit = limit_passing::<M>(job, &blocks, (rows.len(), at_place), share);
                    (Some(next), limit)
                }
                None => (None, u32::MAX),
            };
            levels.push(Level { part, blocks, next, useful_below });
        }
        Ok(Some(Self { sketcher, clusters, levels }))
    }

    /// The nearest rows to each query; `None` for a query on which pruning did not pay.
    pub fn search(&self, search: &Search) -> Result<Vec<Option<Vec<Key>>>> {
        /// Queries that pass over the index together, sharing each block while it is in cache.
        const GROUP: Range<usize> = 16..192;
        let Search { job, queries, .. } = search;
        let sketches = Sketches::new(job, &self.sketcher, queries)?;
        let guide = self.sketcher.guide();
        let homes = (self.clusters).homes::<M>(job, queries.len(), |q| sketches.part(&guide, q))?;
        let mut by_home: Vec<_> = homes.into_iter().zip(0..).collect();
        by_home.sort_unstable();
        let size =
            job.task_size(queries.len(), GROUP.start, tune("GROUP", GROUP.end as f64) as usize);
        let groups =
            job.map(by_home.chunks(size), |group| cascade::scan(self, search, &sketches, group))?;
        let mut nearest = vec![None; queries.len()];
        for (&(_, query), keys) in by_home.iter().zip(groups.into_iter().flatten()) {
            nearest[query] = keys;
        }
        Ok(nearest)
    }
}

pub fn tune(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

/// The level that follows level `number`, and the share of blocks that may go on to it before
/// starting one level up would be cheaper.
fn next_level(lengths: &[usize], number: usize) -> Option<(usize, f64)> {
    let (own, one_up) = (lengths[number], *lengths.get(number + 1)?);
    let doubled =
        lengths.iter().position(|&length| length as f64 >= tune("JUMP", 2.0) * own as f64);
    let next = doubled.unwrap_or(lengths.len() - 1);
    // A block that goes on costs about twice what it costs in an unbroken sweep.
    Some((next, (one_up - own) as f64 / (tune("DEAR", 2.0) * lengths[next] as f64)))
}

/// The limit at which about `share` of the blocks have a row within reach of a typical row.
fn limit_passing<'a, M: Metric>(
    job: &Job,
    blocks: &'a Blocks,
    (count, row): (usize, impl Fn(usize) -> &'a [u32]),
    share: f64,
) -> u32 {
    const SAMPLE_BLOCKS: usize = 128;
    const ROWS_PER_BLOCK: usize = 8;
    let mut random = fastrand::Rng::with_seed(0);
    let mut least = Vec::new();
    for _ in 0..SAMPLE_BLOCKS {
        let sample = [(); ROWS_PER_BLOCK].map(|()| row(random.usize(..count)));
        let block = random.usize(..count) / LANES;
        let note_least = |_, distances: [u32; LANES]| least.extend(distances.iter().min());
        blocks.measure::<M>(job.backend, (block, ROWS_PER_BLOCK), |i| sample[i], note_least);
    }
    let place = (least.len() as f64 * share) as usize;
    *least.select_nth_unstable(place).1
}
