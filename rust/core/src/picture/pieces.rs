//! Decides which pixels are ink, and keeps the connected pieces that may be writing.

use super::paper::Layers;
use super::plane::{Plane, quantile, weighted_median};
use super::rect::Rect;
use super::strokes::{Strokes, connected};

/// Fainter than this, in grey levels, is never ink: JPEG blocks and paper texture reach it.
const MIN_INK: f32 = 5.0;
/// Nor is less than this multiple of the paper's grain, or this share of the usual ink.
const OVER_GRAIN: f32 = 2.0;
const FAINT: f32 = 0.27;
/// A stroke ends at this share of the darkest ink within `CREST_REACH` pen widths.
const EDGE: f32 = 0.33;
const CREST_REACH: f32 = 0.8;
/// And sooner by this multiple of the grain, which swells a stroke and fills its loops.
const EDGE_GRAIN: f32 = 1.3;
/// Under this share of the mean within `HOLLOW_REACH` pen widths lies the inside of a blurred loop.
const HOLLOW: f32 = 0.92;
const HOLLOW_REACH: f32 = 0.6;
/// A piece is somewhere this share of the usual ink, and this multiple of the faintest.
const LEAST_PEAK: f32 = 0.5;
const PEAK_OVER_FAINTEST: f32 = 2.0;
const PEAK_OVER_GRAIN: f32 = 3.0;
/// A piece is the tip of a shadow if this share of its outline leads to darker paper.
const JOINED: f32 = 0.05;
/// In squares of the pen's width.
const LEAST_AREA: f32 = 0.35;

/// A texture has this much grain, and no ink so many times darker, and this many marks.
const ROUGH_GRAIN: f32 = 10.0;
const CLEAR_OF_GRAIN: f32 = 6.0;
const HOST: usize = 300;

/// The pixels that a pen covered.
pub struct Inked {
    pub mask: Plane,
    /// The usual darkness of a stroke's middle.
    pub level: f32,
    /// The usual width of a stroke.
    pub pen: f32,
}

/// The faintest ink that can be told from paper of this grain.
pub fn faintest(grain: f32) -> f32 {
    MIN_INK.max(OVER_GRAIN * grain)
}

pub fn threshold(ink: &Plane, grain: f32) -> Inked {
    let level = level(ink, grain);
    let floor = faintest(grain).min(level / 2.0).max(MIN_INK);
    let least = floor.max(FAINT * level) as u8;
    let rough_pen = pen_width(&ink.map(|pixel| u8::from(f32::from(pixel) > level / 2.0)));
    let radius = (CREST_REACH * rough_pen).ceil() as usize;
    let edge = (256.0 * (EDGE + EDGE_GRAIN * grain / level.max(1.0)).min(0.7)) as u16;
    let mask = ink.zip(&ink.dilated(radius), |pixel, crest| {
        u8::from(pixel >= least && u16::from(pixel) * 256 > edge * u16::from(crest))
    });
    let hollow = (256.0 * HOLLOW) as u16;
    let around = ink.averaged((HOLLOW_REACH * rough_pen).ceil() as usize);
    let raised = ink
        .zip(&around, |pixel, mean| u8::from(u16::from(pixel) * 256 >= hollow * u16::from(mean)));
    let mask = mask.zip(&raised, u8::min);
    Inked { pen: pen_width(&mask), mask, level }
}

/// The usual darkness of ink. Darker pixels count far more, or grain would outnumber a small digit.
pub fn level(ink: &Plane, grain: f32) -> f32 {
    let faintest = faintest(grain);
    let mut counts = [0u32; 256];
    ink.pixels
        .iter()
        .filter(|&&pixel| pixel > 0)
        .for_each(|&pixel| counts[usize::from(pixel)] += 1);
    let weighed = (0u8..=255).map(f32::from).zip(counts);
    let weighed =
        weighed.map(|(value, count)| (value, count as f32 * (value - faintest).max(0.0).powi(2)));
    weighted_median(weighed).unwrap_or(0.0)
}

