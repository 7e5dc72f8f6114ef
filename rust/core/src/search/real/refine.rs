//! The collector for real rows: it measures what the search of their codes offers, and turns its
//! own bound into one on codes.

use std::cell::Cell;

use super::coding::Placing;
use super::points::{Points, distance};
use super::{Norm, RealMetric, RealNeighbour, RealNeighbours};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::{Backend, Simd, dispatch};
use crate::search::TieOrder;
use crate::search::collector::{Collector, Key, TopK, key, split};

/// Covers the rounding of `f64` in places and distances, with a margin of a thousand.
const FLOAT_SLACK: f64 = 1e-8;
/// A shorter difference of directions may underflow to a cosine distance of 0.
const LEAST_CHORD: f64 = 1e-150;

thread_local! {
    /// Room to widen two rows. One for each query would take more memory than the queries.
    static SCRATCH: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

/// From the top: the bits of a distance, a rank, and the distance of the codes. Plain integer order
/// is the order of neighbours.
pub type RealKey = u128;

fn real_key(distance: f64, rank: u32, coded: u32) -> RealKey {
    RealKey::from(distance.to_bits()) << 64 | RealKey::from(key(rank, coded))
}

fn split_real(key: RealKey) -> (f64, u32, u32) {
    let (rank, coded) = split(key as Key);
    (f64::from_bits((key >> 64) as u64), rank, coded)
}

pub fn neighbour(key: RealKey, ties: &TieOrder) -> RealNeighbour {
    let (distance, rank, _) = split_real(key);
    RealNeighbour { row: ties.row(rank), distance }
}

pub enum Kept<'a> {
    Nearest(TopK<'a, RealKey>),
    /// An error in place of the keys means that they did not fit in memory.
    Within(f64, &'a mut Result<Vec<RealKey>>),
}

/// What the queries of one batch share.
pub struct Batch<'a> {
    pub backend: Backend,
    pub neighbours: &'a RealNeighbours,
    pub queries: Points<'a>,
}

pub struct Refiner<'a> {
    batch: &'a Batch<'a>,
    query: usize,
    placing: &'a Placing,
    kept: Kept<'a>,
    /// The furthest that a wanted row's point can be, in steps.
    reach: f64,
    cutoff: Key,
}

impl<'a> Refiner<'a> {
    pub fn new(batch: &'a Batch, query: usize, placing: &'a Placing, kept: Kept<'a>) -> Self {
        let mut refiner = Self { batch, query, placing, kept, reach: 0.0, cutoff: 0 };
        refiner.tighten();
        refiner
    }

    /// The most that rounding can have added to a distance of codes, in steps.
    fn error(&self) -> f64 {
        self.batch.neighbours.coding.error + self.placing.error + FLOAT_SLACK
    }

    /// Whether the distance of the codes is the distance itself, in steps.
    fn is_exact(&self) -> bool {
        let RealNeighbours { metric, coding, .. } = self.batch.neighbours;
        self.placing.is_on_levels && (*metric == RealMetric::Manhattan) == (coding.norm == Norm::L1)
    }

    fn tighten(&mut self) {
        let RealNeighbours { metric, coding, .. } = self.batch.neighbours;
        let farthest = match &self.kept {
            Kept::Within(radius, _) => *radius,
            Kept::Nearest(top) if top.cutoff() == RealKey::MAX => f64::INFINITY,
            Kept::Nearest(top) => {
                let (distance, rank, coded) = split_real(top.cutoff());
                // Here ties can be told from codes alone, and duplicates tie by the thousand.
                if self.is_exact() || (distance == 0.0 && *metric != RealMetric::Cosine) {
                    (self.reach, self.cutoff) = (f64::INFINITY, key(coded, rank));
                    return;
                }
                distance
            }
        };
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
        let RealNeighbours { training, coding, .. } = self.batch.neighbours;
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
        let Batch { backend, neighbours, queries } = self.batch;
        let (coding, row) = (&neighbours.coding, neighbours.training.ties.row(rank) as usize);
        let distance = if self.is_exact() {
            coding.norm.length(coded.into()) * coding.grid.step
        } else if self.placing.outliers.is_empty() || !self.is_out_of_reach(row, coded) {
            let (rows, mut scratch) = (neighbours.points(), SCRATCH.take());
            scratch.resize(2 * rows.width(), 0.0);
            let distance = dispatch!(*backend, |simd| {
                simd.prefetch(rows.stored(row));
                distance(neighbours.metric, (queries, self.query), (&rows, row), &mut scratch)
            });
            SCRATCH.set(scratch);
            distance
        } else {
            return;
        };
        let key = real_key(distance, rank, coded);
        match &mut self.kept {
            Kept::Nearest(top) if key < top.cutoff() => {
                top.offer(key);
                self.tighten();
            }
            Kept::Within(radius, found) if distance <= *radius => {
                let push = |keys: &mut Vec<_>| memory::reserve(keys, 1).map(|()| keys.push(key));
                if let Ok(Err(error)) = found.as_mut().map(push) {
                    **found = Err(error);
                }
            }
            _ => {}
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
        match &mut self.kept {
            Kept::Nearest(top) => top.restart(),
            Kept::Within(_, found) => **found = Ok(Vec::new()),
        }
        self.tighten();
    }

    fn finish(&mut self) {
        match &mut self.kept {
            Kept::Nearest(top) => top.finish(),
            Kept::Within(_, found) => found.iter_mut().for_each(|keys| keys.sort_unstable()),
        }
    }
}
