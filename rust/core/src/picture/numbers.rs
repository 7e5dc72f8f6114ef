//! Turns the choices for a line into marks, and groups those into numbers by their spacing.

use super::candidates::{Row, Shape};
use super::choice::{Reading, chances, choose};
use super::evidence::{DIGITS, Evidence};
use super::rect::Rect;
use super::render::Image;
use super::signs::{are_a_colon, sign};

/// Gaps are in heights of the line's digits. A space is `WIDER` than the line's close gaps, within
/// these bounds.
const NARROW_SPACE: f32 = 0.5;
const WIDE_SPACE: f32 = 1.1;
const WIDER: f32 = 2.2;
/// Where even the close gaps are this wide, each digit stands alone.
const APART: f32 = 0.7;
/// A 1 is given the room of a digit this wide.
const LEAST_WIDTH: f32 = 0.4;
/// A smaller mark that is no sign is dirt.
const SPECK: f32 = 0.2;
/// A small mark this far below the digits is what is left of a rule.
const BELOW: f32 = 0.12;
/// A word is no number if its other marks are this many times as broad as its digits.
const MOSTLY: f32 = 1.2;
/// Some misreadings have no rival: a stroke was lost, or the form is unknown. So the trust in a mark
/// halves at this distance from any digit, and its odds fall by a factor of e with each such step.
const STRANGE: f32 = 4.05;
const STRANGENESS: f32 = 0.42;
/// What is read as no digit is as often a badly written one.
const TRUST_IN_OTHER: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glyph {
    Digit(u8),
    Point,
    Comma,
    Dash,
    /// A mark that is none of those.
    Other,
}

impl Glyph {
    pub fn character(self) -> char {
        match self {
            Self::Digit(digit) => char::from(b'0' + digit),
            Self::Point => '.',
            Self::Comma => ',',
            Self::Dash => '-',
            Self::Other => '?',
        }
    }
}

/// A mark that the classifier has seen.
pub struct Judged {
    pub image: Image,
    /// Training rows and their distances.
    pub nearest: Vec<(usize, f64)>,
    /// Of each digit, if the mark is rightly cut.
    pub chances: [f32; DIGITS],
}

pub struct Mark {
    pub glyph: Glyph,
    pub bounds: Rect,
    /// `None` for small marks.
    pub judged: Option<Judged>,
    shape: Shape,
    /// Its factor of the number's confidence.
    trust: f32,
}

pub struct Number {
    /// Counted from 0.
    pub line: usize,
    pub marks: Vec<Mark>,
    /// The chance that all its digits are right.
    pub confidence: f32,
}

impl Mark {
    fn new(glyph: Glyph, shape: Shape, judged: Option<Judged>) -> Self {
        let trust = if glyph == Glyph::Other { TRUST_IN_OTHER } else { 1.0 };
        Self { glyph, bounds: shape.bounds, judged, shape, trust }
    }

    fn is_small(&self) -> bool {
        self.judged.is_none()
    }

    /// Whether it is in one number with the mark before it, on a line whose spaces are so wide.
    fn follows(&self, last: &Self, next: Option<&Self>, space: f32) -> bool {
        let gap = last.gap_to(self);
        let to_next = next.map_or(f32::INFINITY, |next| self.gap_to(next));
        // A minus belongs to the number after it, and a point holds a number together.
        let is_minus = self.glyph == Glyph::Dash && gap > NARROW_SPACE.max(WIDER * to_next);
        let has_point = [last.glyph, self.glyph].contains(&Glyph::Point);
        !is_minus && gap < if has_point { WIDE_SPACE } else { space }
    }

    fn gap_to(&self, next: &Self) -> f32 {
        let padding = |mark: &Self| (LEAST_WIDTH - mark.shape.width()).max(0.0) / 2.0;
        -self.shape.overlap(&next.shape) - padding(self) - padding(next)
    }
}

pub fn numbers(row: &Row, evidence: &[Evidence], line: usize) -> Vec<Number> {
    let (mut marks, scraps) = chosen(row, evidence);
    let small = small_marks([&row.signs[..], &scraps].concat(), &marks);
    let space = space(&marks);
    marks.extend(small);
    // A point under the bar of a 7 comes after it.
    let place = |mark: &Mark| mark.shape.middle() + if mark.is_small() { 0.1 } else { 0.0 };
    marks.sort_by(|a, b| place(a).total_cmp(&place(b)));
    let cell = |mark: &Mark| row.walls.partition_point(|&wall| wall < mark.bounds.middle().0);
    let mut groups: Vec<Vec<Mark>> = Vec::new();
    let mut marks = marks.into_iter().peekable();
    while let Some(mark) = marks.next() {
        let goes_on = |group: &&mut Vec<Mark>| {
            let last = &group[group.len() - 1];
            cell(last) == cell(&mark) && mark.follows(last, marks.peek(), space)
        };
        match groups.last_mut().filter(goes_on) {
            Some(group) => group.push(mark),
            None => groups.push(vec![mark]),
        }
    }
    groups.retain(|group| !group.iter().all(Mark::is_small));
    groups.iter_mut().for_each(|group| disown_letters(group));
    let number = |marks: Vec<Mark>| Number {
        line,
        confidence: marks.iter().map(|mark| mark.trust).product(),
        marks,
    };
    groups.into_iter().map(number).collect()
}

