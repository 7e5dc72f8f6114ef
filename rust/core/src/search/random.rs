//! The baseline: a query's distances to the n training rows are a random permutation of 1 to n.
//!
//! The permutation is of ranks and is seeded by the query's pixels, so the answer depends on
//! neither the order of the training rows nor the batch. Only its first k places are drawn.

use std::collections::HashMap;

use super::top_k::{Key, key};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::search::rows::Rows;

pub struct Random {
    pub rows: u32,
    pub seed: u64,
}

impl Random {
    pub fn search(&self, job: &Job, queries: &Rows, k: usize) -> Result<Vec<Key>> {
        super::each_query(job, queries.len(), k, |query, keys| {
            let seed = xxhash_rust::xxh3::xxh3_64_with_seed(queries.bytes(query), self.seed);
            let mut random = fastrand::Rng::with_seed(seed);
            // Fisher-Yates, keeping only the places that have been swapped.
            let mut swapped = HashMap::new();
            let draw = |place: u32| {
                let displaced = swapped.get(&place).copied().unwrap_or(place);
                let chosen = random.u32(place..self.rows);
                key(place + 1, swapped.insert(chosen, displaced).unwrap_or(chosen))
            };
            keys.extend((0..k as u32).map(draw));
        })
    }
}
