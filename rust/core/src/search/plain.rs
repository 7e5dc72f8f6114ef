//! The Euclidean scan that needs no index: blocks of queries against every training row.
//!
//! CPUs multiply unsigned by signed bytes, so for a row a and a query b the lanes hold M - b, where
//! M is the middle byte. Then |a - b|² = (|a|² - 2 M Σa) + |b|² + 2 a·(M - b). The first two parts
//! are the *terms*. Each part may wrap around, but the whole is below 2³², so it comes out exactly.
//!
//! Where small dots are much the faster, the scan first drops the two low bits of every byte. That
//! moves each difference by at most 3, so it is a filter, and its survivors are measured singly.

use bytemuck::{cast, cast_slice};

use super::blocks::{self, EXACT, Ones, at_most, each_vector, vectors};
use super::collector::{Collector, key, split};
use super::metric::{Distance, Euclidean};
use super::{Grouping, Query, Search};
use crate::runtime::error::Result;
use crate::runtime::job::ranges;
use crate::runtime::memory::Aligned;
use crate::runtime::simd::{LANES, Lanes, Simd, dispatch};

/// Words of rows that stay in the second-level cache while a group of queries passes over them.
const CACHED_WORDS: usize = 1 << 15;
/// Enough queries to share the cost of reading a row, and of its term.
pub const MAX_GROUP: usize = 8 * LANES;
/// The filter's run of small dots: 8 x 2 x 63 x 32 is under 2¹⁵.
const COARSE: usize = 8;
/// Measuring a pair singly costs about as much as filtering saves on this many.
const SURVIVOR_COST: usize = 4;
/// On shorter rows the filter saves less than its survivors cost.
const MIN_FILTERED_WIDTH: usize = 48;

/// `cost` is the nanoseconds that a query takes.
pub fn scan(search: &Search, queries: &mut [Query<impl Collector>], cost: f64) -> Result<()> {
    let filters = filters(search);
    search.in_groups(queries, Grouping { sizes: (LANES, MAX_GROUP), cost }, |group| {
        let done = if filters { scan_from::<COARSE>(search, group, 0)? } else { 0 };
        if done < search.training.rows.len() {
            scan_from::<EXACT>(search, group, done)?;
        }
        search.finish(group);
        Ok(())
    })
}

pub fn filters(search @ Search { job, training, .. }: &Search) -> bool {
    job.backend.traits().small_dot_wraps
        && training.rows.width() >= MIN_FILTERED_WIDTH
        && training.rows.len() > SURVIVOR_COST * search.early_survivors()
}

/// Scans the rows from `start` on, and returns where it stopped. Only a filter stops early, once it
/// has let too much through.
fn scan_from<const RUN: usize>(
    search @ Search { job, training, .. }: &Search,
    group: &mut [Query<impl Collector>],
    start: usize,
) -> Result<usize> {
    let (rows, words) = (&training.rows, training.rows.word_count());
    let mut blocks = Aligned::<Lanes>::zeroed(group.len().div_ceil(LANES) * (words + 1))?;
    for (block, queries) in blocks.chunks_mut(words + 1).zip(group.chunks(LANES)) {
        let queries = Vec::from_iter(queries.iter().map(|query| &cast_slice(query.row)[..words]));
        blocks::pack(block, &queries, coarse::<RUN>);
        dispatch!(job.backend, |simd| flip::<_, RUN>(simd, block));
    }
    let (mut terms, mut coarse_rows, mut survivors) = (Vec::new(), Vec::new(), 0);
    for numbers in ranges(rows.len() - start, (CACHED_WORDS / words).next_multiple_of(24)) {
        job.check()?;
        let numbers = start + numbers.start..start + numbers.end;
        if RUN == COARSE
            && survivors > group.len() * (search.early_survivors() + numbers.start / SURVIVOR_COST)
        {
            return Ok(numbers.start);
        }
        dispatch!(job.backend, |simd| {
            let (mut cached, stride): (&[u32], _) =
                (rows.words_in(numbers.clone()), words.next_multiple_of(2));
            if RUN == COARSE {
                coarse_rows.clear();
                coarse_rows.extend(cached.iter().map(|&word| coarse::<COARSE>(word)));
                cached = &coarse_rows;
            }
            terms.clear();
            for row in cached.chunks_exact(stride) {
                terms.push(row_term::<RUN>(&row[..words]));
            }
            for (block, queries) in blocks.chunks(words + 1).zip(group.chunks_mut(LANES)) {
                let mut limits = Limits::of::<RUN>(queries, rows.width());
                blocks::multiply::<_, RUN>(
                    simd,
                    &block[..words],
                    numbers.len(),
                    #[inline(always)]
                    |place| &cached[place * stride..],
                    #[inline(always)]
                    |place, products| {
                        let distances = distances(simd, products, &block[words], terms[place]);
                        let number = numbers.start + place;
                        let within = limits.admit(simd, &distances, || training.ties.rank(number));
                        for lane in Ones(within.into()) {
                            let query = &mut queries[lane];
                            let distance = match RUN == COARSE {
                                true => Euclidean::between(simd, query.row, rows.padded(number)),
                                false => distances.0[lane],
                            };
                            query.collector.offer(key(distance, training.ties.rank(number)));
                            limits.update::<RUN>(lane, &query.collector, rows.width());
                            survivors += 1;
                        }
                    },
                );
            }
        });
    }
    Ok(rows.len())
}

