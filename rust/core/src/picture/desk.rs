//! Finds sheets of paper that lie on something darker, and takes the rest of the picture away.
//!
//! A sheet is a large, bright region with writing on it, and with a sharp edge for most of the way
//! round. A shadow's edge is soft, and seldom goes round anything.

use super::plane::{Plane, quantile};
use super::rect::Rect;
use super::strokes::{Run, Strokes, connected};

/// The longest side of the copy that is searched. A smaller picture is not of a desk.
const SIZE: usize = 200;
/// In that copy's pixels: of a window that no stroke fills.
const PEN_RADIUS: usize = 3;
/// The brightness changes by this factor within three pixels of an edge.
const EDGE: f32 = 1.15;
/// A sheet covers this share of the picture, and this share of what its rows span.
const LEAST_AREA: f32 = 0.03;
const LEAST_FILL: f32 = 0.93;
/// And this share of its bounds, as one that is turned by 20 degrees does, and a white digit not.
const LEAST_SQUARENESS: f32 = 0.6;
/// At most this share of its outline is the picture's rim.
const MAX_ON_RIM: f32 = 0.5;

/// The part of the picture that holds the sheets, with paper in place of the desk, and its bounds.
pub fn sheets(picture: &Plane) -> Option<(Plane, Rect)> {
    let step = Some(picture.frame().size().div_ceil(SIZE)).filter(|&step| step > 1)?;
    let small = picture.shrunk(step);
    let paper = small.closed(PEN_RADIUS);
    let darkest = paper.padded(1, None).extreme(1, u8::min);
    let even = paper
        .dilated(1)
        .zip(&darkest, |high, low| u8::from(f32::from(high) < EDGE * f32::from(low) + 4.0));
    let rim = (0..paper.height).flat_map(|y| [paper.at(0, y), paper.at(paper.width - 1, y)]);
    let ends = [0, paper.height - 1].into_iter().flat_map(|y| paper.row(y)).copied();
    let desk = f32::from(quantile(rim.chain(ends), 0.3));

    let regions = connected(&even);
    let sheets = regions.iter().filter_map(|region| {
        let is_large = region.area as f32 > LEAST_AREA * paper.pixels.len() as f32;
        let sheet = is_large.then(|| spanned(region))??;
        let outline = 2 * (sheet.bounds.width() + sheet.bounds.height());
        let is_sheet = region.area as f32 > LEAST_FILL * sheet.area as f32
            && sheet.area as f32
                > LEAST_SQUARENESS * (sheet.bounds.width() * sheet.bounds.height()) as f32
            && (sheet.on_rim(paper.frame()) as f32) < MAX_ON_RIM * outline as f32
            && f32::from(quantile(sheet.values(&paper), 0.5)) > EDGE * desk;
        is_sheet.then_some(sheet)
    });
    let sheets = Strokes::joined(&Vec::from_iter(sheets))?;
    let depths = sheets.values(&paper).zip(sheets.values(&small));
    let has_writing = depths.filter(|&(paper, pixel)| pixel < paper - paper / 16).count() > 4;
    let white = quantile(sheets.values(&paper), 0.9);
    has_writing.then(|| cut_out(picture, &sheets, step, white))
}

/// Each row of a region from its first pixel to its last.
fn spanned(region: &Strokes) -> Option<Strokes> {
    let rows = region.runs.chunk_by(|a, b| a.y == b.y);
    Strokes::new(rows.map(|row| Run { right: row[row.len() - 1].right, ..row[0] }).collect())
}

/// `sheets` are in pixels `step` times as large as the picture's.
fn cut_out(picture: &Plane, sheets: &Strokes, step: usize, white: u8) -> (Plane, Rect) {
    let enlarged = |area: Rect| {
        let [left, top, width, height] = [area.left, area.top, area.width(), area.height()];
        Rect::new(left * step, top * step, width * step, height * step).grown(0, picture.frame())
    };
    let bounds = enlarged(sheets.bounds);
    let (width, height) = (bounds.width(), bounds.height());
    let mut pixels = vec![white; width * height];
    for area in sheets.runs.iter().map(|run| enlarged(run.bounds())) {
        for y in area.top..area.bottom {
            let start = (y - bounds.top) * width + area.left - bounds.left;
            pixels[start..][..area.width()].copy_from_slice(&picture.row(y)[area.left..area.right]);
        }
    }
    (Plane { width, height, pixels }, bounds)
}
