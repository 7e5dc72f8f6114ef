//! The collector for real rows: it measures what the search of their codes offers, and turns its
//! own bound into one on codes.

use std::cell::Cell;

use super::cascade::Cascade;
use super::coding::Placing;
use super::kept::{Kept, split_real};
use super::points::distance;
use super::{Batch, FLOAT_SLACK, RealMetric};
use crate::runtime::simd::{Simd, dispatch};
use crate::search::collector::{Collector, Key, key, split};

/// Past this much of a row, the CPU has seen that it is being read.
const PREFETCHED_BYTES: usize = 4096;
/// A shorter difference of directions may underflow to a cosine distance of 0.
const LEAST_CHORD: f64 = 1e-150;

thread_local! {
    /// Room to widen a row. One for each query would take more memory than the queries.
    static SCRATCH: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

pub struct Refiner<'a> {
    cascade: &'a Cascade,
    batch: &'a Batch<'a>,
    query: usize,
    placing: &'a Placing,
    kept: Kept<'a>,
    /// The furthest that a wanted row's point can be, in steps.
    reach: f64,
    cutoff: Key,
}

impl<'a> Refiner<'a> {
    pub fn new(
        (cascade, batch): (&'a Cascade, &'a Batch),
        query: usize,
        placing: &'a Placing,
        kept: Kept<'a>,
    ) -> Self {
        let mut refiner = Self { cascade, batch, query, placing, kept, reach: 0.0, cutoff: 0 };
        refiner.tighten();
        refiner
    }

    /// The most that rounding can have added to a distance of codes, in steps.
    fn error(&self) -> f64 {
        self.cascade.coding.error + self.placing.error + FLOAT_SLACK
    }

    fn tighten(&mut self) {
        let (metric, coding) = (self.batch.metric, &self.cascade.coding);
        if let Some((distance, rank, coded)) = self.kept.last().map(split_real) {
            // Here ties can be told from codes alone, and duplicates tie by the thousand.
            if self.placing.is_on_levels || (distance == 0.0 && metric != RealMetric::Cosine) {
                (self.reach, self.cutoff) = (f64::INFINITY, key(coded, rank));
                return;
            }
        }
        let farthest = self.kept.farthest();
        let length = match metric {
            RealMetric::Cosine => (2.0 * farthest).sqrt() + LEAST_CHORD,
            RealMetric::Euclidean | RealMetric::Manhattan => farthest,
        };
        self.reach = length / coding.grid.step * (1.0 + FLOAT_SLACK);
        self.cutoff = key(coding.norm.term(self.reach + self.error()) as u32, u32::MAX);
    }

    /// Adds back what clamping took from the query's distance to a row that is inside the windows.
    /// Without this, one outlying value would have the query measure every row.
    fn is_out_of_reach(&self, row: usize, coded: u32) -> bool {
        let Cascade { training, coding, .. } = self.cascade;
        let (norm, codes) = (coding.norm, training.rows.bytes(row));
        let mut least = norm.term((norm.length(coded.into()) - self.error()).max(0.0));
        for outlier in &self.placing.outliers {
            let gap = f64::from(codes[outlier.column].abs_diff(outlier.code)) - 0.5;
            if gap > 0.0 {
                least += norm.term(gap + outlier.excess) - norm.term(gap);
            }
        }
        least > norm.term(self.reach + FLOAT_SLACK)
    }

    #[inline(never)]
    fn refine(&mut self, coded: u32, rank: u32) {
        let (Batch { backend, metric, rows, queries }, coding) = (self.batch, &self.cascade.coding);
        let row = self.cascade.training.ties.row(rank) as usize;
        let distance = if self.placing.is_on_levels {
            coding.norm.length(coded.into()) * coding.grid.step
        } else if self.placing.outliers.is_empty() || !self.is_out_of_reach(row, coded) {
            let (stored, mut gaps) = (rows.stored(row), SCRATCH.take());
            gaps.resize(rows.width(), 0.0);
            let distance = dispatch!(*backend, |simd| {
                simd.prefetch(&stored[..stored.len().min(PREFETCHED_BYTES)]);
                distance(*metric, (queries, self.query), (rows, row), &mut gaps)
            });
            SCRATCH.set(gaps);
            distance
        } else {
            return;
        };
        let last = self.kept.last();
        self.kept.offer(distance, rank, coded);
        if self.kept.last() != last {
            self.tighten();
        }
    }
}

impl Collector for Refiner<'_> {
    #[inline(always)]
    fn cutoff(&self) -> Key {
        self.cutoff
    }

    #[inline(always)]
    fn offer(&mut self, key: Key) {
        if key < self.cutoff {
            let (coded, rank) = split(key);
            self.refine(coded, rank);
        }
    }

    fn restart(&mut self) {
        self.kept.restart();
        self.tighten();
    }

    fn finish(&mut self) {
        self.kept.finish();
    }
}
