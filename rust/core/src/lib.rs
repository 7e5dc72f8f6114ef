//! Exact k-nearest-neighbour classification of images.
//!
//! Data goes one way: [`formats`] read files into [`Images`]; a [`Strategy`] names the features
//! and the distance; a [`Model`] searches for neighbours and puts them to the vote. Every call
//! takes a [`Job`], which says how it runs. No answer depends on the job.

mod answer;
mod error;
mod features;
pub mod formats;
mod images;
mod ink;
mod job;
pub mod limits;
mod memory;
mod model;
pub mod picture;
mod ranking;
mod rows;
mod search;
mod simd;
mod strategy;
#[cfg(test)]
mod testing;
mod values;
mod vote;

pub use answer::{Answers, Request};
pub use error::{Error, Result};
pub use features::Features;
pub use images::{Images, Shape};
pub use job::Job;
pub use model::{Model, Settings};
pub use simd::Backend;
pub use strategy::{Distance, STRATEGIES, Strategy};
pub use values::Scale;
pub use vote::Weights;
