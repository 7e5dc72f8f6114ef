//! A grey image, and the few filters that the other steps are made of.

/// A rectangle of pixels; `right` and `bottom` are exclusive.
#[derive(Clone, Copy, PartialEq)]
pub struct Rect {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

impl Rect {
    pub fn new(left: usize, top: usize, width: usize, height: usize) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(self) -> usize {
        self.right - self.left
    }

    pub fn height(self) -> usize {
        self.bottom - self.top
    }

    /// The longer side.
    pub fn size(self) -> usize {
        self.width().max(self.height())
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The widest empty band between two rectangles.
    pub fn gap(self, other: Self) -> usize {
        let both = self.union(other);
        let across = both.width().saturating_sub(self.width() + other.width());
        across.max(both.height().saturating_sub(self.height() + other.height()))
    }

    /// Grown by `margin` all round, but not beyond `frame`.
    pub fn grown(self, margin: usize, frame: Self) -> Self {
        Self {
            left: self.left.saturating_sub(margin),
            top: self.top.saturating_sub(margin),
            right: (self.right + margin).min(frame.right),
            bottom: (self.bottom + margin).min(frame.bottom),
        }
    }
}

/// Rows of pixels; never empty.
#[derive(Clone)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Plane {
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
        Self::from_fn(self.height, self.width, |x, y| self.at(y, x))
    }

    /// The means of `step` x `step` blocks of `area`.
    pub fn shrunk(&self, area: Rect, step: usize) -> Self {
        let mut pixels = Vec::new();
        for top in (area.top..area.bottom).step_by(step) {
            let rows = top..(top + step).min(area.bottom);
            let mut columns = vec![0u32; area.width()];
            for y in rows.clone() {
                for (sum, &pixel) in columns.iter_mut().zip(&self.row(y)[area.left..]) {
                    *sum += u32::from(pixel);
                }
            }
            pixels.extend(columns.chunks(step).map(|block| {
                let sum: f32 = block.iter().map(|&column| column as f32).sum();
                (sum / (block.len() * rows.len()) as f32 + 0.5) as u8
            }));
        }
        Self { width: area.width().div_ceil(step), height: area.height().div_ceil(step), pixels }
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
