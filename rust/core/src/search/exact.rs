//! Exact search by a metric: chooses between the plain scan and the index, which it builds lazily.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::index::{Answered, Index, Sketched};
use super::top_k::Key;
use super::{Search, Training, plain};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::search::rows::Rows;

/// Building the index costs about as much as scanning for this many queries.
const QUERIES_WORTH_AN_INDEX: usize = 512;
/// Below this many rows, or rows for each neighbour, there is too little to prune.
const MIN_ROWS: usize = 4096;
const MIN_ROWS_PER_NEIGHBOUR: usize = 256;

pub struct Exact<M: Sketched> {
    pub training: Training,
    /// Holds `None` once the rows have proved not worth indexing.
    index: OnceLock<Option<Index<M>>>,
    searched: AtomicBool,
}

impl<M: Sketched> Exact<M> {
    pub fn new(training: Training) -> Self {
        Self { training, index: OnceLock::new(), searched: AtomicBool::new(false) }
    }

    pub fn search(&self, job: &Job, queries: &Rows, k: usize) -> Result<Vec<Key>> {
        let training = &self.training;
        let search = Search { job, training, queries, k };
        let mut nearest = vec![0; queries.len() * k];
        let mut put = |query: usize, keys: &[Key]| nearest[query * k..][..k].copy_from_slice(keys);
        let mut left = vec![true; queries.len()];
        if let Some(index) = self.index_for(&search)? {
            for Answered { queries, keys } in index.search(&search)? {
                for (query, keys) in queries.into_iter().zip(keys.chunks_exact(k)) {
                    put(query, keys);
                    left[query] = false;
                }
            }
        }
        let left: Vec<_> = (0..queries.len()).filter(|&query| left[query]).collect();
        for (&query, keys) in left.iter().zip(plain::scan::<M>(&search, &left)?.chunks_exact(k)) {
            put(query, keys);
        }
        Ok(nearest)
    }

    fn index_for(&self, search: &Search) -> Result<Option<&Index<M>>> {
        // A model that is asked twice is likely to be asked again.
        let asked_before = self.searched.swap(true, Relaxed);
        if self.training.rows.len() < MIN_ROWS.max(MIN_ROWS_PER_NEIGHBOUR * search.k) {
            return Ok(None);
        }
        let wanted = asked_before || search.queries.len() >= QUERIES_WORTH_AN_INDEX;
        if wanted && self.index.get().is_none() {
            // Built outside the lock, which a fork or Ctrl-C must never find held. Threads that
            // race here build the same index, and one is kept.
            let _ = self.index.set(Index::build(search.job, &self.training)?);
        }
        Ok(self.index.get().and_then(Option::as_ref))
    }
}
