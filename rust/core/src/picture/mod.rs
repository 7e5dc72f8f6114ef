//! Turns a picture of one digit into an image like MNIST's.
//!
//! `find` reads a small copy twice, as dark ink and as light ink, using `paper` to take the
//! background away and `strokes` to gather what is left; `judge` scores each reading. A digit that
//! is small in its frame is read again from a close-up, and `render` draws it in its `pose`.

mod find;
mod judge;
mod paper;
mod plane;
mod pose;
mod render;
mod strokes;
#[cfg(test)]
mod tests;

use find::{best, dark_digit};
use judge::Candidate;
use plane::{Plane, Rect};
use render::render;

use crate::images::shape::SIDE;

/// The longest side of the copy that is searched; a fine pen on a whole page still shows in it.
const SEARCH_SIZE: usize = 256;
/// A digit this many pixels across has all the detail that 20 pixels can keep.
const ENOUGH_DETAIL: usize = 64;

/// The 28x28 image, bright on black, of the digit in `grey`: rows of `width` pixels.
///
/// `None` if the picture is blank. An incomplete last row is ignored.
pub fn normalise(grey: &[u8], width: usize) -> Option<[u8; SIDE * SIDE]> {
    let height = grey.len().checked_div(width).filter(|&rows| rows > 0)?;
    let picture = Plane { width, height, pixels: grey[..width * height].to_vec() };
    render::already_normal(&picture).or_else(|| {
        // A hairline can fade out of the small copy, so look closer before calling it blank.
        let sizes = [SEARCH_SIZE, 2 * SEARCH_SIZE];
        let tries = if width.max(height) > sizes[1] { 2 } else { 1 };
        sizes[..tries].iter().find_map(|&size| search(&picture, size))
    })
}

/// The digit, as found in a copy of at most `size` pixels a side.
fn search(picture: &Plane, size: usize) -> Option<[u8; SIDE * SIDE]> {
    let (view, step) = copy_of(picture, picture.frame(), size);
    let (dark, light) = (dark_digit(&view), dark_digit(&view.map(|pixel| !pixel)));
    let score = |found: &Option<Candidate>| found.as_ref().map_or(0.0, |found| found.score);
    let flip = if score(&light) > score(&dark) { u8::MAX } else { 0 };
    let mut digit = best(light, dark)?;

    let bounds = digit.strokes.bounds;
    if step > 1 && bounds.size() < ENOUGH_DETAIL {
        let area = bounds.grown(2 + bounds.size() / 2, view.frame());
        let area =
            Rect::new(area.left * step, area.top * step, area.width() * step, area.height() * step);
        let (close_up, _) = copy_of(picture, area.grown(0, picture.frame()), size);
        digit = dark_digit(&close_up.map(|pixel| pixel ^ flip)).unwrap_or(digit);
    }
    digit.is_legible().then(|| render(&digit.ink, &digit.strokes))
}

/// A smooth copy of `area` to search, and how many times smaller it is.
fn copy_of(picture: &Plane, area: Rect, size: usize) -> (Plane, usize) {
    let step = area.size().div_ceil(size);
    (paper::smoothed(picture.shrunk(area, step)), step)
}
