//! The innermost loop of every scan: a few rows against a block of rows that lie in lanes.

use bytemuck::{Zeroable, cast, cast_ref};

use super::metric::Metric;
use crate::simd::{LANES, Lanes, Simd};

/// Computes the metric's sums for `count` pairs of a block and a row, and hands each to `sink`.
///
/// Both closures must be `#[inline(always)]`. Up to `TILE` pairs are in registers at once, which
/// hides the instructions' latency and, where they share a block, loads it once.
#[inline(always)]
pub fn sweep<'a, M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    (count, words): (usize, usize),
    pair: impl Fn(usize) -> (&'a [Lanes], &'a [u32]),
    mut sink: impl FnMut(usize, S::Vectors),
) {
    let mut next = 0;
    // Narrower vectors need more registers for each pair.
    if S::VECTORS <= 2 {
        tiles::<M, S, TILE>(simd, (&mut next, count, words), &pair, &mut sink);
    } else {
        tiles::<M, S, 2>(simd, (&mut next, count, words), &pair, &mut sink);
    }
    tiles::<M, S, 1>(simd, (&mut next, count, words), &pair, &mut sink);
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "indices unroll into registers")]
fn tiles<'a, M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    (next, count, words): (&mut usize, usize, usize),
    pair: &impl Fn(usize) -> (&'a [Lanes], &'a [u32]),
    sink: &mut impl FnMut(usize, S::Vectors),
) {
    while *next + TILE <= count {
        let mut pairs: [(&[Lanes], &[u32]); TILE] = [(&[], &[]); TILE];
        for member in 0..TILE {
            let (block, row) = pair(*next + member);
            pairs[member] = (&block[..words], &row[..words]);
        }
        let mut sums = [S::Vectors::zeroed(); TILE];
        let mut word = 0;
        loop {
            let mut piles = [S::Vectors::zeroed(); TILE];
            let end = words.min(M::RUN.saturating_add(word));
            while word < end {
                for member in 0..TILE {
                    let (block, row) = pairs[member];
                    let (lanes, splat) = (vectors::<S>(&block[word]), simd.splat(row[word]));
                    for (v, pile) in piles[member].as_mut().iter_mut().enumerate() {
                        *pile = M::accumulate(simd, *pile, splat, lanes[v]);
                    }
                }
                word += 1;
            }
            for member in 0..TILE {
                for (v, sum) in sums[member].as_mut().iter_mut().enumerate() {
                    *sum = simd.add(*sum, M::settle(simd, piles[member].as_ref()[v]));
                }
            }
            if M::RUN == usize::MAX || word == words {
                break;
            }
        }
        for member in 0..TILE {
            sink(*next + member, sums[member]);
        }
        *next += TILE;
    }
}

#[inline(always)]
fn vectors<S: Simd>(lanes: &Lanes) -> &[S::Vector] {
    cast_ref::<Lanes, S::Vectors>(lanes).as_ref()
}

/// Turns the sums of a block and a row into their distances.
#[inline(always)]
pub fn distances<M: Metric, S: Simd>(
    simd: S,
    mut sums: S::Vectors,
    block: &[Lanes],
    row_term: u32,
) -> S::Vectors {
    if M::HAS_TERMS {
        let lane_terms = vectors::<S>(&block[block.len() - 1]);
        for (v, sum) in sums.as_mut().iter_mut().enumerate() {
            *sum = M::finish(simd, *sum, simd.add(lane_terms[v], simd.splat(row_term)));
        }
    }
    sums
}

#[inline(always)]
pub fn any_within<S: Simd>(simd: S, distances: S::Vectors, limit: u32) -> bool {
    let mut least = distances.as_ref()[0];
    for &vector in &distances.as_ref()[1..] {
        least = simd.min(least, vector);
    }
    simd.at_most(least, simd.splat(limit)) != 0
}

/// The lanes whose distances are at most their limits.
#[inline(always)]
pub fn within<S: Simd>(simd: S, distances: S::Vectors, limits: &Lanes) -> LaneSet {
    let mut lanes = 0;
    for (v, &vector) in distances.as_ref().iter().enumerate() {
        lanes |= simd.at_most(vector, vectors::<S>(limits)[v]) << (v * LANES / S::VECTORS);
    }
    LaneSet(lanes)
}

#[inline(always)]
pub fn to_words<S: Simd>(vectors: S::Vectors) -> [u32; LANES] {
    cast(vectors)
}

/// Iterates over the numbers of some lanes.
pub struct LaneSet(u32);

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0.wrapping_sub(1);
        (lane < LANES).then_some(lane)
    }
}