#[inline(always)]
fn coarse<const RUN: usize>(word: u32) -> u32 {
    if RUN == COARSE { word >> 2 & 0x3F3F_3F3F } else { word }
}

const fn middle<const RUN: usize>() -> u8 {
    if RUN == COARSE { 31 } else { 127 }
}

#[inline(always)]
fn row_term<const RUN: usize>(row: &[u32]) -> u32 {
    let mut term = 0u32;
    for &byte in cast_slice::<u32, u8>(row) {
        let from_double = i16::from(byte) - 2 * i16::from(middle::<RUN>());
        term = term.wrapping_add_signed(i32::from(byte) * i32::from(from_double));
    }
    term
}

/// Turns a block of queries b into M - b, and writes their terms after them.
#[inline(always)]
fn flip<S: Simd, const RUN: usize>(simd: S, block: &mut [Lanes]) {
    let (terms, words) = block.split_last_mut().expect("there is room for the terms");
    *terms = Lanes([0; LANES]);
    for lanes in words.iter_mut() {
        for (term, word) in terms.0.iter_mut().zip(&mut lanes.0) {
            let bytes = word.to_ne_bytes();
            *term += bytes.iter().map(|&byte| u32::from(byte).pow(2)).sum::<u32>();
            *word = u32::from_ne_bytes(bytes.map(|byte| middle::<RUN>().wrapping_sub(byte)));
        }
    }
    for (term, offset) in terms.0.iter_mut().zip(blocks::offsets(simd, words).0) {
        *term = term.wrapping_sub(offset.wrapping_mul(2));
    }
}

#[inline(always)]
fn distances<S: Simd>(simd: S, products: S::Vectors, terms: &Lanes, row_term: u32) -> Lanes {
    cast(each_vector::<S>(
        #[inline(always)]
        |v| {
            let (product, term) = (products.as_ref()[v], vectors::<S>(terms)[v]);
            simd.add(simd.add(product, product), simd.add(term, simd.splat(row_term)))
        },
    ))
}

/// The cutoffs of a block of queries. Nothing gets past those of an unused lane.
struct Limits {
    distances: Lanes,
    ranks: Lanes,
}

impl Limits {
    #[inline(always)]
    fn of<const RUN: usize>(queries: &[Query<impl Collector>], width: usize) -> Self {
        let mut limits = Self { distances: Lanes([0; LANES]), ranks: Lanes([0; LANES]) };
        for (lane, query) in queries.iter().enumerate() {
            limits.update::<RUN>(lane, &query.collector, width);
        }
        limits
    }

    #[inline(always)]
    fn update<const RUN: usize>(&mut self, lane: usize, collector: &impl Collector, width: usize) {
        (self.distances.0[lane], self.ranks.0[lane]) = if RUN == COARSE {
            let reach = (f64::from(collector.bound()).sqrt() + 3.0 * (width as f64).sqrt()) / 4.0;
            ((reach * reach + 1.0) as u32, u32::MAX)
        } else {
            split(collector.cutoff())
        };
    }

    /// The lanes that want a row at these distances.
    #[inline(always)]
    fn admit<S: Simd>(&self, simd: S, distances: &Lanes, rank: impl Fn() -> u32) -> u32 {
        let (distances, limits) = (vectors::<S>(distances), vectors::<S>(&self.distances));
        let within = at_most(simd, distances, limits);
        if within == 0 {
            return 0;
        }
        // Duplicates tie by the thousand, so ties are settled for all lanes at once.
        let tied = at_most(simd, limits, distances);
        let outranked =
            at_most(simd, vectors::<S>(&self.ranks), vectors::<S>(&Lanes([rank(); LANES])));
        within & !(tied & outranked)
    }
}
