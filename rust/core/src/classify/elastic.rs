//! A shortlist by gradient features, ranked again by the image distortion distance.

use xxhash_rust::xxh3::xxh3_64;

use super::Settings;
use super::searcher::{Batch, ByFeatures, Searcher, Sink};
use crate::images::Images;
use crate::images::distortion::{SHORTLIST, Template};
use crate::images::features::Features;
use crate::images::shape::DIGIT_PIXELS;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::runtime::simd::{Simd, dispatch};
use crate::search::{Metric, Neighbour, RealNeighbour, TieOrder, Usage};

/// About a millisecond of work each.
const PAIRS_PER_TASK: usize = 1024;
const HASHES_PER_TASK: usize = 4096;

pub struct Elastic {
    shortlister: ByFeatures,
    ties: TieOrder,
}

impl Elastic {
    pub fn new(job: &Job, images: &Images, ties: TieOrder) -> Result<Self> {
        // Ties for the end of a shortlist go by the pixels before the index, or the order of the
        // training rows could change an answer.
        let mut by_content = memory::zeroed::<u128>(images.len())?;
        let tasks =
            ranges(images.len(), HASHES_PER_TASK).zip(by_content.chunks_mut(HASHES_PER_TASK));
        job.map(tasks, |(rows, keys)| {
            let mut scratch = Vec::new();
            for (row, key) in rows.zip(keys) {
                let hash = xxh3_64(images.image(row, &mut scratch));
                *key = u128::from(hash) << 32 | u128::from(ties.rank(row));
            }
            Ok(())
        })?;
        by_content.sort_unstable();
        let order =
            TieOrder::new(memory::collect(by_content.iter().map(|&key| ties.row(key as u32)))?)?;
        let features = (Features::Gradient, Settings::DEFAULT.threshold);
        Ok(Self {
            shortlister: ByFeatures::new(job, features, Metric::Euclidean, images, order)?,
            ties,
        })
    }

    /// Replaces the distances of shortlists, each of this length, by their distortion distances.
    fn measure(
        &self,
        job: &Job,
        batch: Batch,
        lists: &mut [Neighbour],
        length: usize,
    ) -> Result<()> {
        let training = self.training_images()?;
        let per_task = PAIRS_PER_TASK.div_ceil(length);
        job.map(lists.chunks_mut(per_task * length).enumerate(), |(task, lists)| {
            let mut scratch = Vec::new();
            for (query, list) in (task * per_task..).zip(lists.chunks_exact_mut(length)) {
                dispatch!(job.backend, |simd| {
                    let mut template = Template::new(digit(match batch {
                        Batch::Images(images) => images.image(query, &mut scratch),
                        Batch::Own(rows) => training.image(rows[query] as usize, &mut scratch),
                    }));
                    for place in 0..length {
                        if let Some(next) = list.get(place + 1) {
                            simd.prefetch(training.stored(next.row as usize));
                        }
                        let Neighbour { distance, row } = &mut list[place];
                        let image = digit(training.image(*row as usize, &mut scratch));
                        *distance = template.distance(image, *distance);
                    }
                });
            }
            Ok(())
        })?;
        Ok(())
    }
}

impl Searcher for Elastic {
    fn search(&self, job: &Job, batch: Batch, ks: &[usize], sink: Sink) -> Result<()> {
        let available = self.ties.len() - usize::from(matches!(batch, Batch::Own(_)));
        // A k above the usual shortlist is its own, and each shortlist starts with the shorter ones.
        let length = |k: usize| k.max(SHORTLIST).min(available);
        let longest = ks.iter().copied().map(length).max().expect("a request has a k");
        let mut lists = self.shortlister.nearest(job, batch, longest)?;
        self.measure(job, batch, &mut lists, longest)?;
        let mut ranked = memory::with_capacity(longest)?;
        for list in lists.chunks_exact(longest) {
            ranked.clear();
            for (place, &k) in ks.iter().enumerate() {
                if ranked.len() != length(k) {
                    ranked.clear();
                    ranked.extend(list[..length(k)].iter().copied().map(RealNeighbour::from));
                    ranked.sort_unstable_by_key(|n| {
                        (n.distance.to_bits(), self.ties.rank(n.row as usize))
                    });
                }
                sink(place, &ranked[..k]);
            }
        }
        Ok(())
    }

    fn training_images(&self) -> Result<Images<'_>> {
        self.shortlister.training_images()
    }

    fn build_index(&self, job: &Job) -> Result<()> {
        self.shortlister.build_index(job)
    }

    fn usage(&self) -> Usage {
        self.shortlister.usage()
    }
}

#[inline(always)]
fn digit(image: &[u8]) -> &[u8; DIGIT_PIXELS] {
    image.try_into().expect("gradient features take only 28x28 images")
}
