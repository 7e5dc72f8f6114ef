//! Which end of a table holds the labels, where no name says so.
//!
//! The number of columns says whether there is a label. Then one end is the label and the other a
//! corner of the image, and each is examined for the signs of labels.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::columns::{is_square, is_whole_image};
use super::{TableFault, Texts, Values, cell};

/// The sides of an image that someone might write out row by row.
const GRID_SIDES: RangeInclusive<usize> = 8..=256;
/// Enough pixels to show the paper, and the shades that are in use.
const SAMPLED_PIXELS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    First,
    Last,
}

/// `inner` is the columns between the `ends`. `known` is the size of the training images.
pub fn labelled(
    inner: &Values,
    ends: &[Texts; 2],
    is_named: bool,
    known: Option<usize>,
) -> Result<Option<End>, TableFault> {
    let count = inner.width() + 2;
    match ends.each_ref().map(Texts::is_words) {
        [true, true] => Err(TableFault::EitherEnd),
        [true, false] => Ok(Some(End::First)),
        [false, true] => Ok(Some(End::Last)),
        _ if known == Some(count) => Ok(None),
        _ if known == Some(count - 1) => by_signs(inner, ends).map(Some),
        _ if ends[0].len() == count && GRID_SIDES.contains(&count) => Err(TableFault::Grid(count)),
        _ if is_square(count) => Ok(None),
        _ if is_whole_image(count - 1, None) => by_signs(inner, ends).map(Some),
        _ if is_whole_image(count, None) => Ok(None),
        _ if !is_named => Err(TableFault::NoImageShape(count)),
        _ if signs(inner, ends).iter().any(|&[often, few, _]| often && few) => {
            Err(TableFault::LikeLabels)
        }
        _ => Ok(None),
    }
}

/// The end that shows every sign that the other shows, and one more.
fn by_signs(inner: &Values, ends: &[Texts; 2]) -> Result<End, TableFault> {
    let [first, last] = signs(inner, ends);
    let has_more = |one: [bool; 3], other: [bool; 3]| one.iter().zip(other).any(|(a, b)| a & !b);
    match (has_more(first, last), has_more(last, first)) {
        (true, false) => Ok(End::First),
        (false, true) => Ok(End::Last),
        _ => Err(TableFault::EitherEnd),
    }
}

fn signs(inner: &Values, ends: &[Texts; 2]) -> [[bool; 3]; 2] {
    let shades = Shades::of(inner, ends[0].len());
    let first = shades.signs(&ends[0], |row| inner.get(row, 0));
    [first, shades.signs(&ends[1], |row| inner.get(row, inner.width() - 1))]
}

/// The values of the pixels, as the bits of their floats.
struct Shades {
    /// The commonest, if it fills an eighth of the images. Photos have none.
    paper: Option<u32>,
    /// All that are in use, if they recur so often that no other is to be expected.
    all: Option<HashSet<u32>>,
    /// That of bytes, or as much more as they take.
    range: RangeInclusive<f32>,
}

impl Shades {
    fn of(inner: &Values, rows: usize) -> Self {
        let mut counts = HashMap::<u32, usize>::new();
        for row in (0..rows).step_by((rows * inner.width()).div_ceil(SAMPLED_PIXELS)) {
            for column in 0..inner.width() {
                *counts.entry(inner.get(row, column).to_bits()).or_default() += 1;
            }
        }
        let total: usize = counts.values().sum();
        let commonest = counts.iter().map(|(&shade, &count)| (count, shade)).max();
        let shades = || counts.keys().map(|&shade| f32::from_bits(shade));
        Self {
            range: shades().fold(0.0, f32::min)..=shades().fold(255.0, f32::max),
            paper: commonest.filter(|(count, _)| 8 * count >= total).map(|(_, shade)| shade),
            all: (total >= 16 * counts.len()).then(|| counts.into_keys().collect()),
        }
    }

    /// Whether a column often stands out, whether it then repeats a few values, and whether it
    /// often holds what no pixel does. A corner is mostly paper, or like the pixel `beside` it.
    fn signs(&self, end: &Texts, beside: impl Fn(usize) -> f32) -> [bool; 3] {
        let (mut standing_out, mut foreign, mut distinct) = (0, 0, HashSet::new());
        for (row, text) in end.cells().enumerate() {
            let value = cell::number(text).map_or(f32::NAN, |number| number as f32);
            let shade = value.to_bits();
            if Some(shade) != self.paper && value != beside(row) {
                standing_out += 1;
                distinct.insert(shade);
                let is_unused = self.all.as_ref().is_some_and(|all| !all.contains(&shade));
                foreign += usize::from(is_unused || !self.range.contains(&value));
            }
        }
        let is_often = |count: usize| 4 * count >= end.len();
        // A class has a few rows at least, and a fiftieth of all.
        let class_size = standing_out / distinct.len().max(1);
        [is_often(standing_out), class_size >= (end.len() / 50).max(3), is_often(foreign)]
    }
}
