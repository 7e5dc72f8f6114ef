//! The small marks among digits: points, commas and dashes, which go by their place and size.

use super::candidates::Shape;
use super::numbers::Glyph;
use super::strokes::Strokes;

/// Lengths are in heights of the line's digits.
const MAX_POINT: f32 = 0.36;
const MIN_COMMA: f32 = 0.25;
const MAX_COMMA: f32 = 0.65;
const MAX_DASH_HEIGHT: f32 = 0.3;
const MIN_DASH: f32 = 0.22;
/// A fainter mark, beside the pen's usual stroke, is dirt.
const DIRT: f32 = 0.6;
/// A sign is this many pen widths from other ink; the end of a broken stroke is nearer.
const CLEARANCE: f32 = 1.0;
/// Less is enough beside a digit, unless the point leads: a 3, 5 or 9 trails off to its left.
const CLEARANCE_BESIDE: f32 = 0.2;

/// The sign that a small mark is, if any.
pub fn sign(mark: &Shape) -> Option<Glyph> {
    let (width, height) = (mark.width(), mark.height());
    // 0 at the top of the digits, and 1 at their foot.
    let level = (mark.top + mark.bottom) / 2.0 / mark.foot;
    let hangs = mark.bottom > mark.foot + 0.1;
    let is_tailed = height > MIN_COMMA.max(if hangs { width } else { 1.8 * width });
    if mark.darkness < DIRT {
        None
    } else if width > MIN_DASH && height < MAX_DASH_HEIGHT && width > 2.0 * height {
        (level > 0.3).then_some(Glyph::Dash)
    } else if level > 0.85 && height < MAX_COMMA && is_tailed {
        Some(Glyph::Comma)
    } else {
        (level > 0.45 && width.max(height) < MAX_POINT).then_some(Glyph::Point)
    }
}

pub fn are_a_colon(upper: &Shape, lower: &Shape) -> bool {
    upper.width().max(upper.height()) < MAX_POINT
        && upper.bottom < lower.top
        && upper.is_in_line_with(lower)
        && sign(lower) == Some(Glyph::Point)
}

/// Whether a piece is a sign for certain, or the top of a colon, so that no digit may take it in:
/// 3.5 is never 35.
pub fn stands_clear<'a>(
    (piece, shape): (&Strokes, &Shape),
    mut others: impl Iterator<Item = (&'a Strokes, &'a Shape)> + Clone,
    pen: f32,
) -> bool {
    let is_colon = others.clone().any(|(_, its)| are_a_colon(shape, its));
    let Some(glyph) = sign(shape).or(is_colon.then_some(Glyph::Other)) else { return false };
    let is_before = |its: &Shape| its.middle() < shape.middle() && its.height() > MAX_POINT;
    let is_leading = glyph == Glyph::Point && !others.clone().any(|(_, its)| is_before(its));
    let is_dash = glyph == Glyph::Dash;
    let is_attached = |(other, its): (&Strokes, &Shape)| {
        let is_within =
            !is_colon && shape.overlap(its) > 0.5 * shape.width() && its.height() > MAX_POINT;
        let reach = if is_within || is_leading { CLEARANCE } else { CLEARANCE_BESIDE } * pen;
        let is_near = |bounds| piece.bounds.gap(bounds) < reach;
        (is_within && (is_dash || shape.bottom < 0.75 * shape.foot))
            || (is_near(other.bounds) && other.runs.iter().any(|run| is_near(run.bounds())))
    };
    !others.any(is_attached)
}
