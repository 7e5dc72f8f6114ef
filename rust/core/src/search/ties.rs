//! The order that settles ties in distance. A row's *rank* is its place in that order.

use super::Neighbour;
use super::collector::{Key, key};
use crate::runtime::error::Result;
use crate::runtime::memory;

pub struct TieOrder {
    rows: Vec<u32>,
    ranks: Vec<u32>,
}

impl TieOrder {
    /// `rows` has every row's number once; the earlier wins a tie.
    pub fn new(rows: Vec<u32>) -> Result<Self> {
        let mut ranks = memory::zeroed(rows.len())?;
        (0..).zip(&rows).for_each(|(rank, &row)| ranks[row as usize] = rank);
        Ok(Self { rows, ranks })
    }

    #[allow(clippy::len_without_is_empty, reason = "a search needs rows")]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn rank(&self, row: usize) -> u32 {
        self.ranks[row]
    }

    #[inline(always)]
    pub fn row(&self, rank: u32) -> u32 {
        self.rows[rank as usize]
    }

    /// What sorts neighbours, nearest first.
    pub fn key(&self, neighbour: Neighbour) -> Key {
        key(neighbour.distance, self.rank(neighbour.row as usize))
    }
}
