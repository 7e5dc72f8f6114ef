//! Tells what is left of a box or a border, on the picture's rim, from tightly cropped writing.

use super::lines::Line;
use super::pieces::usual_height;
use super::rect::Rect;
use super::strokes::Strokes;

/// These are shares of the picture's height. It was cropped to its writing if that is so tall, or
/// if the picture is so narrow.
const FILLS: f32 = 0.78;
const NARROW: f32 = 0.7;
/// The same, where the writing comes within `MARGIN` of the top or the bottom.
const NEARLY_FILLS: f32 = 0.72;
const SQUARE: f32 = 0.92;
const MARGIN: f32 = 0.06;
/// The side of a box is this tall.
const SIDE: f32 = 0.9;

/// Beside the side of a box, several digits are at most this share of its height, and a lone digit
/// this share. Otherwise it is a 1.
const TALLEST_OF_SEVERAL: f32 = 0.85;
const TALLEST_ALONE: f32 = 0.5;
/// In a tight crop, a piece on the rim that is within this many pen widths of a digit is part of it.
const MAX_BREAK: f32 = 2.0;

pub fn without_borders(pieces: Vec<Strokes>, frame: Rect, pen: f32) -> Vec<Strokes> {
    let (mut outer, inner): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| hugs_rim(piece, frame));
    let usual = usual_height(&inner).unwrap_or(0.0);
    let digits = inner.iter().filter(|piece| piece.height() > 0.6 * usual).count();
    let tallest = if digits > 1 { TALLEST_OF_SEVERAL } else { TALLEST_ALONE };
    let is_cropped = !is_roomy(frame, usual, &inner);
    outer.retain(|piece| {
        let (height, size) = (piece.height(), piece.bounds.size() as f32);
        let is_upright = piece.bounds.width() <= piece.bounds.height();
        let is_side =
            digits > 0 && height > SIDE * frame.height() as f32 && usual < tallest * height;
        let is_like_the_rest = digits > 1 && height > 0.5 * usual && size < 1.9 * usual;
        let is_tall = is_cropped && 4 * piece.bounds.height() > frame.height();
        let is_loose_stroke = is_cropped
            && size <= usual
            && inner.iter().any(|other| piece.is_near(other, MAX_BREAK * pen));
        is_loose_stroke || (is_upright && !is_side && (is_like_the_rest || is_tall))
    });
    inner.into_iter().chain(outer).collect()
}

/// Whether a line is only the heads or the feet of digits, whose rest is outside the picture.
pub fn is_cut_off(line: &Line, frame: Rect, usual: f32) -> bool {
    let is_on_rim = |piece: &Strokes| piece.bounds.top == 0 || piece.bounds.bottom == frame.bottom;
    line.height < 0.75 * usual && line.pieces.iter().all(is_on_rim)
}

/// Whether there is room round writing of this height, so that what lies on the rim is a border.
pub fn is_roomy(frame: Rect, height: f32, pieces: &[Strokes]) -> bool {
    let inner = || pieces.iter().filter(|piece| !hugs_rim(piece, frame));
    let largest = inner().map(|piece| piece.area).max().unwrap_or(0);
    let mut large = inner().filter(|piece| 4 * piece.area > largest).map(|piece| piece.bounds);
    let share = |length: f32| length / frame.height() as f32;
    let leaves_margins =
        large.all(|bounds| share(bounds.top.min(frame.bottom - bounds.bottom) as f32) > MARGIN);
    let (fills, narrow) = if leaves_margins { (FILLS, NARROW) } else { (NEARLY_FILLS, SQUARE) };
    share(height) < fills && share(frame.width() as f32) > narrow
}

/// Whether a piece touches the rim, and keeps close to it.
fn hugs_rim(piece: &Strokes, frame: Rect) -> bool {
    let band = frame.width().min(frame.height()) / 7;
    piece.bounds.room_within(frame) <= (band / 3).min(4) && piece.keeps_out_of(frame.shrunk(band))
}
