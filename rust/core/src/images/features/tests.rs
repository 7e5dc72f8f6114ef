//! The features against their definitions, on each back end.

use proptest::prelude::*;

use super::Features;
use crate::images::{Images, Shape};
use crate::testing::{Kind, any_kind, jobs, pixels, seeded};

fn naive(features: Features, image: &[u8], width: usize, threshold: u8) -> Vec<u8> {
    match features {
        Features::Pixels => image.to_vec(),
        Features::Downsample(step) => image.iter().copied().step_by(step).collect(),
        Features::Sum => image.iter().map(|&x| u32::from(x)).sum::<u32>().to_ne_bytes().into(),
        Features::Bits => {
            let byte = |eight: &[u8]| {
                (0..).zip(eight).map(|(bit, &x)| u8::from(x >= threshold) << bit).sum()
            };
            image.chunks(8).map(byte).collect()
        }
        Features::BlockMeans(side) => {
            let mut sums = vec![0; image.len() / side / side];
            for (place, &pixel) in image.iter().enumerate() {
                sums[place / width / side * (width / side) + place % width / side] +=
                    usize::from(pixel);
            }
            sums.iter().map(|sum| (sum / side / side) as u8).collect()
        }
        Features::Gradient => unreachable!("it has its own oracle"),
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn features_match_their_definitions(
        kind in any_kind(),
        side in prop::sample::select(vec![2usize, 4, 7]),
        (down, across) in prop_oneof![(1..9usize, 1..20usize), Just((0, 0))],
        (threshold, seed) in (1..=255u8, any::<u64>()),
    ) {
        let (height, width) = if down == 0 { (28, 28) } else { (down * side, across * side) };
        let shape = Shape::Grey { height, width };
        let bytes = pixels(kind, (3, height * width), seed);
        let images = Images::from_bytes(shape, &bytes).unwrap();
        let all = [Features::Pixels, Features::Sum, Features::Bits, Features::BlockMeans(side)];
        for features in all.into_iter().chain([2, 4, 8].map(Features::Downsample)) {
            for job in jobs(1) {
                let rows = features.extract(&job, &images, shape, threshold).unwrap();
                for (number, image) in bytes.chunks(height * width).enumerate() {
                    prop_assert_eq!(rows.bytes(number), naive(features, image, width, threshold));
                }
            }
        }
    }
}

#[test]
fn a_binary_digit_is_13_words() {
    let images = Images::from_bytes(Shape::DIGIT, vec![255; 784]).unwrap();
    let rows = super::pack_bits(&jobs(1).next().unwrap(), &images, 50).unwrap();
    let words = [&[u64::MAX; 12][..], &[0xFFFF]].concat();
    assert_eq!(rows, crate::search::Rows::from_padded(words, 98));
}

#[test]
fn gradients_are_the_same_on_every_back_end() {
    let images = Images::from_bytes(Shape::DIGIT, pixels(Kind::Structured, (9, 784), 1)).unwrap();
    let extract = |job| Features::Gradient.extract(&job, &images, Shape::DIGIT, 50).unwrap();
    let all: Vec<_> = jobs(1).map(extract).collect();
    assert!(all.iter().all(|rows| *rows == all[0] && rows.bytes(0).iter().any(|&x| x > 0)));
}
