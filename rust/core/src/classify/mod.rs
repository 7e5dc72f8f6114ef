//! A model: prepare the images, search for their neighbours, and put those to the vote.

mod answer;
mod classes;
mod elastic;
mod model;
mod prepare;
mod reals;
mod searcher;
#[cfg(test)]
mod tests;
mod vote;

pub use answer::{Answers, Detail, Request};
pub use model::{Model, Settings};
pub use vote::Weights;

use crate::images::Shape;
use crate::runtime::error::Fault;

#[derive(Debug, thiserror::Error)]
pub enum ModelFault {
    #[error("there are no training images")]
    NoImages,
    #[error("there are {images} training images but {labels} labels")]
    Unlabelled { images: usize, labels: usize },
    #[error("k must be at least 1")]
    NoNeighbours,
    #[error("k is {k}, but there are only {available} {}training images", if *.others { "other " } else { "" })]
    TooFewImages { k: usize, available: usize, others: bool },
    #[error("weights must be \"uniform\" or \"distance\", not {0:?}")]
    NoSuchWeights(String),
    #[error("the images are {queries}, but the training images are {training}")]
    OtherShape { training: Shape, queries: Shape },
    #[error(
        "the image holds only 0 and 1, but the training images are on the scale 0 to 255; if 1 is \
         full ink, multiply it by 255"
    )]
    BitsAgainstBytes,
    #[error(
        "the image holds only 0 and 1, but other images are on the scale 0 to 255; scale all alike"
    )]
    BitsAmongBytes,
    #[error("the images are on the scale 0 to 255, but the training images hold only 0 and 1")]
    BytesAgainstBits,
    #[error(
        "the images are on another scale than the training images: their values are about \
         {size:.2e} in size, against {least:.2e} to {most:.2e}; scale both alike"
    )]
    OtherSize { size: f64, least: f64, most: f64 },
    #[error("pictures and course text have no scale, so they cannot be compared with real numbers")]
    InkAgainstReals,
}

impl Fault for ModelFault {}
