//! The distance of a single pair of rows.

use bytemuck::{cast_slice, pod_read_unaligned};

use crate::runtime::simd::Simd;

/// Rows come padded with zeros to whole `u64` words.
pub trait Distance {
    fn between<S: Simd>(simd: S, a: &[u64], b: &[u64]) -> u32;
}

/// The number of differing bits.
pub struct Hamming;

impl Distance for Hamming {
    #[inline(always)]
    fn between<S: Simd>(_simd: S, a: &[u64], b: &[u64]) -> u32 {
        #[inline(always)]
        fn differing(a: &[u64], b: &[u64]) -> u32 {
            a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
        }
        /// A digit's length, for which the loop is unrolled.
        const DIGIT: usize = 13;
        if a.len() == DIGIT { differing(&a[..DIGIT], &b[..DIGIT]) } else { differing(a, b) }
    }
}

/// The squared Euclidean distance of rows of bytes. It is below 2³²: see `MAX_PIXELS`.
pub struct Euclidean;

impl Distance for Euclidean {
    #[inline(always)]
    fn between<S: Simd>(simd: S, a: &[u64], b: &[u64]) -> u32 {
        sum_over(
            simd,
            a,
            b,
            #[inline(always)]
            |a, b| simd.squared_differences(a, b),
        )
    }
}

/// The sum of the absolute differences of rows of bytes.
pub struct Manhattan;

impl Distance for Manhattan {
    #[inline(always)]
    fn between<S: Simd>(simd: S, a: &[u64], b: &[u64]) -> u32 {
        sum_over(
            simd,
            a,
            b,
            #[inline(always)]
            |a, b| simd.absolute_differences(a, b),
        )
    }
}

#[inline(always)]
fn sum_over<S: Simd>(
    simd: S,
    a: &[u64],
    b: &[u64],
    terms: impl Fn(S::Vector, S::Vector) -> S::Vector,
) -> u32 {
    let size = size_of::<S::Vector>() / size_of::<u32>();
    let a = cast_slice::<u64, u32>(a).chunks_exact(size);
    let b = cast_slice::<u64, u32>(b).chunks_exact(size);
    let mut sums = terms(simd.load_partial(a.remainder()), simd.load_partial(b.remainder()));
    for (a, b) in a.zip(b) {
        let (a, b) = (pod_read_unaligned(cast_slice(a)), pod_read_unaligned(cast_slice(b)));
        sums = simd.add(sums, terms(a, b));
    }
    simd.sum_lanes(sums)
}
