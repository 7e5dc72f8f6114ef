//! Erases ruled lines, tables and boxes, and leaves the straight strokes of a 1, 4 or 7.
//!
//! A rule is far longer than the writing is tall, or else both its ends are *held*: they lie on
//! the picture's rim or on another rule. A pen's stroke has a free end.

use super::paper::Layers;
use super::pieces::{faintest, pieces, threshold, usual_height};
use super::plane::Plane;
use super::rect::Rect;
use super::rim::is_roomy;
use super::straight::{Paths, Straight};
use super::strokes::Strokes;
use crate::runtime::error::Result;
use crate::runtime::job::Job;

/// A rule may be as faint as this share of the usual ink.
const FAINT_RULE: f32 = 0.18;
/// And writing as this share of the rules.
const FAINT_WRITING: f32 = 0.2;
/// In heights of the writing: the least length of a rule that is held, and of any other.
const LONGER: f32 = 1.2;
const FAR_LONGER: f32 = 3.0;
/// This many pieces show the height of the writing for certain.
const MANY_PIECES: usize = 6;

/// Straight lines, each upright in its own frame.
struct Lines {
    uprights: Vec<Straight>,
    flats: Vec<Straight>,
}

pub fn erase_rules(job: &Job, layers: &mut Layers) -> Result<()> {
    let frame = layers.ink.frame();
    let level = threshold(&layers.ink, layers.grain).level;
    let least = faintest(layers.grain).max(FAINT_RULE * level) as u8;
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
    let rest = threshold(&layers.ink, layers.grain);
    // What is far fainter is the paper's texture, and then a lone 1 was among those lines.
    let writing =
        if rest.level > FAINT_WRITING * level { pieces(layers, &rest) } else { Vec::new() };
    layers.ink.clone_from(&inks[0]);
    let mut height = usual_height(&writing).unwrap_or(0.0);
    let bodies = Vec::from_iter(writing.iter().filter(|piece| 2.0 * piece.height() > height));
    let is_page = bodies.len() >= MANY_PIECES && 3.0 * height < frame.height() as f32;
    if !is_page {
        height = Strokes::joined(bodies).map_or(0.0, |all| all.height().min(2.0 * height));
    }

    job.check()?;
    let shortest = (LONGER * height).max(if is_page {
        0.0
    } else {
        frame.width().min(frame.height()) as f32 / 4.0
    });
    lines(shortest, shortest).rules(frame, height, is_page).erase_from(&mut layers.ink);
    Ok(())
}

impl Lines {
    fn rules(mut self, frame: Rect, height: f32, is_page: bool) -> Self {
        let near = (0.2 * height).max(0.08 * frame.width().min(frame.height()).min(200) as f32);
        let turned = frame.transposed();
        let firm = Vec::from_iter(self.flats.iter().filter(|flat| {
            (is_page && flat.length() > FAR_LONGER * height)
                || is_held(flat, &self.uprights, turned, near)
        }));
        let mut tallest = height;
        self.uprights.retain(|line| {
            let met = firm
                .iter()
                .filter(|flat| {
                    flat.level > line.level / 2
                        && meets(line.at(flat.at(line.bounds.left).left), flat, near)
                })
                .count();
            let at_side = line
                .ends()
                .iter()
                .all(|end| 7 * end.left.min(frame.right - end.right) < frame.height())
                && is_roomy(frame, height);
            let held = is_held(line, firm.iter().copied(), frame, near);
            let is_rule = met >= 3
                || (held && (met >= 2 || at_side))
                || (is_page && line.length() > FAR_LONGER * height);
            if !is_rule && !is_page {
                tallest = tallest.max(line.length());
            }
            is_rule
        });
        self.flats.retain(|line| {
            let held = is_held(line, &self.uprights, turned, near);
            line.length() > if held { LONGER } else { FAR_LONGER } * tallest
        });
        self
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
