//! The filter for rows of very few values: boxes around halves, as in a k-d tree.
//!
//! A byte cannot tell such rows apart: in two dimensions, a million rows have 65,536 codes.

use std::array::from_fn;

use super::kept::Kept;
use super::points::{Points, distance, from_gaps};
use super::{Batch, FLOAT_SLACK};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::{TieOrder, bisect};

/// From five values on, codes are the quicker filter.
pub const MAX_WIDTH: usize = 4;
/// Smaller leaves save less measuring than their boxes cost.
const LEAF: usize = 8;
/// About 300 microseconds of searching.
const QUERIES_PER_TASK: usize = 256;

type Corner = [f64; MAX_WIDTH];
const NOWHERE: [Corner; 2] = [[f64::INFINITY; MAX_WIDTH], [f64::NEG_INFINITY; MAX_WIDTH]];

pub struct Tree {
    pub ties: TieOrder,
    /// The row at each place.
    rows: Vec<u32>,
    /// The boxes of the leaves, then of each two of those, and so on: the low and the high corner.
    levels: Vec<Vec<f64>>,
}

impl Tree {
    pub fn new(job: &Job, points: &Points, ties: TieOrder) -> Result<Self> {
        let width = points.width();
        let mut order =
            memory::collect((0..ties.len()).map(|row| (corner(points, row), row as u32)))?;
        bisect::order(job, &mut order, LEAF, |part, at| {
            let [low, high] = around(bisect::sample(part, 16).map(|entry| entry.0));
            let widest = (0..width).max_by_key(|&axis| (high[axis] - low[axis]).to_bits());
            let widest = widest.expect("a row has values");
            part.select_nth_unstable_by(at, |a, b| a.0[widest].total_cmp(&b.0[widest]));
        })?;
        let leaves = order.chunks(LEAF).map(|leaf| around(leaf.iter().map(|entry| entry.0)));
        let (mut boxes, mut levels) = (memory::collect(leaves)?, Vec::new());
        loop {
            let mut level = memory::with_capacity(boxes.len() * 2 * width)?;
            boxes.as_flattened().iter().for_each(|corner| level.extend(&corner[..width]));
            levels.push(level);
            if boxes.len() == 1 {
                break;
            }
            boxes = memory::collect(
                boxes.chunks(2).map(|two| around(two.as_flattened().iter().copied())),
            )?;
        }
        Ok(Self { ties, rows: memory::collect(order.iter().map(|entry| entry.1))?, levels })
    }

    /// `queries` are the numbers of the batch's queries, each with what it keeps.
    pub fn search(&self, job: &Job, batch: &Batch, queries: &mut [(u32, Kept)]) -> Result<()> {
        job.map(queries.chunks_mut(QUERIES_PER_TASK), |queries| {
            for (number, (query, kept)) in queries.iter_mut().enumerate() {
                // A query that keeps every row takes milliseconds.
                if number % 8 == 7 {
                    job.check()?;
                }
                let query = (*query as usize, corner(&batch.queries, *query as usize));
                self.visit(batch, &query, (self.levels.len() - 1, 0), kept);
                kept.finish();
            }
            job.advance(queries.len());
            Ok(())
        })?;
        Ok(())
    }

    fn visit(
        &self,
        batch: &Batch,
        query: &(usize, Corner),
        (level, node): (usize, usize),
        kept: &mut Kept,
    ) {
        let width = batch.rows.width();
        let Some(below) = level.checked_sub(1) else {
            for row in self.rows[node * LEAF..].iter().take(LEAF).map(|&row| row as usize) {
                let gaps = &mut [0.0; MAX_WIDTH][..width];
                let distance =
                    distance(batch.metric, (&batch.queries, query.0), (&batch.rows, row), gaps);
                kept.offer(distance, self.ties.rank(row), 0);
            }
            return;
        };
        let least_distance = |child: usize| {
            let (low, high) =
                self.levels[below].get(2 * width * child..)?.split_at_checked(width)?;
            let mut gaps = [0.0; MAX_WIDTH];
            for (((gap, own), low), high) in gaps.iter_mut().zip(query.1).zip(low).zip(high) {
                *gap = (low - own).max(own - high).max(0.0);
            }
            Some((from_gaps(batch.metric, &gaps) * (1.0 - FLOAT_SLACK), child))
        };
        let [first, second] = [2 * node, 2 * node + 1].map(least_distance);
        let nearer_first = if second < first { [second, first] } else { [first, second] };
        for (least, child) in nearer_first.into_iter().flatten() {
            if least <= kept.farthest() {
                self.visit(batch, query, (below, child), kept);
            }
        }
    }
}

fn corner(points: &Points, row: usize) -> Corner {
    let mut corner = [0.0; MAX_WIDTH];
    points.read(row, &mut corner[..points.width()]);
    corner
}

fn around(corners: impl Iterator<Item = Corner>) -> [Corner; 2] {
    corners.fold(NOWHERE, |[low, high], corner| {
        [from_fn(|axis| low[axis].min(corner[axis])), from_fn(|axis| high[axis].max(corner[axis]))]
    })
}
