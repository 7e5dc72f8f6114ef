//! What the scans need to know about a distance.

use bytemuck::{cast_slice, pod_read_unaligned};

use crate::runtime::simd::Simd;

/// A distance computed as a sum over words, one row of each pair lying in a vector lane.
pub trait Metric: Send + Sync + 'static {
    /// Whether it accumulates bit counts, whose piles must be settled before they overflow.
    const COUNTS_BITS: bool;
    /// Is XORed into each word that is put in a lane.
    const LANE_FLIP: u32;
    /// Whether the distance is the two rows' terms plus twice the sum, and not just the sum.
    const HAS_TERMS: bool;

    /// The term of a row outside a lane.
    fn term(row: &[u32]) -> u32;
    /// What one word adds to the terms of rows in lanes.
    fn lane_term<S: Simd>(simd: S, lanes: S::Vector) -> S::Vector;
    fn accumulate<S: Simd>(
        simd: S,
        pile: S::Vector,
        word: S::Vector,
        lanes: S::Vector,
    ) -> S::Vector;
    /// The distance of a single pair.
    fn distance<S: Simd>(simd: S, a: &[u32], b: &[u32]) -> u32;
}

/// The number of differing bits.
pub struct Hamming;

impl Metric for Hamming {
    const COUNTS_BITS: bool = true;
    const LANE_FLIP: u32 = 0;
    const HAS_TERMS: bool = false;

    #[inline(always)]
    fn term(_row: &[u32]) -> u32 {
        0
    }

    #[inline(always)]
    fn lane_term<S: Simd>(simd: S, _lanes: S::Vector) -> S::Vector {
        simd.splat(0)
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
    fn distance<S: Simd>(_simd: S, a: &[u32], b: &[u32]) -> u32 {
        a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
    }
}

/// The squared Euclidean distance of rows of bytes.
///
/// CPUs multiply unsigned by signed bytes, so the lanes hold 127 - b, and
/// |a - b|² = (|a|² - 254 Σa) + |b|² + 2 a·(127 - b). The parts may wrap around; the whole is
/// below 2³² (see `MAX_PIXELS`), so arithmetic modulo 2³² gives it exactly.
pub struct Euclidean;

impl Metric for Euclidean {
    const COUNTS_BITS: bool = false;
    const LANE_FLIP: u32 = 0x7F7F_7F7F;
    const HAS_TERMS: bool = true;

    #[inline(always)]
    fn term(row: &[u32]) -> u32 {
        let mut term = 0u32;
        for &byte in cast_slice::<u32, u8>(row) {
            term = term.wrapping_add_signed(i32::from(byte) * (i32::from(byte) - 254));
        }
        term
    }

    #[inline(always)]
    fn lane_term<S: Simd>(simd: S, lanes: S::Vector) -> S::Vector {
        simd.squared_differences(simd.xor(lanes, simd.splat(Self::LANE_FLIP)), simd.splat(0))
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
    fn distance<S: Simd>(simd: S, a: &[u32], b: &[u32]) -> u32 {
        let size = size_of::<S::Vector>();
        let a = cast_slice::<u32, u8>(a).chunks_exact(size);
        let b = cast_slice::<u32, u8>(b).chunks_exact(size);
        let mut distance = 0u32;
        for (&a, &b) in a.remainder().iter().zip(b.remainder()) {
            let difference = i32::from(a) - i32::from(b);
            distance = distance.wrapping_add_signed(difference * difference);
        }
        let mut sums = simd.splat(0);
        for (a, b) in a.zip(b) {
            sums = simd
                .add(sums, simd.squared_differences(pod_read_unaligned(a), pod_read_unaligned(b)));
        }
        cast_slice(&[sums]).iter().fold(distance, |all, &sum: &u32| all.wrapping_add(sum))
    }
}
