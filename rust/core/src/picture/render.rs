//! Draws strokes as MNIST did: fitted to a 20x20 box, and centred by mass in 28x28.

use super::plane::{Plane, Rect};
use super::pose::Pose;
use super::strokes::Strokes;
use crate::images::shape::SIDE;

/// The side of the box that MNIST's digits were fitted to.
const BOX: usize = 20;
/// Strokes are reshaped at this multiple of the final size, which also anti-aliases them.
const OVERSAMPLING: usize = 4;
/// Strokes are brought into this range of widths, in final pixels. Wider ones close small loops.
const PEN_WIDTHS: (f32, f32) = (1.6, 3.0);
/// Steepens the strokes' edges, to make up for the blur of resampling.
const SHARPENING: f32 = 1.3;

/// The picture itself, bright on black, if it is already fitted and centred on a flat ground.
pub fn already_normal(picture: &Plane) -> Option<[u8; SIDE * SIDE]> {
    let ground = picture.at(0, 0);
    if (picture.width, picture.height) != (SIDE, SIDE) || ![0, u8::MAX].contains(&ground) {
        return None;
    }
    let image = picture.map(|pixel| pixel ^ ground);
    let inked = (0..SIDE * SIDE).filter(|&at| image.pixels[at] > 0);
    let bounds = inked.map(|at| Rect::new(at % SIDE, at / SIDE, 1, 1)).reduce(Rect::union)?;
    let normal = bounds.size() == BOX
        && centre(&image).iter().all(|at| (at - (SIDE / 2) as f32).abs() < 0.6)
        && image.pixels.iter().any(|&pixel| pixel > 250);
    image.pixels.try_into().ok().filter(|_| normal)
}

/// The MNIST-like image of `strokes`, whose strengths are in `ink`.
pub fn render(ink: &Plane, strokes: &Strokes) -> [u8; SIDE * SIDE] {
    let pose = Pose::of(strokes);
    let size = pose.size;
    let pen = strokes.pen_width() / size;
    let wanted = (pen * BOX as f32).clamp(PEN_WIDTHS.0, PEN_WIDTHS.1) / BOX as f32;
    // Thickening enlarges the digit too, so leave room for it.
    let growth = (wanted - pen) / (1.0 - wanted);
    let scale = (BOX * OVERSAMPLING) as f32 / (size * (1.0 + growth));
    let canvas = enlarged(&coverage(ink, strokes), &pose, scale);
    let steps = (growth.abs() * size * scale / 2.0).round() as usize;
    let canvas = (0..steps).fold(canvas, |canvas, step| {
        if growth > 0.0 { spread(&canvas, step, u8::max) } else { spread(&canvas, step, u8::min) }
    });
    centred(&canvas)
}

/// How much of each pixel the pen covered, with one pixel of margin round the strokes.
fn coverage(ink: &Plane, strokes: &Strokes) -> Plane {
    let Rect { left, top, .. } = strokes.bounds;
    let (width, height) = (strokes.bounds.width() + 2, strokes.bounds.height() + 2);
    let mut mask = Plane::from_fn(width, height, |_, _| 0);
    for &(x, y) in &strokes.points {
        mask.pixels[(y - top + 1) * width + x - left + 1] = u8::MAX;
    }
    let ink = ink.padded(1, Some(0)).shrunk(Rect::new(left, top, width, height), 1);
    let ink = ink.zip(&mask.dilated(1), u8::min);
    // Dividing by the nearest crest evens out the pen's pressure.
    let crests = ink.dilated(2 + strokes.bounds.size() / 40);
    ink.zip(&crests, |pixel, crest| (255.0 * f32::from(pixel) / f32::from(crest.max(1))) as u8)
}

/// `plane` scaled bilinearly into the middle of an oversampled image, with its edges sharpened.
fn enlarged(plane: &Plane, pose: &Pose, scale: f32) -> Plane {
    let side = SIDE * OVERSAMPLING;
    let plane = plane.padded(1, Some(0));
    let from_middle = |at: usize| (at as f32 + 0.5 - side as f32 / 2.0) / scale;
    let tap = |from_middle: f32, length: usize| {
        let at = (from_middle + (length - 1) as f32 / 2.0).clamp(0.0, length as f32 - 1.001);
        (at as usize, at - at as usize as f32)
    };
    Plane::from_fn(side, side, |x, y| {
        let across = from_middle(x) / pose.squeeze + pose.offset + pose.shear * from_middle(y);
        let ((x, right), (y, below)) =
            (tap(across, plane.width), tap(from_middle(y), plane.height));
        let along =
            |y| f32::from(plane.at(x, y)) * (1.0 - right) + f32::from(plane.at(x + 1, y)) * right;
        let value = along(y) * (1.0 - below) + along(y + 1) * below;
        (128.0 + SHARPENING * (value - 128.0)) as u8
    })
}

/// Grows or shrinks by one pixel. Crosses and squares alternate, which makes a roundish pen.
fn spread(plane: &Plane, step: usize, pick: impl Fn(u8, u8) -> u8) -> Plane {
    let wide = plane.padded(1, Some(0));
    if step % 2 == 1 {
        return wide.extreme(1, pick);
    }
    Plane::from_fn(plane.width, plane.height, |x, y| {
        let cross = [(1, 0), (0, 1), (2, 1), (1, 2)].map(|(dx, dy)| wide.at(x + dx, y + dy));
        cross.into_iter().fold(plane.at(x, y), &pick)
    })
}

/// The final image, with its centre of mass on pixel (14, 14) as in MNIST.
fn centred(canvas: &Plane) -> [u8; SIDE * SIDE] {
    // Whole final pixels only, so that the digit still fills exactly 20 of them.
    let [left, top] = centre(canvas).map(|at| (at + 0.5) as usize / OVERSAMPLING);
    let small = canvas.shrunk(canvas.frame(), OVERSAMPLING).padded(SIDE / 2, Some(0));
    std::array::from_fn(|at| small.at(left + at % SIDE, top + at / SIDE))
}

/// The centre of mass, as column and row.
fn centre(plane: &Plane) -> [f32; 2] {
    let (mut mass, mut across, mut down) = (0, 0, 0);
    for y in 0..plane.height {
        for (x, pixel) in plane.row(y).iter().map(|&pixel| usize::from(pixel)).enumerate() {
            (mass, across, down) = (mass + pixel, across + x * pixel, down + y * pixel);
        }
    }
    [across, down].map(|moment| moment as f32 / mass.max(1) as f32)
}
