//! What a model asks of a search, and the usual answer to that: features, then [`Neighbours`].

use std::borrow::Cow;

use super::prepare::as_numbers;
use super::reals::ByValues;
use super::{Settings, elastic::Elastic};
use crate::images::features::Features;
use crate::images::strategy::{Distance, Strategy};
use crate::images::{Images, Scale, Shape};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::{Metric, Neighbour, Neighbours, Queries, RealNeighbour, Rows, TieOrder, Usage};

/// One batch of queries.
#[derive(Clone, Copy)]
pub enum Batch<'a> {
    Images(&'a Images<'a>),
    /// These training images, each left out of its own neighbours.
    Own(&'a [u32]),
}

/// Takes the place of a k in the list of them, and that many neighbours of the next query for it.
pub type Sink<'a> = &'a mut dyn FnMut(usize, &[RealNeighbour]);

pub trait Searcher: Send + Sync {
    /// Refuses queries whose values alone show that they are on another scale.
    fn check_scale(&self, _queries: &Images) -> Result<()> {
        Ok(())
    }

    /// Hands `sink` the neighbours of each query in turn, for each of the `ks`.
    fn search(&self, job: &Job, batch: Batch, ks: &[usize], sink: Sink) -> Result<()>;
    /// Images that, fitted again, give the same answers.
    fn training_images(&self) -> Result<Images<'_>>;
    fn build_index(&self, job: &Job) -> Result<()>;
    fn usage(&self) -> Usage;
}

pub fn fit(
    job: &Job,
    (strategy, settings): (&Strategy, Settings),
    images: &Images,
    ties: TieOrder,
) -> Result<Box<dyn Searcher>> {
    if let Some(rows) = images.reals() {
        return Ok(Box::new(ByValues::new(job, images.shape(), rows, ties)?));
    }
    let metric = match strategy.distance {
        Distance::Euclidean => Metric::Euclidean,
        Distance::Hamming => Metric::Hamming,
        Distance::Difference => Metric::Difference,
        Distance::Random => Metric::Random { seed: settings.seed },
        Distance::Elastic => return Ok(Box::new(Elastic::new(job, images, ties)?)),
    };
    Ok(Box::new(ByFeatures::new(
        job,
        (strategy.features, settings.threshold),
        metric,
        images,
        ties,
    )?))
}

pub struct ByFeatures {
    extractor: Extractor,
    neighbours: Neighbours,
    /// A copy of the training images, unless the rows already are one.
    copy: Option<Images<'static>>,
}

struct Extractor {
    features: Features,
    threshold: u8,
    shape: Shape,
    scale: Scale,
    /// `random` is seeded by an image's own values, which for bits are 0 and 1.
    wants_values: bool,
}

impl Extractor {
    fn rows(&self, job: &Job, images: &Images) -> Result<Rows> {
        let images = if self.wants_values { as_numbers(images)? } else { images.borrowed() };
        self.features.extract(job, &images, self.shape, self.threshold)
    }
}

impl ByFeatures {
    pub fn new(
        job: &Job,
        (features, threshold): (Features, u8),
        metric: Metric,
        images: &Images,
        ties: TieOrder,
    ) -> Result<Self> {
        let (shape, scale) = (images.shape(), images.scale());
        let wants_values = scale == Scale::Bits && matches!(metric, Metric::Random { .. });
        let extractor = Extractor { features, threshold, shape, scale, wants_values };
        let neighbours = Neighbours::new(extractor.rows(job, images)?, metric, ties)?;
        let copy = match features {
            Features::Pixels | Features::Bits => None,
            _ => Some(images.copy(job)?),
        };
        Ok(Self { extractor, neighbours, copy })
    }

    /// The k nearest of each query in turn.
    pub fn nearest(&self, job: &Job, batch: Batch, k: usize) -> Result<Vec<Neighbour>> {
        match batch {
            Batch::Own(rows) => self.neighbours.nearest(job, Queries::Own(rows), k),
            Batch::Images(images) => {
                self.neighbours.nearest(job, Queries::Rows(&self.extractor.rows(job, images)?), k)
            }
        }
    }
}

impl Searcher for ByFeatures {
    fn search(&self, job: &Job, batch: Batch, ks: &[usize], sink: Sink) -> Result<()> {
        let most = ks.iter().copied().max().expect("a request has a k");
        let mut nearest = memory::with_capacity(most)?;
        for found in self.nearest(job, batch, most)?.chunks_exact(most) {
            nearest.clear();
            nearest.extend(found.iter().copied().map(RealNeighbour::from));
            ks.iter().enumerate().for_each(|(place, &k)| sink(place, &nearest[..k]));
        }
        Ok(())
    }

    fn training_images(&self) -> Result<Images<'_>> {
        let (Extractor { shape, scale, .. }, rows) = (&self.extractor, self.neighbours.rows());
        if let Some(copy) = &self.copy {
            return Ok(copy.borrowed());
        }
        if self.extractor.features == Features::Bits {
            return Ok(Images::packed(*shape, *scale, Cow::Borrowed(rows)));
        }
        let mut bytes = memory::with_capacity(rows.len() * rows.width())?;
        (0..rows.len()).for_each(|row| bytes.extend_from_slice(rows.bytes(row)));
        if *scale == Scale::Bits {
            bytes.iter_mut().for_each(|pixel| *pixel &= 1);
        }
        Images::new(*shape, *scale, bytes)
    }

    fn build_index(&self, job: &Job) -> Result<()> {
        self.neighbours.build_index(job)
    }

    fn usage(&self) -> Usage {
        self.neighbours.usage()
    }
}
