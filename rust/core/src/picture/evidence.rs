//! What the classifier says of each candidate: how far it is from each digit, and from other marks.

use super::render::Image;
use crate::classify::{Answers, Detail, Model, Request};
use crate::images::distortion::SHORTLIST;
use crate::images::shape::SIDE;
use crate::images::{Images, Scale, Shape};
use crate::runtime::error::Result;
use crate::runtime::job::Job;

pub const DIGITS: usize = 10;
/// How many neighbours are kept to show.
const SHOWN: usize = 5;
const OTHER_NEIGHBOURS: usize = 8;
/// Distances are counted in hundreds, which makes the costs' weights small numbers.
const UNIT: f32 = 100.0;
/// A neighbour's vote falls by a factor of e with each such step in distance.
const SOFTNESS: f32 = 0.15;

/// Two `elastic` models.
#[derive(Clone, Copy)]
pub struct Judges<'a> {
    /// Its classes are the digits 0 to 9.
    pub digits: &'a Model,
    /// Of letters, symbols and digits that have run together.
    pub others: &'a Model,
}

pub struct Evidence {
    /// The distance to each digit: that of its nearest example, less where more are about as near.
    /// Infinite if it has none among the neighbours.
    pub digits: [f32; DIGITS],
    /// The least of those.
    pub best: f32,
    /// The like for what is no digit.
    pub other: f32,
    /// Training rows and their distances.
    pub nearest: [(usize, f64); SHOWN],
}

impl Judges<'_> {
    pub(super) fn judge<'i>(
        self,
        job: &Job,
        images: impl Iterator<Item = &'i Image>,
    ) -> Result<Vec<Evidence>> {
        let pixels = Vec::from_iter(images.map(|image| &image[..])).concat();
        let images = Images::new(Shape::from_sizes(&[SIDE, SIDE]), Scale::Ink, &pixels[..])?;
        let ask = |model: &Model, k: usize| -> Result<Answers> {
            let (queries, detail) = (Some(&images), Detail::Neighbours);
            model.answer(job, Request { queries, ks: &[k], detail, ..Request::default() })
        };
        let (digits, others) = (ask(self.digits, SHORTLIST)?, ask(self.others, OTHER_NEIGHBOURS)?);
        let lists = digits.indices.chunks(SHORTLIST).zip(digits.distances.chunks(SHORTLIST));
        let weigh = |((rows, distances), others): ((&[i64], &[f64]), &[f64])| {
            let classes = rows.iter().map(|&row| self.digits.classes()[row as usize] as usize);
            let digits: [f32; DIGITS] = std::array::from_fn(|digit| {
                let own = distances.iter().zip(classes.clone()).filter(|near| near.1 == digit);
                soft_least(own.map(|near| near.0))
            });
            Evidence {
                digits,
                best: digits.into_iter().fold(f32::INFINITY, f32::min),
                other: soft_least(others.iter()),
                nearest: std::array::from_fn(|place| (rows[place] as usize, distances[place])),
            }
        };
        Ok(lists.zip(others.distances.chunks(OTHER_NEIGHBOURS)).map(weigh).collect())
    }
}

fn soft_least<'a>(distances: impl Iterator<Item = &'a f64>) -> f32 {
    let votes: f64 = distances.map(|distance| (-distance / f64::from(UNIT * SOFTNESS)).exp()).sum();
    -SOFTNESS * votes.ln() as f32
}
