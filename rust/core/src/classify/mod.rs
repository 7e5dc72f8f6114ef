//! A model: prepare the images, search for their neighbours, and put those to the vote.

pub mod answer;
mod elastic;
pub mod model;
mod ranking;
pub mod vote;
