//! A grey image, and the few filters that the other steps are made of.

use super::rect::Rect;
use crate::runtime::round;

/// The rows that are transposed together.
const BAND: usize = 32;

/// Rows of pixels; never empty.
#[derive(Clone)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Plane {
    #[cfg(test)]
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> u8) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels }
    }

    pub fn at(&self, x: usize, y: usize) -> u8 {
        self.pixels[y * self.width + x]
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn frame(&self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    pub fn map(&self, change: impl Fn(u8) -> u8) -> Self {
        Self { pixels: self.pixels.iter().map(|&p| change(p)).collect(), ..*self }
    }

    pub fn zip(&self, other: &Self, join: impl Fn(u8, u8) -> u8) -> Self {
        let pairs = self.pixels.iter().zip(&other.pixels);
        Self { pixels: pairs.map(|(&a, &b)| join(a, b)).collect(), ..*self }
    }

    pub fn transposed(&self) -> Self {
        let mut pixels = vec![0; self.pixels.len()];
        // A band of rows at a time, so that they stay in the cache.
        for (band, rows) in self.pixels.chunks(BAND * self.width).enumerate() {
            for (x, out) in pixels.chunks_exact_mut(self.height).enumerate() {
                for (pixel, row) in out[band * BAND..].iter_mut().zip(rows.chunks_exact(self.width))
                {
                    *pixel = row[x];
                }
            }
        }
        Self { width: self.height, height: self.width, pixels }
    }

    /// The means of `step` x `step` blocks.
    pub fn shrunk(&self, step: usize) -> Self {
        if step == 1 {
            return self.clone();
        }
        let mut pixels = Vec::new();
        for rows in self.pixels.chunks(step * self.width) {
            let mut columns = vec![0u32; self.width];
            for row in rows.chunks(self.width) {
                columns.iter_mut().zip(row).for_each(|(sum, &pixel)| *sum += u32::from(pixel));
            }
            let height = rows.len() / self.width;
            pixels.extend(columns.chunks(step).map(|block| {
                (block.iter().sum::<u32>() as f32 / (block.len() * height) as f32 + 0.5) as u8
            }));
        }
        Self { width: self.width.div_ceil(step), height: self.height.div_ceil(step), pixels }
    }

    /// Twice as wide and as tall, by Catmull-Rom splines, which keep small loops open.
    pub fn doubled(&self) -> Self {
        self.transposed().with_rows_doubled().transposed().with_rows_doubled()
    }

    fn with_rows_doubled(&self) -> Self {
        let mut pixels = Vec::with_capacity(2 * self.pixels.len());
        for y in 0..self.height as isize {
            for side in [-1, 1] {
                let row = |step: isize| {
                    self.row((y + side * step).clamp(0, self.height as isize - 1) as usize)
                };
                let taps = row(-1).iter().zip(row(0)).zip(row(1)).zip(row(2));
                pixels.extend(taps.map(|(((&a, &b), &c), &d)| {
                    let [a, b, c, d] = [a, b, c, d].map(i32::from);
                    ((111 * b + 29 * c - 9 * a - 3 * d + 64) >> 7).clamp(0, 255) as u8
                }));
            }
        }
        Self { width: self.width, height: 2 * self.height, pixels }
    }

    /// The mean of the square of that radius round each pixel.
    pub fn averaged(&self, radius: usize) -> Self {
        let (wide, side) = (self.padded(radius, None), 2 * radius + 1);
        let share = 1.0 / (side * side) as f32;
        let (mut columns, mut before) = (vec![0i32; wide.width], vec![0i32; wide.width + 1]);
        let mut pixels = Vec::with_capacity(self.pixels.len());
        for y in 0..wide.height {
            columns.iter_mut().zip(wide.row(y)).for_each(|(sum, &pixel)| *sum += i32::from(pixel));
            let Some(first) = y.checked_sub(side - 1) else { continue };
            // The sums of all the columns before each may wrap; their differences do not.
            let mut total = 0i32;
            for (sum, &column) in before[1..].iter_mut().zip(&columns) {
                total = total.wrapping_add(column);
                *sum = total;
            }
            let squares = before[side..].iter().zip(&before).map(|(a, b)| a.wrapping_sub(*b));
            pixels.extend(squares.map(|sum| round::nearest(sum as f32 * share) as u8));
            columns
                .iter_mut()
                .zip(wide.row(first))
                .for_each(|(sum, &pixel)| *sum -= i32::from(pixel));
        }
        Self { pixels, ..*self }
    }

    /// Enough of the pixels to take a quantile of.
    pub fn sample(&self) -> impl Iterator<Item = u8> {
        // A step that divides the width would see only some of the columns.
        let mut steps = [7, 11, 13].into_iter().filter(|_| self.pixels.len() > 1 << 14);
        let step = steps.find(|&step| !self.width.is_multiple_of(step)).unwrap_or(1);
        self.pixels.iter().copied().step_by(step)
    }

    /// With a margin all round: of `fill`, or else of the nearest pixel.
    pub fn padded(&self, margin: usize, fill: Option<u8>) -> Self {
        let (width, height) = (self.width + 2 * margin, self.height + 2 * margin);
        let mut pixels = vec![fill.unwrap_or(0); width * height];
        for (y, out) in pixels.chunks_mut(width).enumerate() {
            if fill.is_none() || (margin..margin + self.height).contains(&y) {
                let row = self.row(y.saturating_sub(margin).min(self.height - 1));
                out[..margin].fill(fill.unwrap_or(row[0]));
                out[margin..][..self.width].copy_from_slice(row);
                out[margin + self.width..].fill(fill.unwrap_or(row[self.width - 1]));
            }
        }
        Self { width, height, pixels }
    }

    /// Smoothed by a 3x3 binomial kernel.
    pub fn blurred(&self) -> Self {
        let wide = self.padded(1, None);
        let mut pixels = Vec::with_capacity(self.pixels.len());
        for y in 0..self.height {
            let rows = wide.row(y).iter().zip(wide.row(y + 1)).zip(wide.row(y + 2));
            let sums: Vec<u16> =
                rows.map(|((&a, &b), &c)| u16::from(a) + 2 * u16::from(b) + u16::from(c)).collect();
            pixels.extend(sums.windows(3).map(|s| ((s[0] + 2 * s[1] + s[2] + 8) / 16) as u8));
        }
        Self { pixels, ..*self }
    }

    /// The `pick` (minimum or maximum) of each square of that radius that fits in the plane.
    pub fn extreme(&self, radius: usize, pick: impl Fn(u8, u8) -> u8) -> Self {
        let mut flat = self.pixels.clone();
        for stride in [self.width, 1] {
            // Each pass doubles the window, so the cost is logarithmic in the radius.
            let mut covered = 1;
            while covered <= 2 * radius {
                let shift = covered.min(2 * radius + 1 - covered);
                let pairs = flat.iter().zip(&flat[shift * stride..]);
                flat = pairs.map(|(&a, &b)| pick(a, b)).collect();
                covered += shift;
            }
        }
        let (width, height) = (self.width - 2 * radius, self.height - 2 * radius);
        let rows: Vec<&[u8]> = flat.chunks(self.width).map(|row| &row[..width]).collect();
        Self { width, height, pixels: rows.concat() }
    }

    /// The maximum within `radius` of each pixel.
    pub fn dilated(&self, radius: usize) -> Self {
        self.padded(radius, Some(0)).extreme(radius, u8::max)
    }

    /// With the dark things that are narrower than twice `radius` filled in, also along the rim.
    pub fn closed(&self, radius: usize) -> Self {
        self.dilated(radius).padded(radius, None).extreme(radius, u8::min)
    }
}

/// The value that `share` of the values do not exceed; 0 if there are none.
pub fn quantile(values: impl Iterator<Item = u8>, share: f32) -> u8 {
    let mut counts = [0usize; 256];
    values.for_each(|value| counts[usize::from(value)] += 1);
    let wanted = (counts.iter().sum::<usize>() as f32 * share).ceil() as usize;
    let mut seen = 0;
    let reached = |&value: &u8| {
        seen += counts[usize::from(value)];
        seen >= wanted
    };
    (0..=u8::MAX).find(reached).unwrap_or(u8::MAX)
}

/// The choice with the highest score; 0 if there is none.
pub fn best_of(choices: impl Iterator<Item = f32>, score: impl Fn(f32) -> f32) -> f32 {
    let scored = choices.map(|choice| (score(choice), choice));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1)
}

/// The middle one of some values, each counted by its weight.
pub fn weighted_median(values: impl Iterator<Item = (f32, f32)>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|&(_, weight)| weight).sum::<f32>() / 2.0;
    let reached = |&(_, weight): &(f32, f32)| {
        left -= weight;
        left <= 0.0
    };
    values.into_iter().find(reached).map(|(value, _)| value)
}
