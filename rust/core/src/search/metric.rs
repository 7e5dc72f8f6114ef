//! What the scans need to know about a distance.

use bytemuck::cast_slice;

use crate::simd::{MAX_PILED_COUNTS, Simd};

/// A distance computed as a sum over words, one row of each pair lying in a vector lane.
pub trait Metric: Send + Sync + 'static {
    /// Words that may be accumulated before the pile must be settled.
    const RUN: usize;
    /// Is XORed into each word that is put in a lane.
    const LANE_FLIP: u32;
    /// Whether the distance has a term for each row alone.
    const HAS_TERMS: bool;

    /// The row's term where it is outside a lane, and where it is inside one.
    fn terms(row: &[u32]) -> (u32, u32);
    fn accumulate<S: Simd>(
        simd: S,
        pile: S::Vector,
        word: S::Vector,
        lanes: S::Vector,
    ) -> S::Vector;
    fn settle<S: Simd>(simd: S, pile: S::Vector) -> S::Vector;
    fn finish<S: Simd>(simd: S, sum: S::Vector, terms: S::Vector) -> S::Vector;
    /// The distance of a single pair.
    fn distance(a: &[u32], b: &[u32]) -> u32;
}

/// The number of differing bits.
pub struct Hamming;

impl Metric for Hamming {
    const RUN: usize = MAX_PILED_COUNTS;
    const LANE_FLIP: u32 = 0;
    const HAS_TERMS: bool = false;

    #[inline(always)]
    fn terms(_row: &[u32]) -> (u32, u32) {
        (0, 0)
    }

    #[inline(always)]
    fn accumulate<S: Simd>(
        simd: S,
        pile: S::Vector,
        word: S::Vector,
        lanes: S::Vector,
    ) -> S::Vector {
        simd.pile_differences(pile, word, lanes)
    }

    #[inline(always)]
    fn settle<S: Simd>(simd: S, pile: S::Vector) -> S::Vector {
        simd.total_counts(pile)
    }

    #[inline(always)]
    fn finish<S: Simd>(_simd: S, sum: S::Vector, _terms: S::Vector) -> S::Vector {
        sum
    }

    #[inline(always)]
    fn distance(a: &[u32], b: &[u32]) -> u32 {
        a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
    }
}

/// The squared Euclidean distance of rows of bytes.
///
/// CPUs multiply unsigned by signed bytes, so the lanes hold b - 128, and
/// |a - b|² = (|a|² - 256 Σa) + |b|² - 2 a·(b - 128). The parts may wrap around; the whole is
/// below 2³² (see `MAX_PIXELS`), so arithmetic modulo 2³² gives it exactly.
pub struct Euclidean;

impl Metric for Euclidean {
    const RUN: usize = usize::MAX;
    const LANE_FLIP: u32 = 0x8080_8080;
    const HAS_TERMS: bool = true;

    #[inline(always)]
    fn terms(row: &[u32]) -> (u32, u32) {
        let (mut outside, mut inside) = (0u32, 0u32);
        for &byte in cast_slice::<u32, u8>(row) {
            let byte = i32::from(byte);
            outside = outside.wrapping_add_signed(byte * (byte - 256));
            inside = inside.wrapping_add_signed(byte * byte);
        }
        (outside, inside)
    }

    #[inline(always)]
    fn accumulate<S: Simd>(
        simd: S,
        pile: S::Vector,
        word: S::Vector,
        lanes: S::Vector,
    ) -> S::Vector {
        simd.dot(pile, word, lanes)
    }

    #[inline(always)]
    fn settle<S: Simd>(_simd: S, pile: S::Vector) -> S::Vector {
        pile
    }

    #[inline(always)]
    fn finish<S: Simd>(simd: S, sum: S::Vector, terms: S::Vector) -> S::Vector {
        simd.sub(terms, simd.add(sum, sum))
    }

    #[inline(always)]
    fn distance(a: &[u32], b: &[u32]) -> u32 {
        let mut sum = 0u32;
        for (&a, &b) in cast_slice::<u32, u8>(a).iter().zip(cast_slice::<u32, u8>(b)) {
            let difference = i32::from(i16::from(a) - i16::from(b));
            sum = sum.wrapping_add_signed(difference * difference);
        }
        sum
    }
}
