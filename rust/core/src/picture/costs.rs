//! What it costs to read some ink in some way. A reading's chance falls as e to its total cost.
//!
//! A cost is a sum of terms. `benches/fit_costs.py` fits their weights to labelled pictures; run it
//! again after a change to the terms, the drawn forms or the way that ink is found and rendered.

use super::candidates::{Candidate, Shape};
use super::evidence::Evidence;

/// A taller part, in heights of the line's digits, is left out only if it is faint or on the rim.
const MAX_SCRAP_HEIGHT: f32 = 0.7;
const FAINT: f32 = 0.8;
const ON_RIM: f32 = 0.4;

/// Its name, its weight, and the measure that the weight multiplies.
pub type Term = (&'static str, f32, f32);

pub fn total(terms: &[Term]) -> f32 {
    terms.iter().map(|(_, weight, measure)| weight * measure).sum()
}

/// Of reading a candidate as this digit, which has an example among its neighbours.
#[inline]
pub fn of_digit(candidate: &Candidate, evidence: &Evidence, digit: usize) -> [Term; 28] {
    let Candidate { shape, cuts, overlap, is_alone, .. } = candidate;
    let distance = evidence.digits[digit];
    let behind_digit = distance - evidence.best;
    let behind_other = excess(distance, evidence.other - 0.3);
    let joins = cuts.iter().filter(|&&cut| cut > 0.0).count() as f32;
    let (alone, is) = (f32::from(*is_alone), |which| f32::from(digit == which));
    [
        ("distance", 1.47, distance),
        // Ink is paid for by its distance, so that more digits do not cost more by being more.
        ("ink", -3.54, shape.ink),
        ("ink, by distance", 3.86, shape.ink * distance),
        // A broad pen makes a blot of anything.
        ("pen, by distance", 8.71, shape.pen * distance),
        ("behind a digit", 1.5, behind_digit),
        ("behind another mark", 0.93, behind_other),
        // Among digits, an odd mark is likelier to be a digit too.
        ("alone", -1.52, alone),
        ("alone, behind another mark", 4.18, alone * behind_other),
        ("wide", 4.62, excess(shape.width(), 0.9)),
        ("flat", 3.94, excess(shape.aspect(), 1.1)),
        ("low", 2.74, excess(shape.top, 0.15)),
        ("high", 7.18, excess(shape.foot - shape.bottom, 0.15)),
        ("overlap", 1.54, *overlap),
        // A digit that was cut out is seldom clean.
        ("joins", 4.41, joins),
        ("joins, by distance", -1.44, joins * distance),
        ("ink cut through", 0.68, cuts[0] + cuts[1]),
        // Zeros are often careless: small, wide, and joined to each other.
        ("0", 2.82, is(0)),
        ("0, by distance", -0.63, is(0) * distance),
        ("small 0", -6.12, is(0) * excess(0.9, shape.height())),
        ("wide 0", -4.35, is(0) * excess(shape.width(), 0.9)),
        ("joined 0", -1.97, is(0) * joins),
        // Any stray stroke is near some 1, and any tangle near some 8.
        ("1", 2.24, is(1)),
        ("1, by distance", -0.74, is(1) * distance),
        ("1, by ink", -2.53, is(1) * shape.ink),
        ("flat 1", 3.56, is(1) * excess(shape.aspect(), 0.7)),
        ("8", 1.04, is(8)),
        // Of the other digits, only these are read too seldom without a term of their own.
        ("4", -1.13, is(4)),
        ("5", -0.75, is(5)),
    ]
}

/// Of reading a candidate as a mark that is no digit.
#[inline]
pub fn of_other(Candidate { shape, is_alone, .. }: &Candidate, evidence: &Evidence) -> [Term; 6] {
    [
        ("other's ink, by distance", 4.75, shape.ink * evidence.other),
        ("other, by distance from digits", 1.34, evidence.best),
        ("other's ink, by distance from digits", -1.81, shape.ink * evidence.best),
        ("other alone, by distance", -0.58, f32::from(*is_alone) * evidence.other),
        // Digits that run together are dense and flat.
        ("dense other", 4.68, shape.ink / (shape.width() + shape.height())),
        ("flat other", 5.02, excess(shape.aspect(), 1.5)),
    ]
}

/// Of leaving a part out of every digit.
#[inline]
pub fn of_scrap(part: &Shape) -> [Term; 6] {
    [
        ("scrap", 1.44, 1.0),
        ("scrap's ink", 10.39, part.ink),
        ("large scrap", 6.75, excess(part.ink, 0.2)),
        ("scrap's height", 3.73, part.height()),
        // What is left of rules and boxes.
        ("faint scrap", -8.12, excess(1.0, part.darkness)),
        ("scrap on the rim", -5.7, part.on_rim * part.height()),
    ]
}

pub fn may_be_scrap(part: &Shape) -> bool {
    part.height() < MAX_SCRAP_HEIGHT || part.darkness < FAINT || part.on_rim > ON_RIM
}

fn excess(value: f32, over: f32) -> f32 {
    (value - over).max(0.0)
}
