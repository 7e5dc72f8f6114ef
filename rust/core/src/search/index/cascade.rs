//! The pruned scan: one group of similar queries against the levels of the index.
//!
//! The index is read in strips that fit the first-level cache. Within a strip, each level turns a
//! list of (block, query) pairs into a shorter one, so no branch depends on a single distance.

use std::ops::Range;

use super::{Index, Level, Part, Sketched, Sketcher, Sketches};
use crate::error::Result;
use crate::search::top_k::{Key, TopK, key};
use crate::search::{Search, tile};
use crate::simd::{LANES, Lanes, Simd, dispatch};

const STRIP_BLOCKS: usize = 8;
const STRIP_ROWS: usize = STRIP_BLOCKS * LANES;
const STRIPS_BETWEEN_CHECKS: usize = 16;
/// Checking one row in full costs as much as this many rows of the plain scan.
const CHECK_COST: usize = 12;

/// `group` holds each query's home place and number, in order of home.
pub fn scan<M: Sketched>(
    index: &Index<M>,
    search: &Search,
    sketches: &Sketches,
    group: &[(usize, usize)],
) -> Result<Vec<Option<Vec<Key>>>> {
    let job = search.job;
    let mut cascade = dispatch!(job.backend, |_| Cascade::new(index, search, sketches, group));
    let home_strip = |member: usize| group[member].0 / STRIP_ROWS;

    // A query's home strip gives it a tight threshold before it meets the rest.
    let mut start = 0;
    for run in group.chunk_by(|a, b| a.0 / STRIP_ROWS == b.0 / STRIP_ROWS) {
        job.check()?;
        let members = start..start + run.len();
        start = members.end;
        cascade.scan_strip(home_strip(members.start), [members, 0..0]);
    }

    let strips = search.training.rows.len().div_ceil(STRIP_ROWS);
    let middle = home_strip(group.len() / 2);
    let outward = (0..strips).flat_map(|step| [middle.checked_sub(step + 1), Some(middle + step)]);
    for (done, strip) in outward.flatten().filter(|&strip| strip < strips).enumerate() {
        if done % STRIPS_BETWEEN_CHECKS == 0 {
            job.check()?;
        }
        let before = group.partition_point(|member| member.0 / STRIP_ROWS < strip);
        let after = group.partition_point(|member| member.0 / STRIP_ROWS <= strip);
        cascade.allowance += STRIP_ROWS / CHECK_COST;
        cascade.scan_strip(strip, [0..before, after..group.len()]);
    }

    let answered = |query: Query| query.entry.map(|_| query.nearest.into_sorted());
    let nearest: Vec<_> = cascade.queries.into_iter().map(answered).collect();
    job.advance(nearest.iter().flatten().count());
    Ok(nearest)
}

struct Query<'a> {
    row: &'a [u32],
    nearest: TopK,
    /// The level at which it enters each strip; none once it is left to the plain scan.
    entry: Option<u8>,
    /// How many rows it has checked in full.
    checks: usize,
    /// Its threshold has changed since its limits were worked out.
    stale: bool,
}

/// What the group's queries bring to one level, and the work that waits there.
struct Stage {
    /// Each query's part, one after another.
    words: Vec<u32>,
    terms: Vec<u32>,
    limits: Vec<u32>,
    entering: Vec<u32>,
    /// Room for every (block, query) pair of a strip; the first `waiting` are in use.
    pairs: Vec<(u32, u32)>,
    waiting: usize,
}

/// A row that the last level could not rule out.
struct Hit {
    distance: u32,
    query: u32,
    place: u32,
}

struct Cascade<'a, M: Sketched> {
    index: &'a Index<M>,
    search: &'a Search<'a>,
    queries: Vec<Query<'a>>,
    stages: Vec<Stage>,
    hits: Vec<Hit>,
    /// A query that checks more rows in full than this is better off in the plain scan.
    allowance: usize,
}

impl<'a, M: Sketched> Cascade<'a, M> {
    #[inline(always)]
    fn new(
        index: &'a Index<M>,
        search: &'a Search<'a>,
        sketches: &Sketches,
        group: &[(usize, usize)],
    ) -> Self {
        let mut stages = Vec::new();
        for level in &index.levels {
            let (mut words, mut terms) = (Vec::new(), Vec::new());
            for &(_, query) in group {
                let part = sketches.part(&level.part, query);
                words.extend_from_slice(part);
                terms.push(M::terms(part).0);
            }
            stages.push(Stage {
                words,
                terms,
                limits: vec![u32::MAX; group.len()],
                entering: Vec::new(),
                pairs: vec![(0, 0); group.len() * STRIP_BLOCKS + 1],
                waiting: 0,
            });
        }
        let query = |&(_, number): &(usize, usize)| Query {
            row: search.queries.words(number),
            nearest: TopK::new(search.k),
            entry: Some(stages.len() as u8 - 1),
            checks: 0,
            stale: false,
        };
        Self {
            index,
            search,
            queries: group.iter().map(query).collect(),
            stages,
            hits: Vec::new(),
            allowance: STRIP_ROWS + search.training.rows.len() / (3 * CHECK_COST),
        }
    }

