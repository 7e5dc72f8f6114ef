//! The innermost loop of every scan: a few rows against a block of rows that lie in lanes.

use std::ops::Range;

use bytemuck::{Zeroable, cast, cast_ref};

use super::metric::Metric;
use crate::runtime::job::ranges;
use crate::runtime::simd::{LANES, Lanes, Simd};

/// A block, and the row to compare with it.
pub type Pair<'a> = (&'a [Lanes], &'a [u32]);

/// Computes the metric's sums over `words` words for `count` pairs, and hands each to `sink`.
/// Both closures must be `#[inline(always)]`.
#[inline(always)]
pub fn sweep<'a, M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    size: (usize, usize),
    pair: impl Fn(usize) -> Pair<'a>,
    mut sink: impl FnMut(usize, S::Vectors),
) {
    sweep_tiles::<M, S, TILE>(
        simd,
        size,
        #[inline(always)]
        |number| (pair(number), S::Vectors::zeroed()),
        #[inline(always)]
        |first, tile| {
            for (member, &sums) in tile.iter().enumerate() {
                sink(first + member, sums);
            }
        },
    );
}

/// The same, but each pair comes with a start for its sums, and `sink` gets a tile at a time.
///
/// A tile is up to `TILE` pairs that are in registers at once, which hides the instructions'
/// latency and loads a block or a row that they share only once.
#[inline(always)]
pub fn sweep_tiles<'a, M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    (count, words): (usize, usize),
    pair: impl Fn(usize) -> (Pair<'a>, S::Vectors),
    mut sink: impl FnMut(usize, &[S::Vectors]),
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
    pair: &impl Fn(usize) -> (Pair<'a>, S::Vectors),
    sink: &mut impl FnMut(usize, &[S::Vectors]),
) -> usize {
    let mut first = numbers.start;
    while first + TILE <= numbers.end {
        let mut pairs: [Pair; TILE] = [(&[], &[]); TILE];
        let mut sums = [S::Vectors::zeroed(); TILE];
        for member in 0..TILE {
            let ((block, row), start) = pair(first + member);
            (pairs[member], sums[member]) = ((&block[..words], &row[..words]), start);
        }
        if M::COUNTS_BITS && S::MAX_PILED < usize::MAX {
            for run in ranges(words, S::MAX_PILED) {
                let mut piles = [S::Vectors::zeroed(); TILE];
                accumulate::<M, S, TILE>(simd, &pairs, run, &mut piles);
                for member in 0..TILE {
                    for (v, sum) in sums[member].as_mut().iter_mut().enumerate() {
                        *sum = simd.add(*sum, simd.total_counts(piles[member].as_ref()[v]));
                    }
                }
            }
        } else {
            accumulate::<M, S, TILE>(simd, &pairs, 0..words, &mut sums);
        }
        sink(first, &sums);
        first += TILE;
    }
    first
}

#[inline(always)]
fn accumulate<M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    pairs: &[Pair; TILE],
    words: Range<usize>,
    piles: &mut [S::Vectors; TILE],
) {
    for word in words {
        for member in 0..TILE {
            let (block, row) = pairs[member];
            let (lanes, splat) = (vectors::<S>(&block[word]), simd.splat(row[word]));
            for (v, pile) in piles[member].as_mut().iter_mut().enumerate() {
                *pile = M::accumulate(simd, *pile, splat, lanes[v]);
            }
        }
    }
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
) -> Lanes {
    if M::HAS_TERMS {
        let lane_terms = vectors::<S>(&block[block.len() - 1]);
        for (v, sum) in sums.as_mut().iter_mut().enumerate() {
            *sum = simd.add(simd.add(*sum, *sum), simd.add(lane_terms[v], simd.splat(row_term)));
        }
    }
    cast(sums)
}

/// Half of each lane's term, rounded down, plus `more`.
#[inline(always)]
pub fn half_terms<M: Metric, S: Simd>(
    simd: S,
    block: &[Lanes],
    words: usize,
    more: u32,
) -> S::Vectors {
    let mut sums = S::Vectors::zeroed();
    for (v, sum) in sums.as_mut().iter_mut().enumerate() {
        *sum = simd.splat(more);
        if M::HAS_TERMS {
            *sum = simd.add(*sum, simd.halve(vectors::<S>(&block[words])[v]));
        }
    }
    sums
}

#[inline(always)]
pub fn any_within<S: Simd>(simd: S, tile: &[S::Vectors], limit: u32) -> bool {
    // One minimum for each vector of a pair keeps the chain of dependent instructions short.
    let mut least = tile[0];
    for vectors in &tile[1..] {
        for (least, &vector) in least.as_mut().iter_mut().zip(vectors.as_ref()) {
            *least = simd.min(*least, vector);
        }
    }
    let mut all = least.as_ref()[0];
    for &vector in &least.as_ref()[1..] {
        all = simd.min(all, vector);
    }
    simd.at_most(all, simd.splat(limit)) != 0
}

/// The lanes in which `a` is at most `b`, one bit each.
#[inline(always)]
pub fn at_most<S: Simd>(simd: S, a: &Lanes, b: &Lanes) -> u32 {
    let mut lanes = 0;
    for (v, &vector) in vectors::<S>(a).iter().enumerate() {
        lanes |= simd.at_most(vector, vectors::<S>(b)[v]) << (v * LANES / S::VECTORS);
    }
    lanes
}

/// Iterates over the numbers of the lanes whose bits are set.
pub struct LaneSet(pub u32);

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0.wrapping_sub(1);
        (lane < LANES).then_some(lane)
    }
}
