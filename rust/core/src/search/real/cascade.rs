//! The filter for all but the shortest rows: their codes, in the search of bytes.

use super::Batch;
use super::coding::{Coding, Norm};
use super::kept::Kept;
use super::refine::Refiner;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::choice::{Chooser, Usage};
use crate::search::metric::{Euclidean, Manhattan};
use crate::search::{Query, Rows, Search, TieOrder, Training};

pub struct Cascade {
    pub coding: Coding,
    /// The rows' codes.
    pub training: Training,
    /// Only the one for the coding's norm is used.
    by_l1: Chooser<Manhattan>,
    by_l2: Chooser<Euclidean>,
}

impl Cascade {
    pub fn new((coding, codes): (Coding, Rows), ties: TieOrder) -> Self {
        let training = Training { rows: codes, ties };
        Self { coding, training, by_l1: Chooser::new(), by_l2: Chooser::new() }
    }

    pub fn usage(&self) -> Usage {
        if self.coding.norm == Norm::L1 { self.by_l1.usage() } else { self.by_l2.usage() }
    }

    pub fn build_index(&self, job: &Job) -> Result<()> {
        match self.coding.norm {
            Norm::L1 => self.by_l1.build(job, &self.training),
            Norm::L2 => self.by_l2.build(job, &self.training),
        }
    }

    /// `rows` are the numbers of the batch's queries. Each is likely to keep k.
    pub fn search<'a>(
        &self,
        job: &Job,
        (batch, rows): (&Batch, &[u32]),
        k: usize,
        kept: impl ExactSizeIterator<Item = Kept<'a>>,
    ) -> Result<()> {
        let (codes, placings) = self.coding.place(job, batch.queries, rows)?;
        let queries = memory::collect(kept.enumerate().map(|(number, kept)| Query {
            row: codes.padded(number),
            collector: Refiner::new((self, batch), rows[number] as usize, &placings[number], kept),
        }))?;
        let search = Search { job, training: &self.training, k };
        match self.coding.norm {
            Norm::L1 => self.by_l1.search(&search, queries),
            Norm::L2 => self.by_l2.search(&search, queries),
        }
    }
}
