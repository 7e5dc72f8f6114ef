//! Checks on drawn rectangles; the Python tests cover real digits.

use super::normalise;
use super::plane::Plane;

/// A dark 7 with its top left at (`left`, `top`), 60 pixels tall.
fn seven(left: usize, top: usize) -> Plane {
    Plane::from_fn(200, 150, |x, y| {
        let (x, y) = (x.wrapping_sub(left), y.wrapping_sub(top));
        let inked = x < 40 && y < 60 && (y < 5 || (x + y / 2).abs_diff(37) < 3);
        if inked { 30 } else { 220 }
    })
}

fn read(picture: &Plane) -> Option<[u8; 784]> {
    normalise(&picture.pixels, picture.width)
}

#[test]
fn a_digit_is_twenty_pixels_tall() {
    let image = read(&seven(80, 40)).unwrap();
    let rows = image.chunks(28).filter(|row| row.iter().any(|&pixel| pixel > 64));
    assert_eq!(rows.count(), 20);
}

#[test]
fn position_polarity_specks_and_borders_do_not_matter() {
    let plain = seven(80, 40);
    let mut specked = plain.clone();
    specked.pixels[130 * 200 + 20..][..3].fill(0);
    for picture in [seven(20, 70), plain.map(|pixel| !pixel), specked, plain.padded(4, Some(0))] {
        let pairs = read(&picture).unwrap().into_iter().zip(read(&plain).unwrap());
        let difference = pairs.map(|(a, b)| a.abs_diff(b)).max();
        assert!(difference < Some(32), "{difference:?}");
    }
}

#[test]
fn a_normal_image_is_left_alone() {
    let bar = |x, y| {
        if (13..16).contains(&x) && (4..24).contains(&y) { 255 } else { 0 }
    };
    let image = Plane::from_fn(28, 28, bar);
    assert_eq!(read(&image).unwrap()[..], image.pixels);
}

#[test]
fn bare_paper_is_blank() {
    assert_eq!(read(&Plane::from_fn(300, 200, |_, _| 255)), None);
    assert_eq!(read(&Plane::from_fn(300, 200, |x, y| (80 + x / 3 + y / 4) as u8)), None);
}

#[test]
fn no_size_panics() {
    let sides = [0, 1, 2, 3, 9, 28, 50, 520];
    for (width, height) in sides.iter().flat_map(|&width| sides.map(|height| (width, height))) {
        let stripes: Vec<u8> = (0..width * height + 1).map(|at| (at * at / 7) as u8).collect();
        normalise(&stripes, width);
    }
    assert_eq!(normalise(&[], 5), None);
}
