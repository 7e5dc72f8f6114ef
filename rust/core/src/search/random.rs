//! The baseline: a query's distances to the n training rows are a random permutation of 1 to n.
//!
//! The permutation is of ranks and is seeded by the query's row, so the answer depends on neither
//! the order of the training rows nor the batch. Only its first k places are drawn.

use std::collections::HashMap;

use super::Search;
use super::collector::{Key, key};
use crate::runtime::error::{Kind, Result};

pub fn search(search: &Search, seed: u64) -> Result<Vec<Key>> {
    let rows = search.training.rows.len() as u32;
    search.each_query(|query, keys| {
        let seed = xxhash_rust::xxh3::xxh3_64_with_seed(search.queries.bytes(query), seed);
        let mut random = fastrand::Rng::with_seed(seed);
        // Fisher-Yates, keeping only the places that have been swapped.
        let mut swapped = HashMap::new();
        swapped.try_reserve(keys.len()).map_err(|_| Kind::OutOfMemory(2 * size_of_val(keys)))?;
        for (place, drawn) in (0..).zip(keys) {
            let displaced = swapped.get(&place).copied().unwrap_or(place);
            let chosen = random.u32(place..rows);
            *drawn = key(place + 1, swapped.insert(chosen, displaced).unwrap_or(chosen));
        }
        Ok(())
    })
}
