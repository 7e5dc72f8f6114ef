//! What it costs to read some ink in some way. A reading's chance falls as e to its total cost.
//!
//! The weights are those that made the right readings of people's pictures likeliest, on part of
//! the pictures that docs/pictures.md describes. Other drawn forms, or another way of rendering,
//! would want them fitted again.

use super::candidates::{Candidate, Shape};
use super::evidence::Evidence;

const DIGIT: f32 = 2.63;
const DISTANCE: f32 = 1.04;
/// Ink is paid for by its distance, so that more digits do not cost more merely by being more.
const INK_DISTANCE: f32 = 3.92;
const INK: f32 = -6.11;
/// Past a point, further is hardly worse.
const FAR: f32 = -0.98;
/// For each step of distance by which another digit is nearer, or something that is none.
const BEHIND_DIGIT: f32 = 2.15;
const BEHIND_OTHER: f32 = 1.72;
/// More for a mark that stands alone: among digits, an odd one is likelier to be a digit too.
const BEHIND_OTHER_ALONE: f32 = 3.0;

const WIDE: f32 = 3.31;
const LOW: f32 = 3.11;
const HIGH: f32 = 10.1;
const BLOT: f32 = 9.58;
const JOIN: f32 = 1.15;
const OVERLAP: f32 = 3.45;

/// Zeros are often small, and joined to each other.
const SMALL_ZERO: f32 = -3.09;
const JOINED_ZERO: f32 = -2.04;
/// Any stray stroke is near some 1, and any tangle near some 8.
const ONE: f32 = 1.34;
const ONE_DISTANCE: f32 = -1.05;
const FLAT_ONE: f32 = 3.91;
const EIGHT: f32 = 0.68;

const OTHER: f32 = 8.69;
const OTHER_INK_DISTANCE: f32 = 3.26;
const OTHER_UNLIKE_DIGITS: f32 = -1.99;
const OTHER_WIDE: f32 = -3.67;
const OTHER_CUT: f32 = 1.02;
const OTHER_OVERLAP: f32 = -0.24;
const OTHER_PIECE: f32 = 1.56;
const OTHER_ALONE: f32 = -1.56;

const SCRAP: f32 = 0.61;
const SCRAP_INK: f32 = 10.67;
const SCRAP_HEIGHT: f32 = 6.82;
/// A taller part, in heights of the line's digits, is never left out.
const MAX_SCRAP_HEIGHT: f32 = 0.7;

/// Of reading a candidate as this digit, which has an example among its neighbours.
pub fn of_digit(candidate: &Candidate, evidence: &Evidence, digit: usize) -> f32 {
    let Candidate { shape, cuts, overlap, is_alone, .. } = candidate;
    let distance = evidence.digits[digit];
    let joins = cuts.iter().filter(|&&cut| cut > 0.0).count() as f32;
    let likeness = DISTANCE * distance
        + FAR * excess(distance, 3.3)
        + (INK + INK_DISTANCE * distance) * shape.ink
        + BEHIND_DIGIT * (distance - evidence.best)
        + (BEHIND_OTHER + BEHIND_OTHER_ALONE * f32::from(*is_alone))
            * excess(distance, evidence.other - 0.3);
    let fit = WIDE * excess(shape.width(), 0.9)
        + LOW * excess(shape.top, 0.15)
        + HIGH * excess(shape.foot - shape.bottom, 0.15)
        + JOIN * joins
        + BLOT * excess(shape.pen, 0.22)
        + OVERLAP * overlap;
    let habit = match digit {
        0 => SMALL_ZERO * excess(0.9, shape.height()) + JOINED_ZERO * joins,
        1 => ONE + ONE_DISTANCE * distance + FLAT_ONE * excess(shape.width() / shape.height(), 0.7),
        8 => EIGHT,
        _ => 0.0,
    };
    DIGIT + likeness + fit + habit
}

/// Of reading a candidate as a mark that is no digit.
pub fn of_other(candidate: &Candidate, evidence: &Evidence) -> f32 {
    let Candidate { shape, cuts, overlap, pieces, is_alone, .. } = candidate;
    OTHER
        + OTHER_INK_DISTANCE * shape.ink * evidence.other
        + OTHER_UNLIKE_DIGITS * evidence.best
        + OTHER_WIDE * excess(shape.width(), 1.0)
        + OTHER_CUT * (cuts[0] + cuts[1])
        + OTHER_OVERLAP * overlap
        + OTHER_PIECE * (pieces - 1) as f32
        + OTHER_ALONE * f32::from(*is_alone)
}

/// Of leaving a part out of every digit, if it is small enough for that.
pub fn of_scrap(part: &Shape) -> Option<f32> {
    let cost = SCRAP + SCRAP_INK * part.ink + SCRAP_HEIGHT * part.height();
    (part.height() < MAX_SCRAP_HEIGHT).then_some(cost)
}

fn excess(value: f32, over: f32) -> f32 {
    (value - over).max(0.0)
}
