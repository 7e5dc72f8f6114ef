//! The innermost loop of every scan: a few rows against a block of rows that lie in lanes.

use std::ops::Range;

use bytemuck::{Zeroable, cast, cast_ref};

use super::metric::Metric;
use crate::job::ranges;
use crate::simd::{LANES, Lanes, Simd};

/// A block, and the row to compare with it.
pub type Pair<'a> = (&'a [Lanes], &'a [u32]);

/// Computes the metric's sums over `words` words for `count` pairs, and hands each to `sink`.
///
/// Both closures must be `#[inline(always)]`. Up to `TILE` pairs are in registers at once, which
/// hides the instructions' latency and loads a block or a row that they share only once.
#[inline(always)]
pub fn sweep<'a, M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    (count, words): (usize, usize),
    pair: impl Fn(usize) -> Pair<'a>,
    mut sink: impl FnMut(usize, S::Vectors),
) {
    // Narrower vectors need more registers for each pair.
    let done = match S::VECTORS {
        ..=2 => tiles::<M, S, TILE>(simd, (0..count, words), &pair, &mut sink),
        _ => tiles::<M, S, 2>(simd, (0..count, words), &pair, &mut sink),
    };
    tiles::<M, S, 1>(simd, (done..count, words), &pair, &mut sink);
}

/// Does as many whole tiles as fit in `numbers`, and returns where they end.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "indices unroll into registers")]
fn tiles<'a, M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    (numbers, words): (Range<usize>, usize),
    pair: &impl Fn(usize) -> Pair<'a>,
    sink: &mut impl FnMut(usize, S::Vectors),
) -> usize {
    let mut first = numbers.start;
    while first + TILE <= numbers.end {
        let mut pairs: [Pair; TILE] = [(&[], &[]); TILE];
        for member in 0..TILE {
            let (block, row) = pair(first + member);
            pairs[member] = (&block[..words], &row[..words]);
        }
        let mut sums = [S::Vectors::zeroed(); TILE];
        if M::COUNTS_BITS && S::MAX_PILED < usize::MAX {
            for run in ranges(words, S::MAX_PILED) {
                let piles = accumulate::<M, S, TILE>(simd, &pairs, run);
                for member in 0..TILE {
                    for (v, sum) in sums[member].as_mut().iter_mut().enumerate() {
                        *sum = simd.add(*sum, simd.total_counts(piles[member].as_ref()[v]));
                    }
                }
            }
        } else {
            sums = accumulate::<M, S, TILE>(simd, &pairs, 0..words);
        }
        for member in 0..TILE {
            sink(first + member, sums[member]);
        }
        first += TILE;
    }
    first
}

#[inline(always)]
fn accumulate<M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    pairs: &[Pair; TILE],
    words: Range<usize>,
) -> [S::Vectors; TILE] {
    let mut piles = [S::Vectors::zeroed(); TILE];
    for word in words {
        for member in 0..TILE {
            let (block, row) = pairs[member];
            let (lanes, splat) = (vectors::<S>(&block[word]), simd.splat(row[word]));
            for (v, pile) in piles[member].as_mut().iter_mut().enumerate() {
                *pile = M::accumulate(simd, *pile, splat, lanes[v]);
            }
        }
    }
    piles
}

#[inline(always)]
fn vectors<S: Simd>(lanes: &Lanes) -> &[S::Vector] {
    cast_ref::<Lanes, S::Vectors>(lanes).as_ref()
}

/// The terms of the rows of a block.
#[inline(always)]
pub fn lane_terms<M: Metric, S: Simd>(simd: S, words: &[Lanes]) -> Lanes {
    let mut terms = S::Vectors::zeroed();
    for word in words {
        for (term, &lanes) in terms.as_mut().iter_mut().zip(vectors::<S>(word)) {
            *term = simd.add(*term, M::lane_term(simd, lanes));
        }
    }
    cast(terms)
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
