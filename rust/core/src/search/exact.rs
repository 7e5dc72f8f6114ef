//! Exact search by a metric: chooses between the plain scan and the index, which it builds lazily.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use once_cell::race::OnceBox;

use super::collector::Key;
use super::index::{Answered, Index, Sketched};
use super::{Search, Usage, plain};
use crate::runtime::error::Result;
use crate::runtime::memory;

/// Building the index costs about as much as scanning for this many queries.
const QUERIES_WORTH_AN_INDEX: usize = 512;
/// Below this many rows, or rows for each neighbour, there is too little to prune.
const MIN_ROWS: usize = 4096;
const MIN_ROWS_PER_NEIGHBOUR: usize = 256;

pub struct Exact<M: Sketched> {
    /// Holds `None` once the rows have proved not worth indexing. It has no lock, which a fork
    /// could find held: threads that race build the same index, and one is kept.
    index: OnceBox<Option<Index<M>>>,
    searched: AtomicBool,
    scanned: AtomicUsize,
    indexed: AtomicUsize,
}

impl<M: Sketched> Default for Exact<M> {
    fn default() -> Self {
        Self { index: OnceBox::new(), searched: false.into(), scanned: 0.into(), indexed: 0.into() }
    }
}

impl<M: Sketched> Exact<M> {
    pub fn usage(&self) -> Usage {
        Usage { scanned: self.scanned.load(Relaxed), indexed: self.indexed.load(Relaxed) }
    }

    pub fn search(&self, search: &Search) -> Result<Vec<Key>> {
        let (count, k) = (search.queries.len(), search.k);
        let mut nearest = memory::zeroed(count * k)?;
        let mut put = |query: usize, keys: &[Key]| nearest[query * k..][..k].copy_from_slice(keys);
        let mut left = vec![true; count];
        if let Some(index) = self.index_for(search)? {
            for Answered { queries, keys } in index.search(search)? {
                self.indexed.fetch_add(queries.len(), Relaxed);
                for (query, keys) in queries.into_iter().zip(keys.chunks_exact(k)) {
                    put(query, keys);
                    left[query] = false;
                }
            }
        }
        let left: Vec<_> = (0..count).filter(|&query| left[query]).collect();
        let groups = plain::scan::<M>(search, &left)?;
        self.scanned.fetch_add(left.len(), Relaxed);
        for (&query, keys) in left.iter().zip(groups.iter().flat_map(|keys| keys.chunks_exact(k))) {
            put(query, keys);
        }
        Ok(nearest)
    }

    fn index_for(&self, search: &Search) -> Result<Option<&Index<M>>> {
        // A model that is asked twice is likely to be asked again.
        let asked_before = self.searched.swap(true, Relaxed);
        if search.training.rows.len() < MIN_ROWS.max(MIN_ROWS_PER_NEIGHBOUR * search.k) {
            return Ok(None);
        }
        if asked_before || search.queries.len() >= QUERIES_WORTH_AN_INDEX {
            self.index
                .get_or_try_init(|| Index::build(search.job, search.training).map(Box::new))?;
        }
        Ok(self.index.get().and_then(Option::as_ref))
    }
}
