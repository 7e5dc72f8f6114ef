use super::*;
use crate::testing::awkward_digits;
use std::array::from_fn;

fn features(image: &[u8; PIXELS]) -> [u8; LENGTH] {
    let mut features = [u8::MAX; LENGTH];
    describe(image, &mut features);
    features
}

fn upright_pixel(image: &[u8; PIXELS], pose: &Pose, y: usize, x: usize) -> i32 {
    let y = y as i32 - 2;
    let pixel = |x: i32| match (y, x) {
        (0..28, 0..28) => i32::from(image[(y * 28 + x) as usize]),
        _ => 0,
    };
    let centre = pose.centre[0] + pose.slant * (y as f32 - pose.centre[1]);
    let start = ((centre - MIDDLE + 32.0) * 256.0).round_ties_even() as i32;
    let (x, part) = (x as i32 + (start >> 8) - 32, start & 255);
    (pixel(x) * (256 - part) + pixel(x + 1) * part + 128) / 256
}

fn directions(image: &[u8; PIXELS], pose: &Pose, y: usize, x: usize) -> [i32; DIRECTIONS] {
    let at = |y, x| upright_pixel(image, pose, y, x);
    let (mut dx, mut dy) = (0, 0);
    for (i, weight) in [1, i32::from(KERNEL_MIDDLE), 1].into_iter().enumerate() {
        dx += weight * (at(y + i - 1, x + 1) - at(y + i - 1, x - 1));
        dy += weight * (at(y + 1, x + i - 1) - at(y - 1, x + i - 1));
    }
    let scales = pose.gradient_scales().map(i32::from);
    let dx = (dx * i32::from(GRADIENT_GAIN) * scales[0]) >> 16;
    let dy = (dy * i32::from(GRADIENT_GAIN) * scales[1]) >> 16;
    let (left, up) = (usize::from(dx < 0), usize::from(dy < 0));
    let axis = if dx.abs() > dy.abs() { left } else { 2 + up };
    let mut parts = [0; DIRECTIONS];
    parts[axis] = (dx.abs() - dy.abs()).abs();
    parts[4 + 2 * left + up] = dx.abs().min(dy.abs());
    parts
}

fn weigh(window: Window, line: impl Fn(usize) -> [i32; DIRECTIONS]) -> [i32; DIRECTIONS] {
    let mut sums = [0; DIRECTIONS];
    for (i, weight) in (window.first..).zip(window.weights) {
        for (sum, value) in sums.iter_mut().zip(line(i)) {
            *sum += (value * i32::from(weight)) >> 16;
        }
    }
    sums
}

/// One grid point at a time, in wide arithmetic, with no buffers and no final rounding.
fn naive_features(image: &[u8; PIXELS]) -> Vec<f64> {
    let pose = Pose::of(image);
    let mut values = Vec::new();
    for across in pose.windows_across() {
        for down in pose.windows_down() {
            let point = weigh(across, |x| weigh(down, |y| directions(image, &pose, y, x)));
            let (axes, diagonals) = point.split_at(4);
            values.extend(axes.iter().map(|&v| f64::from(v)));
            values.extend(diagonals.iter().map(|&v| f64::from(v as f32 * DIAGONAL_GAIN)));
        }
    }
    let mean = values.iter().sum::<f64>() / (GRID * GRID) as f64;
    if mean == 0.0 {
        return values;
    }
    for point in values.chunks_mut(DIRECTIONS) {
        let strength = point.iter().sum::<f64>() + f64::from(CONTRAST_FLOOR) * mean;
        point.iter_mut().for_each(|v| *v = (*v / strength).sqrt());
    }
    let gain = f64::from(MEAN_FEATURE) * LENGTH as f64 / values.iter().sum::<f64>();
    values.iter().map(|v| (v * gain).min(255.0)).collect()
}

#[test]
fn matches_the_naive_features() {
    for (i, image) in awkward_digits().iter().enumerate() {
        for (byte, exact) in features(image).into_iter().zip(naive_features(image)) {
            let error = (f64::from(byte) - exact).abs();
            assert!(error < 0.501, "image {i}: {byte} for {exact}");
        }
    }
}

#[test]
fn a_blank_image_gives_zeros() {
    assert_eq!(features(&[0; PIXELS]), [0; LENGTH]);
}

#[test]
fn finds_the_pose_of_a_slanted_line() {
    let pose = Pose::of(&from_fn(|i| u8::from(i % SIDE + i / SIDE == 20)));
    assert_eq!(pose.centre, [10.0, 10.0]);
    assert!((pose.slant + 1.0).abs() < 0.01);
    assert!((pose.size[1] - 1.0).abs() < 0.05);
    assert!(pose.size[0] < 0.5);
}

#[test]
fn moving_the_ink_changes_only_rounding() {
    let seven = |top: usize, left: usize| {
        let mut image = [0; PIXELS];
        for i in 0..14 {
            image[top * SIDE + left + i] = 255;
            image[(top + i) * SIDE + left + 13 - i / 2] = 255;
        }
        features(&image)
    };
    for (a, b) in seven(6, 4).into_iter().zip(seven(9, 11)) {
        assert!(a.abs_diff(b) <= 1, "{a} and {b}");
    }
}

#[test]
fn every_platform_gives_the_same_bytes() {
    let bytes = awkward_digits().into_iter().flat_map(|image| features(&image));
    let hash = bytes.fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!(hash, 2_501_645_854);
}
