//! Sorts pieces of ink into lines of writing, from the top down, and leaves out stray specks.

use super::pieces::usual_height;
use super::plane::{best_of, weighted_median};
use super::rect::Rect;
use super::straight::Straight;
use super::strokes::Strokes;

/// A piece of this share of the usual height is a digit's body; lines are strung from these.
const BODY: f32 = 0.55;
/// A body joins a line whose middle is within this many heights of its own.
const LEVEL: f32 = 0.8;
/// A lone digit's width over its height. Two above each other are narrower.
const ONE_DIGIT: std::ops::Range<f32> = 0.38..1.0;
/// A break in a lone digit is at most this share of its height.
const MAX_BREAK: f32 = 0.25;
/// Rules that are closer than this many heights are squared paper, or boxes for single digits.
const NARROW_CELL: f32 = 1.5;
/// In rows for each column: 10 degrees.
const MAX_TILT: f32 = 0.18;

pub struct Line {
    pub pieces: Vec<Strokes>,
    /// The bounds of the bodies among them, from left to right.
    bodies: Vec<Rect>,
    /// The usual height of its digits.
    pub height: f32,
    /// The columns at which a table's rules part its cells.
    pub walls: Vec<f32>,
}

impl Line {
    /// The top and bottom of the writing near column `x`.
    pub fn band(&self, x: f32) -> (f32, f32) {
        let next = self.bodies.partition_point(|body| body.middle().0 < x);
        let near = &self.bodies[next.saturating_sub(3)..(next + 3).min(self.bodies.len())];
        let usual = |side: fn(&Rect) -> usize| {
            let weighed = near.iter().map(|body| {
                let apart = (body.middle().0 - x).abs() / self.height;
                (side(body) as f32, (body.size() * body.height()) as f32 / (2.0 + apart))
            });
            weighted_median(weighed).expect("a line has a body")
        };
        (usual(|body| body.top), usual(|body| body.bottom))
    }

    pub fn find_walls(&mut self, rules: &[Straight]) {
        let crossings = rules.iter().filter_map(|rule| {
            let (top, bottom) = self.band(rule.bounds.middle().0);
            let y = (top + bottom) as usize / 2;
            (rule.bounds.top..rule.bounds.bottom).contains(&y).then(|| rule.at(y).left as f32)
        });
        let mut walls = Vec::from_iter(crossings);
        walls.sort_by(f32::total_cmp);
        let cell = weighted_median(walls.windows(2).map(|pair| (pair[1] - pair[0], 1.0)));
        if cell.is_some_and(|width| width > NARROW_CELL * self.height) {
            self.walls = walls;
        }
    }

    /// How far a small piece lies from the line, in digit heights, if it is near enough to belong.
    fn distance(&self, piece: Rect) -> Option<f32> {
        let next = self.bodies.partition_point(|body| body.middle().0 < piece.middle().0);
        let near = self.bodies[next.saturating_sub(2)..].iter().take(4);
        let apart = near.filter_map(|body| {
            let (across, down) =
                (body.gap_across(piece) / self.height, body.gap_down(piece) / self.height);
            (across < 1.5 && down < 0.3).then_some(across.max(0.0) / 4.0 + down.max(0.0))
        });
        apart.min_by(f32::total_cmp)
    }
}

pub fn lines(mut pieces: Vec<Strokes>, pen: f32) -> Vec<Line> {
    let Some(usual) = usual_height(&pieces) else { return Vec::new() };
    let bodies = |least: f32, pieces: &mut Vec<Strokes>| {
        Vec::from_iter(pieces.extract_if(.., |piece| piece.height() >= least))
    };
    let large = bodies(BODY * usual, &mut pieces);
    let tilt = tilt_of(&large, usual);
    let mut lines = strung(large, tilt);
    let mut rest = attach(pieces, &mut lines);
    // Writing that is much smaller than the rest has lines of its own.
    let has_neighbours =
        |line: &Line| line.bodies.windows(2).any(|pair| pair[0].gap(pair[1]) < line.height);
    let small = strung(bodies((BODY / 2.0 * usual).max(5.0 * pen), &mut rest), tilt);
    lines.extend(small.into_iter().filter(has_neighbours));
    attach(rest, &mut lines);
    let level = |line: &Line| {
        let (x, y) = line.bodies[0].middle();
        y - tilt * x
    };
    lines.sort_by(|a, b| level(a).total_cmp(&level(b)));
    as_one_digit(lines)
}

