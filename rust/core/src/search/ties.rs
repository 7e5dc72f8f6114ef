//! The order that settles ties in distance. A row's *rank* is its place in that order.

use crate::runtime::error::Result;
use crate::runtime::memory;

pub struct TieOrder {
    len: usize,
    /// Both are empty if each row's rank is its number.
    rows: Vec<u32>,
    ranks: Vec<u32>,
}

impl TieOrder {
    /// `rows` has every row's number once; the earlier wins a tie.
    pub fn new(rows: Vec<u32>) -> Result<Self> {
        let mut ranks = memory::zeroed(rows.len())?;
        (0..).zip(&rows).for_each(|(rank, &row)| ranks[row as usize] = rank);
        Ok(Self { len: rows.len(), rows, ranks })
    }

    /// The lower number wins.
    pub fn by_number(len: usize) -> Self {
        Self { len, rows: Vec::new(), ranks: Vec::new() }
    }

    #[allow(clippy::len_without_is_empty, reason = "a search needs rows")]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn rank(&self, row: usize) -> u32 {
        self.ranks.get(row).map_or(row as u32, |&rank| rank)
    }

    #[inline(always)]
    pub fn row(&self, rank: u32) -> u32 {
        self.rows.get(rank as usize).map_or(rank, |&row| row)
    }
}
