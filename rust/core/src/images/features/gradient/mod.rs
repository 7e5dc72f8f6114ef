//! Direction features: how much edge faces each of 8 ways near each point of a 5x5 grid.
//!
//! The image is sheared upright, its gradient is split into directions, and each direction is
//! pooled under bell-shaped windows. The grid follows the centre and the spread of the ink, which
//! normalises position and size without resampling the image a second time.
//!
//! Every stage is a plain loop over fixed-size arrays, inlined so that it is vectorised for the
//! caller's instruction set. The arithmetic is integer, or IEEE `f32` in a fixed order, so every
//! CPU gives the same bytes. The settings were chosen by leave-one-out on MNIST's training set.

use crate::images::shape::{DIGIT_PIXELS as PIXELS, SIDE};
use crate::runtime::round;

/// The number of bytes that describe an image.
pub const LENGTH: usize = GRID * GRID * DIRECTIONS;

/// Points along each side of the grid. A 6x6 grid is no more accurate.
const GRID: usize = 5;
/// The four axis directions, then the four diagonals.
const DIRECTIONS: usize = 8;

/// The side of the frame that holds the gradient: a row fills one 512-bit vector.
const FRAME: usize = 32;
/// Where the image starts in the frame.
const MARGIN: usize = (FRAME - SIDE) / 2;
/// The frame's middle column, to which the centre of the ink is moved.
const MIDDLE: f32 = (FRAME - 1) as f32 / 2.0;

/// The standard deviation of a typical upright digit's ink, across and down, in pixels.
const TYPICAL_SPREAD: [f32; 2] = [3.8, 5.8];
/// Pixels between grid points for such a digit, across and down.
const TYPICAL_PITCH: [f32; 2] = [3.5, 4.3];
/// Added to each variance, so that a dot or a ruled line still has a size and a slant.
const LEAST_VARIANCE: f32 = 0.25;

/// The weight of the gradient kernel's middle row. Sobel's 2 blurs thin strokes more.
const KERNEL_MIDDLE: i16 = 4;
/// Fixed-point gain of the gradient, which reaches 1,530 before it and 12,240 once rescaled.
const GRADIENT_GAIN: i16 = 16;

/// The lines under one pooling window.
const TAPS: usize = 12;
/// Where a window's weight falls to zero, in pitches: close to a Gaussian of half a pitch.
const WINDOW_RADIUS: f32 = 1.6;
/// A window's greatest weight, in 65,536ths. Pooling twice takes 12,240 to at most 1.6² times
/// that, which fits `i16`.
const WINDOW_PEAK: f32 = 1.6 * 65_536.0 / TAPS as f32;

/// Diagonal parts are measured along an axis. Anything from the true √2 to 2 does as well.
const DIAGONAL_GAIN: f32 = 1.7;
/// A grid point is divided by its own strength plus this share of the mean: faint strokes gain.
const CONTRAST_FLOOR: f32 = 0.3;
/// The mean of the bytes, low enough that a digit's strongest feature stays under 256.
const MEAN_FEATURE: f32 = 35.0;

/// Keeps vector loads from straddling cache lines.
#[repr(align(64))]
struct Aligned<T>(T);

/// The upright image in its frame, row after row, with a blank row above and below.
type Upright = [i16; (FRAME + 2) * FRAME + 2];
/// One row of the frame for each direction.
type Row = [i16; DIRECTIONS * FRAME];
/// One column of the frame, pooled downwards: by grid row, then direction.
type Column = [i16; GRID * DIRECTIONS];

/// Writes the features of a 28x28 image. A blank image gives zeros.
#[inline(always)]
pub fn describe(image: &[u8; PIXELS], features: &mut [u8; LENGTH]) {
    let pose = Pose::of(image);
    let mut upright = Aligned([0; _]);
    deskew(image, &pose, &mut upright.0);
    let mut rows = Aligned([[0; _]; FRAME]);
    split_directions(&upright.0, pose.gradient_scales(), &mut rows.0);

    let mut bands = Aligned([[0; _]; GRID]);
    pool(&rows.0, &pose.windows_down(), &mut bands.0);
    let mut columns = Aligned([[0; _]; FRAME]);
    transpose(&mut bands.0, &mut columns.0);
    let mut pooled = Aligned([[0; _]; GRID]);
    pool(&columns.0, &pose.windows_across(), &mut pooled.0);

    normalise(&pooled.0, features);
}

/// Where the ink is, how it leans and how large it is. Pairs are across, then down.
struct Pose {
    centre: [f32; 2],
    /// Columns moved for each row down.
    slant: f32,
    /// The root of the spread over the typical one: size is a clue too, so half of it is kept.
    size: [f32; 2],
}

