//! A group of queries at one level of the index, and their measuring against one strip.
//!
//! Nearly every pair is beyond its query's limit, so finding that out must cost next to nothing.
//! A pair's sums start from a value that already holds the limit and the rows' terms, chosen so
//! that they end at most at [`BAR`] if the pair is within the limit. One comparison of the least
//! of them then clears a whole tile.

use std::ops::Range;

use super::level::STRIP_BLOCKS;
use crate::runtime::limits::MAX_PIXELS;
use crate::runtime::simd::{LANES, Lanes, Simd};
use crate::search::blocks::Blocks;
use crate::search::metric::Metric;
use crate::search::tile::{self, LaneSet};

/// A level's distances and terms are far smaller than this, so sums around it never wrap.
const BAR: u32 = 1 << 30;

/// The places in a probe: what a query brings to a level.
const START: usize = 0;
const LIMIT: usize = 1;
const TERM: usize = 2;
const WORDS: usize = 3;

pub struct Stage<'a> {
    blocks: &'a Blocks,
    probes: Vec<u32>,
    /// The queries that enter each strip at this level, in order.
    entering: Vec<u32>,
    pub waiting: Pairs,
}

/// Pairs of a query and a block of the current strip, with room for all that there are.
pub struct Pairs {
    pairs: Vec<u32>,
    len: usize,
}

impl Pairs {
    pub fn new(queries: usize) -> Self {
        Self { pairs: vec![0; queries * STRIP_BLOCKS + 1], len: 0 }
    }

    pub fn push(&mut self, query: usize, block: usize) {
        self.pairs[self.len] = pair(query as u32, block);
        self.len += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn take(&mut self) -> &[u32] {
        &self.pairs[..std::mem::take(&mut self.len)]
    }
}

/// A row that the last level could not rule out.
#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: u32,
    pub query: u32,
    pub place: u32,
}

/// A pair, its block and its query's probe.
type Operands<'a> = (u32, &'a [Lanes], &'a [u32]);