/// A ribbon's area over half its outline.
fn pen_width(mask: &Plane) -> f32 {
    // Bytes are summed in short runs, which the compiler does many at a time.
    let count = |bits: &[u8]| -> usize {
        bits.chunks(255).map(|run| usize::from(run.iter().sum::<u8>())).sum()
    };
    let edges = |apart: usize| {
        let pairs = mask.pixels.iter().zip(&mask.pixels[apart..]);
        count(&pairs.map(|(a, b)| a ^ b).collect::<Vec<_>>())
    };
    (2.4 * count(&mask.pixels) as f32 / (edges(1) + edges(mask.width)).max(1) as f32).max(1.0)
}

/// Whether the picture is of gravel, grass or the like: a host of marks, with no paper between.
pub fn is_texture(layers: &Layers) -> bool {
    layers.grain >= ROUGH_GRAIN && {
        let inked = threshold(&layers.ink, layers.grain);
        let darker = layers.ink.map(|pixel| u8::from(f32::from(pixel) > layers.grain));
        inked.level < CLEAR_OF_GRAIN * layers.grain && connected(&darker).len() > HOST
    }
}

pub fn pieces(layers: &Layers, inked: &Inked) -> Vec<Strokes> {
    // On patterned paper the usual ink may itself be barely clear of the grain.
    let clear = (PEAK_OVER_FAINTEST * faintest(layers.grain)).min(0.8 * inked.level);
    let least_peak = (LEAST_PEAK * inked.level)
        .max(clear)
        .max(PEAK_OVER_GRAIN * layers.grain)
        .max(2.0 * MIN_INK);
    let mut pieces = connected(&inked.mask);
    pieces.retain(|piece| {
        piece.area as f32 >= (LEAST_AREA * inked.pen * inked.pen).max(4.0) && {
            let peak = f32::from(quantile(piece.values(&layers.ink), 0.9));
            peak >= least_peak
                && has_edges(piece, peak, layers, inked.pen)
                && !is_box(piece, inked.pen)
        }
    });
    pieces
}

/// Ink has paper on every side. The tip of a shadow or of a desk is joined to more of the same,
/// which was too wide to pass for ink.
fn has_edges(piece: &Strokes, peak: f32, layers: &Layers, pen: f32) -> bool {
    let Layers { paper, ink, .. } = layers;
    let (mut darker, mut sharp, mut sides) = (0, 0, 0);
    let reach = 2 + pen as isize;
    for run in &piece.runs {
        let middle = (run.left + run.right) / 2;
        for (x, across, down) in
            [(run.left, -1, 0), (run.right - 1, 1, 0), (middle, 0, -1), (middle, 0, 1)]
        {
            let beyond = |distance: isize| {
                let x = x.checked_add_signed(across * distance).filter(|&x| x < ink.width)?;
                Some((x, run.y.checked_add_signed(down * distance).filter(|&y| y < ink.height)?))
            };
            let Some((far_x, far_y)) = beyond(reach) else { continue };
            let drop = paper.at(x, run.y).saturating_sub(paper.at(far_x, far_y));
            darker += usize::from(f32::from(drop) > 0.6 * peak);
            if down == 0 {
                sides += 1;
                let is_paper = |(x, y)| f32::from(ink.at(x, y)) < 0.3 * peak;
                sharp += usize::from((1..=reach).filter_map(beyond).any(is_paper));
            }
        }
    }
    (darker as f32) < pen.max(JOINED * sides as f32) && 3 * sharp >= sides
}

/// The usual height of the pieces, by their ink; a few huge ones do not decide it.
pub fn usual_height(pieces: &[Strokes]) -> Option<f32> {
    weighted_median(
        pieces.iter().map(|piece| {
            (piece.height(), (piece.area as f32).min(piece.height().powi(2)).powf(0.75))
        }),
    )
}

/// Whether a piece lies along the sides of its bounds and reaches their corners. A 0 cuts them.
fn is_box(piece: &Strokes, pen: f32) -> bool {
    let Rect { left, top, right, bottom } = piece.bounds;
    let side = piece.bounds.width().min(piece.bounds.height());
    let band = side / 10 + 1;
    if (side as f32) < 8.0 * pen {
        return false;
    }
    let reaches =
        |(x, y)| piece.runs.iter().any(|run| run.bounds().gap(Rect::new(x, y, 0, 0)) < band as f32);
    piece.keeps_out_of(piece.bounds.shrunk(band))
        && [(left, top), (right, top), (left, bottom), (right, bottom)].into_iter().all(reaches)
}
