//! One level of the index, and how a group of queries is measured against a strip of it.
//!
//! A strip is a few blocks that fit the first-level cache together. A level turns a list of
//! (query, block) pairs into a shorter one without a branch that depends on a distance.

use super::tune;
use crate::error::Result;
use crate::job::Job;
use crate::limits::MAX_PIXELS;
use crate::search::blocks::Blocks;
use crate::search::metric::Metric;
use crate::search::tile;
use crate::simd::{LANES, Lanes, Simd};

const STRIP_BLOCKS: usize = 8;
pub const STRIP_ROWS: usize = STRIP_BLOCKS * LANES;

pub struct Level {
    blocks: Blocks,
    /// The level that surviving blocks go on to; none for the last.
    pub next: Option<usize>,
    /// A query starts here only if its limit is below this: otherwise too many blocks survive.
    pub useful_below: u32,
}

/// What a group's queries bring to one level, and the work that waits there.
pub struct Stage {
    /// For each query its limit, its term and its words.
    probes: Vec<u32>,
    probe_len: usize,
    /// Queries to be measured against every block of the strip.
    pub entering: Vec<u32>,
    /// Pairs, as query x `STRIP_BLOCKS` + block. The first `waiting` are to be measured.
    pairs: Vec<u32>,
    waiting: usize,
}

/// A row that the last level could not rule out.
#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: u32,
    pub query: u32,
    pub place: u32,
}

const LIMIT: usize = 0;
const TERM: usize = 1;
const WORDS: usize = 2;

impl Level {
    /// Builds `count` levels of `rows` rows; `part` gives what a level holds at a place.
    pub fn build_all<'a, M: Metric>(
        job: &Job,
        (count, rows): (usize, usize),
        part: impl Fn(usize, usize) -> &'a [u32] + Sync,
    ) -> Result<Vec<Self>> {
        // The last row fills up the last strip.
        let places = rows.next_multiple_of(STRIP_ROWS);
        let part = |level: usize, place: usize| part(level, place.min(rows - 1));
        let lengths: Vec<_> = (0..count).map(|level| part(level, 0).len()).collect();
        let blocks = Blocks::side_by_side::<M>(job, places, &lengths, part)?;
        job.map(blocks.into_iter().enumerate(), |(level, blocks)| {
            Ok(Self::new::<M>(job, blocks, (&lengths, level), |place| part(level, place)))
        })
    }

    fn new<'a, M: Metric>(
        job: &Job,
        blocks: Blocks,
        (lengths, number): (&[usize], usize),
        row: impl Fn(usize) -> &'a [u32],
    ) -> Self {
        let Some(one_up) = lengths.get(number + 1) else {
            return Self { blocks, next: None, useful_below: u32::MAX };
        };
        let doubled = lengths
            .iter()
            .position(|&length| length as f64 >= tune("JUMP", 2.0) * blocks.words as f64);
        let next = doubled.unwrap_or(lengths.len() - 1);
        // A block that goes on costs about twice what it costs in an unbroken sweep. Past this
        // share of them, starting one level up is cheaper.
        let share = (one_up - blocks.words) as f64 / (tune("DEAR", 1.5) * lengths[next] as f64);
        let useful_below = limit_passing::<M>(job, &blocks, row, share);
        Self { blocks, next: Some(next), useful_below }
    }

    #[inline(always)]
    pub fn stage<'a, M: Metric>(&self, parts: impl ExactSizeIterator<Item = &'a [u32]>) -> Stage {
        let pairs = vec![0; (parts.len() + 1) * STRIP_BLOCKS];
        let mut probes = Vec::new();
        for part in parts {
            probes.extend([u32::MAX, M::term(part)]);
            probes.extend_from_slice(part);
        }
        Stage {
            probes,
            probe_len: WORDS + self.blocks.words,
            entering: Vec::new(),
            pairs,
            waiting: 0,
        }
    }

    /// Passes on to `next` the pairs in which some row is within the query's limit.
    #[inline(always)]
    pub fn thin<M: Metric, S: Simd>(
        &self,
        simd: S,
        strip: usize,
        stage: &mut Stage,
        next: &mut Stage,
    ) {
        let (pairs, mut waiting) = (&mut next.pairs[..], next.waiting);
        self.measure::<M, S>(
            simd,
            strip,
            stage,
            #[inline(always)]
            |pair, distances, limit| {
                pairs[waiting] = pair;
                waiting += usize::from(tile::any_within(simd, distances, limit));
            },
        );
        next.waiting = waiting;
    }

    #[inline(always)]
    pub fn find_hits<M: Metric, S: Simd>(
        &self,
        simd: S,
        strip: usize,
        stage: &mut Stage,
        hits: &mut Vec<Hit>,
    ) {
        self.measure::<M, S>(
            simd,
            strip,
            stage,
            #[inline(always)]
            |pair, distances, limit| {
                for lane in tile::within(simd, distances, &Lanes([limit; LANES])) {
                    hits.push(Hit {
                        distance: tile::to_words::<S>(distances)[lane],
                        query: pair / STRIP_BLOCKS as u32,
                        place: (strip * STRIP_ROWS + pair as usize % STRIP_BLOCKS * LANES + lane)
                            as u32,
                    });
                }
            },
        );
    }

    /// Hands `sink` each pair that enters or waits, with its distances and its limit.
    #[inline(always)]
    fn measure<M: Metric, S: Simd>(
        &self,
        simd: S,
        strip: usize,
        stage: &mut Stage,
        mut sink: impl FnMut(u32, S::Vectors, u32),
    ) {
        // Told that the length is small, the compiler need not check sums of it for overflow.
        let words = self.blocks.words.min(MAX_PIXELS);
        let blocks = self
            .blocks
            .several::<STRIP_BLOCKS>(strip * STRIP_BLOCKS, words + usize::from(M::HAS_TERMS));
        let probes = &stage.probes[..];
        let probe = |query: u32| &probes[query as usize * (WORDS + words)..][..WORDS + words];
        let (fours, rest) = stage.entering.as_chunks::<4>();
        for &queries in fours {
            let [a, b, c, d] = queries;
            let probes = [probe(a), probe(b), probe(c), probe(d)];
            for (half, &blocks) in blocks.as_chunks::<2>().0.iter().enumerate() {
                cross::<M, S, 4, 2>(simd, words, (queries, probes), (2 * half, blocks), &mut sink);
            }
        }
        for &query in rest {
            cross::<M, S, 1, STRIP_BLOCKS>(
                simd,
                words,
                ([query], [probe(query)]),
                (0, blocks),
                &mut sink,
            );
        }
        let pairs = &stage.pairs[..stage.waiting];
        let operands =
            |pair: u32| (blocks[pair as usize % STRIP_BLOCKS], probe(pair / STRIP_BLOCKS as u32));
        tile::sweep::<M, S, 4>(
            simd,
            (pairs.len(), words),
            #[inline(always)]
            |number| {
                let (block, probe) = operands(pairs[number]);
                (block, &probe[WORDS..])
            },
            #[inline(always)]
            |number, sums| {
                let (block, probe) = operands(pairs[number]);
                let distances = tile::distances::<M, S>(simd, sums, block, probe[TERM]);
                sink(pairs[number], distances, probe[LIMIT]);
            },
        );
        stage.entering.clear();
        stage.waiting = 0;
    }
}

