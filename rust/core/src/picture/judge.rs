//! Decides whether some ink is writing, and how convincingly.

use super::plane::{Plane, Rect, quantile};
use super::strokes::{Strokes, gather};

/// A digit's edges are steps of at least this many grey levels; JPEG blocks stay below it.
const MIN_CONTRAST: f32 = 7.0;
/// They also exceed this multiple of the surroundings' own grain.
const MIN_CONTRAST_OVER_GRAIN: f32 = 4.0;
/// This share of the outline may be weaker, as where a stroke tails off.
const WEAK_EDGE_SHARE: f32 = 0.15;
/// Anything stubbier is a speck, a blot or a shadow; see `Strokes::slenderness`.
const MIN_SLENDERNESS: f32 = 5.5;
/// No digit can be read from fewer rows.
const MIN_HEIGHT: usize = 8;
/// No digit is this many times wider than tall, but a scrap of a ruled line is.
const MAX_WIDTH_OVER_HEIGHT: usize = 3;
/// Length counts only up to a well-formed digit's, so that clutter does not win by it.
const AMPLE_SLENDERNESS: f32 = 25.0;
/// Shape cannot be judged below this size, so it is left to a close-up.
const SHAPELESS_SIZE: usize = 12;
/// What is both faint and stubby is a stain or a patch of light.
const MIN_SCORE: f32 = 36.0;

/// Strokes that may be the digit.
pub struct Candidate {
    /// The picture without its paper.
    pub ink: Plane,
    pub strokes: Strokes,
    /// Higher for darker and longer strokes.
    pub score: f32,
}

impl Candidate {
    /// False for a speck, and for a digit that needs a close-up to tell it from one.
    pub fn is_legible(&self) -> bool {
        self.strokes.slenderness() >= MIN_SLENDERNESS
            && self.score >= MIN_SCORE
            && self.strokes.bounds.height() >= MIN_HEIGHT
    }
}

/// Gathers the strokes in `ink`, unless they do not stand out or are not shaped like writing.
pub fn judge(grey: &Plane, ink: Plane) -> Option<Candidate> {
    let strokes = gather(&ink)?;
    let around = surroundings(grey, strokes.bounds);
    let paper = quantile(around.iter().copied(), 0.5);
    let pen = quantile(strokes.points.iter().map(|&(x, y)| grey.at(x, y)), 0.3);
    let grain = quantile(around.windows(3).map(|run| run[0].abs_diff(run[2])), 0.4);
    // The gaps between light strokes are dark too, but no darker than what surrounds them.
    let contrast = f32::from(paper.saturating_sub(pen).min(edge_step(grey, &strokes)));
    let (bounds, slenderness) = (strokes.bounds, strokes.slenderness());
    let score = contrast * slenderness.clamp(1.0, AMPLE_SLENDERNESS).sqrt();
    // What is left of a border: an upright line at one side, or a large empty box.
    let off_side = 16 * bounds.right.min(grey.width - bounds.left) < grey.width
        && 2 * bounds.height() > grey.height;
    let border = off_side || (2 * bounds.width() > grey.width && strokes.is_box());
    let found = Candidate { ink, strokes, score };
    let convincing = contrast >= MIN_CONTRAST.max(MIN_CONTRAST_OVER_GRAIN * f32::from(grain))
        && (found.is_legible() || (MIN_HEIGHT / 2..SHAPELESS_SIZE).contains(&bounds.height()))
        && !border
        && bounds.width() < MAX_WIDTH_OVER_HEIGHT * bounds.height();
    convincing.then_some(found)
}

/// The step in grey across the weaker parts of the outline. Ink has an edge on every side; a
/// shadow or a patch of light fades away on some, or is mostly bounded by the rim.
fn edge_step(grey: &Plane, strokes: &Strokes) -> u8 {
    let reach = 2 + grey.frame().size() as isize / 100;
    let mut inked = vec![false; grey.pixels.len()];
    for &(x, y) in &strokes.points {
        inked[y * grey.width + x] = true;
    }
    let (mut steps, mut on_rim) = (Vec::new(), 0);
    for &(x, y) in &strokes.points {
        for (dx, dy) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
            let along = |distance: isize| {
                let x = x.checked_add_signed(dx * distance).filter(|&x| x < grey.width)?;
                let y = y.checked_add_signed(dy * distance).filter(|&y| y < grey.height)?;
                Some(y * grey.width + x)
            };
            on_rim += usize::from(along(1).is_none());
            // The sides of a slit face more ink, not paper.
            let clear = |distance| along(distance).is_none_or(|at| !inked[at]);
            if along(1).is_some() && (1..=2 * reach).all(clear) {
                let outside = (1..=reach).filter_map(along).map(|at| grey.pixels[at]).max();
                let inside = (1 - reach..=0).filter_map(along).map(|at| grey.pixels[at]).min();
                steps.extend(outside.zip(inside).map(|(paper, pen)| paper.saturating_sub(pen)));
            }
        }
    }
    if on_rim > steps.len() { 0 } else { quantile(steps.into_iter(), WEAK_EDGE_SHARE) }
}

/// The pixels on a rectangle a little outside `bounds`, side by side.
fn surroundings(grey: &Plane, bounds: Rect) -> Vec<u8> {
    let ring = bounds.grown(2 + bounds.size() / 16, grey.frame());
    let rows = [ring.top, ring.bottom - 1].map(|y| &grey.row(y)[ring.left..ring.right]);
    let mut pixels = rows.concat();
    for x in [ring.left, ring.right - 1] {
        pixels.extend((ring.top..ring.bottom).map(|y| grey.at(x, y)));
    }
    pixels
}
