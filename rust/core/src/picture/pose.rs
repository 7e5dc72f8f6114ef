//! Brings a digit that leans or sprawls unusually far back into MNIST's range.

use super::plane::Rect;
use super::strokes::Strokes;

/// Lean up to this, in pixels across for each pixel down, is common in MNIST and is kept.
const MAX_LEAN: f32 = 0.3;
/// Narrowing further than this would thin the upright strokes too much.
const MIN_SQUEEZE: f32 = 0.6;

/// A shear, and then a squeeze that leaves the digit no wider than tall.
pub struct Pose {
    /// The lean to undo, in pixels rightwards for each pixel down.
    pub shear: f32,
    /// How far the middle of the upright digit lies to the right of the middle of its bounds.
    pub offset: f32,
    /// The factor that narrows it.
    pub squeeze: f32,
    /// Its longer side after both.
    pub size: f32,
}

impl Pose {
    pub fn of(strokes: &Strokes) -> Self {
        let Rect { left, top, right, bottom } = strokes.bounds;
        let middle = [left + right, top + bottom].map(|twice| (twice - 1) as f32 / 2.0);
        let points =
            || strokes.points.iter().map(|&(x, y)| (x as f32 - middle[0], y as f32 - middle[1]));
        let mean =
            |of: fn((f32, f32)) -> f32| points().map(of).sum::<f32>() / strokes.points.len() as f32;
        let (x, y) = (mean(|p| p.0), mean(|p| p.1));
        let lean = (mean(|p| p.0 * p.1) - x * y) / (mean(|p| p.1 * p.1) - y * y).max(1.0);
        let shear = (lean - lean.clamp(-MAX_LEAN, MAX_LEAN)).clamp(-1.0, 1.0);
        let upright = || points().map(|(x, y)| x - shear * y);
        let (first, last) =
            (upright().fold(f32::MAX, f32::min), upright().fold(f32::MIN, f32::max));
        let (width, height) = (last - first + 1.0, strokes.bounds.height() as f32);
        let squeeze = (height / width).clamp(MIN_SQUEEZE, 1.0);
        Self { shear, offset: (first + last) / 2.0, squeeze, size: height.max(width * squeeze) }
    }
}
