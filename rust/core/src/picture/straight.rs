//! Finds long straight lines of ink, and erases them without cutting the strokes that cross them.
//!
//! Everything here is about upright lines. Flat ones are upright in the transposed picture.

use std::ops::Range;

use super::plane::{Plane, quantile};
use super::rect::Rect;
use super::strokes::{Run, Strokes, connected};

/// A line may drift by one pixel in this many: 11 degrees.
const DRIFT: usize = 5;
/// A line's course is the median of this many rows, so that a stroke beside it does not bend it.
const STEADYING: usize = 9;
/// A line is this many times as long as it is wide, and free of writing for this share of its way.
const SLENDER: f32 = 11.0;
const LEAST_BARE: f32 = 0.25;
/// The faintest share of its way, which shows its own darkness.
const OWN_SHARE: f32 = 0.33;
/// Within `STRETCH` of its widths it bends by no more than this share of one, and the rounding of
/// its pixels. The feet of a row of zeros make a line too, but a wavy one.
const STRETCH: usize = 3;
const MAX_WOBBLE: f32 = 0.15;
const ROUNDING: f32 = 0.3;
/// Where it is this many times darker or broader than usual, a pen has been.
const DARKER: f32 = 1.25;
const BROADER: f32 = 1.3;
/// Up to this, a darker stretch that leads to no stroke is a blot of its own.
const FAR_DARKER: f32 = 2.2;

/// For each pixel of a mask, the length of the longest steep path through it.
pub struct Paths {
    lengths: Vec<u16>,
}

impl Paths {
    pub fn of(mask: &Plane) -> Self {
        let mut lengths = vec![0u16; mask.pixels.len()];
        let mut sweep = |rows: &mut dyn Iterator<Item = usize>, drift_at: usize| {
            let (mut before, mut reached) =
                (vec![0i16; mask.width + 2], vec![0i16; mask.width + 2]);
            for y in rows {
                let side = usize::from(y % DRIFT == drift_at);
                let near = before[1 - side..].iter().zip(&before[1..]).zip(&before[1 + side..]);
                for ((out, &inked), ((&a, &b), &c)) in
                    reached[1..].iter_mut().zip(mask.row(y)).zip(near)
                {
                    *out = a.max(b).max(c).saturating_add(1) * i16::from(inked);
                }
                let totals = lengths[y * mask.width..][..mask.width].iter_mut();
                totals.zip(&reached[1..]).for_each(|(total, &part)| *total += part as u16);
                std::mem::swap(&mut before, &mut reached);
            }
        };
        sweep(&mut (0..mask.height), 1);
        sweep(&mut (0..mask.height).rev(), 0);
        Self { lengths }
    }

    /// The thin lines among the paths that are longer than `least`.
    pub fn lines(&self, least: f32, ink: &Plane) -> Vec<Straight> {
        let least = least as u16;
        let pixels = Vec::from_iter(self.lengths.iter().map(|&length| u8::from(length > least)));
        let paths = connected(&Plane { pixels, ..*ink });
        paths.iter().filter_map(|path| Straight::along(path, ink)).collect()
    }
}

pub struct Straight {
    pub bounds: Rect,
    /// The column of its middle in each of its rows.
    middles: Vec<usize>,
    /// Its usual darkness and width.
    pub level: u8,
    width: usize,
}

impl Straight {
    fn along(path: &Strokes, ink: &Plane) -> Option<Self> {
        let darkest =
            |run: &Run| (run.left..run.right).max_by_key(|&x| ink.at(x, run.y)).unwrap_or(run.left);
        // Where a path forks, it also runs through writing that lies beside the line.
        let rows = path.runs.chunk_by(|a, b| a.y == b.y).filter(|row| row.len() == 1);
        let mut seen = Vec::from_iter(rows.map(|row| (darkest(&row[0]), row[0].y)));
        let level = quantile(seen.iter().map(|&(x, y)| ink.at(x, y)), OWN_SHARE);
        let widths = seen.iter().map(|&(x, y)| dark_stretch(ink.row(y), x, level).len() as u8);
        let width = usize::from(quantile(widths, 0.5)).max(1);
        let length = path.bounds.height();
        seen.retain(|&(x, y)| Seen::at(ink.row(y), x, level, width) == Seen::Bare);
        if (length as f32) < SLENDER * width as f32
            || (seen.len() as f32) < LEAST_BARE * length as f32
        {
            return None;
        }
        let middles = (path.bounds.top..path.bounds.bottom).map(|y| {
            let next = seen.partition_point(|&(_, row)| row < y).saturating_sub(STEADYING / 2);
            let mut near: [usize; STEADYING] = std::array::from_fn(|step| {
                let (x, row) = seen[(next + step).min(seen.len() - 1)];
                let stretch = dark_stretch(ink.row(row), x, level);
                (stretch.start + stretch.end) / 2
            });
            near.sort_unstable();
            near[STEADYING / 2].min(ink.width - 1)
        });
        let line = Self { bounds: path.bounds, middles: middles.collect(), level, width };
        (line.wobble() < MAX_WOBBLE * width as f32 + ROUNDING).then_some(line)
    }

