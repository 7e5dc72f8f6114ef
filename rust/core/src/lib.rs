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

pub use classify::answer::{Answers, Request};
pub use classify::model::{Model, Settings};
pub use classify::vote::Weights;
pub use images::features::Features;
pub use images::strategy::{Distance, STRATEGIES, Strategy};
pub use images::values::Scale;
pub use images::{Images, Shape};
pub use runtime::error::{Error, Result};
pub use runtime::job::Job;
pub use runtime::limits;
pub use runtime::simd::Backend;
