//! Cuts a line's pieces into parts, so that every digit is a few neighbouring parts.
//!
//! Too many cuts do no harm: the classifier chooses among them.

use super::candidates::Shape;
use super::lines::Line;
use super::seams::Upright;
use super::signs::stands_clear;
use super::strokes::Strokes;
use super::writing::Ink;

/// The leans that writing may have, in tenths of a column for each row.
const SLANTS: std::ops::RangeInclusive<i8> = -3..=9;
/// A piece may be several digits if it is this wide for its height.
const WIDE_PIECE: f32 = 0.8;
/// A flatter piece, in heights of the line's digits, is not cut.
const FLAT_PIECE: f32 = 0.3;
/// Both sides of a cut keep this many pen widths of the other, as touching digits share a stroke.
const SHARED: f32 = 0.7;
/// A small piece is compared with this many pieces on each side.
const NEARBY: usize = 4;

pub struct Part {
    pub strokes: Strokes,
    /// The number of the piece that it was cut from.
    pub piece: usize,
    /// The ink that the cuts on its left and right cross, in pen widths; 0 where it was not cut.
    pub cuts: [f32; 2],
}

pub struct Cut {
    /// From left to right.
    pub parts: Vec<Part>,
    /// The line's lean to the right, in columns for each row.
    pub slant: f32,
    /// Points and dashes that stand clear.
    pub signs: Vec<Shape>,
}

pub fn parts(line: &Line, ink: &Ink) -> Cut {
    let (slant, pen) = (slant(&line.pieces), ink.pen);
    let shaped = line.pieces.iter().map(|piece| (piece, Shape::of(piece, line, slant, ink)));
    let mut pieces = Vec::from_iter(shaped);
    pieces.sort_by(|a, b| a.1.middle().total_cmp(&b.1.middle()));
    let (mut placed, mut signs) = (Vec::new(), Vec::new());
    for (number, (piece, shape)) in pieces.iter().enumerate() {
        let before = pieces[..number].iter().rev().take(NEARBY);
        let others = before.chain(pieces[number + 1..].iter().take(NEARBY));
        if stands_clear((piece, shape), others.map(|(other, its)| (*other, its)), pen) {
            signs.push(*shape);
            continue;
        }
        let upright = Upright::new(piece, slant);
        let is_wide =
            shape.width() > WIDE_PIECE * shape.height().min(1.0) && shape.height() > FLAT_PIECE;
        let seams = if is_wide { upright.seams(line.height, pen) } else { Vec::new() };
        let mut place = f32::MIN;
        for next in 0..=seams.len() {
            let sides = [next.checked_sub(1).map(|last| &seams[last]), seams.get(next)];
            if let Some(strokes) = upright.between(sides, (SHARED * pen) as usize) {
                place = place.max(strokes.mean(|x, y| x + slant * y));
                let cuts = sides.map(|seam| seam.map_or(0.0, |seam| seam.crossed.max(1.0) / pen));
                placed.push((place, Part { strokes, piece: number, cuts }));
            }
        }
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    Cut { parts: placed.into_iter().map(|(_, part)| part).collect(), slant, signs }
}

/// The lean at which the ink gathers into the sharpest columns.
fn slant(pieces: &[Strokes]) -> f32 {
    let sharpness = |slant| pieces.iter().map(|piece| Upright::new(piece, slant).sharpness()).sum();
    super::plane::best_of(SLANTS.map(|tenths| f32::from(tenths) / 10.0), sharpness)
}
