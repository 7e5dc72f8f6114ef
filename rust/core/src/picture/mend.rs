//! Joins the halves of a digit that is broken across, or they would pass for two lines.

use super::strokes::Strokes;

/// These are in pen widths: the widest break, and the least size of a half.
const MAX_BREAK: f32 = 1.2;
const LEAST_HALF: f32 = 1.8;
/// One digit's width over its height. Digits on two lines are narrower, and numbers wider.
const ASPECTS: std::ops::Range<f32> = 0.45..1.2;

pub fn mended(mut pieces: Vec<Strokes>, pen: f32) -> Vec<Strokes> {
    pieces.sort_by_key(|piece| piece.bounds.top);
    let mut done = Vec::new();
    // Those that reach down to near the next piece.
    let mut open: Vec<Strokes> = Vec::new();
    for piece in pieces {
        let is_past = |upper: &mut Strokes| {
            upper.bounds.bottom as f32 + MAX_BREAK * pen < piece.bounds.top as f32
        };
        done.extend(open.extract_if(.., is_past));
        match open.iter_mut().find(|upper| are_halves(upper, &piece, pen)) {
            Some(upper) => *upper = Strokes::joined([&*upper, &piece]).expect("not empty"),
            None => open.push(piece),
        }
    }
    done.extend(open);
    done
}

fn are_halves(upper: &Strokes, lower: &Strokes, pen: f32) -> bool {
    let (a, b, reach) = (upper.bounds, lower.bounds, MAX_BREAK * pen);
    let both = a.union(b);
    let is_stacked = -a.gap_across(b) > 0.5 * a.width().min(b.width()) as f32
        && -a.gap_down(b) < 0.3 * a.height().min(b.height()) as f32;
    is_stacked
        && a.size().min(b.size()) as f32 >= LEAST_HALF * pen
        && 4 * a.height().min(b.height()) > a.height().max(b.height())
        && ASPECTS.contains(&(both.width() as f32 / both.height() as f32))
        && upper.is_near(lower, reach)
}
