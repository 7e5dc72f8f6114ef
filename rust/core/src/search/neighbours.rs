//! Rows, a metric and a tie order, ready to be searched.

use bytemuck::{Pod, Zeroable};

use super::choice::{Chooser, Usage};
use super::collector::{Collector, Key, TopK, split};
use super::metric::{Euclidean, Hamming};
use super::sum::Sums;
use super::{Query, Rows, Search, TieOrder, Training, random};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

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

pub enum Queries<'a, R = Rows> {
    Rows(&'a R),
    /// The searched rows with these numbers. None is its own neighbour, but its duplicates are.
    Own(&'a [u32]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Neighbour {
    pub row: u32,
    pub distance: u32,
}

enum Engine {
    Euclidean(Chooser<Euclidean>),
    Hamming(Chooser<Hamming>),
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
            Metric::Euclidean => Engine::Euclidean(Chooser::new()),
            Metric::Hamming => Engine::Hamming(Chooser::new()),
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
            Engine::Euclidean(chooser) => chooser.usage(),
            Engine::Hamming(chooser) => chooser.usage(),
            Engine::Sums(_) | Engine::Random { .. } => Usage::default(),
        }
    }

    /// Builds the index now, which searches otherwise do once they have paid for it.
    pub fn build_index(&self, job: &Job) -> Result<()> {
        match &self.engine {
            Engine::Euclidean(chooser) => chooser.build(job, &self.training),
            Engine::Hamming(chooser) => chooser.build(job, &self.training),
            Engine::Sums(_) | Engine::Random { .. } => Ok(()),
        }
    }

    /// The k nearest rows to each query in turn, nearest first. There must be that many.
    pub fn nearest(&self, job: &Job, queries: Queries, k: usize) -> Result<Vec<Neighbour>> {
        // A row is searched for with one neighbour more, and then taken out of its own.
        let (count, searched) = match queries {
            Queries::Rows(rows) => (rows.len(), k),
            Queries::Own(own) => (own.len(), k + 1),
        };
        let room = <TopK>::room(searched);
        let mut keys: Vec<Key> = memory::zeroed(count * room)?;
        let query = |(number, keys)| {
            let row = match queries {
                Queries::Rows(rows) => rows.padded(number),
                Queries::Own(own) => self.rows().padded(own[number] as usize),
            };
            Query { row, collector: TopK::new(searched, keys) }
        };
        let search = Search { job, training: &self.training, k: searched };
        self.search(&search, memory::collect(keys.chunks_mut(room).enumerate().map(query))?)?;

        for number in 0..count {
            let own = if let Queries::Own(own) = queries { own[number] } else { u32::MAX };
            let mut from = number * room;
            for to in number * k..(number + 1) * k {
                from += usize::from(self.neighbour(keys[from]).row == own);
                keys[to] = bytemuck::cast(self.neighbour(keys[from]));
                from += 1;
            }
        }
        keys.truncate(count * k);
        Ok(bytemuck::cast_vec(keys))
    }

    fn search(&self, search: &Search, mut queries: Vec<Query<impl Collector>>) -> Result<()> {
        match &self.engine {
            Engine::Euclidean(chooser) => chooser.search(search, queries),
            Engine::Hamming(chooser) => chooser.search(search, queries),
            Engine::Sums(sums) => sums.search(search, &mut queries),
            Engine::Random { seed } => random::search(search, &mut queries, *seed),
        }
    }

    #[inline(always)]
    fn neighbour(&self, key: Key) -> Neighbour {
        let (distance, rank) = split(key);
        Neighbour { row: self.training.ties.row(rank), distance }
    }
}
