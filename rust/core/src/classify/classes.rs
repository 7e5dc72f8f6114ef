//! Labels as class numbers, and the tie rule: the lower label wins, then the lower index.

use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::search::TieOrder;

pub struct Classes {
    /// Each training image's class. Classes count from 0, in the order of their labels.
    pub of_row: Vec<u32>,
    /// The first training image of each class.
    pub examples: Vec<u32>,
}

impl Classes {
    pub fn new(labels: &[i64]) -> Result<(Self, TieOrder)> {
        let mut distinct = memory::collect(labels.iter().copied())?;
        distinct.sort_unstable();
        let mut next_rank = memory::with_capacity(distinct.chunk_by(i64::eq).count())?;
        let mut before = 0;
        for run in distinct.chunk_by(i64::eq) {
            next_rank.push(before);
            before += run.len() as u32;
        }
        distinct.dedup();
        let class = |label: &i64| distinct.partition_point(|other| other < label) as u32;
        let of_row = memory::collect(labels.iter().map(class))?;

        let mut examples = memory::collect(next_rank.iter().copied())?;
        let mut rows = memory::zeroed(labels.len())?;
        for (row, &class) in (0..).zip(&of_row) {
            rows[next_rank[class as usize] as usize] = row;
            next_rank[class as usize] += 1;
        }
        examples.iter_mut().for_each(|rank| *rank = rows[*rank as usize]);
        Ok((Self { of_row, examples }, TieOrder::new(rows)?))
    }
}