impl<'a> Stage<'a> {
    #[inline(always)]
    pub fn new<'q, M: Metric>(
        blocks: &'a Blocks,
        parts: impl ExactSizeIterator<Item = &'q [u32]>,
    ) -> Self {
        let waiting = Pairs::new(parts.len());
        let probes = Vec::with_capacity(parts.len() * (WORDS + blocks.words));
        let mut stage = Self { blocks, probes, entering: Vec::new(), waiting };
        for (query, part) in (0..).zip(parts) {
            stage.probes.extend([0, 0, M::term(part)]);
            stage.probes.extend_from_slice(part);
            stage.set_limit::<M>(query, u32::MAX);
        }
        stage
    }

    #[inline(always)]
    pub fn limit(&self, query: u32) -> u32 {
        self.probes[query as usize * (WORDS + self.blocks.words) + LIMIT]
    }

    /// With terms t and u and the sum s, a pair is within the limit if t + u + 2s <= limit. Then
    /// also ⌊u / 2⌋ + s <= ⌊(limit - t) / 2⌋, which is what its start tests.
    #[inline(always)]
    pub fn set_limit<M: Metric>(&mut self, query: u32, limit: u32) {
        let probe = &mut self.probes[query as usize * (WORDS + self.blocks.words)..];
        let room = limit.min(BAR / 2).wrapping_sub(probe[TERM]) as i32 >> u32::from(M::HAS_TERMS);
        (probe[START], probe[LIMIT]) = (BAR.wrapping_add_signed(-room), limit);
    }

    pub fn admit(&mut self, query: u32) {
        self.entering.insert(self.entering.partition_point(|&other| other < query), query);
    }

    pub fn dismiss(&mut self, query: u32) {
        self.entering.remove(self.entering.partition_point(|&other| other < query));
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.entering.is_empty()
    }

    /// Finds the rows of these pairs that are within their query's limit.
    #[inline(always)]
    pub fn find_hits<M: Metric, S: Simd>(
        &self,
        simd: S,
        strip: usize,
        pairs: &[u32],
        hits: &mut Vec<Hit>,
    ) {
        let words = self.blocks.words;
        let operands = |number: usize| {
            let (query, block) = split(pairs[number]);
            let block = strip * STRIP_BLOCKS + block;
            (query, block, &self.probes[query as usize * (WORDS + words)..])
        };
        tile::sweep::<M, S, 2>(
            simd,
            (pairs.len(), words),
            #[inline(always)]
            |number| {
                let (_, block, probe) = operands(number);
                (self.blocks.block(block), &probe[WORDS..])
            },
            #[inline(always)]
            |number, sums| {
                let (query, block, probe) = operands(number);
                let distances =
                    tile::distances::<M, S>(simd, sums, self.blocks.block(block), probe[TERM]);
                for lane in LaneSet(tile::at_most(simd, &distances, &Lanes([probe[LIMIT]; LANES])))
                {
                    let distance = distances.0[lane];
                    hits.push(Hit { distance, query, place: (block * LANES + lane) as u32 });
                }
            },
        );
    }

    /// Measures the waiting pairs, and the entering queries among `members` against every block.
    /// Pairs in which some row may be within the query's limit go to `survivors`.
    #[inline(always)]
    pub fn thin<M: Metric, S: Simd>(
        &mut self,
        simd: S,
        strip: usize,
        members: &[Range<usize>],
        survivors: &mut Pairs,
    ) {
        let mut kept = (&mut survivors.pairs[..], survivors.len);
        // Told that the length is small, the compiler need not check sums of it for overflow.
        let words = self.blocks.words.min(MAX_PIXELS);
        let stride = words + usize::from(M::HAS_TERMS);
        let blocks = self.blocks.several::<STRIP_BLOCKS>(strip * STRIP_BLOCKS, stride);
        let (probes, next_strip) = (&self.probes[..], (strip + 1) * STRIP_BLOCKS);
        let probe = |query: u32| &probes[query as usize * (WORDS + words)..][..WORDS + words];
        for members in members {
            let before = |member| self.entering.partition_point(|&query| (query as usize) < member);
            let (fours, rest) =
                self.entering[before(members.start)..before(members.end)].as_chunks();
            // Four queries by two blocks load the least for a tile of eight.
            for (first, two) in (0..).step_by(2).zip(blocks.as_chunks::<2>().0) {
                let two = [&two[0][..stride], &two[1][..stride]];
                if !(fours.is_empty() && rest.is_empty()) {
                    self.blocks.prefetch(simd, next_strip + first..next_strip + first + 2);
                }
                for queries @ &[a, b, c, d] in fours {
                    let probes = [probe(a), probe(b), probe(c), probe(d)];
                    sweep::<M, S, 8>(
                        simd,
                        (8, words),
                        &mut kept,
                        #[inline(always)]
                        |i| (pair(queries[i % 4], first + i / 4), two[i / 4], probes[i % 4]),
                    );
                }
            }
            for &query in rest {
                let probe = probe(query);
                sweep::<M, S, 8>(
                    simd,
                    (STRIP_BLOCKS, words),
                    &mut kept,
                    #[inline(always)]
                    |block| (pair(query, block), blocks[block], probe),
                );
            }
        }
        let pairs = self.waiting.take();
        sweep::<M, S, 4>(
            simd,
            (pairs.len(), words),
            &mut kept,
            #[inline(always)]
            |i| {
                let (query, block) = split(pairs[i]);
                (pairs[i], &blocks[block][..stride], probe(query))
            },
        );
        survivors.len = kept.1;
    }
}

#[inline(always)]
fn pair(query: u32, block: usize) -> u32 {
    query * STRIP_BLOCKS as u32 + block as u32
}

#[inline(always)]
fn split(pair: u32) -> (u32, usize) {
    (pair / STRIP_BLOCKS as u32, pair as usize % STRIP_BLOCKS)
}

/// Appends to `kept` the pairs in which some sum is at most [`BAR`].
#[inline(always)]
fn sweep<'a, M: Metric, S: Simd, const TILE: usize>(
    simd: S,
    (count, words): (usize, usize),
    (kept, len): &mut (&mut [u32], usize),
    operands: impl Fn(usize) -> Operands<'a>,
) {
    tile::sweep_tiles::<M, S, TILE>(
        simd,
        (count, words),
        #[inline(always)]
        |number| {
            let (_, block, probe) = operands(number);
            ((block, &probe[WORDS..]), tile::half_terms::<M, S>(simd, block, words, probe[START]))
        },
        #[inline(always)]
        |first, tile| {
            if tile::any_within(simd, tile, BAR) {
                for (member, &sums) in tile.iter().enumerate() {
                    kept[*len] = operands(first + member).0;
                    *len += usize::from(tile::any_within(simd, &[sums], BAR));
                }
            }
        },
    );
}
