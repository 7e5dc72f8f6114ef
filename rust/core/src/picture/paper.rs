//! Takes the paper away: its grain, its lighting and its ruled lines. Ink is dark on the way in,
//! and bright on zero on the way out.

use super::plane::{Plane, quantile};

/// Below this size a stroke may be one pixel wide, and smoothing would close its loops.
const MIN_SMOOTHED_SIZE: usize = 48;
/// Paper whose neighbouring pixels differ by more than this is smoothed again.
const MAX_GRAIN: u8 = 2;
/// Ink in shadow is strengthened by at most this, as the grain grows with it.
const MAX_SHADOW_GAIN: f32 = 2.0;
/// A ruled line may drift by one pixel in this many: 11 degrees.
const LINE_RUN: usize = 5;
/// Ink up to this multiple of a line's faintest point is still the line.
const LINE_VARIATION: f32 = 2.0;
/// Strokes are joined again across erased lines up to twice this many pixels wide.
const BRIDGE_RADIUS: usize = 3;

/// Smooths grain and dithering, as far as the picture's size allows.
pub fn smoothed(mut grey: Plane) -> Plane {
    for _ in 0..grey.frame().size() / MIN_SMOOTHED_SIZE {
        grey = grey.blurred();
        let steps = grey.pixels.windows(2).step_by(7).map(|pair| pair[0].abs_diff(pair[1]));
        if quantile(steps, 0.5) < MAX_GRAIN {
            break;
        }
    }
    grey
}

/// Ink narrower than twice `radius`, in a picture with room round its digit: whatever runs along
/// the rim or from edge to edge is a table, a border or a ruled line.
pub fn ink_within_margins(grey: &Plane, radius: usize) -> Plane {
    let ink = darkness(grey, grey.padded(2 * radius, None).extreme(radius, u8::max), radius);
    let lines = upright_lines(&ink).zip(&upright_lines(&ink.transposed()).transposed(), u8::max);
    let rest = ink.zip(&lines.dilated(1), |ink, line| {
        if f32::from(ink) > LINE_VARIATION * f32::from(line) { ink } else { 0 }
    });
    let bridged = rest.dilated(BRIDGE_RADIUS).padded(BRIDGE_RADIUS, None);
    bridged.extreme(BRIDGE_RADIUS, u8::min).zip(&ink, u8::min)
}

/// Ink narrower than twice `radius`, in a picture cropped so that strokes may lie on the rim.
pub fn ink_up_to_rim(grey: &Plane, radius: usize) -> Plane {
    darkness(grey, grey.dilated(radius).padded(radius, None), radius)
}

/// Completes a grey closing, which leaves the bare paper with its shadows, and subtracts from it.
fn darkness(grey: &Plane, brightest: Plane, radius: usize) -> Plane {
    let paper = brightest.extreme(radius, u8::min);
    // A shadow dims the ink's contrast as much as it dims the paper.
    let usual = f32::from(quantile(paper.pixels.iter().copied().step_by(7), 0.5)).max(1.0);
    let ink = paper.zip(grey, |paper, pixel| {
        let gain = (usual / f32::from(paper)).min(MAX_SHADOW_GAIN);
        (f32::from(paper.saturating_sub(pixel)) * gain) as u8
    });
    // A closing rides on the peaks of the grain, so bare paper comes out above zero.
    let bare = quantile(ink.pixels.iter().copied().step_by(7), 0.25);
    ink.map(|pixel| pixel.saturating_sub(bare))
}

/// For each pixel, the faintest point of the strongest steep path through it from rim to rim.
fn upright_lines(ink: &Plane) -> Plane {
    let sweep = |rows: &mut dyn Iterator<Item = (usize, &mut [u8])>, drift_at: usize| {
        let mut reach = vec![u8::MAX; ink.width + 2];
        for (y, row) in rows {
            if y % LINE_RUN == drift_at {
                for (pixel, near) in row.iter_mut().zip(reach.windows(3)) {
                    *pixel = (*pixel).min(near[0].max(near[1]).max(near[2]));
                }
            } else {
                for (pixel, &before) in row.iter_mut().zip(&reach[1..]) {
                    *pixel = (*pixel).min(before);
                }
            }
            reach[1..=ink.width].copy_from_slice(row);
        }
    };
    let mut lines = ink.clone();
    sweep(&mut lines.pixels.chunks_mut(ink.width).enumerate(), 1);
    sweep(&mut lines.pixels.chunks_mut(ink.width).enumerate().rev(), 0);
    lines
}
