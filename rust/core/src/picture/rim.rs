//! Tells what is left of a box or a border, on the picture's rim, from tightly cropped writing.

use super::lines::Line;
use super::pieces::usual_height;
use super::rect::Rect;
use super::strokes::Strokes;

/// Writing of this share of the picture's height fills it, and may touch any side.
const FILLS: f32 = 0.78;
/// A side is this share of the picture's height, and the writing at most this share of its own.
const SIDE: f32 = 0.9;
const TALLEST: f32 = 0.85;
/// A narrower picture was cropped to its writing.
const LEAST_ASPECT: f32 = 0.92;

pub fn without_borders(pieces: Vec<Strokes>, frame: Rect) -> Vec<Strokes> {
    let (outer, mut inner): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| hugs_rim(piece, frame));
    let (usual, others) = (usual_height(&inner).unwrap_or(0.0), inner.len());
    inner.extend(outer.into_iter().filter(|piece| {
        let is_like_the_rest = others >= 2
            && piece.height() > 0.5 * usual
            && (piece.bounds.size() as f32) < 1.9 * usual;
        let is_cropped = !is_roomy(frame, usual) && 4 * piece.bounds.height() > frame.height();
        let is_upright = piece.bounds.width() <= piece.bounds.height();
        // The side of a long box runs from top to bottom, and a 1 beside other digits seldom does.
        let is_side = others >= 2
            && piece.height() > SIDE * frame.height() as f32
            && usual < TALLEST * piece.height();
        is_upright && !is_side && (is_like_the_rest || is_cropped)
    }));
    inner
}

/// Whether a line is only the heads or the feet of digits, whose rest is outside the picture.
pub fn is_cut_off(line: &Line, frame: Rect, usual: f32) -> bool {
    let is_on_rim = |piece: &Strokes| piece.bounds.top == 0 || piece.bounds.bottom == frame.bottom;
    line.height < 0.75 * usual && line.pieces.iter().all(is_on_rim)
}

/// Whether there is room round writing of this height, so that what lies on the rim is a border.
pub fn is_roomy(frame: Rect, height: f32) -> bool {
    let aspect = frame.width() as f32 / frame.height() as f32;
    aspect > LEAST_ASPECT && height < FILLS * frame.height() as f32
}

/// Whether a piece touches the rim, and keeps close to it.
fn hugs_rim(piece: &Strokes, frame: Rect) -> bool {
    let band = frame.width().min(frame.height()) / 7;
    piece.bounds.room_within(frame) <= (band / 3).min(4) && piece.keeps_out_of(frame.shrunk(band))
}
