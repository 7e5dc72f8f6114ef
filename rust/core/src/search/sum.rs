//! Search by the difference of one number: the nearest lie side by side in sorted order.

use super::collector::{Collector, Key, key, split};
use super::{Query, Search, Training};
use crate::runtime::error::Result;
use crate::runtime::memory;

pub struct Sums {
    /// Each row's sum above its rank.
    sorted: Vec<Key>,
}

impl Sums {
    pub fn new(Training { rows, ties }: &Training) -> Result<Self> {
        let entry = |row| key(rows.words(row)[0], ties.rank(row));
        let mut sorted = memory::collect((0..rows.len()).map(entry))?;
        sorted.sort_unstable();
        Ok(Self { sorted })
    }

    pub fn search(&self, search: &Search, queries: &mut [Query<impl Collector>]) -> Result<()> {
        search.one_by_one(queries, |Query { row, collector }| {
            self.offer_nearest(bytemuck::cast_slice(row)[0], search.k, collector);
            Ok(())
        })
    }

    fn offer_nearest(&self, sum: u32, k: usize, nearest: &mut impl Collector) {
        let first_with = |sum| self.sorted.partition_point(|&entry| entry < key(sum, 0));
        let start = first_with(sum);
        let mut candidates =
            [start..self.sorted.len().min(start + k), start.saturating_sub(k)..start, 0..0];
        // Ties go to low ranks, which come first in a run of equal sums: so where the rows below
        // the query begin inside a run, the start of that run competes too.
        if start > k {
            let run = first_with(split(self.sorted[start - k]).0);
            candidates[2] = run..(run + k).min(start - k);
        }
        for place in candidates.into_iter().flatten() {
            let (other, rank) = split(self.sorted[place]);
            nearest.offer(key(other.abs_diff(sum), rank));
        }
    }
}
