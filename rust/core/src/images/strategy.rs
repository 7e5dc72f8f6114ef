//! The one list of strategies: each is a name, features, and a distance between them.

use super::features::Features::{self, Bits, BlockMeans, Downsample, Gradient, Pixels, Sum};
use super::features::check_threshold;
use super::{ImageFault, Images};
use crate::runtime::error::Result;
use Distance::{Difference, Elastic, Euclidean, Hamming, Random};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    Euclidean,
    Hamming,
    Difference,
    Elastic,
    Random,
}

#[derive(Debug)]
pub struct Strategy {
    pub name: &'static str,
    pub features: Features,
    pub distance: Distance,
    pub summary: &'static str,
}

#[rustfmt::skip]
pub const STRATEGIES: &[Strategy] = &[
    entry("full",        Pixels,        Euclidean,  "Euclidean distance on all pixels"),
    entry("downsample2", Downsample(2), Euclidean,  "every 2nd pixel"),
    entry("downsample4", Downsample(4), Euclidean,  "every 4th pixel"),
    entry("downsample8", Downsample(8), Euclidean,  "every 8th pixel"),
    entry("scale2",      BlockMeans(2), Euclidean,  "the means of 2x2 blocks"),
    entry("scale4",      BlockMeans(4), Euclidean,  "the means of 4x4 blocks"),
    entry("scale7",      BlockMeans(7), Euclidean,  "the means of 7x7 blocks"),
    entry("sum",         Sum,           Difference, "the difference of the pixel sums"),
    entry("random",      Pixels,        Random,     "random distances, as a baseline"),
    entry("binary",      Bits,          Hamming,    "pixels that are ink in only one image"),
    entry("gradient",    Gradient,      Euclidean,  "the directions of the strokes"),
    entry("elastic",     Gradient,      Elastic,    "gradient's nearest, matched flexibly; most accurate"),
];

const fn entry(
    name: &'static str,
    features: Features,
    distance: Distance,
    summary: &'static str,
) -> Strategy {
    Strategy { name, features, distance, summary }
}

pub(super) fn names() -> String {
    Vec::from_iter(STRATEGIES.iter().map(|strategy| strategy.name)).join(", ")
}

impl Strategy {
    pub fn named(name: &str) -> Result<&'static Self> {
        // The Chicago course's own program spells it "scaled".
        let usual = name.replacen("scaled", "scale", 1);
        let found = STRATEGIES.iter().find(|strategy| strategy.name == usual);
        found.ok_or_else(|| ImageFault::NoSuchStrategy(name.into()).into())
    }

    /// Refuses images that this strategy cannot learn from.
    pub fn check(&self, images: &Images, threshold: u8) -> Result<()> {
        self.check_values(images)?;
        let shape = images.shape();
        match self.features.unmet_need(shape) {
            Some(need) => Err(ImageFault::Unsuited { strategy: self.name, need, shape }.into()),
            None if self.features == Bits => check_threshold(images, threshold),
            None => Ok(()),
        }
    }

    /// Refuses real numbers, unless it is the plain distance between the values themselves.
    pub(crate) fn check_values(&self, images: &Images) -> Result<()> {
        match (self.features, self.distance) {
            (Pixels, Euclidean) => Ok(()),
            _ => images.need_pixels(|| format!("unlike full, the {} strategy", self.name)),
        }
    }

    /// Whether its distances are in the unit of the pixels, so that they change with the scale.
    pub(crate) fn measures_pixels(&self) -> bool {
        !matches!(self.features, Bits | Gradient) && self.distance != Random
    }
}

impl Distance {
    /// From the integer that searches compare to the distance itself, with `unit` pixels as 1.
    #[inline(always)]
    pub fn reported(self, compared: f64, unit: f64) -> f64 {
        match self {
            Euclidean | Elastic => (compared / (unit * unit)).sqrt(),
            Hamming | Difference | Random => compared / unit,
        }
    }
}
