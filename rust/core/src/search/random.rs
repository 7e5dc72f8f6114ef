//! The baseline: a query's distances to the n training rows are a random permutation of 1 to n.
//!
//! The permutation is of ranks and is seeded by the query's row, so the answer depends on neither
//! the order of the training rows nor the batch. Only its first k places are drawn.

use std::collections::HashMap;

use super::collector::{Collector, key};
use super::{Query, Search};
use crate::runtime::error::{Kind, Result};

pub fn search(search: &Search, queries: &mut [Query<impl Collector>], seed: u64) -> Result<()> {
    let (rows, k) = (&search.training.rows, search.k);
    search.one_by_one(queries, |Query { row, collector }| {
        let bytes = &bytemuck::cast_slice(row)[..rows.width()];
        let mut random =
            fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(bytes, seed));
        // Fisher-Yates, keeping only the places that have been swapped.
        let mut swapped = HashMap::new();
        swapped.try_reserve(k).map_err(|_| Kind::OutOfMemory(16 * k))?;
        for place in 0..k as u32 {
            let displaced = swapped.get(&place).copied().unwrap_or(place);
            let chosen = random.u32(place..rows.len() as u32);
            collector.offer(key(place + 1, swapped.insert(chosen, displaced).unwrap_or(chosen)));
        }
        Ok(())
    })
}
