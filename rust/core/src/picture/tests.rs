//! Checks on drawn shapes, and of the choice against trying every path. The Python tests cover
//! real digits.

use proptest::prelude::*;

use super::Sheet;
use super::candidates::{Candidate, Row, Shape};
use super::choice::{Reading, Step, choose, steps};
use super::evidence::{DIGITS, Evidence};
use super::plane::Plane;
use super::render::Image;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::Backend;

/// A dark 7 with its top left at (`left`, `top`), 60 pixels tall.
fn seven(left: usize, top: usize) -> Plane {
    Plane::from_fn(200, 150, |x, y| {
        let (x, y) = (x.wrapping_sub(left), y.wrapping_sub(top));
        let inked = x < 40 && y < 60 && (y < 5 || (x + y / 2).abs_diff(37) < 3);
        if inked { 30 } else { 220 }
    })
}

fn find(pixels: &[u8], width: usize) -> Result<Option<Sheet>> {
    Sheet::find(&Job::new(Backend::from_environment()?, None), pixels, width)
}

fn read(picture: &Plane) -> Option<Image> {
    find(&picture.pixels, picture.width).unwrap().map(|sheet| sheet.whole)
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
        assert!(difference <= Some(32), "{difference:?}");
    }
}

#[test]
fn a_normal_image_is_left_alone() {
    let image = read(&seven(80, 40)).unwrap();
    assert_eq!(read(&Plane { width: 28, height: 28, pixels: image.to_vec() }), Some(image));
}

#[test]
fn bare_paper_is_blank() {
    assert_eq!(read(&Plane::from_fn(300, 200, |_, _| 255)), None);
    assert_eq!(read(&Plane::from_fn(300, 200, |x, y| (80 + x / 3 + y / 4) as u8)), None);
    assert!(find(&[], 5).unwrap().is_none());
}

/// Every path through the steps from part `from` to the end: its cost and its digits.
fn paths(steps: &[Step], from: usize, end: usize) -> Vec<(f64, Vec<usize>)> {
    if from == end {
        return vec![(0.0, Vec::new())];
    }
    let onwards = steps.iter().filter(|step| step.parts.start == from).flat_map(|step| {
        paths(steps, step.parts.end, end).into_iter().map(|(cost, mut digits)| {
            if let Reading::Digit { digit, .. } = step.reading {
                digits.insert(0, digit);
            }
            (cost + f64::from(step.cost), digits)
        })
    });
    onwards.collect()
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn no_picture_panics(
        width in prop::sample::select(vec![0usize, 1, 2, 3, 9, 28, 50, 230, 1100]),
        height in prop::sample::select(vec![0usize, 1, 2, 3, 9, 28, 50, 230]),
        boxes in prop::collection::vec(any::<[u8; 5]>(), 0..30),
    ) {
        let grey = |x: usize, y: usize| {
            let (x, y) = ((x * 256 / width) as u8, (y * 256 / height) as u8);
            let holds = |b: &&[u8; 5]| {
                x.wrapping_sub(b[0]) <= b[2] >> (b[4] % 8) && y.wrapping_sub(b[1]) <= b[3] >> (b[2] % 8)
            };
            boxes.iter().find(holds).map_or(230, |found| found[4])
        };
        if let Ok(Some(sheet)) = find(&Plane::from_fn(width, height, grey).pixels, width) {
            prop_assert!(sheet.whole.iter().any(|&pixel| pixel > 0));
        }
    }

    #[test]
    fn the_choice_is_the_cheapest_path_and_its_chance_is_its_share(
        parts in 2..6usize,
        distances in prop::collection::vec([2.0f32..3.5, 2.0..3.5, 2.0..3.5], 15),
    ) {
        let shape = Shape { right: 0.5, bottom: 0.6, foot: 0.7, ink: 0.5, ..Shape::default() };
        let spans = (0..parts).flat_map(|first| (first + 1..=parts).map(move |end| first..end));
        let candidate = |parts| Candidate { parts, shape, ..Candidate::default() };
        let candidates = Vec::from_iter(spans.map(candidate));
        let row = Row { parts: vec![(shape, 0); parts], candidates, ..Row::default() };
        let evidence = Vec::from_iter(distances.iter().map(|&[three, eight, other]| {
            let mut digits = [f32::INFINITY; DIGITS];
            (digits[3], digits[8]) = (three, eight);
            Evidence { digits, best: three.min(eight), other, nearest: Default::default() }
        }));

        let all = paths(&steps(&row, &evidence), 0, parts);
        let (least, digits) = all.iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let weight = |(cost, _): &(f64, Vec<usize>)| (-cost).exp();
        let alike: f64 = all.iter().filter(|path| path.1 == *digits).map(weight).sum();
        let [choice] = &choose(&row, &evidence)[..] else { panic!("the parts are one stretch") };
        let cost: f32 = choice.steps.iter().map(|step| step.cost).sum();
        prop_assert!((f64::from(cost) - least).abs() < 1e-3);
        let chance = alike / all.iter().map(weight).sum::<f64>();
        prop_assert!((f64::from(choice.chance) - chance).abs() < 1e-3);
    }
}
