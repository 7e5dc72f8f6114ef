//! Exact k-nearest-neighbour classification of images.
//!
//! Data goes one way: [`formats`] read files into [`Images`]; a [`Strategy`] names the features
//! and the distance; a [`Model`] searches for neighbours and puts them to the vote. Every call
//! takes a [`Job`], which says how it runs. No answer depends on the job.

mod classify;
pub mod formats;
mod images;
pub mod picture;
mod runtime;
mod search;
#[cfg(test)]
mod testing;

pub use classify::{Answers, Detail, Model, Request, Settings, Weights};
pub use images::features::Features;
pub use images::scale::MIN_TELLING_PIXELS;
pub use images::strategy::{Distance, STRATEGIES, Strategy};
pub use images::{Images, Scale, Shape};
pub use runtime::error::{Error, Kind, Place, Result};
pub use runtime::job::{Job, cores};
pub use runtime::simd::Backend;
pub use runtime::{limits, memory};
pub use search::{
    Metric, Neighbour, Neighbours, Number, Queries, RealMetric, RealNeighbour, RealNeighbours,
    Reals, Rows, TieOrder, Usage, Values,
};
