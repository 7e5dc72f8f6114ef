//! Erases ruled lines, tables and boxes, and leaves the straight strokes of a 1, 4 or 7.
//!
//! A rule is far longer than the writing is tall, or else both its ends are *held*: they lie on
//! the picture's rim or on another rule. A pen's stroke has a free end.

use super::paper::Layers;
use super::pieces::{faintest, level, pieces, threshold, usual_height};
use super::plane::Plane;
use super::rect::Rect;
use super::rim::is_roomy;
use super::straight::{Paths, Straight};
use super::strokes::Strokes;
use crate::runtime::error::Result;
use crate::runtime::job::Job;

/// A rule may be as faint as this share of the usual ink.
const FAINT_RULE: f32 = 0.18;
/// Round the darkest lines, JPEG and blur leave as much grain as this share of their darkness.
const HALO: f32 = 0.05;
/// In heights of the writing: the least length of a rule that is held, and of any other.
const LONGER: f32 = 1.2;
const FAR_LONGER: f32 = 3.0;
/// A held flat line needs more, or it may be the foot of a 2 in a tight crop.
const LONGER_FLAT: f32 = 1.5;
/// This many pieces show the height of the writing for certain.
const MANY_PIECES: usize = 6;

/// Straight lines, each upright in its own frame.
struct Lines {
    uprights: Vec<Straight>,
    flats: Vec<Straight>,
}

/// How large the writing is, which decides what can be a rule.
#[derive(Clone, Copy)]
struct Scale {
    frame: Rect,
    height: f32,
    /// Whether there is so much writing that its height is certain.
    is_page: bool,
    /// Whether what lies on the rim may be a border.
    is_roomy: bool,
}

/// Returns the upright rules.
pub fn erase_rules(job: &Job, layers: &mut Layers) -> Result<Vec<Straight>> {
    let frame = layers.ink.frame();
    let level = level(&layers.ink, layers.grain);
    let least = faintest(layers.grain).max(FAINT_RULE * level) as u8;
    layers.grain = layers.grain.max(HALO * level);
    let inks = [layers.ink.clone(), layers.ink.transposed()];
    let paths = inks.each_ref().map(|ink| Paths::of(&ink.map(|pixel| u8::from(pixel >= least))));
    let lines = |down: f32, across: f32| Lines {
        uprights: paths[0].lines(down, &inks[0]),
        flats: paths[1].lines(across, &inks[1]),
    };
    job.check()?;

    // The writing is measured without any line that is long for the picture.
    let long = |side: usize| (0.6 * side as f32).min(frame.size() as f32 / 3.0);
    lines(long(frame.height()), long(frame.width())).erase_from(&mut layers.ink);
    let scale = Scale::of(&pieces(layers, &threshold(&layers.ink, layers.grain)), frame);
    layers.ink.clone_from(&inks[0]);
    job.check()?;

    let least = if scale.is_page { 0 } else { frame.width().min(frame.height()) / 4 };
    let shortest = (LONGER * scale.height).max(least as f32);
    let rules = lines(shortest, shortest).rules(scale);
    rules.erase_from(&mut layers.ink);
    Ok(rules.uprights)
}

impl Scale {
    fn of(writing: &[Strokes], frame: Rect) -> Self {
        let usual = usual_height(writing).unwrap_or(0.0);
        let bodies = Vec::from_iter(writing.iter().filter(|piece| 2.0 * piece.height() > usual));
        let is_page = bodies.len() >= MANY_PIECES && 3.0 * usual < frame.height() as f32;
        // A few pieces may be those of one digit.
        let all = bodies.iter().map(|body| body.bounds).reduce(Rect::union).unwrap_or_default();
        let height = if is_page { usual } else { (all.height() as f32).min(2.0 * usual) };
        Self { frame, height, is_page, is_roomy: is_roomy(frame, height, writing) }
    }

    /// Within this, a line's end is on another line.
    fn reach(self) -> f32 {
        let side = self.frame.width().min(self.frame.height()).min(200);
        (0.2 * self.height).max(0.08 * side as f32)
    }

    fn is_far_longer(self, line: &Straight) -> bool {
        self.is_page && line.length() > FAR_LONGER * self.height
    }

    /// `flats` are those that are rules for certain.
    fn is_upright_rule(self, line: &Straight, flats: &[&Straight]) -> bool {
        let (frame, reach) = (self.frame, self.reach());
        let is_met = |flat: &&&Straight| {
            flat.level > line.level / 2 && meets(line.meeting(flat), flat, reach)
        };
        let met = flats.iter().filter(is_met).count();
        let is_at_side = |end: &Rect| 7 * end.left.min(frame.right - end.right) < frame.height();
        let is_border = line.ends().iter().all(is_at_side) && self.is_roomy;
        self.is_far_longer(line)
            || met >= 3
            || ((met == 2 || is_border) && is_held(line, flats.iter().copied(), frame, reach))
    }
}

impl Lines {
    /// Without those that may be strokes.
    fn rules(self, scale: Scale) -> Self {
        let (turned, reach) = (scale.frame.transposed(), scale.reach());
        let is_firm = |flat: &&Straight| {
            scale.is_far_longer(flat) || is_held(flat, &self.uprights, turned, reach)
        };
        let firm = Vec::from_iter(self.flats.iter().filter(is_firm));
        let (uprights, strokes): (Vec<_>, Vec<_>) =
            self.uprights.into_iter().partition(|line| scale.is_upright_rule(line, &firm));
        // The writing was measured without its longest strokes.
        let strokes = strokes.iter().filter(|_| !scale.is_page);
        let height = strokes.map(Straight::length).fold(scale.height, f32::max);
        let is_rule = |flat: &Straight| {
            flat.length()
                > height
                    * if is_held(flat, &uprights, turned, reach) { LONGER_FLAT } else { FAR_LONGER }
        };
        Self { flats: self.flats.into_iter().filter(is_rule).collect(), uprights }
    }

    fn erase_from(&self, ink: &mut Plane) {
        if !self.flats.is_empty() {
            let mut turned = ink.transposed();
            self.flats.iter().for_each(|line| line.erase(&mut turned, &[]));
            *ink = turned.transposed();
        }
        self.uprights.iter().for_each(|line| line.erase(ink, &self.flats));
    }
}

/// Whether a point lies on a line that runs the other way.
fn meets(point: Rect, crossing: &Straight, near: f32) -> bool {
    crossing.at(point.left).gap(point.transposed()) <= near
}

fn is_held<'a>(
    line: &Straight,
    crossing: impl IntoIterator<Item = &'a Straight> + Clone,
    frame: Rect,
    near: f32,
) -> bool {
    line.ends().into_iter().all(|end| {
        end.room_within(frame) as f32 <= near / 2.0
            || crossing.clone().into_iter().any(|other| meets(end, other, near))
    })
}
