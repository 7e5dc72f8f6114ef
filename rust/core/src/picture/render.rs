//! Draws strokes as MNIST did: fitted to a 20x20 box, and centred by mass in 28x28.

use super::strokes::Strokes;
use crate::images::shape::{DIGIT_PIXELS, SIDE};

pub type Image = [u8; DIGIT_PIXELS];

/// The side of the box that MNIST's digits were fitted to.
pub const BOX: usize = 20;
/// Strokes are reshaped at this multiple of the final size, which also anti-aliases them.
const OVERSAMPLING: usize = 4;
const CANVAS: usize = BOX * OVERSAMPLING;

/// The leans that are kept, in columns for each row. The rest is undone, within `MAX_SHEAR`.
const MIN_LEAN: f32 = 0.0;
const MAX_LEAN: f32 = 0.15;
const MAX_SHEAR: f32 = 1.0;
/// How much the writer's lean counts beside the strokes' own.
const HAND: f32 = 0.5;
/// A wider digit is narrowed to this share of its height, by a factor of at least `MIN_SQUEEZE`.
const MAX_ASPECT: f32 = 0.9;
const MIN_SQUEEZE: f32 = 0.45;
/// MNIST's usual strokes, in final pixels.
const MIN_PEN: f32 = 1.8;
const MAX_PEN: f32 = 2.6;

/// One bit for each pixel.
type Canvas = [u128; CANVAS];

/// `hand` is the lean of the writing around the strokes, if there is enough to tell.
pub fn render(strokes: &Strokes, hand: Option<f32>) -> Image {
    let (x, y) = (strokes.mean(|x, _| x), strokes.mean(|_, y| y));
    let lean =
        -strokes.mean(|a, b| (a - x) * (b - y)) / strokes.mean(|_, b| (b - y).powi(2)).max(1.0);
    let lean = hand.map_or(lean, |hand| HAND * hand + (1.0 - HAND) * lean);
    let slant = (lean - lean.clamp(MIN_LEAN, MAX_LEAN)).clamp(-MAX_SHEAR / 2.0, MAX_SHEAR);
    let plain = drawn(strokes, slant, 0);
    let pen = pen_width(&plain);
    let wanted = (pen / OVERSAMPLING as f32).clamp(MIN_PEN, MAX_PEN) * OVERSAMPLING as f32;
    let steps = ((wanted - pen) / 2.0).round() as isize;
    let canvas = match steps {
        0 => plain,
        // Thickening enlarges the digit too, so leave room for it.
        1.. => (0..steps).fold(drawn(strokes, slant, steps as usize), grown),
        _ => thinned(plain, -steps),
    };
    centred(&canvas)
}

/// The strokes, sheared and narrowed, filling the canvas but for `margin`.
fn drawn(strokes: &Strokes, slant: f32, margin: usize) -> Canvas {
    let (left, right) = strokes.span(slant);
    let (width, height) = (right - left, strokes.height());
    let squeeze = (MAX_ASPECT * height / width).clamp(MIN_SQUEEZE, 1.0);
    let scale = (CANVAS - 2 * margin) as f32 / height.max(width * squeeze);
    let pixels = |from: f32, to: f32| {
        let at = |offset: f32| (CANVAS as f32 / 2.0 + offset * scale + 0.5) as usize;
        let first = at(from).min(CANVAS - 1);
        first..at(to).clamp(first + 1, CANVAS)
    };
    let (x, y) = ((left + right) / 2.0, strokes.bounds.middle().1);
    let mut canvas = [0; CANVAS];
    for run in &strokes.runs {
        let (from, to) = run.upright(slant);
        let columns = pixels((from - x) * squeeze, (to - x) * squeeze);
        let bits = (1u128 << columns.end) - (1 << columns.start);
        canvas[pixels(run.y as f32 - y, run.y as f32 + 1.0 - y)]
            .iter_mut()
            .for_each(|row| *row |= bits);
    }
    canvas
}

/// A ribbon's area over half its outline.
fn pen_width(canvas: &Canvas) -> f32 {
    let (mut area, mut tops, mut lefts, mut above) = (0, 0, 0, 0);
    for &row in canvas {
        area += row.count_ones();
        lefts += (row & !(row << 1)).count_ones();
        tops += (row & !above).count_ones();
        above = row;
    }
    1.2 * area as f32 / (tops + lefts) as f32
}

/// Grown by one pixel. Crosses and squares alternate, which makes a roundish pen.
fn grown(canvas: Canvas, step: isize) -> Canvas {
    let wide = |row: u128| row | row << 1 | row >> 1;
    std::array::from_fn(|y| {
        let beside = canvas[y.saturating_sub(1)] | canvas[(y + 1).min(CANVAS - 1)];
        wide(canvas[y]) | if step % 2 == 1 { wide(beside) } else { beside }
    })
}

/// Thinned by `steps` on each side, but for the strokes that would vanish.
fn thinned(canvas: Canvas, steps: isize) -> Canvas {
    let inverse = |canvas: Canvas| canvas.map(|row| !row);
    let core = inverse((0..steps).fold(inverse(canvas), grown));
    let broad = (0..steps + 1).fold(core, grown);
    std::array::from_fn(|y| core[y] | (canvas[y] & !broad[y]))
}

/// The final image, with its centre of mass on pixel (14, 14) as in MNIST.
fn centred(canvas: &Canvas) -> Image {
    let small: [u8; BOX * BOX] = std::array::from_fn(|at| {
        let rows = &canvas[at / BOX * OVERSAMPLING..][..OVERSAMPLING];
        let bits = rows.iter().fold(0u16, |bits, row| {
            bits << OVERSAMPLING | (row >> (at % BOX * OVERSAMPLING)) as u16 & 15
        });
        (bits.count_ones() * 255 / 16) as u8
    });
    let [left, top] = centre(&small, BOX).map(|at| (at + 0.5) as usize);
    std::array::from_fn(|at| {
        let (x, y) =
            ((at % SIDE + left).wrapping_sub(SIDE / 2), (at / SIDE + top).wrapping_sub(SIDE / 2));
        if x < BOX && y < BOX { small[y * BOX + x] } else { 0 }
    })
}

/// The centre of mass, as column and row.
pub fn centre(pixels: &[u8], width: usize) -> [f32; 2] {
    let (mut mass, mut across, mut down) = (0, 0, 0);
    for (y, row) in pixels.chunks(width).enumerate() {
        for (x, pixel) in row.iter().map(|&pixel| usize::from(pixel)).enumerate() {
            (mass, across, down) = (mass + pixel, across + x * pixel, down + y * pixel);
        }
    }
    [across, down].map(|moment| moment as f32 / mass.max(1) as f32)
}
