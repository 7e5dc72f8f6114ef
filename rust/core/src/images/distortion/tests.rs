use super::*;
use crate::testing::awkward_digits;
use std::array::from_fn;

fn naive_gradient(image: &[u8; PIXELS], y: isize, x: isize) -> [i32; 2] {
    let inside = |y, x| (0..28).contains(&y) && (0..28).contains(&x);
    let at = |y, x| {
        if inside(y, x) { i32::from(image[(y * 28 + x) as usize]) } else { 0 }
    };
    if !inside(y, x) {
        return [0, 0];
    }
    let (mut dx, mut dy) = (0, 0);
    for (i, weight) in [(-1, 1), (0, 2), (1, 1)] {
        dx += weight * (at(y + i, x + 1) - at(y + i, x - 1));
        dy += weight * (at(y + 1, x + i) - at(y - 1, x + i));
    }
    let (unit, limit) = (1 << GRADIENT_SHIFT, i32::from(GRADIENT_LIMIT));
    [dx, dy].map(|d: i32| (d + unit / 2).div_euclid(unit).clamp(-limit, limit))
}

/// One patch and one shift at a time, straight from the pixels.
fn naive_distance(query: &[u8; PIXELS], candidate: &[u8; PIXELS]) -> u32 {
    let patch = |top: isize, left: isize, down: isize, across: isize| {
        let mut cells = [[0; 2]; 2];
        for (y, x) in (0..16).map(|i| (i / 4, i % 4)) {
            let ours = naive_gradient(query, top + y, left + x);
            let theirs = naive_gradient(candidate, top + y + down, left + x + across);
            cells[y as usize / 2][x as usize / 2] +=
                ours[0].abs_diff(theirs[0]) + ours[1].abs_diff(theirs[1]);
        }
        let [upper, lower] = cells.map(|[a, b]: [u32; 2]| (a + b).div_ceil(2));
        (upper + lower).div_ceil(2)
    };
    let mut sum = 0;
    for (top, left) in (0..13 * 13).map(|i| (i / 13 * 2, i % 13 * 2)) {
        let costs = (-REACH..=REACH)
            .flat_map(|down| (-REACH..=REACH).map(move |across| (down, across)))
            .filter(|(down, across)| down * down + across * across <= REACH_SQUARED)
            .map(|(down, across)| patch(top, left, down, across));
        sum += costs.min().unwrap().pow(2);
    }
    sum
}

#[test]
fn matches_the_naive_distance() {
    let images = awkward_digits();
    for (i, query) in images.iter().enumerate() {
        let mut template = Template::new(query);
        for j in [i + 1, i + 9].map(|j| j % images.len()) {
            let expected = naive_distance(query, &images[j]);
            assert_eq!(template.distance(&images[j], 0), expected, "{i} to {j}");
        }
    }
}

#[test]
fn an_image_is_at_zero_from_itself() {
    for image in awkward_digits() {
        assert_eq!(Template::new(&image).distance(&image, 0), 0);
    }
}

#[test]
fn a_move_is_free_only_within_reach() {
    let dot = |x: usize| from_fn(|i| 255 * u8::from(i == 14 * SIDE + x));
    let mut template = Template::new(&dot(10));
    assert_eq!(template.distance(&dot(10 + REACH as usize), 0), 0);
    assert_ne!(template.distance(&dot(11 + REACH as usize), 0), 0);
}

#[test]
fn adds_the_feature_distance_without_overflow() {
    let (full, blank) = ([255; PIXELS], [0; PIXELS]);
    let mut template = Template::new(&full);
    assert_eq!(template.distance(&full, 7), 7);
    assert_eq!(template.distance(&blank, u32::MAX), u32::MAX);
}
