//! Search by the difference of one number: the nearest lie side by side in sorted order.

use super::Training;
use super::top_k::{Key, TopK, key, split};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::search::rows::Rows;

pub struct Sums {
    /// Each row's sum above its rank.
    sorted: Vec<Key>,
}

impl Sums {
    pub fn new(Training { rows, ranks }: &Training) -> Self {
        let entry = |(row, &rank)| key(rows.words(row)[0], rank);
        let mut sorted: Vec<_> = ranks.iter().enumerate().map(entry).collect();
        sorted.sort_unstable();
        Self { sorted }
    }

    pub fn search(&self, job: &Job, queries: &Rows, k: usize) -> Result<Vec<Key>> {
        super::each_query(job, queries.len(), k, |query, keys| {
            keys.extend(self.nearest(queries.words(query)[0], k).sorted())
        })
    }

    fn nearest(&self, sum: u32, k: usize) -> TopK {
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
        let mut nearest = TopK::new(k);
        for place in candidates.into_iter().flatten() {
            let (other, rank) = split(self.sorted[place]);
            nearest.offer(key(other.abs_diff(sum), rank));
        }
        nearest
    }
}