    /// How far it usually strays from the chord of a short stretch.
    fn wobble(&self) -> f32 {
        let reach = STRETCH * self.width;
        let stretches = self.middles.windows(2 * reach + 1);
        let count = stretches.len().max(1) as f32;
        let bends = stretches.map(|x| (x[0] + x[2 * reach]).abs_diff(2 * x[reach]) as f32 / 2.0);
        bends.sum::<f32>() / count
    }

    pub fn length(&self) -> f32 {
        self.middles.len() as f32
    }

    /// Its pixel in the row nearest to `y`.
    pub fn at(&self, y: usize) -> Rect {
        let y = y.clamp(self.bounds.top, self.bounds.bottom - 1);
        Rect::new(self.middles[y - self.bounds.top], y, 1, 1)
    }

    /// Its pixel that is nearest to a line that runs the other way.
    pub fn meeting(&self, other: &Self) -> Rect {
        self.at(other.at(self.bounds.left).left)
    }

    pub fn ends(&self) -> [Rect; 2] {
        [self.at(0), self.at(usize::MAX)]
    }

    /// Zeroes it, but for the rows where a stroke crosses it or runs along it. `crossing` are the
    /// lines that run the other way, which have been erased but for where they meet this one.
    pub fn erase(&self, ink: &mut Plane, crossing: &[Self]) {
        let mut levels = vec![self.level; self.middles.len()];
        for other in crossing {
            let meeting = other.at(self.meeting(other).left).transposed();
            let rows = meeting.grown(other.width + 1, self.bounds.union(meeting));
            if meeting.gap(self.at(meeting.top)) <= (2 * self.width) as f32 {
                for y in rows.top.max(self.bounds.top)..rows.bottom.min(self.bounds.bottom) {
                    levels[y - self.bounds.top] = self.level.saturating_add(other.level);
                }
            }
        }
        let places = (self.bounds.top..).zip(&self.middles).zip(levels);
        let rows = Vec::from_iter(places.map(|((y, &x), level)| {
            let width = self.width + usize::from(level > self.level);
            (y, x, level, Seen::at(ink.row(y), x, level, width))
        }));
        for stretch in rows.chunk_by(|a, b| (a.3 == Seen::Bare) == (b.3 == Seen::Bare)) {
            if stretch.iter().any(|row| row.3 == Seen::Stroke) {
                continue;
            }
            for &(y, x, level, _) in stretch {
                let row = &mut ink.pixels[y * ink.width..][..ink.width];
                let most = DARKER * f32::from(level.max(row[x]));
                let near = x.saturating_sub(self.width + 1)..(x + self.width + 2).min(row.len());
                row[near]
                    .iter_mut()
                    .filter(|pixel| f32::from(**pixel) <= most)
                    .for_each(|pixel| *pixel = 0);
            }
        }
    }
}

/// What a row has on a line.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Bare,
    /// A blot of the line's own, unless it leads to a stroke.
    Darker,
    Stroke,
}

impl Seen {
    /// For a line at `x` of this darkness and width.
    fn at(row: &[u8], x: usize, level: u8, width: usize) -> Self {
        let darkness = f32::from(row[x]) / f32::from(level.max(1));
        let is_broad = dark_stretch(row, x, level).len() as f32 > BROADER * width as f32 + 1.0;
        match darkness {
            _ if is_broad || darkness > FAR_DARKER => Self::Stroke,
            _ if darkness > DARKER => Self::Darker,
            _ => Self::Bare,
        }
    }
}

/// The columns round `x` that are over half as dark as `level`, or as `x` is; at most 255.
fn dark_stretch(row: &[u8], x: usize, level: u8) -> Range<usize> {
    let is_dark = |pixel: &&u8| **pixel > level.max(row[x]) / 2;
    let before = row[..x].iter().rev().take(127).take_while(is_dark).count();
    x - before..x + row[x..].iter().take(127).take_while(is_dark).count()
}