impl Pose {
    #[inline(always)]
    fn of(image: &[u8; PIXELS]) -> Self {
        let mass = moment::<0, 0>(image).max(1.0);
        let x = moment::<1, 0>(image) / mass;
        let y = moment::<0, 1>(image) / mass;
        let xx = moment::<2, 0>(image) / mass - x * x + LEAST_VARIANCE;
        let yy = moment::<0, 2>(image) / mass - y * y + LEAST_VARIANCE;
        let xy = moment::<1, 1>(image) / mass - x * y;
        let slant = xy / yy;
        let upright_xx = (xx - slant * xy).max(LEAST_VARIANCE);
        Self {
            centre: [x, y],
            slant,
            size: [
                (upright_xx.sqrt() / TYPICAL_SPREAD[0]).sqrt(),
                (yy.sqrt() / TYPICAL_SPREAD[1]).sqrt(),
            ],
        }
    }

    /// Factors, in 65,536ths, that turn the gradient as resizing the image would have.
    #[inline(always)]
    fn gradient_scales(&self) -> [i16; 2] {
        let [across, down] = self.size;
        let unit = f32::from(i16::MAX) / across.max(down);
        [(across * unit) as i16, (down * unit) as i16]
    }

    #[inline(always)]
    fn windows_across(&self) -> [Window; GRID] {
        windows(MIDDLE, TYPICAL_PITCH[0] * self.size[0])
    }

    #[inline(always)]
    fn windows_down(&self) -> [Window; GRID] {
        let centre = self.centre[1] + MARGIN as f32;
        windows(centre, TYPICAL_PITCH[1] * self.size[1])
    }
}

/// The sum of ink * x^X * y^Y.
#[inline(always)]
fn moment<const X: u32, const Y: u32>(image: &[u8; PIXELS]) -> f32 {
    let weights = const {
        let mut weights = [0; PIXELS];
        let mut i = 0;
        while i < PIXELS {
            weights[i] = ((i % SIDE).pow(X) * (i / SIDE).pow(Y)) as i16;
            i += 1;
        }
        weights
    };
    let mut sum = 0;
    for i in 0..PIXELS {
        sum += i32::from(image[i]) * i32::from(weights[i]);
    }
    sum as f32
}

/// Slides each row so that the ink stands upright in the middle of the frame.
#[inline(always)]
fn deskew(image: &[u8; PIXELS], pose: &Pose, upright: &mut Upright) {
    // Blank on both sides of each row, so that no slide needs a special case.
    const PAD: usize = FRAME;
    const STRIDE: usize = 2 * FRAME;
    let mut padded = [0; SIDE * STRIDE + PAD];
    for y in 0..SIDE {
        padded[y * STRIDE + PAD..][..SIDE].copy_from_slice(&image[y * SIDE..][..SIDE]);
    }
    // Where each row is read from, in 256ths of a pixel.
    let mut starts = [0; FRAME];
    for (y, start) in starts.iter_mut().enumerate() {
        let centre = pose.centre[0] + pose.slant * (f32::from(y as u8) - pose.centre[1]);
        let left = (centre - MIDDLE + PAD as f32).clamp(0.0, (PAD + SIDE) as f32);
        *start = round::nearest(left * 256.0) as u16;
    }
    for y in 0..SIDE {
        let (whole, part) = (usize::from(starts[y] / 256), starts[y] % 256);
        let source = &padded[y * STRIDE + whole..][..=FRAME];
        let target = &mut upright[1 + (1 + MARGIN + y) * FRAME..][..FRAME];
        for x in 0..FRAME {
            let blend = u16::from(source[x]) * (256 - part) + u16::from(source[x + 1]) * part;
            target[x] = ((blend + 128) / 256) as i16;
        }
    }
}

/// Writes each gradient as a sum of the two directions on either side of it.
///
/// The first and last columns see the neighbouring rows' ends; no window reaches them.
#[inline(always)]
fn split_directions(upright: &Upright, scales: [i16; 2], rows: &mut [Row; FRAME]) {
    for y in 1..FRAME - 1 {
        let above = &upright[y * FRAME..][..FRAME + 2];
        let level = &upright[(y + 1) * FRAME..][..FRAME + 2];
        let below = &upright[(y + 2) * FRAME..][..FRAME + 2];
        let row = &mut rows[y];
        for x in 0..FRAME {
            let falling = below[x + 2] - above[x];
            let rising = above[x + 2] - below[x];
            let across = falling + rising + KERNEL_MIDDLE * (level[x + 2] - level[x]);
            let down = falling - rising + KERNEL_MIDDLE * (below[x + 1] - above[x + 1]);
            let dx = times(across * GRADIENT_GAIN, scales[0]);
            let dy = times(down * GRADIENT_GAIN, scales[1]);
            let parts: [i16; DIRECTIONS] = [
                dx - dy.abs(),
                -dx - dy.abs(),
                dy - dx.abs(),
                -dy - dx.abs(),
                dx.min(dy),
                dx.min(-dy),
                (-dx).min(dy),
                (-dx).min(-dy),
            ];
            for direction in 0..DIRECTIONS {
                row[direction * FRAME + x] = parts[direction].max(0);
            }
        }
    }
}

