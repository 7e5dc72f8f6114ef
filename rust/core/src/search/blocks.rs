//! Rows turned sideways: a *block* holds 32 rows, one in each lane, word after word. Multiplying
//! other rows with a block is the innermost loop of the plain scan and of the projection.

use std::ops::Range;

use bytemuck::{Zeroable, cast_ref};

use crate::runtime::simd::{LANES, Lanes, Simd};

/// Writes up to 32 rows into a block, changing each word on the way. The last fills unused lanes.
pub fn pack(block: &mut [Lanes], rows: &[&[u32]], change: impl Fn(u32) -> u32) {
    // Left to the baseline instructions: vector scatters are slower than plain stores.
    for lane in 0..LANES {
        for (lanes, &word) in block.iter_mut().zip(rows[lane.min(rows.len() - 1)]) {
            lanes.0[lane] = change(word);
        }
    }
}

#[inline(always)]
pub fn vectors<S: Simd>(lanes: &Lanes) -> &[S::Vector] {
    cast_ref::<Lanes, S::Vectors>(lanes).as_ref()
}

/// The vectors of one [`Lanes`]. `vector` must be `#[inline(always)]`.
#[inline(always)]
pub fn each_vector<S: Simd>(mut vector: impl FnMut(usize) -> S::Vector) -> S::Vectors {
    let mut vectors = S::Vectors::zeroed();
    for (number, place) in vectors.as_mut().iter_mut().enumerate() {
        *place = vector(number);
    }
    vectors
}

/// The lanes in which `a` is at most `b`, one bit each.
#[inline(always)]
pub fn at_most<S: Simd>(simd: S, a: &[S::Vector], b: &[S::Vector]) -> u32 {
    let mut lanes = 0;
    for v in 0..S::VECTORS {
        lanes |= simd.at_most(a[v], b[v]) << (v * LANES / S::VECTORS);
    }
    lanes
}

/// Iterates over the numbers of the bits that are set.
pub struct Ones(pub u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bit = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        bit
    }
}

/// For [`multiply`]: any bytes, by [`Simd::dot`].
pub const EXACT: usize = 0;

/// Hands `sink` the product of each of `count` rows with a block of signed bytes. Both closures
/// must be `#[inline(always)]`.
///
/// Bytes that are small enough go faster by [`Simd::small_dot`]: `RUN` is then the number of
/// words that cannot make it wrap.
#[inline(always)]
pub fn multiply<'a, S: Simd, const RUN: usize>(
    simd: S,
    block: &[Lanes],
    count: usize,
    row: impl Fn(usize) -> &'a [u32],
    mut sink: impl FnMut(usize, S::Vectors),
) {
    // A tile of rows is in registers at once, which hides the instructions' latency and loads the
    // block only once for them. Narrower vectors need more registers for each row.
    let done = match (S::VECTORS, S::DOT_COST) {
        (..=2, _) => tiles::<S, RUN, 8>(simd, block, 0..count, &row, &mut sink),
        (_, ..=2) => tiles::<S, RUN, 3>(simd, block, 0..count, &row, &mut sink),
        _ => tiles::<S, RUN, 2>(simd, block, 0..count, &row, &mut sink),
    };
    tiles::<S, RUN, 1>(simd, block, done..count, &row, &mut sink);
}

/// Does as many whole tiles as fit in `numbers`, and returns where they end.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "indices unroll into registers")]
fn tiles<'a, S: Simd, const RUN: usize, const TILE: usize>(
    simd: S,
    block: &[Lanes],
    numbers: Range<usize>,
    row: &impl Fn(usize) -> &'a [u32],
    sink: &mut impl FnMut(usize, S::Vectors),
) -> usize {
    let mut first = numbers.start;
    while first + TILE <= numbers.end {
        let mut rows: [&[u32]; TILE] = [&[]; TILE];
        for member in 0..TILE {
            rows[member] = &row(first + member)[..block.len()];
        }
        let mut sums = [S::Vectors::zeroed(); TILE];
        if RUN != EXACT {
            for start in (0..block.len()).step_by(RUN) {
                let partials = accumulate::<S, true, TILE>(simd, block, &rows, start..start + RUN);
                for member in 0..TILE {
                    for (v, sum) in sums[member].as_mut().iter_mut().enumerate() {
                        *sum = simd.add(*sum, simd.finish(partials[member].as_ref()[v]));
                    }
                }
            }
        } else {
            sums = accumulate::<S, false, TILE>(simd, block, &rows, 0..block.len());
        }
        for member in 0..TILE {
            sink(first + member, sums[member]);
        }
        first += TILE;
    }
    first
}

#[inline(always)]
fn accumulate<S: Simd, const SMALL: bool, const TILE: usize>(
    simd: S,
    block: &[Lanes],
    rows: &[&[u32]; TILE],
    words: Range<usize>,
) -> [S::Vectors; TILE] {
    let mut sums = [S::Vectors::zeroed(); TILE];
    for word in words.start..words.end.min(block.len()) {
        let lanes = vectors::<S>(&block[word]);
        for member in 0..TILE {
            let splat = simd.splat(rows[member][word]);
            for (v, sum) in sums[member].as_mut().iter_mut().enumerate() {
                *sum = match SMALL {
                    true => simd.small_dot(*sum, splat, lanes[v]),
                    false => simd.dot(*sum, splat, lanes[v]),
                };
            }
        }
    }
    sums
}

/// What [`Simd::dot`] adds to every product with this block.
#[inline(always)]
pub fn offsets<S: Simd>(simd: S, block: &[Lanes]) -> Lanes {
    bytemuck::cast(each_vector::<S>(
        #[inline(always)]
        |v| {
            let mut sum = simd.splat(0);
            for lanes in block {
                sum = simd.dot(sum, simd.splat(0), vectors::<S>(lanes)[v]);
            }
            sum
        },
    ))
}
