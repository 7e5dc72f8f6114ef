//! Putting queries to a model, batch by batch: prepare, search, vote.

use super::prepare::{AsNumbers, as_numbers};
use super::searcher::Batch;
use super::vote::{Tally, Weights};
use super::{Model, ModelFault};
use crate::images::{ImageFault, Images, Scale};
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::search::RealNeighbour;

/// A batch's neighbours and pixels are held at once, so both are bounded.
const BATCH_NEIGHBOURS: usize = 1 << 22;
const BATCH_PIXELS: usize = 1 << 26;
pub(super) const BATCH_QUERIES: usize = 1 << 17;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// `None` means the training images, each left out of its own neighbours.
    pub queries: Option<&'a Images<'a>>,
    /// The numbers of the queries to answer, if not all of them.
    pub chosen: Option<&'a [u32]>,
    /// A winner is found for each of these; one search serves them all.
    pub ks: &'a [usize],
    pub weights: Weights,
    pub detail: Detail,
}

/// What is wanted beside the winners, for the first k.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Nothing,
    WinningShares,
    /// The winner's share, and the neighbours.
    Neighbours,
    /// Every class's share.
    Shares,
}

/// Each part goes query after query, and is empty unless it was wanted.
#[derive(Debug, Default, PartialEq)]
pub struct Answers {
    /// For each k, each query's class.
    pub winners: Vec<Vec<u32>>,
    pub shares: Vec<f64>,
    /// In the unit of the training images' own values.
    pub distances: Vec<f64>,
    pub indices: Vec<i64>,
}

impl Model {
    pub fn answer(&self, job: &Job, request: Request) -> Result<Answers> {
        let Some(queries) = request.queries else { return self.search_and_vote(job, request) };
        match self.accept(queries)? {
            AsNumbers::Neither => self.search_and_vote(job, request),
            AsNumbers::Queries => {
                let queries = Some(&as_numbers(queries)?);
                self.search_and_vote(job, Request { queries, ..request })
            }
            AsNumbers::Training => {
                self.refit(job, |images| as_numbers(images))?.answer(job, request)
            }
            AsNumbers::Both if self.scale == Scale::Real => {
                let queries = &queries.to_reals()?;
                self.searcher.check_scale(queries)?;
                self.search_and_vote(job, Request { queries: Some(queries), ..request })
            }
            AsNumbers::Both => {
                let refit = || self.refit(job, |images| images.to_reals()).map(Box::new);
                self.for_reals.get_or_try_init(refit)?.answer(job, request)
            }
        }
    }

    fn search_and_vote(&self, job: &Job, request: Request) -> Result<Answers> {
        let (count, most) = self.check(request)?;
        let mut answers = Answers::with_room(request, count, self.examples().len())?;
        let mut tally = Tally::new(self.examples().len(), request.weights)?;
        let mut vote = |place: usize, nearest: &[RealNeighbour]| {
            let winner = tally
                .count(nearest.iter().map(|&neighbour| self.ballot(neighbour, request.weights)));
            answers.winners[place].push(winner);
            if place == 0 {
                self.add_detail(&mut answers, request.detail, (&tally, winner), nearest);
            }
        };
        job.plan(count);
        let size = (BATCH_NEIGHBOURS / most).min(BATCH_PIXELS / self.shape.pixels());
        for range in ranges(count, size.clamp(1, BATCH_QUERIES)) {
            let chosen = request.chosen.map(|chosen| &chosen[range.clone()]);
            let (images, all);
            let batch = match (request.queries, chosen) {
                (Some(queries), None) => {
                    images = queries.slice(range)?;
                    Batch::Images(&images)
                }
                (Some(queries), Some(chosen)) => {
                    images = queries.select(chosen.iter().map(|&number| number as usize))?;
                    Batch::Images(&images)
                }
                (None, Some(chosen)) => Batch::Own(chosen),
                (None, None) => {
                    all = memory::collect(range.map(|row| row as u32))?;
                    Batch::Own(&all)
                }
            };
            self.searcher.search(job, batch, request.ks, &mut vote)?;
            job.check()?;
        }
        Ok(answers)
    }

    /// Returns the number of queries to answer, and the largest k.
    fn check(&self, request: Request) -> Result<(usize, usize)> {
        let (rows, others) = (self.classes().len(), request.queries.is_none());
        let available = rows - usize::from(others);
        let most = request.ks.iter().copied().max().filter(|_| !request.ks.contains(&0));
        let k = most.ok_or(ModelFault::NoNeighbours)?;
        if k > available {
            return Err(ModelFault::TooFewImages { k, available, others }.at(Place::Training));
        }
        let count = request.queries.map_or(rows, Images::len);
        let Some(chosen) = request.chosen else { return Ok((count, k)) };
        match chosen.iter().map(|&number| number as usize).find(|&number| number >= count) {
            Some(number) => Err(ImageFault::NoSuchImage { number, count }.at(Place::Queries)),
            None => Ok((chosen.len(), k)),
        }
    }

    /// Votes are weighed on the whole numbers behind the values, so that bytes and their fractions
    /// round alike, and give the same winner.
    #[inline(always)]
    fn ballot(&self, neighbour: RealNeighbour, weights: Weights) -> (u32, f64) {
        let scale = if self.scale == Scale::Bits { Scale::Bits } else { Scale::Bytes };
        let distance =
            if weights == Weights::Uniform { 1.0 } else { self.distance(neighbour, scale) };
        (self.classes()[neighbour.row as usize], distance)
    }

    #[inline(always)]
    fn distance(&self, neighbour: RealNeighbour, scale: Scale) -> f64 {
        if self.scale == Scale::Real {
            return neighbour.distance;
        }
        let unit = if self.strategy.measures_pixels() { scale.unit() } else { 1.0 };
        self.strategy.distance.reported(neighbour.distance, unit)
    }

    fn add_detail(
        &self,
        answers: &mut Answers,
        detail: Detail,
        (tally, winner): (&Tally, u32),
        nearest: &[RealNeighbour],
    ) {
        match detail {
            Detail::Nothing => {}
            Detail::Shares => {
                answers.shares.extend((0..self.examples().len() as u32).map(tally.shares()));
            }
            Detail::WinningShares | Detail::Neighbours => {
                answers.shares.push(tally.shares()(winner))
            }
        }
        if detail == Detail::Neighbours {
            answers.distances.extend(nearest.iter().map(|&n| self.distance(n, self.scale)));
            answers.indices.extend(nearest.iter().map(|n| i64::from(n.row)));
        }
    }
}

impl Answers {
    fn with_room(request: Request, count: usize, classes: usize) -> Result<Self> {
        let (shares, neighbours) = match request.detail {
            Detail::Nothing => (0, 0),
            Detail::WinningShares => (1, 0),
            Detail::Neighbours => (1, request.ks[0]),
            Detail::Shares => (classes, 0),
        };
        Ok(Self {
            winners: request
                .ks
                .iter()
                .map(|_| memory::with_capacity(count))
                .collect::<Result<_>>()?,
            shares: memory::with_capacity(count * shares)?,
            distances: memory::with_capacity(count * neighbours)?,
            indices: memory::with_capacity(count * neighbours)?,
        })
    }
}
