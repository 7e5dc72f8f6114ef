//! The runs of neighbouring parts that could be one digit, and the measures that they are judged by.

use std::ops::Range;

use super::costs::may_be_scrap;
use super::cuts::{Cut, Part};
use super::lines::Line;
use super::rect::Rect;
use super::render::{Image, render};
use super::strokes::Strokes;
use super::writing::Ink;

/// A digit is at most this many parts.
const MAX_PARTS: usize = 10;
/// These are in heights of the line's digits.
const MAX_GAP: f32 = 0.3;
const MAX_WIDTH: f32 = 1.9;
const MIN_HEIGHT: f32 = 0.24;
/// Less than this share of a usual digit's ink, cut from a larger piece, is not worth judging.
const MIN_CUT_INK: f32 = 0.35;
/// The strokes of a usual digit are this many times as long as it is tall.
const USUAL_LENGTH: f32 = 2.5;
/// MNIST's, in heights of its digits.
const USUAL_PEN: f32 = 0.12;
/// Fewer parts than this show their own lean, and not the writer's.
const PARTS_OF_A_HAND: usize = 6;

/// Some ink on a line. Lengths are in heights of the line's digits, with its slant undone.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub bounds: Rect,
    pub left: f32,
    pub right: f32,
    /// 0 is the top of the digits around it, and `foot` is their bottom.
    pub top: f32,
    pub bottom: f32,
    pub foot: f32,
    /// 1 for a usual digit.
    pub ink: f32,
    /// The width of the pen.
    pub pen: f32,
    /// That of its darkest pixel; 1 for the middle of a usual stroke.
    pub darkness: f32,
    /// How far it runs along the picture's very edge, as a share of its size.
    pub on_rim: f32,
}