/// Gives each small piece to the nearest line, and returns those that are near none.
fn attach(pieces: Vec<Strokes>, lines: &mut [Line]) -> Vec<Strokes> {
    let mut strays = Vec::new();
    for piece in pieces {
        let near = lines.iter_mut().filter_map(|line| Some((line.distance(piece.bounds)?, line)));
        match near.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, line)) => line.pieces.push(piece),
            None => strays.push(piece),
        }
    }
    strays
}

/// A lone digit that is broken across looks like two lines that all but touch.
fn as_one_digit(mut lines: Vec<Line>) -> Vec<Line> {
    if let [upper, lower] = &lines[..]
        && upper.bodies.len() + lower.bodies.len() <= 3
    {
        let [a, b] = [upper, lower].map(|line| {
            line.pieces
                .iter()
                .map(|piece| piece.bounds)
                .reduce(Rect::union)
                .expect("a line has a body")
        });
        let both = a.union(b);
        if ONE_DIGIT.contains(&(both.width() as f32 / both.height() as f32))
            && a.gap(b) < MAX_BREAK * both.height() as f32
        {
            let pieces = lines.drain(..).flat_map(|line| line.pieces).collect();
            lines.push(Line {
                pieces,
                bodies: vec![both],
                height: both.height() as f32,
                walls: vec![],
            });
        }
    }
    lines
}

/// The slope at which the bodies' middles gather into the sharpest rows.
fn tilt_of(bodies: &[Strokes], height: f32) -> f32 {
    let sharpness = |tilt: f32| {
        let middles = bodies.iter().map(|body| body.bounds.middle());
        let mut levels = Vec::from_iter(middles.map(|(x, y)| y - tilt * x));
        levels.sort_by(f32::total_cmp);
        let close = levels.iter().enumerate().flat_map(|(place, level)| {
            levels[place + 1..]
                .iter()
                .map(move |other| 1.0 - (other - level) / (height / 2.0))
                .take_while(|&closeness| closeness > 0.0)
        });
        (1.0 + close.sum::<f32>()) * (1.0 - tilt.abs())
    };
    let tilts = (-18..=18).map(|step| step as f32 * MAX_TILT / 18.0);
    best_of(tilts, sharpness)
}

/// From left to right, each body joins the line whose last few bodies are most level with it.
fn strung(mut bodies: Vec<Strokes>, tilt: f32) -> Vec<Line> {
    bodies.sort_by(|a, b| a.bounds.middle().0.total_cmp(&b.bounds.middle().0));
    let level = |body: &Strokes| body.bounds.middle().1 - tilt * body.bounds.middle().0;
    let mut rows: Vec<Vec<Strokes>> = Vec::new();
    for body in bodies {
        let offset = |row: &[Strokes]| {
            let last = &row[row.len().saturating_sub(3)..];
            let mean =
                |of: &dyn Fn(&Strokes) -> f32| last.iter().map(of).sum::<f32>() / last.len() as f32;
            let offset = (mean(&level) - level(&body)).abs()
                / ((mean(&Strokes::height) + body.height()) / 2.0);
            // A comma, or the foot of a broken digit, is off the level but beside a larger body.
            let is_beside = |other: &Strokes| {
                body.height() < BODY * other.height()
                    && -body.bounds.gap_down(other.bounds) > 0.3 * body.height()
            };
            if last.iter().any(is_beside) { offset / 2.0 } else { offset }
        };
        let nearest =
            rows.iter_mut().map(|row| (offset(row), row)).min_by(|a, b| a.0.total_cmp(&b.0));
        match nearest {
            Some((offset, row)) if offset < LEVEL => row.push(body),
            _ => rows.push(vec![body]),
        }
    }
    let line = |pieces: Vec<Strokes>| {
        let height = usual_height(&pieces).expect("a row has a body");
        Line {
            bodies: pieces.iter().map(|body| body.bounds).collect(),
            pieces,
            height,
            walls: vec![],
        }
    };
    rows.into_iter().map(line).collect()
}
