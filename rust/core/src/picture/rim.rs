//! Tells what is left of a box or a border, on the picture's rim, from tightly cropped writing.

use super::pieces::usual_height;
use super::rect::Rect;
use super::strokes::Strokes;

/// Writing of this share of the picture's height fills it, and may touch any side.
const FILLS: f32 = 0.72;
/// A narrower picture was cropped to its writing.
const LEAST_ASPECT: f32 = 0.8;

pub fn without_borders(pieces: Vec<Strokes>, frame: Rect) -> Vec<Strokes> {
    let (outer, mut inner): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| hugs_rim(piece, frame));
    let (usual, others) = (usual_height(&inner).unwrap_or(0.0), inner.len());
    inner.extend(outer.into_iter().filter(|piece| {
        let is_like_the_rest = others >= 2
            && piece.height() > 0.5 * usual
            && (piece.bounds.size() as f32) < 1.9 * usual;
        let is_upright = piece.bounds.width() <= piece.bounds.height();
        is_upright && (is_like_the_rest || !is_roomy(frame, usual))
    }));
    inner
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