impl Shape {
    pub fn of(strokes: &Strokes, line: &Line, slant: f32, ink: &Ink) -> Self {
        let (bounds, unit, pen) = (strokes.bounds, line.height, ink.pen);
        let darkest = strokes.values(&ink.plane).max().unwrap_or(0);
        let ((left, right), (head, foot)) = (strokes.span(slant), line.band(bounds.middle().0));
        // Measured from the line's own middle, or a tilt would add to every gap.
        let shift = slant * (head + foot) / 2.0;
        Self {
            bounds,
            left: (left - shift) / unit,
            right: (right - shift) / unit,
            top: (bounds.top as f32 - head) / unit,
            bottom: (bounds.bottom as f32 - head) / unit,
            foot: (foot - head) / unit,
            ink: strokes.area as f32 / (USUAL_LENGTH * unit * pen),
            pen: pen / unit,
            darkness: f32::from(darkest) / ink.level,
            on_rim: strokes.on_rim(ink.plane.frame()) as f32 / bounds.size() as f32,
        }
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    pub fn height(&self) -> f32 {
        self.bottom - self.top
    }

    pub fn aspect(&self) -> f32 {
        self.width() / self.height()
    }

    pub fn middle(&self) -> f32 {
        (self.left + self.right) / 2.0
    }

    /// The width that two shapes share; negative for the gap between them.
    pub fn overlap(&self, other: &Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    /// Whether two small marks are one above the other: upright, or leaning as the digits do.
    pub fn is_in_line_with(&self, other: &Self) -> bool {
        self.overlap(other) > -0.05 || self.bounds.gap_across(other.bounds) < 0.0
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            left: self.left.min(other.left),
            right: self.right.max(other.right),
            top: self.top.min(other.top),
            bottom: self.bottom.max(other.bottom),
            ink: self.ink + other.ink,
            darkness: self.darkness.max(other.darkness),
            ..self
        }
    }
}

#[derive(Default)]
pub struct Candidate {
    pub parts: Range<usize>,
    pub shape: Shape,
    /// The ink that the cuts on its left and right cross, in pen widths; 0 where it was not cut.
    pub cuts: [f32; 2],
    /// The most width that it shares with a part beside it.
    pub overlap: f32,
    /// Whether it is the whole of its line.
    pub is_alone: bool,
}

impl Candidate {
    pub fn is_cut(&self) -> bool {
        self.cuts != [0.0; 2]
    }
}

/// A line of writing, ready to be judged.
#[derive(Default)]
pub struct Row {
    /// From left to right, each with the number of its piece.
    pub parts: Vec<(Shape, usize)>,
    /// In the order of their first parts.
    pub candidates: Vec<Candidate>,
    /// One for each candidate.
    pub images: Vec<Image>,
    /// Points and dashes that stand clear, and so are no part of any digit.
    pub signs: Vec<Shape>,
    /// The columns at which a table's rules part its cells.
    pub walls: Vec<f32>,
}

impl Row {
    /// For an image that needs no normalising.
    pub fn of_one(image: Image, bounds: Rect) -> Self {
        let right = (bounds.width() as f32 / bounds.size() as f32).min(0.9);
        let shape = Shape {
            bounds,
            right,
            bottom: 1.0,
            foot: 1.0,
            ink: 1.0,
            pen: USUAL_PEN,
            darkness: 1.0,
            ..Shape::default()
        };
        let whole = Candidate { parts: 0..1, shape, is_alone: true, ..Default::default() };
        Self {
            parts: vec![(shape, 0)],
            candidates: vec![whole],
            images: vec![image],
            ..Self::default()
        }
    }
}

pub fn row(line: &Line, Cut { parts, slant, signs }: &Cut, ink: &Ink) -> Row {
    let shape_of = |strokes: &Strokes| Shape::of(strokes, line, *slant, ink);
    let shapes = Vec::from_iter(parts.iter().map(|part| shape_of(&part.strokes)));
    let hand = (parts.len() >= PARTS_OF_A_HAND).then_some(*slant);
    let (mut candidates, mut images) = (Vec::new(), Vec::new());
    for first in 0..parts.len() {
        let mut reach = shapes[first].right;
        for last in first..parts.len().min(first + MAX_PARTS) {
            if shapes[last].left - reach > MAX_GAP {
                break;
            }
            reach = reach.max(shapes[last].right);
            let own = &parts[first..=last];
            let strokes = Strokes::joined(own.iter().map(|part| &part.strokes)).expect("not empty");
            let (shape, (cuts, pieces)) = (shape_of(&strokes), cuts_and_pieces(own));
            let is_cut = cuts != [0.0; 2];
            let is_one_thing = first == last || (pieces == 1 && !is_cut);
            let is_slight = shape.height() < MIN_HEIGHT
                || (is_cut && shape.ink < MIN_CUT_INK && may_be_scrap(&shape));
            if is_slight || (shape.width() > MAX_WIDTH && !is_one_thing) {
                continue;
            }
            let beside =
                shapes[..first].iter().rev().take(2).chain(shapes[last + 1..].iter().take(2));
            let overlap = beside.map(|other| shape.overlap(other)).fold(0.0, f32::max);
            let is_alone = own.len() == parts.len();
            candidates.push(Candidate { parts: first..last + 1, shape, cuts, overlap, is_alone });
            images.push(render(&strokes, hand));
        }
    }
    let parts = shapes.into_iter().zip(parts.iter().map(|part| part.piece)).collect();
    Row { parts, candidates, images, signs: signs.clone(), walls: line.walls.clone() }
}

/// The cuts that bound some parts on the left and right, and how many pieces they come from.
fn cuts_and_pieces(parts: &[Part]) -> ([f32; 2], usize) {
    let (mut cuts, mut pieces) = ([0.0; 2], 0);
    for (place, part) in parts.iter().enumerate() {
        let is_kin = |other: &Part| other.piece == part.piece;
        if !parts[..place].iter().any(is_kin) {
            cuts[0] += part.cuts[0];
            pieces += 1;
        }
        if !parts[place + 1..].iter().any(is_kin) {
            cuts[1] += part.cuts[1];
        }
    }
    (cuts, pieces)
}
