//! The order of the training rows by (label, index), which settles ties in distance.

use crate::runtime::error::{Result, refuse};

pub struct Ranking {
    /// The (label, index) of the row with each rank.
    rows: Vec<(u32, u32)>,
    classes: usize,
}

impl Ranking {
    /// Labels are class numbers, from 0 and without large gaps. Also returns each row's rank.
    pub fn new(labels: &[u32]) -> Result<(Self, Vec<u32>)> {
        let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
        if classes > crate::runtime::limits::MAX_IMAGES {
            refuse!("class numbers must count up from 0");
        }
        let mut next_rank = vec![0u32; classes];
        for &label in labels {
            next_rank[label as usize] += 1;
        }
        let mut before = 0;
        for rank in &mut next_rank {
            before += std::mem::replace(rank, before);
        }
        let mut rows = vec![(0, 0); labels.len()];
        let take_rank = |(index, &label): (usize, &u32)| {
            let rank = next_rank[label as usize];
            next_rank[label as usize] += 1;
            rows[rank as usize] = (label, index as u32);
            rank
        };
        let ranks = labels.iter().enumerate().map(take_rank).collect();
        Ok((Self { rows, classes }, ranks))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn classes(&self) -> usize {
        self.classes
    }

    pub fn label(&self, rank: u32) -> u32 {
        self.rows[rank as usize].0
    }

    pub fn index(&self, rank: u32) -> u32 {
        self.rows[rank as usize].1
    }
}
