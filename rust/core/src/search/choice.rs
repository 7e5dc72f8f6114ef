//! Chooses how each batch is searched, and builds the index once it would have paid for itself.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use once_cell::race::OnceBox;

use super::collector::Collector;
use super::{Query, Search, Training};
use crate::runtime::error::Result;
use crate::runtime::job::Job;

/// How many queries have been answered in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub scanned: usize,
    pub indexed: usize,
}

/// A metric's two ways to search: a scan, and an index that must first be built.
///
/// Costs are in nanoseconds of one core, fitted to timings; only their ratios matter. A wrong one
/// costs time, and never changes an answer.
pub trait Ways {
    type Index: Send + Sync;

    /// `None` if the rows prove not worth indexing.
    fn build(job: &Job, training: &Training) -> Result<Option<Self::Index>>;
    fn build_cost(search: &Search) -> f64;
    /// For each query, of this many.
    fn scan_cost(search: &Search, queries: usize) -> f64;
    fn index_cost(search: &Search) -> f64;
    fn scan<C: Collector>(search: &Search, queries: &mut [Query<C>]) -> Result<()>;
    /// Returns the queries that it leaves to the scan.
    fn search<'q, C: Collector>(
        index: &Self::Index,
        search: &Search,
        queries: Vec<Query<'q, C>>,
    ) -> Result<Vec<Query<'q, C>>>;
}

pub struct Chooser<M: Ways> {
    /// It has no lock, which a fork could find held: threads that race build the same index, and
    /// one is kept.
    index: OnceBox<Option<M::Index>>,
    /// What an index would have saved so far.
    missed_savings: AtomicU64,
    scanned: AtomicUsize,
    indexed: AtomicUsize,
}

impl<M: Ways> Chooser<M> {
    pub fn new() -> Self {
        Self {
            index: OnceBox::new(),
            missed_savings: 0.into(),
            scanned: 0.into(),
            indexed: 0.into(),
        }
    }

    pub fn usage(&self) -> Usage {
        Usage { scanned: self.scanned.load(Relaxed), indexed: self.indexed.load(Relaxed) }
    }

    pub fn build(&self, job: &Job, training: &Training) -> Result<()> {
        self.index.get_or_try_init(|| M::build(job, training).map(Box::new)).map(drop)
    }

    pub fn search<C: Collector>(&self, search: &Search, mut queries: Vec<Query<C>>) -> Result<()> {
        let count = queries.len();
        let savings = count as f64 * (M::scan_cost(search, count) - M::index_cost(search));
        if savings > 0.0 && self.index.get().is_none() {
            let before = self.missed_savings.fetch_add(savings as u64, Relaxed);
            if before as f64 + savings >= M::build_cost(search) {
                self.build(search.job, search.training)?;
            }
        }
        if let Some(Some(index)) = self.index.get().filter(|_| savings > 0.0) {
            queries = M::search(index, search, queries)?;
        }
        if !queries.is_empty() {
            M::scan(search, &mut queries)?;
        }
        self.scanned.fetch_add(queries.len(), Relaxed);
        self.indexed.fetch_add(count - queries.len(), Relaxed);
        Ok(())
    }
}
