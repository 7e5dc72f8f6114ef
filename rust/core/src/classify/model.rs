//! A strategy fitted to training images: features, then the search that its distance needs.

use std::borrow::Cow;

use super::elastic::Elastic;
use crate::classify::ranking::Ranking;
use crate::images::features::Features;
use crate::images::ink::Depth;
use crate::images::strategy::{Distance, Strategy};
use crate::images::{Images, Shape};
use crate::runtime::error::{Result, refuse};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::{Euclidean, Exact, Hamming, Key, Random, Sums, Training};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// For `binary`: a pixel of this or more is ink. At least 1.
    pub threshold: u8,
    /// For `random`.
    pub seed: u64,
}

impl Settings {
    pub const DEFAULT: Self = Self { threshold: 50, seed: 0 };
}

enum Searcher {
    Euclidean(Exact<Euclidean>),
    Hamming(Exact<Hamming>),
    Sums(Sums),
    Elastic(Elastic),
    Random(Random),
}

pub struct Model {
    pub(crate) strategy: &'static Strategy,
    pub(crate) ranking: Ranking,
    settings: Settings,
    shape: Shape,
    depth: Depth,
    searcher: Searcher,
    /// A copy of the training images, unless the searcher's own rows already are one.
    images: Option<Images<'static>>,
}

impl Model {
    /// Labels are class numbers, counted from 0 in the order in which ties are to be settled.
    pub fn fit(
        job: &Job,
        strategy: &'static Strategy,
        settings: Settings,
        images: &Images,
        labels: &[u32],
    ) -> Result<Self> {
        let (shape, count, features) = (images.shape(), images.len(), strategy.features);
        if count == 0 {
            refuse!("there are no training images");
        }
        if count != labels.len() {
            refuse!("there are {count} training images but {} labels", labels.len());
        }
        if let Some(need) = features.unmet_need(shape) {
            refuse!("the {} strategy needs {need}, not {shape}", strategy.name);
        }
        let depth = Depth::of(images, features, settings.threshold)?;
        let images = depth.apply(job, images, features)?;
        let rows = features.extract(job, &images, shape, settings.threshold)?;
        let (ranking, ranks) = Ranking::new(labels)?;
        let copy = match (features, strategy.distance) {
            (Features::Pixels, Distance::Euclidean) | (Features::Bits, Distance::Hamming) => None,
            _ => Some(images.copy(job)?),
        };
        let training = Training { rows, ranks };
        let searcher = match strategy.distance {
            Distance::Euclidean => Searcher::Euclidean(Exact::new(training)),
            Distance::Hamming => Searcher::Hamming(Exact::new(training)),
            Distance::Difference => Searcher::Sums(Sums::new(&training)),
            Distance::Elastic => Searcher::Elastic(Elastic::new(job, training, &images)?),
            Distance::Random => {
                Searcher::Random(Random { rows: count as u32, seed: settings.seed })
            }
        };
        Ok(Self { strategy, ranking, settings, shape, depth, searcher, images: copy })
    }

    /// Images that, fitted again, give this same model. For `binary` they are already thresholded.
    pub fn training_images(&self) -> Result<Images<'static>> {
        let images = match (&self.images, &self.searcher) {
            (Some(images), _) => images.slice(0..images.len()),
            (None, Searcher::Hamming(exact)) => {
                Images::from_bits(self.shape, Cow::Borrowed(&exact.training.rows))
            }
            (None, Searcher::Euclidean(exact)) => {
                let rows = &exact.training.rows;
                let mut bytes = memory::with_capacity(rows.len() * rows.width())?;
                (0..rows.len()).for_each(|row| bytes.extend_from_slice(rows.bytes(row)));
                return Images::new(self.shape, bytes);
            }
            (None, _) => unreachable!("`fit` copies the images for every other searcher"),
        };
        let mut bytes = images.bytes_of(0..images.len())?;
        if self.depth.is_stretched(self.strategy.features) {
            bytes.iter_mut().for_each(|pixel| *pixel &= 1);
        }
        Images::new(self.shape, bytes)
    }

    /// Refuses queries that cannot be compared with the training images.
    pub(crate) fn accept<'a>(&self, job: &Job, queries: &'a Images) -> Result<Images<'a>> {
        if !self.shape.matches(queries.shape()) {
            refuse!(
                "the training images are {}, but those to classify are {}",
                self.shape,
                queries.shape()
            );
        }
        let (features, pixels) = (self.strategy.features, self.shape.pixels());
        let depth = Depth::of(queries, features, self.settings.threshold)?;
        if self.depth.is_bits_unlike(depth, features, pixels) {
            refuse!(
                "the training images hold only 0 and 1, but those to classify are on another scale"
            );
        }
        if depth.is_bits_unlike(self.depth, features, pixels) {
            refuse!(
                "the images to classify hold only 0 and 1, but the training images are on another scale"
            );
        }
        depth.apply(job, queries, features)
    }

    /// The deepest search whose first k neighbours are those of a search for k.
    pub(crate) fn shared_depth(&self, k: usize) -> usize {
        match self.searcher {
            Searcher::Elastic(_) => k.max(Elastic::SHORTLIST),
            _ => usize::MAX,
        }
    }

    /// How many times a search reports progress on each query.
    pub(crate) fn passes(&self) -> usize {
        1 + usize::from(matches!(self.searcher, Searcher::Elastic(_)))
    }

    /// The first k + `spare` neighbours of each query.
    pub(crate) fn search(
        &self,
        job: &Job,
        queries: &Images,
        k: usize,
        spare: usize,
    ) -> Result<Vec<Key>> {
        let rows =
            (self.strategy.features).extract(job, queries, self.shape, self.settings.threshold)?;
        match &self.searcher {
            Searcher::Euclidean(exact) => exact.search(job, &rows, k + spare),
            Searcher::Hamming(exact) => exact.search(job, &rows, k + spare),
            Searcher::Sums(sums) => sums.search(job, &rows, k + spare),
            Searcher::Random(random) => random.search(job, &rows, k + spare),
            Searcher::Elastic(elastic) => {
                let training = self.images.as_ref().expect("`fit` copies the images");
                elastic.search(job, training, (queries, &rows), (k, spare))
            }
        }
    }
}
