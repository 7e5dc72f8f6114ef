//! What it costs to read some ink in some way. A reading's chance falls as e to its total cost.
//!
//! The weights are those that made the right readings of people's pictures likeliest, on half of
//! the pictures that docs/pictures.md describes. Other drawn forms, or another way of rendering,
//! would want them fitted again.

use super::candidates::{Candidate, Shape};
use super::evidence::Evidence;

const DIGIT: f32 = 1.48;
const DISTANCE: f32 = 1.58;
/// Ink is paid for by its distance, so that more digits do not cost more merely by being more.
const INK_DISTANCE: f32 = 3.31;
const INK: f32 = -10.45;
/// For each step of distance by which another digit is nearer, or something that is none.
const BEHIND_DIGIT: f32 = 3.1;
const BEHIND_OTHER: f32 = 0.18;
/// Any stray stroke is near some 1.
const ONE: f32 = 2.82;
const ONE_DISTANCE: f32 = -1.65;
const FLAT_ONE: f32 = 2.92;
/// Zeros are often small, and joined to each other.
const ZERO: f32 = 0.36;
const SMALL_ZERO: f32 = -2.65;
const JOINED_ZERO: f32 = -1.94;
const TALL: f32 = 3.66;
const WIDE: f32 = 3.98;
const LOW: f32 = 6.14;
const HIGH: f32 = 9.51;
const CUT: f32 = 0.24;
const OVERLAP: f32 = 3.52;
const DIGIT_ALONE: f32 = -0.91;

const OTHER: f32 = -0.13;
const OTHER_DISTANCE: f32 = 5.62;
const OTHER_UNLIKE_DIGITS: f32 = -3.67;
const OTHER_INK: f32 = 3.16;
const OTHER_PIECE: f32 = 4.29;
const OTHER_ALONE: f32 = -5.88;

const SCRAP: f32 = -0.24;
const SCRAP_INK: f32 = 7.29;
const SCRAP_HEIGHT: f32 = 4.99;
/// A taller part, in heights of the line's digits, is never left out.
const MAX_SCRAP_HEIGHT: f32 = 0.7;

/// Of reading a candidate as this digit, which has an example among its neighbours.
pub fn of_digit(candidate: &Candidate, evidence: &Evidence, digit: usize) -> f32 {
    let Candidate { shape, cuts, overlap, is_alone, .. } = candidate;
    let distance = evidence.digits[digit];
    let likeness = DIGIT
        + DISTANCE * distance
        + (INK + INK_DISTANCE * distance) * shape.ink
        + BEHIND_DIGIT * (distance - evidence.best)
        + BEHIND_OTHER * excess(distance, evidence.other - 0.3);
    let fit = TALL * excess(shape.height(), 1.2)
        + WIDE * excess(shape.width(), 0.9)
        + LOW * excess(shape.top, 0.15)
        + HIGH * excess(shape.foot - shape.bottom, 0.15)
        + CUT * (cuts[0] + cuts[1])
        + OVERLAP * overlap
        + DIGIT_ALONE * f32::from(*is_alone);
    let joins = cuts.iter().filter(|&&cut| cut > 0.0).count() as f32;
    let habit = match digit {
        0 => ZERO + SMALL_ZERO * excess(0.9, shape.height()) + JOINED_ZERO * joins,
        1 => ONE + ONE_DISTANCE * distance + FLAT_ONE * excess(shape.width() / shape.height(), 0.7),
        _ => 0.0,
    };
    likeness + fit + habit
}

/// Of reading a candidate as a mark that is no digit.
pub fn of_other(candidate: &Candidate, evidence: &Evidence) -> f32 {
    OTHER
        + OTHER_DISTANCE * evidence.other
        + OTHER_UNLIKE_DIGITS * evidence.best
        + OTHER_INK * candidate.shape.ink
        + OTHER_PIECE * (candidate.pieces - 1) as f32
        + OTHER_ALONE * f32::from(candidate.is_alone)
}

/// Of leaving a part out of every digit, if it is small enough for that.
pub fn of_scrap(part: &Shape) -> Option<f32> {
    let cost = SCRAP + SCRAP_INK * part.ink + SCRAP_HEIGHT * part.height();
    (part.height() < MAX_SCRAP_HEIGHT).then_some(cost)
}

fn excess(value: f32, over: f32) -> f32 {
    (value - over).max(0.0)
}
