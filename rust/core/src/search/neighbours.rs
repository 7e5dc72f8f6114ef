//! Rows, a metric and a tie order, ready to be searched.

use bytemuck::{Pod, Zeroable};

use super::collector::split;
use super::exact::Exact;
use super::metric::{Euclidean, Hamming};
use super::sum::Sums;
use super::{Rows, Search, TieOrder, Training, random};
use crate::runtime::error::Result;
use crate::runtime::job::Job;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The squared Euclidean distance of rows of bytes.
    Euclidean,
    /// The number of differing bits.
    Hamming,
    /// The difference of rows that are one `u32`.
    Difference,
    /// A permutation of 1 to n, seeded by this and by the query.
    Random { seed: u64 },
}

#[derive(Clone, Copy)]
pub enum Queries<'a> {
    Rows(&'a Rows),
    /// The searched rows with these numbers. None is its own neighbour, but its duplicates are.
    Own(&'a [u32]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Neighbour {
    pub row: u32,
    pub distance: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub scanned: usize,
    pub indexed: usize,
}

enum Engine {
    Euclidean(Exact<Euclidean>),
    Hamming(Exact<Hamming>),
    Sums(Sums),
    Random { seed: u64 },
}

pub struct Neighbours {
    training: Training,
    engine: Engine,
}

impl Neighbours {
    pub fn new(rows: Rows, metric: Metric, ties: TieOrder) -> Result<Self> {
        assert_eq!(rows.len(), ties.len());
        let training = Training { rows, ties };
        let engine = match metric {
            Metric::Euclidean => Engine::Euclidean(Exact::default()),
            Metric::Hamming => Engine::Hamming(Exact::default()),
            Metric::Difference => Engine::Sums(Sums::new(&training)?),
            Metric::Random { seed } => Engine::Random { seed },
        };
        Ok(Self { training, engine })
    }

    pub fn rows(&self) -> &Rows {
        &self.training.rows
    }

    /// How the queries so far were answered, where there is a choice.
    pub fn usage(&self) -> Usage {
        match &self.engine {
            Engine::Euclidean(exact) => exact.usage(),
            Engine::Hamming(exact) => exact.usage(),
            Engine::Sums(_) | Engine::Random { .. } => Usage::default(),
        }
    }

    /// The k nearest rows to each query in turn, nearest first. There must be that many.
    pub fn nearest(&self, job: &Job, queries: Queries, k: usize) -> Result<Vec<Neighbour>> {
        let own = match queries {
            Queries::Rows(queries) => return self.search(job, queries, k),
            Queries::Own(own) => own,
        };
        let queries = self.rows().select(own.iter().map(|&row| row as usize))?;
        let mut found = self.search(job, &queries, k + 1)?;
        // Where a row is not among its own k + 1 nearest, the last of those goes instead.
        for (query, &row) in own.iter().enumerate() {
            let start = query * (k + 1);
            let place = found[start..][..k].iter().position(|n| n.row == row).unwrap_or(k);
            found.copy_within(start..start + place, query * k);
            found.copy_within(start + place + 1..start + k + 1, query * k + place);
        }
        found.truncate(own.len() * k);
        Ok(found)
    }

    fn search(&self, job: &Job, queries: &Rows, k: usize) -> Result<Vec<Neighbour>> {
        let search = Search { job, training: &self.training, queries, k };
        let mut keys = match &self.engine {
            Engine::Euclidean(exact) => exact.search(&search),
            Engine::Hamming(exact) => exact.search(&search),
            Engine::Sums(sums) => sums.search(&search),
            Engine::Random { seed } => random::search(&search, *seed),
        }?;
        for key in &mut keys {
            let (distance, rank) = split(*key);
            *key = bytemuck::cast(Neighbour { row: self.training.ties.row(rank), distance });
        }
        Ok(bytemuck::cast_vec(keys))
    }
}