/// In a word that is mostly no digits, the rest are letters too, such as O and l.
fn disown_letters(word: &mut [Mark]) {
    let large = || word.iter().filter(|mark| !mark.is_small());
    let breadth = |is_other: bool| -> f32 {
        let marks = large().filter(|mark| (mark.glyph == Glyph::Other) == is_other);
        marks.map(|mark| mark.shape.width().max(LEAST_WIDTH)).sum()
    };
    if breadth(true) > MOSTLY * breadth(false) {
        for mark in word.iter_mut().filter(|mark| matches!(mark.glyph, Glyph::Digit(_))) {
            (mark.glyph, mark.trust) = (Glyph::Other, mark.trust * TRUST_IN_OTHER);
        }
    }
}

/// The judged marks from left to right, and the pieces that were left out of them whole.
fn chosen(row: &Row, evidence: &[Evidence]) -> (Vec<Mark>, Vec<Shape>) {
    let (mut marks, mut scraps, mut taken) = (Vec::new(), Vec::new(), Vec::new());
    for choice in choose(row, evidence) {
        let first = marks.len();
        for step in choice.steps {
            let (glyph, candidate) = match step.reading {
                Reading::Digit { candidate, digit } => (Glyph::Digit(digit as u8), candidate),
                Reading::Other { candidate } => (Glyph::Other, candidate),
                Reading::Scrap => {
                    scraps.push(row.parts[step.parts.start]);
                    continue;
                }
            };
            taken.extend(row.parts[step.parts].iter().map(|&(_, piece)| piece));
            let judged = Judged {
                image: row.images[candidate],
                nearest: evidence[candidate].nearest.to_vec(),
                chances: chances(row, evidence, candidate),
            };
            let mut mark = Mark::new(glyph, row.candidates[candidate].shape, Some(judged));
            mark.trust /= 1.0 + ((evidence[candidate].best - STRANGE) / STRANGENESS).exp();
            marks.push(mark);
        }
        if let Some(mark) = marks.get_mut(first) {
            mark.trust *= choice.chance;
        }
    }
    // What is left of a piece that has a digit in it is a stroke that ran on.
    taken.sort_unstable();
    scraps.retain(|(_, piece)| taken.binary_search(piece).is_err());
    (marks, scraps.into_iter().map(|(shape, _)| shape).collect())
}

/// Names the small marks. Those above one another, as in `:` and `=`, are one.
fn small_marks(mut shapes: Vec<Shape>, large: &[Mark]) -> Vec<Mark> {
    shapes.sort_by(|a, b| a.left.total_cmp(&b.left));
    let stands_alone = |&(place, shape): &(usize, &Shape)| {
        let mut beside = shapes[place.saturating_sub(1)..].iter().take(3);
        beside.any(|other| are_a_colon(shape, other))
            || (shape.top < shape.foot + BELOW && !is_under_or_over(shape, large))
    };
    let shapes =
        Vec::from_iter(shapes.iter().enumerate().filter(stands_alone).map(|(_, &own)| own));
    let name = |stack: &[Shape]| {
        let shape = stack.iter().copied().reduce(Shape::union)?;
        let is_speck = shape.width().max(shape.height()) < SPECK;
        let is_split = stack.iter().map(Shape::height).sum::<f32>() < 0.8 * shape.height();
        let glyph = sign(&shape).filter(|_| !is_split).or((!is_speck).then_some(Glyph::Other))?;
        Some(Mark::new(glyph, shape, None))
    };
    shapes.chunk_by(Shape::is_in_line_with).filter_map(name).collect()
}

/// Whether a small mark is a digit's loose stroke, or part of an underline. A point may be tucked
/// under a digit's side.
fn is_under_or_over(shape: &Shape, large: &[Mark]) -> bool {
    let next = large.partition_point(|mark| mark.shape.middle() < shape.middle());
    let mut near = large[next.saturating_sub(2)..].iter().take(4).map(|mark| &mark.shape);
    if matches!(sign(shape), Some(Glyph::Point | Glyph::Comma)) {
        let is_beside_its_foot =
            |other: &Shape| shape.top < other.bottom && shape.bottom > other.bottom - 0.2;
        let is_central =
            |other: &Shape| (other.middle() - shape.middle()).abs() < 0.25 * other.width();
        return near.any(|other| is_central(other) && !is_beside_its_foot(other));
    }
    near.map(|other| shape.overlap(other).max(0.0)).sum::<f32>() > 0.5 * shape.width()
}

/// The gap that parts two numbers on this line.
fn space(marks: &[Mark]) -> f32 {
    let mut gaps = Vec::from_iter(marks.windows(2).map(|pair| pair[0].gap_to(&pair[1])));
    gaps.sort_by(f32::total_cmp);
    match gaps.get(gaps.len() / 3) {
        Some(&close) if close < APART => (WIDER * close).clamp(NARROW_SPACE, WIDE_SPACE),
        _ => NARROW_SPACE,
    }
}