/// Measures each of a few queries against each of a few blocks, `first` being the number of the
/// first block.
#[inline(always)]
fn cross<M: Metric, S: Simd, const QUERIES: usize, const BLOCKS: usize>(
    simd: S,
    words: usize,
    (queries, probes): ([u32; QUERIES], [&[u32]; QUERIES]),
    (first, blocks): (usize, [&[Lanes]; BLOCKS]),
    sink: &mut impl FnMut(u32, S::Vectors, u32),
) {
    tile::sweep::<M, S, 8>(
        simd,
        (QUERIES * BLOCKS, words),
        #[inline(always)]
        |number| (blocks[number / QUERIES], &probes[number % QUERIES][WORDS..WORDS + words]),
        #[inline(always)]
        |number, sums| {
            let (query, block) = (number % QUERIES, number / QUERIES);
            let distances = tile::distances::<M, S>(simd, sums, blocks[block], probes[query][TERM]);
            sink(
                queries[query] * STRIP_BLOCKS as u32 + (first + block) as u32,
                distances,
                probes[query][LIMIT],
            );
        },
    );
}

impl Stage {
    #[inline(always)]
    pub fn limit(&self, query: u32) -> u32 {
        self.probes[query as usize * self.probe_len + LIMIT]
    }

    #[inline(always)]
    pub fn set_limit(&mut self, query: u32, limit: u32) {
        self.probes[query as usize * self.probe_len + LIMIT] = limit;
    }

    pub fn is_idle(&self) -> bool {
        self.waiting == 0 && self.entering.is_empty()
    }
    pub fn waiting(&self) -> usize {
        self.waiting
    } //STAT
}

/// The limit at which about `share` of the blocks have a row within reach of a typical row.
fn limit_passing<'a, M: Metric>(
    job: &Job,
    blocks: &Blocks,
    row: impl Fn(usize) -> &'a [u32],
    share: f64,
) -> u32 {
    const SAMPLE_BLOCKS: usize = 128;
    const ROWS_PER_BLOCK: usize = 8;
    let mut random = fastrand::Rng::with_seed(0);
    let mut least: Vec<u32> = Vec::new();
    for _ in 0..SAMPLE_BLOCKS {
        let sample = [(); ROWS_PER_BLOCK].map(|()| row(random.usize(..blocks.len() * LANES)));
        let block = random.usize(..blocks.len());
        let note_least = |_, distances: [u32; LANES]| least.extend(distances.iter().min());
        blocks.measure::<M>(job.backend, (block, ROWS_PER_BLOCK), |i| sample[i], note_least);
    }
    let place = (least.len() as f64 * share) as usize;
    *least.select_nth_unstable(place).1
}
