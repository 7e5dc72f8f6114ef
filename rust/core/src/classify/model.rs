//! A strategy fitted to labelled images.

use once_cell::race::OnceBox;

use super::ModelFault;
use super::classes::Classes;
use super::searcher::{self, Searcher};
use crate::images::strategy::Strategy;
use crate::images::{Images, Scale, Shape};
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::Usage;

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

pub struct Model {
    pub(super) strategy: &'static Strategy,
    pub(super) settings: Settings,
    pub(super) shape: Shape,
    pub(super) scale: Scale,
    pub(super) classes: Classes,
    pub(super) searcher: Box<dyn Searcher>,
    /// Without a lock, which a fork could find held.
    pub(super) has_bits: OnceBox<bool>,
    /// What a model of pixels becomes when it is asked about real numbers.
    pub(super) for_reals: OnceBox<Model>,
}

impl Model {
    /// Lower labels win ties in distance.
    pub fn fit(
        job: &Job,
        strategy: &'static Strategy,
        settings: Settings,
        images: &Images,
        labels: &[i64],
    ) -> Result<Self> {
        if images.is_empty() {
            return Err(ModelFault::NoImages.at(Place::Training));
        }
        if images.len() != labels.len() {
            let fault = ModelFault::Unlabelled { images: images.len(), labels: labels.len() };
            return Err(fault.at(Place::Training));
        }
        strategy.check(images, settings.threshold).map_err(|error| error.at(Place::Training))?;
        let (classes, ties) = Classes::new(labels)?;
        let searcher = searcher::fit(job, (strategy, settings), images, ties)?;
        let (shape, scale) = (images.shape(), images.scale());
        let (has_bits, for_reals) = (OnceBox::new(), OnceBox::new());
        Ok(Self { strategy, settings, shape, scale, classes, searcher, has_bits, for_reals })
    }

    /// Images that, fitted again, give this same model. For `binary` they are already thresholded.
    pub fn training_images(&self) -> Result<Images<'_>> {
        self.searcher.training_images()
    }

    /// Each training image's class. Classes count from 0, in the order of their labels.
    pub fn classes(&self) -> &[u32] {
        &self.classes.of_row
    }

    /// The first training image of each class.
    pub fn examples(&self) -> &[u32] {
        &self.classes.examples
    }

    /// Builds the index now, which searches otherwise do once they have paid for it.
    pub fn build_index(&self, job: &Job) -> Result<()> {
        self.searcher.build_index(job)
    }

    pub fn usage(&self) -> Usage {
        self.searcher.usage()
    }

    /// The same strategy and labels, on the training images as `convert` reads them.
    pub(super) fn refit(
        &self,
        job: &Job,
        convert: impl for<'a> Fn(&'a Images) -> Result<Images<'a>>,
    ) -> Result<Self> {
        let labels = memory::collect(self.classes().iter().map(|&class| class.into()))?;
        Self::fit(job, self.strategy, self.settings, &convert(&self.training_images()?)?, &labels)
    }
}