    fn scan_strip(&mut self, strip: usize, members: [Range<usize>; 2]) {
        for member in members.into_iter().flatten() {
            if let Some(entry) = self.queries[member].entry {
                self.stages[usize::from(entry)].entering.push(member as u32);
            }
        }
        let levels = &self.index.levels;
        let first = strip * STRIP_BLOCKS;
        let blocks = first..levels[0].blocks.len().min(first + STRIP_BLOCKS);
        let backend = self.search.job.backend;
        for (number, level) in levels.iter().enumerate() {
            let (stage, later) = self.stages[number..].split_first_mut().expect("one a level");
            if stage.waiting == 0 && stage.entering.is_empty() {
                continue;
            }
            match level.next {
                Some(next) => dispatch!(backend, |simd| {
                    thin::<M, _>(simd, level, stage, &blocks, &mut later[next - number - 1])
                }),
                None => dispatch!(backend, |simd| {
                    find_hits::<M, _>(simd, level, stage, &blocks, &mut self.hits)
                }),
            }
            stage.entering.clear();
            stage.waiting = 0;
        }
        if !self.hits.is_empty() {
            dispatch!(backend, |_| self.offer_hits());
        }
    }

    #[inline(always)]
    fn offer_hits(&mut self) {
        let (index, training) = (self.index, self.search.training);
        let last = index.levels.len() - 1;
        let exact = matches!(index.levels[last].part, Part::Whole);
        for hit in &self.hits {
            let query = &mut self.queries[hit.query as usize];
            let limit = &mut self.stages[last].limits[hit.query as usize];
            let Some(&row) = index.clusters.order.get(hit.place as usize) else {
                continue;
            };
            if hit.distance > *limit {
                continue;
            }
            let mut distance = hit.distance;
            if !exact {
                distance = M::distance(query.row, training.rows.words(row as usize));
                query.checks += 1;
            }
            query.stale = true;
            if distance <= query.nearest.threshold() {
                query.nearest.offer(key(distance, training.ranks[row as usize]));
                *limit = index.limit(last, query.nearest.threshold());
            }
        }
        for hit in self.hits.drain(..) {
            let query = &mut self.queries[hit.query as usize];
            if std::mem::take(&mut query.stale) {
                let mut entry = last;
                for (number, level) in index.levels[..last].iter().enumerate().rev() {
                    let limit = index.limit(number, query.nearest.threshold());
                    self.stages[number].limits[hit.query as usize] = limit;
                    entry = if limit < level.useful_below { number } else { entry };
                }
                query.entry = (query.checks <= self.allowance).then_some(entry as u8);
            }
        }
    }
}

impl<M: Sketched> Index<M> {
    #[inline(always)]
    fn limit(&self, level: usize, threshold: u32) -> u32 {
        match &self.levels[level].part {
            Part::Sketch(words) => self.sketcher.limit(words.len(), threshold),
            Part::Whole => threshold,
        }
    }
}

/// Passes on to `next` the pairs in which some row is within the query's limit.
#[inline(always)]
fn thin<M: Sketched, S: Simd>(
    simd: S,
    level: &Level,
    stage: &Stage,
    blocks: &Range<usize>,
    next: &mut Stage,
) {
    let (pairs, mut waiting) = (&mut next.pairs[..], next.waiting);
    measure::<M, S>(
        simd,
        (level, stage, blocks),
        #[inline(always)]
        |pair, distances, limit| {
            pairs[waiting] = pair;
            waiting += usize::from(tile::any_within(simd, distances, limit));
        },
    );
    next.waiting = waiting;
}

#[inline(always)]
fn find_hits<M: Sketched, S: Simd>(
    simd: S,
    level: &Level,
    stage: &Stage,
    blocks: &Range<usize>,
    hits: &mut Vec<Hit>,
) {
    measure::<M, S>(
        simd,
        (level, stage, blocks),
        #[inline(always)]
        |(block, query), distances, limit| {
            for lane in tile::within(simd, distances, &Lanes([limit; LANES])) {
                let distance = tile::to_words::<S>(distances)[lane];
                let place = block * LANES as u32 + lane as u32;
                hits.push(Hit { distance, query, place });
            }
        },
    );
}

/// Hands `sink` the distances and the limit of each pair that enters or waits at a level.
#[inline(always)]
fn measure<M: Sketched, S: Simd>(
    simd: S,
    (level, stage, blocks): (&Level, &Stage, &Range<usize>),
    mut sink: impl FnMut((u32, u32), S::Vectors, u32),
) {
    for block in blocks.clone() {
        let entering = &stage.entering[..];
        let pair = |i: usize| (block as u32, entering[i]);
        measure_pairs::<M, S>(simd, (level, stage), (entering.len(), pair), &mut sink);
    }
    let waiting = &stage.pairs[..stage.waiting];
    measure_pairs::<M, S>(simd, (level, stage), (waiting.len(), |i| waiting[i]), &mut sink);
}

#[inline(always)]
fn measure_pairs<M: Sketched, S: Simd>(
    simd: S,
    (level, stage): (&Level, &Stage),
    (count, pair): (usize, impl Fn(usize) -> (u32, u32)),
    sink: &mut impl FnMut((u32, u32), S::Vectors, u32),
) {
    let (words, parts) = (level.blocks.words, &stage.words[..]);
    let (terms, limits) = (&stage.terms[..], &stage.limits[..]);
    tile::sweep::<M, S, 4>(
        simd,
        (count, words),
        #[inline(always)]
        |i| {
            let (block, query) = pair(i);
            (level.blocks.block(block as usize), &parts[query as usize * words..])
        },
        #[inline(always)]
        |i, sums| {
            let (block, query) = pair(i);
            let (lanes, term) = (level.blocks.block(block as usize), terms[query as usize]);
            let distances = tile::distances::<M, S>(simd, sums, lanes, term);
            sink((block, query), distances, limits[query as usize]);
        },
    );
}
