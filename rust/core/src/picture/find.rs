//! Finds a dark digit on lighter paper, by trying each way of taking the paper away.

use super::judge::{Candidate, judge};
use super::paper;
use super::plane::{Plane, Rect};

/// An 8, the longest digit, is about 3.5 times as long as it is tall.
const MAX_LENGTH: f32 = 4.5;
/// A reading that may have lost part of a stroke must win by this factor.
const HANDICAP: f32 = 1.25;

/// The best reading of `grey` as a dark digit, if there is one.
pub fn dark_digit(grey: &Plane) -> Option<Candidate> {
    let framed = at_best_width(grey, paper::ink_within_margins, |_| true);

    // In a tight crop, what passed for a border or a ruled line may be a stroke of the digit.
    let inner = framed.as_ref().map(|found| found.strokes.bounds);
    let room = |area: Rect| area.top.min(grey.height - area.bottom);
    let clear = inner.is_some_and(|area| room(area) > grey.height / 24);
    if clear && grey.width >= grey.height {
        return framed;
    }
    let cropped = at_best_width(grey, paper::ink_up_to_rim, |found| {
        let (area, pen) = (found.strokes.bounds, found.strokes.pen_width());
        let fills = area.left < grey.width / 2 && area.right > grey.width / 2;
        let better = match &framed {
            Some(framed) => {
                HANDICAP * found.score > framed.score && HANDICAP * pen > framed.strokes.pen_width()
            }
            None => fills && found.strokes.pieces <= 2,
        };
        // Ruled lines make shapes that are wider or longer than a digit.
        better
            && 2 * area.width() < 3 * area.height()
            && found.strokes.slenderness() * pen < MAX_LENGTH * area.size() as f32
    });
    cropped.or(framed)
}

/// The better of two readings: a wide window sees any pen, and a narrow one sees no shadows.
fn at_best_width(
    grey: &Plane,
    ink: fn(&Plane, usize) -> Plane,
    plausible: impl Fn(&Candidate) -> bool,
) -> Option<Candidate> {
    let size = grey.frame().size();
    let read = |radius| judge(grey, ink(grey, radius)).filter(&plausible);
    let radius = 2 + size / 24;
    let narrow = read(radius)
        .filter(|found| found.strokes.pen_width() < radius as f32)
        .map(|found| Candidate { score: found.score / HANDICAP, ..found });
    best(read(1 + size / 4), narrow)
}

/// The more convincing of two candidates.
pub fn best(a: Option<Candidate>, b: Option<Candidate>) -> Option<Candidate> {
    a.into_iter().chain(b).max_by(|a, b| a.score.total_cmp(&b.score))
}