/// Multiplies by a factor in 65,536ths.
#[inline(always)]
fn times(value: i16, factor: i16) -> i16 {
    ((i32::from(value) * i32::from(factor)) >> 16) as i16
}

/// The weights, in 65,536ths, of consecutive lines of the frame.
#[derive(Clone, Copy, Default)]
struct Window {
    first: usize,
    weights: [i16; TAPS],
}

/// The windows of one axis of the grid. They leave out the frame's outermost lines.
#[inline(always)]
fn windows(centre: f32, pitch: f32) -> [Window; GRID] {
    let per_radius = 1.0 / (WINDOW_RADIUS * pitch);
    let mut windows = [Window::default(); GRID];
    for (i, window) in windows.iter_mut().enumerate() {
        let point = centre + pitch * (i as f32 - (GRID / 2) as f32);
        let first = point + 1.0 - (TAPS / 2) as f32;
        window.first = (first as usize).clamp(1, FRAME - 1 - TAPS);
        let start = window.first as f32 - point;
        for (tap, weight) in window.weights.iter_mut().enumerate() {
            *weight = round::nearest(WINDOW_PEAK * bell((start + tap as f32) * per_radius)) as i16;
        }
    }
    windows
}

/// (1 - t²)⁴ stands in for a Gaussian, because `exp` differs between platforms.
#[inline(always)]
fn bell(t: f32) -> f32 {
    let base = (1.0 - t * t).max(0.0);
    (base * base) * (base * base)
}

/// Sums the lines under each window.
#[inline(always)]
fn pool<const N: usize>(
    lines: &[[i16; N]; FRAME],
    windows: &[Window; GRID],
    pooled: &mut [[i16; N]; GRID],
) {
    for (window, sums) in windows.iter().zip(pooled) {
        let lines = &lines[window.first..][..TAPS];
        for (i, sum) in sums.iter_mut().enumerate() {
            for (line, &weight) in lines.iter().zip(&window.weights) {
                *sum += times(line[i], weight);
            }
        }
    }
}

/// Overwrites `bands`. Each unzip moves one bit of the column from the bottom of a value's index
/// to the top; unlike a strided copy, it vectorises.
#[inline(always)]
fn transpose(bands: &mut [Row; GRID], columns: &mut [Column; FRAME]) {
    let (bands, columns) = (bands.as_flattened_mut(), columns.as_flattened_mut());
    unzip(bands, columns);
    for _ in 0..FRAME.ilog2() / 2 {
        unzip(columns, bands);
        unzip(bands, columns);
    }
}

/// Puts the values at even places before those at odd places.
#[inline(always)]
fn unzip(source: &[i16], target: &mut [i16]) {
    let (evens, odds) = target.split_at_mut(target.len() / 2);
    for ((even, odd), pair) in evens.iter_mut().zip(odds).zip(source.as_chunks().0) {
        [*even, *odd] = *pair;
    }
}

/// Evens out contrast between grid points, takes square roots and scales to a fixed sum.
#[inline(always)]
fn normalise(pooled: &[Column; GRID], features: &mut [u8; LENGTH]) {
    let (points, _) = pooled.as_flattened().as_chunks::<DIRECTIONS>();
    let mut values = [[0.0; DIRECTIONS]; GRID * GRID];
    for (values, point) in values.iter_mut().zip(points) {
        for direction in 0..DIRECTIONS {
            let gain = if direction < 4 { 1.0 } else { DIAGONAL_GAIN };
            values[direction] = f32::from(point[direction]) * gain;
        }
    }
    let floor = total(&values) * (CONTRAST_FLOOR / (GRID * GRID) as f32);
    if floor == 0.0 {
        features.fill(0);
        return;
    }
    for point in &mut values {
        let gain = 1.0 / (sum(point) + floor);
        for value in point {
            *value *= gain;
        }
    }
    for value in values.as_flattened_mut() {
        *value = value.sqrt();
    }
    let gain = MEAN_FEATURE * LENGTH as f32 / total(&values);
    for (feature, value) in features.iter_mut().zip(values.as_flattened()) {
        *feature = round::nearest(value * gain).min(255) as u8;
    }
}

/// Sums each direction apart, an order that vectorises.
#[inline(always)]
fn total(points: &[[f32; DIRECTIONS]; GRID * GRID]) -> f32 {
    let mut sums = [0.0; DIRECTIONS];
    for point in points {
        for direction in 0..DIRECTIONS {
            sums[direction] += point[direction];
        }
    }
    sum(&sums)
}

#[inline(always)]
fn sum(&[a, b, c, d, e, f, g, h]: &[f32; DIRECTIONS]) -> f32 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[cfg(test)]
mod tests;
