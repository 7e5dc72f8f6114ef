//! Putting queries to a model: batch by batch, from neighbours to votes.

use crate::classify::model::Model;
use crate::classify::vote::{Neighbour, Tally, Weights};
use crate::images::Images;
use crate::runtime::error::{Result, refuse};
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::search::{Key, split};

/// A batch's neighbours and pixels are held at once, so both are bounded.
const BATCH_NEIGHBOURS: usize = 1 << 22;
const BATCH_PIXELS: usize = 1 << 26;
const BATCH_QUERIES: usize = 1 << 17;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// A winner is found for each of these; one search serves them all.
    pub ks: &'a [usize],
    pub weights: Weights,
    /// For each query, the training row that is not to be its neighbour.
    pub left_out: Option<&'a [u32]>,
    pub wants_shares: bool,
    pub wants_neighbours: bool,
}

/// Shares and neighbours are for the first k, query after query, and empty unless wanted.
#[derive(Debug, Default, PartialEq)]
pub struct Answers {
    /// For each k, each query's class.
    pub winners: Vec<Vec<u32>>,
    pub shares: Vec<f64>,
    /// The winner's share alone, which comes with the neighbours.
    pub winning_shares: Vec<f64>,
    pub distances: Vec<f64>,
    pub indices: Vec<i64>,
}

impl Model {
    pub fn answer(&self, job: &Job, queries: &Images, request: Request) -> Result<Answers> {
        let queries = self.accept(job, queries)?;
        let (count, spare) = (queries.len(), usize::from(request.left_out.is_some()));
        self.check_request(request, count, spare)?;
        let room = |wanted: bool, each: usize| if wanted { count * each } else { 0 };
        let neighbour_room = room(request.wants_neighbours, request.ks[0]);
        let mut answers = Answers {
            winners: vec![Vec::new(); request.ks.len()],
            shares: memory::with_capacity(room(request.wants_shares, self.ranking.classes()))?,
            winning_shares: Vec::new(),
            distances: memory::with_capacity(neighbour_room)?,
            indices: memory::with_capacity(neighbour_room)?,
        };
        let mut ks: Vec<_> = request.ks.iter().copied().zip(0..).collect();
        ks.sort_unstable();
        let searches = || ks.chunk_by(|a, b| self.shared_depth(a.0) == self.shared_depth(b.0));
        job.plan(searches().count() * self.passes() * count);

        let mut tally = Tally::new(self.ranking.classes(), request.weights);
        let mut neighbours = Vec::new();
        for ks in searches() {
            let depth = ks[ks.len() - 1].0;
            let most = (BATCH_NEIGHBOURS / depth).min(BATCH_PIXELS / queries.shape().pixels());
            for batch in ranges(count, most.clamp(1, BATCH_QUERIES)) {
                let found = self.search(job, &queries.slice(batch.clone()), depth, spare)?;
                for (query, keys) in batch.zip(found.chunks_exact(depth + spare)) {
                    neighbours.clear();
                    neighbours.extend(keys.iter().map(|&key| self.neighbour(key)));
                    if let Some(left_out) = request.left_out {
                        neighbours.retain(|neighbour| neighbour.index != left_out[query]);
                    }
                    for &(k, place) in ks {
                        answers.winners[place].push(tally.count(&neighbours[..k]));
                        if place == 0 {
                            answers.add_details(request, &tally, &neighbours[..k]);
                        }
                    }
                }
                job.check()?;
            }
        }
        Ok(answers)
    }

    fn check_request(&self, request: Request, count: usize, spare: usize) -> Result<()> {
        let available = self.ranking.len() - spare;
        if request.ks.is_empty() || request.ks.contains(&0) {
            refuse!("k must be at least 1");
        }
        if let Some(k) = request.ks.iter().find(|&&k| k > available) {
            let which = ["training images", "other training images"][spare];
            refuse!("k is {k}, but there are only {available} {which}");
        }
        if request.left_out.is_some_and(|rows| rows.len() != count) {
            refuse!("each query needs one row to leave out");
        }
        Ok(())
    }

    fn neighbour(&self, key: Key) -> Neighbour {
        let (distance, rank) = split(key);
        Neighbour {
            distance: self.strategy.distance.in_own_unit(distance),
            label: self.ranking.label(rank),
            index: self.ranking.index(rank),
        }
    }
}

impl Answers {
    fn add_details(&mut self, request: Request, tally: &Tally, neighbours: &[Neighbour]) {
        if request.wants_shares {
            self.shares.extend((0..tally.classes()).map(tally.shares()));
        }
        if request.wants_neighbours {
            self.winning_shares.extend(self.winners[0].last().copied().map(tally.shares()));
            self.distances.extend(neighbours.iter().map(|n| n.distance));
            self.indices.extend(neighbours.iter().map(|n| i64::from(n.index)));
        }
    }
}
