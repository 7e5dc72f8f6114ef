//! Where something lies in a picture.

/// A rectangle of pixels; `right` and `bottom` are exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

    /// The column and row of its middle.
    pub fn middle(self) -> (f32, f32) {
        ((self.left + self.right) as f32 / 2.0, (self.top + self.bottom) as f32 / 2.0)
    }

    pub fn transposed(self) -> Self {
        Self { left: self.top, top: self.left, right: self.bottom, bottom: self.right }
    }

    /// The empty columns between two rectangles; negative for the columns that they share.
    pub fn gap_across(self, other: Self) -> f32 {
        self.left.max(other.left) as f32 - self.right.min(other.right) as f32
    }

    pub fn gap_down(self, other: Self) -> f32 {
        self.transposed().gap_across(other.transposed())
    }

    pub fn gap(self, other: Self) -> f32 {
        self.gap_across(other).max(self.gap_down(other))
    }

    /// The least distance from a side of `frame`, which holds it.
    pub fn room_within(self, frame: Self) -> usize {
        let across = (self.left - frame.left).min(frame.right - self.right);
        across.min(self.top - frame.top).min(frame.bottom - self.bottom)
    }

    /// Without a margin all round, of at most half its shorter side.
    pub fn shrunk(self, margin: usize) -> Self {
        let (width, height) = (self.width() - 2 * margin, self.height() - 2 * margin);
        Self::new(self.left + margin, self.top + margin, width, height)
    }

    /// From the pixels of a copy of `area`, enlarged by `zoom`, to those of the picture.
    pub fn placed(self, zoom: f32, area: Self) -> Self {
        let start = |side: usize| (side as f32 / zoom) as usize;
        let end = |side: usize| (side as f32 / zoom).ceil() as usize;
        Self {
            left: area.left + start(self.left),
            top: area.top + start(self.top),
            right: (area.left + end(self.right)).min(area.right),
            bottom: (area.top + end(self.bottom)).min(area.bottom),
        }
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
