//! Exact search among rows of real numbers. The search of bytes is its filter.
//!
//! ```text
//! round every row to codes of one byte, clamped to a window in each column
//! for each row whose codes are within the query's bound:         # any scan or index of bytes
//!     measure it in its own values, and keep it if it is wanted
//!     bound = the farthest that is wanted / step + e(query) + the largest e(row)
//! ```
//!
//! **The bound.** Clamping never lengthens a difference, and rounding then moves a row by an error
//! e that is measured. So two rows' codes are at most their distance / step + both errors apart.
//! The cosine distance is half the squared distance of rows of unit length.
//!
//! Where rows and query are bytes under one scale and offset ([`levels`]), the codes are all there
//! is to measure, and the rows are not kept.

mod coding;
mod grid;
mod levels;
mod points;
mod refine;
#[cfg(test)]
mod tests;
mod values;

pub use points::length;
pub use values::{Number, Reals, Values};

use coding::Coding;
use points::{Points, Unit};
use refine::{Batch, Kept, RealKey, Refiner};

use super::choice::{Chooser, Usage};
use super::collector::TopK;
use super::metric::{Euclidean, Manhattan};
use super::{Neighbour, Queries, Query, Search, TieOrder, Training};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;

/// A batch's keys and codes are held at once, so both are bounded.
const BATCH_KEYS: usize = 1 << 21;
const BATCH_CODES: usize = 1 << 26;
const BATCH_QUERIES: usize = 1 << 16;
/// The neighbours within a radius are not known beforehand, so costs are reckoned for this many.
const LIKELY_WITHIN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RealMetric {
    Euclidean,
    Cosine,
    Manhattan,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RealNeighbour {
    pub row: u32,
    pub distance: f64,
}

impl From<Neighbour> for RealNeighbour {
    fn from(Neighbour { row, distance }: Neighbour) -> Self {
        Self { row, distance: distance.into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Norm {
    L1,
    L2,
}

impl Norm {
    /// What a difference adds to the sum that searches compare.
    #[inline(always)]
    fn term(self, difference: f64) -> f64 {
        if self == Self::L1 { difference.abs() } else { difference * difference }
    }

    #[inline(always)]
    fn length(self, sum: f64) -> f64 {
        if self == Self::L1 { sum } else { sum.sqrt() }
    }
}

pub struct RealNeighbours {
    metric: RealMetric,
    coding: Coding,
    /// The rows' codes.
    training: Training,
    /// Unless the codes stand for them.
    rows: Option<Reals<'static>>,
    units: Vec<Unit>,
    /// Only the one for the coding's norm is used.
    by_l1: Chooser<Manhattan>,
    by_l2: Chooser<Euclidean>,
}

impl RealNeighbours {
    /// It keeps no reference to the rows, of which there must be some.
    pub fn new(job: &Job, rows: &Reals, metric: RealMetric, ties: TieOrder) -> Result<Self> {
        assert_eq!(rows.len(), ties.len());
        let units = points::units(job, metric, rows)?;
        let (coding, codes) = Coding::fit(job, metric, rows, Points::new(rows, &units))?;
        let rows = coding.levels.is_none().then(|| rows.copy(job)).transpose()?;
        let (by_l1, by_l2) = (Chooser::new(), Chooser::new());
        Ok(Self {
            metric,
            coding,
            training: Training { rows: codes, ties },
            rows,
            units,
            by_l1,
            by_l2,
        })
    }

    /// The rows that it was given, though perhaps in a narrower type.
    pub fn rows(&self) -> Result<Reals<'_>> {
        match self.points() {
            Points::Plain(rows) | Points::Directions(rows, _) => Ok(rows.slice(0..rows.len())),
            Points::Coded(codes, levels) => levels.decode(codes),
        }
    }

    /// Whether the rows were bytes under one scale and offset.
    pub fn is_on_levels(&self) -> bool {
        self.coding.levels.is_some()
    }

    pub fn usage(&self) -> Usage {
        if self.coding.norm == Norm::L1 { self.by_l1.usage() } else { self.by_l2.usage() }
    }

    /// Builds the index now, which searches otherwise do once they have paid for it.
    pub fn build_index(&self, job: &Job) -> Result<()> {
        match self.coding.norm {
            Norm::L1 => self.by_l1.build(job, &self.training),
            Norm::L2 => self.by_l2.build(job, &self.training),
        }
    }

    /// Hands `sink` the k nearest rows to each query in turn, nearest first. There must be that many.
    pub fn nearest(
        &self,
        job: &Job,
        queries: Queries<Reals>,
        k: usize,
        mut sink: impl FnMut(&[RealNeighbour]),
    ) -> Result<()> {
        // A row is searched for with one neighbour more, and then taken out of its own.
        let (units, all);
        let (points, rows, searched) = match queries {
            Queries::Own(rows) => (self.points(), rows, k + 1),
            Queries::Rows(rows) => {
                (units, all) = (points::units(job, self.metric, rows)?, numbers(rows)?);
                (Points::new(rows, &units), &all[..], k)
            }
        };
        let (room, mut found) = (TopK::<RealKey>::room(searched), memory::with_capacity(k)?);
        for rows in rows.chunks(self.batch_size(room)) {
            let mut keys = memory::zeroed(rows.len() * room)?;
            let kept = keys.chunks_mut(room).map(|keys| Kept::Nearest(TopK::new(searched, keys)));
            self.search(job, (points, rows), searched, kept)?;
            for (&query, keys) in rows.iter().zip(keys.chunks(room)) {
                let nearest = keys.iter().map(|&key| refine::neighbour(key, &self.training.ties));
                found.clear();
                found.extend(nearest.filter(|n| searched == k || n.row != query).take(k));
                sink(&found);
            }
        }
        Ok(())
    }

    /// Hands `sink` the rows that are at most its radius from each query in turn, nearest first.
    pub fn within(
        &self,
        job: &Job,
        (queries, radii): (&Reals, &[f64]),
        mut sink: impl FnMut(&mut [RealNeighbour]) -> Result<()>,
    ) -> Result<()> {
        assert_eq!(queries.len(), radii.len());
        let (units, all) = (points::units(job, self.metric, queries)?, numbers(queries)?);
        for part in ranges(all.len(), self.batch_size(1)) {
            let mut found = memory::collect(part.clone().map(|_| Ok(Vec::new())))?;
            let kept = radii[part.clone()].iter().zip(&mut found).map(|(&r, f)| Kept::Within(r, f));
            self.search(job, (Points::new(queries, &units), &all[part]), LIKELY_WITHIN, kept)?;
            for keys in found {
                let ties = &self.training.ties;
                sink(&mut memory::collect(keys?.iter().map(|&key| refine::neighbour(key, ties)))?)?;
                job.check()?;
            }
        }
        Ok(())
    }

    fn batch_size(&self, keys: usize) -> usize {
        (BATCH_KEYS / keys).min(BATCH_CODES / self.training.rows.width()).clamp(1, BATCH_QUERIES)
    }

    fn search<'a>(
        &self,
        job: &Job,
        (queries, rows): (Points, &[u32]),
        k: usize,
        kept: impl ExactSizeIterator<Item = Kept<'a>>,
    ) -> Result<()> {
        let (codes, placings) = self.coding.place(job, queries, rows)?;
        let batch = Batch { backend: job.backend, neighbours: self, queries };
        let queries = memory::collect(kept.enumerate().map(|(number, kept)| Query {
            row: codes.padded(number),
            collector: Refiner::new(&batch, rows[number] as usize, &placings[number], kept),
        }))?;
        let search = Search { job, training: &self.training, k };
        match self.coding.norm {
            Norm::L1 => self.by_l1.search(&search, queries),
            Norm::L2 => self.by_l2.search(&search, queries),
        }
    }

    #[inline(always)]
    fn points(&self) -> Points<'_> {
        match (&self.rows, &self.coding.levels) {
            (Some(rows), _) => Points::new(rows, &self.units),
            (None, levels) => {
                Points::Coded(&self.training.rows, levels.as_ref().expect("one is kept"))
            }
        }
    }
}

fn numbers(rows: &Reals) -> Result<Vec<u32>> {
    memory::collect(0..rows.len() as u32)
}
