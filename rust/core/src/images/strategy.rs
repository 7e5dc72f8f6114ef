//! The one list of strategies: each is a name, features, and a distance between them.

use crate::images::Images;
use crate::images::features::Features::{self, Bits, Downsample, Gradient, Pixels, Scale, Sum};
use crate::images::ink::Depth;
use crate::runtime::error::{Result, refuse};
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
    entry("scale2",      Scale(2),      Euclidean,  "the means of 2x2 blocks"),
    entry("scale4",      Scale(4),      Euclidean,  "the means of 4x4 blocks"),
    entry("scale7",      Scale(7),      Euclidean,  "the means of 7x7 blocks"),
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

impl Strategy {
    pub fn named(name: &str) -> Result<&'static Self> {
        // The Chicago course's own program spells it "scaled".
        let usual = name.replacen("scaled", "scale", 1);
        let Some(strategy) = STRATEGIES.iter().find(|strategy| strategy.name == usual) else {
            let names: Vec<_> = STRATEGIES.iter().map(|strategy| strategy.name).collect();
            refuse!("there is no strategy {name:?}; choose from {}", names.join(", "));
        };
        Ok(strategy)
    }

    pub fn can_take(&self, images: &Images, threshold: u8) -> bool {
        self.features.unmet_need(images.shape()).is_none()
            && Depth::of(images, self.features, threshold).is_ok()
    }
}

impl Distance {
    /// From the integer that searches compare to the unit that users see.
    pub fn in_own_unit(self, compared: u32) -> f64 {
        match self {
            Euclidean | Elastic => f64::from(compared).sqrt(),
            Hamming | Difference | Random => f64::from(compared),
        }
    }
}
