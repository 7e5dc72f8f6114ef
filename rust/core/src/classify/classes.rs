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
        // A counting sort: first how many rows have each code, then the rank of the next one.
        let (mut of_row, codes) = small_codes(labels)?;
        let mut next_rank: Vec<u32> = memory::zeroed(codes)?;
        of_row.iter().for_each(|&code| next_rank[code as usize] += 1);
        let (mut class_of, mut examples) = (memory::zeroed(codes)?, memory::with_capacity(codes)?);
        let mut before = 0;
        for (rank, class) in next_rank.iter_mut().zip(&mut class_of).filter(|(rows, _)| **rows > 0)
        {
            *class = examples.len() as u32;
            examples.push(before);
            (*rank, before) = (before, before + *rank);
        }
        let mut rows = memory::zeroed(labels.len())?;
        for (row, code) in (0..).zip(&mut of_row) {
            let rank = &mut next_rank[*code as usize];
            (rows[*rank as usize], *code) = (row, class_of[*code as usize]);
            *rank += 1;
        }
        examples.iter_mut().for_each(|rank| *rank = rows[*rank as usize]);
        Ok((Self { of_row, examples }, TieOrder::new(rows)?))
    }
}

/// For each label a number that sorts as it does, and a bound on these of at most their count.
fn small_codes(labels: &[i64]) -> Result<(Vec<u32>, usize)> {
    // Most labels already are such numbers, and sorting them would take longer than a small fit.
    let bound = labels.iter().fold(0, |all, &label| all | label as u64).saturating_add(1);
    if bound <= labels.len() as u64 {
        return Ok((memory::collect(labels.iter().map(|&label| label as u32))?, bound as usize));
    }
    let mut distinct = memory::collect(labels.iter().copied())?;
    distinct.sort_unstable();
    distinct.dedup();
    let code = |label: &i64| distinct.partition_point(|other| other < label) as u32;
    Ok((memory::collect(labels.iter().map(code))?, distinct.len()))
}
