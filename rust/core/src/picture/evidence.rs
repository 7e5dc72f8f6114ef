//! What the classifier says of each candidate: how far it is from each digit, and from other marks.

use super::candidates::Row;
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
const SOFTNESS: f32 = 0.18;

/// Most candidates are cut from a larger piece. Comparing those with other marks takes a third more
/// time and tells nothing, so they get this distance.
const UNCOMPARED: f32 = 4.2;

/// Two `elastic` models.
#[derive(Clone, Copy)]
pub struct Judges<'a> {
    /// Its classes are the digits 0 to 9.
    pub digits: &'a Model,
    /// Of letters, symbols and doodles.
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
    /// For the rows' candidates, in order.
    pub(super) fn judge(self, job: &Job, rows: &[&Row]) -> Result<Vec<Evidence>> {
        let pixels = Vec::from_iter(rows.iter().map(|row| row.images.as_flattened())).concat();
        let images = Images::new(Shape::from_sizes(&[SIDE, SIDE]), Scale::Ink, &pixels[..])?;
        let ask = |model: &Model, k: usize, chosen: Option<&[u32]>| -> Result<Answers> {
            let (queries, detail) = (Some(&images), Detail::Neighbours);
            model.answer(job, Request { queries, chosen, ks: &[k], detail, ..Request::default() })
        };
        let candidates = rows.iter().flat_map(|row| &row.candidates).zip(0..);
        let uncut =
            Vec::from_iter(candidates.filter(|(own, _)| !own.is_cut()).map(|(_, number)| number));
        let mut others = vec![UNCOMPARED; images.len()];
        let near = ask(self.others, OTHER_NEIGHBOURS, Some(&uncut))?.distances;
        for (&number, distances) in uncut.iter().zip(near.chunks(OTHER_NEIGHBOURS)) {
            others[number as usize] = soft_least(distances.iter());
        }

        let digits = ask(self.digits, SHORTLIST, None)?;
        let lists = digits.indices.chunks(SHORTLIST).zip(digits.distances.chunks(SHORTLIST));
        let weigh = |((rows, distances), other): ((&[i64], &[f64]), f32)| {
            let classes = rows.iter().map(|&row| self.digits.classes()[row as usize] as usize);
            let digits: [f32; DIGITS] = std::array::from_fn(|digit| {
                let own = distances.iter().zip(classes.clone()).filter(|near| near.1 == digit);
                soft_least(own.map(|near| near.0))
            });
            Evidence {
                digits,
                best: digits.into_iter().fold(f32::INFINITY, f32::min),
                other,
                nearest: std::array::from_fn(|place| (rows[place] as usize, distances[place])),
            }
        };
        Ok(lists.zip(others).map(weigh).collect())
    }
}

fn soft_least<'a>(distances: impl Iterator<Item = &'a f64>) -> f32 {
    let votes: f64 = distances.map(|distance| (-distance / f64::from(UNIT * SOFTNESS)).exp()).sum();
    -SOFTNESS * votes.ln() as f32
}
