//! Whether a picture is already like MNIST's: on black, and then also fitted and centred.

use super::plane::Plane;
use super::rect::Rect;
use super::render::{BOX, Image, centre};
use crate::images::shape::{DIGIT_PIXELS, SIDE};

const BLACK: u8 = 32;
/// More than one side, which may be a ruled line. Clothes that fill their frame leave this much.
const LEAST_BLACK_EDGE: f32 = 0.3;
/// Rounding leaves a centred digit up to half a pixel from the middle.
const OFF_CENTRE: f32 = 0.6;

/// Whether an image could be one of a data set like MNIST, as it is.
pub fn is_on_black(image: &Image) -> bool {
    let last = SIDE - 1;
    let edge = (0..SIDE).flat_map(|at| [at, last * SIDE + at, at * SIDE, at * SIDE + last]);
    edge.filter(|&at| image[at] < BLACK).count() as f32 >= LEAST_BLACK_EDGE * (4 * SIDE) as f32
}

/// The picture or its negative, if that needs no normalising, with the bounds of its ink.
pub fn already_normal(picture: &Plane) -> Option<(Image, Rect)> {
    if (picture.width, picture.height) != (SIDE, SIDE) {
        return None;
    }
    let flip = if picture.at(0, 0) < BLACK { 0 } else { u8::MAX };
    let image: Image = std::array::from_fn(|at| picture.pixels[at] ^ flip);
    let inked = (0..DIGIT_PIXELS).filter(|&at| image[at] > 0);
    let bounds = inked.map(|at| Rect::new(at % SIDE, at / SIDE, 1, 1)).reduce(Rect::union)?;
    let is_normal = is_on_black(&image)
        && (BOX - 2..=BOX).contains(&bounds.size())
        && centre(&image, SIDE).iter().all(|at| (at - (SIDE / 2) as f32).abs() < OFF_CENTRE)
        && image.iter().any(|&pixel| pixel > 200);
    is_normal.then_some((image, bounds))
}
