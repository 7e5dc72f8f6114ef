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
//! is to measure, and the rows are not kept. Rows of up to four values get a [`tree`] instead.

mod cascade;
mod coding;
mod grid;
mod kept;
mod levels;
mod points;
mod refine;
#[cfg(test)]
mod tests;
mod tree;
mod values;

pub use points::length;
pub use values::{Number, Reals, Values};

use cascade::Cascade;
use coding::Coding;
use kept::{Kept, RealKey};
use points::{Points, Unit};
use tree::Tree;

use super::choice::Usage;
use super::collector::TopK;
use super::{Neighbour, Queries, TieOrder};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::runtime::simd::Backend;

/// Covers the rounding of `f64` in places and distances, with a margin of a thousand.
const FLOAT_SLACK: f64 = 1e-8;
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

pub struct RealNeighbours {
    metric: RealMetric,
    filter: Filter,
    /// Unless the codes stand for them.
    rows: Option<Reals<'static>>,
    units: Vec<Unit>,
}

enum Filter {
    Cascade(Box<Cascade>),
    Tree(Tree),
}

/// What the queries of one batch share.
struct Batch<'a> {
    backend: Backend,
    metric: RealMetric,
    rows: Points<'a>,
    queries: Points<'a>,
}

impl RealNeighbours {
    /// It keeps no reference to the rows, of which there must be some.
    pub fn new(job: &Job, rows: &Reals, metric: RealMetric, ties: TieOrder) -> Result<Self> {
        assert_eq!(rows.len(), ties.len());
        let units = points::units(job, metric, rows)?;
        let points = Points::new(rows, &units);
        let filter = if rows.width() <= tree::MAX_WIDTH {
            rows.check_finite(job)?;
            Filter::Tree(Tree::new(job, &points, ties)?)
        } else {
            Filter::Cascade(Cascade::new(Coding::fit(job, metric, rows, points)?, ties).into())
        };
        let mut neighbours = Self { metric, filter, rows: None, units };
        if !neighbours.is_on_levels() {
            neighbours.rows = Some(rows.copy(job)?);
        }
        Ok(neighbours)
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
        self.cascade().is_some_and(|cascade| cascade.coding.levels.is_some())
    }

    /// How the queries so far were answered, where there is a choice.
    pub fn usage(&self) -> Usage {
        self.cascade().map(Cascade::usage).unwrap_or_default()
    }

    /// Builds the index now, which searches otherwise do once they have paid for it.
    pub fn build_index(&self, job: &Job) -> Result<()> {
        self.cascade().map_or(Ok(()), |cascade| cascade.build_index(job))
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
                (units, all) = (self.units_of(job, rows)?, numbers(rows)?);
                (Points::new(rows, &units), &all[..], k)
            }
        };
        let (room, mut found) = (TopK::<RealKey>::room(searched), memory::with_capacity(k)?);
        for rows in rows.chunks(self.batch_size(room)) {
            let mut keys = memory::zeroed(rows.len() * room)?;
            let kept = keys.chunks_mut(room).map(|keys| Kept::Nearest(TopK::new(searched, keys)));
            self.search(job, (points, rows), searched, kept)?;
            for (&query, keys) in rows.iter().zip(keys.chunks(room)) {
                let nearest = keys.iter().map(|&key| kept::neighbour(key, self.ties()));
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
        let (units, all) = (self.units_of(job, queries)?, numbers(queries)?);
        for part in ranges(all.len(), self.batch_size(1)) {
            let mut found = memory::collect(part.clone().map(|_| Ok(Vec::new())))?;
            let kept = radii[part.clone()].iter().zip(&mut found).map(|(&r, f)| Kept::Within(r, f));
            self.search(job, (Points::new(queries, &units), &all[part]), LIKELY_WITHIN, kept)?;
            for keys in found {
                sink(&mut memory::collect(
                    keys?.iter().map(|&key| kept::neighbour(key, self.ties())),
                )?)?;
                job.check()?;
            }
        }
        Ok(())
    }

    fn batch_size(&self, keys: usize) -> usize {
        (BATCH_KEYS / keys).min(BATCH_CODES / self.points().width()).clamp(1, BATCH_QUERIES)
    }

    fn search<'a>(
        &self,
        job: &Job,
        (queries, rows): (Points, &[u32]),
        k: usize,
        kept: impl ExactSizeIterator<Item = Kept<'a>>,
    ) -> Result<()> {
        let batch =
            &Batch { backend: job.backend, metric: self.metric, rows: self.points(), queries };
        match &self.filter {
            Filter::Cascade(cascade) => cascade.search(job, (batch, rows), k, kept),
            Filter::Tree(tree) => {
                tree.search(job, batch, &mut memory::collect(rows.iter().copied().zip(kept))?)
            }
        }
    }

    /// The cascade refuses values that are not finite as it codes them, and the tree does not.
    fn units_of(&self, job: &Job, queries: &Reals) -> Result<Vec<Unit>> {
        if self.cascade().is_none() {
            queries.check_finite(job)?;
        }
        points::units(job, self.metric, queries)
    }

    fn cascade(&self) -> Option<&Cascade> {
        if let Filter::Cascade(cascade) = &self.filter { Some(cascade) } else { None }
    }

    fn ties(&self) -> &TieOrder {
        match &self.filter {
            Filter::Cascade(cascade) => &cascade.training.ties,
            Filter::Tree(tree) => &tree.ties,
        }
    }

    fn points(&self) -> Points<'_> {
        let coded = || {
            let Cascade { coding, training, .. } = self.cascade()?;
            Some(Points::Coded(&training.rows, coding.levels.as_ref()?))
        };
        let kept = self.rows.as_ref().map(|rows| Points::new(rows, &self.units));
        kept.or_else(coded).expect("the rows are kept unless they are on levels")
    }
}

fn numbers(rows: &Reals) -> Result<Vec<u32>> {
    memory::collect(0..rows.len() as u32)
}
