//! Seeded data and settings that the tests share.

use std::num::NonZero;

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::runtime::job::Job;
use crate::runtime::simd::Backend;
use crate::search::Rows;

/// `PROPTEST_CASES` overrides the number of cases.
pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 20,
        ..ProptestConfig::default()
    }
}

/// A job on each back end that this CPU has.
pub fn jobs(threads: usize) -> impl Iterator<Item = Job<'static>> {
    Backend::available().into_iter().map(move |backend| Job::new(backend, NonZero::new(threads)))
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Blends of a few patterns with some noise, like pictures.
    Structured,
    Uniform,
    /// Every row the same.
    Constant,
    /// Copies of a few rows.
    Duplicates,
    /// Only 0 and 255, and often whole rows of one of them.
    Extremes,
    /// Nearly constant, so that sketches magnify everything else.
    Faint,
}

pub fn any_kind() -> impl Strategy<Value = Kind> + Clone {
    use Kind::*;
    prop::sample::select(vec![
        Structured, Structured, Uniform, Constant, Duplicates, Extremes, Faint,
    ])
}

/// Rows of the same kind and width are drawn from the same patterns, whatever the seed.
pub fn pixels(kind: Kind, (count, width): (usize, usize), seed: u64) -> Vec<u8> {
    let mut random = Rng::with_seed(width as u64);
    let patterns = [(); 6].map(|()| Vec::from_iter((0..width).map(|_| random.u8(..))));
    random.seed(seed);
    let mut pixels = Vec::new();
    for _ in 0..count {
        let [a, b] = [(); 2].map(|()| &patterns[random.usize(..patterns.len())]);
        let (share, mode) = (random.u32(..=16), random.u8(..4));
        pixels.extend(a.iter().zip(b).zip(&patterns[0]).map(|((&a, &b), &first)| match kind {
            Kind::Structured => {
                let blend = (u32::from(a) * share + u32::from(b) * (16 - share)) / 16;
                (blend as u8).saturating_add(if random.u8(..16) == 0 { random.u8(..8) } else { 0 })
            }
            Kind::Uniform => random.u8(..),
            Kind::Constant => first,
            Kind::Duplicates => a,
            Kind::Extremes => 255 * [0, 1, a % 2, random.u8(..2)][usize::from(mode)],
            Kind::Faint => 200 + (a % 2) * (mode % 2),
        }));
    }
    pixels
}

pub fn rows(job: &Job, kind: Kind, size: (usize, usize), seed: u64) -> Rows {
    let (pixels, width) = (pixels(kind, size, seed), size.1);
    let fill =
        |number: usize, row: &mut [u8]| row.copy_from_slice(&pixels[number * width..][..width]);
    Rows::build(job, size, width, fill).unwrap()
}

/// Up to the widths whose sketches have every stage.
pub fn any_width() -> impl Strategy<Value = usize> {
    prop_oneof![3 => 1..40usize, 3 => 40..280usize, 2 => Just(98), 1 => 320..800usize]
}

pub fn squared_distance(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

/// Blank, full, dots in the corners, lines, stripes, and seeded noise from dense to sparse.
pub fn awkward_digits() -> Vec<[u8; 784]> {
    let shapes: [fn(usize, usize) -> bool; 10] = [
        |_, _| false,
        |_, _| true,
        |y, x| y + x == 0,
        |y, x| y + x == 54,
        |y, _| y == 27,
        |_, x| x == 0,
        |y, x| y == x,
        |y, x| y == 13 + x / 14,
        |y, x| (y + x) % 4 < 2,
        |y, x| (y + x) % 4 >= 2,
    ];
    let mut images = Vec::new();
    for shape in shapes {
        images.push(std::array::from_fn(|i| 255 * u8::from(shape(i / 28, i % 28))));
    }
    let mut state = 1_u32;
    let mut random = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as u8
    };
    for density in [255, 128, 64, 32, 16, 8, 4, 2, 1, 0] {
        images.push(std::array::from_fn(|_| random() * u8::from(random() <= density)));
    }
    images
}
