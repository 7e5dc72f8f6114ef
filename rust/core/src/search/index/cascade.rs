//! A group of queries going down the levels of the index, and what becomes of their *hits*: the
//! rows that no level could rule out.

use std::ops::Range;

use super::level::{STRIP_BLOCKS, STRIP_ROWS};
use super::stage::{Hit, Pairs, Stage};
use super::{Answered, Index, Part, Sketched, Sketches};
use crate::runtime::error::Result;
use crate::runtime::simd::{Simd, dispatch};
use crate::search::Search;
use crate::search::collector::{Collector, TopK, key};

/// Ctrl-C is looked for after this many checks of a whole row.
const CHECKS_BETWEEN_LOOKS: usize = 1024;
/// Dealing with one hit costs as much as this many rows of the plain scan.
const HIT_COST: usize = 12;
/// Hits are densest near home, so a query gets this many in advance, and more for each neighbour.
const ADVANCE_HITS: usize = 6 * STRIP_ROWS;
const HITS_PER_NEIGHBOUR: usize = 16;
/// Postponed checks are settled once there are this many, which bounds their memory.
const MAX_POSTPONED: usize = 1 << 18;
/// How many checks ahead a row is fetched from memory.
const LOOKAHEAD: usize = 8;
const CACHE_LINE_WORDS: usize = 16;

struct Query<'a> {
    row: &'a [u32],
    nearest: TopK,
    /// The nearest by the last level's sketches, where those are not exact.
    likeliest: TopK,
    /// The level at which it enters each strip; none once it is left to the plain scan.
    entry: Option<usize>,
    hits: usize,
    /// Whether it is in the cascade's list of stale queries.
    stale: bool,
}

pub struct Cascade<'a, M: Sketched> {
    index: &'a Index<M>,
    search: &'a Search<'a>,
    queries: Vec<Query<'a>>,
    /// One for each level.
    stages: Vec<Stage<'a>>,
    /// The pairs that have passed the last level.
    finalists: Pairs,
    hits: Vec<Hit>,
    /// Queries whose limits no longer follow from their threshold.
    stale: Vec<u32>,
    /// Unlikely hits. Most are ruled out by a later threshold, and never need a check.
    postponed: Vec<Hit>,
    /// A query with more hits than this is better off in the plain scan.
    allowance: usize,
}

impl<'a, M: Sketched> Cascade<'a, M> {
    #[inline(always)]
    pub fn new(
        index: &'a Index<M>,
        search: &'a Search<'a>,
        sketches: &Sketches,
        group: &[usize],
    ) -> Result<Self> {
        let mut stages = Vec::new();
        for (level, part) in index.levels.iter().zip(&index.parts) {
            stages.push(Stage::new::<M>(
                &level.blocks,
                group.iter().map(|&query| sketches.part(part, query)),
            ));
        }
        let last = stages.len() - 1;
        (0..group.len() as u32).for_each(|member| stages[last].admit(member));
        let query = |&number: &usize| {
            Ok(Query {
                row: search.queries.words(number),
                nearest: TopK::new(search.k)?,
                likeliest: TopK::new(search.k)?,
                entry: Some(last),
                hits: 0,
                stale: false,
            })
        };
        Ok(Self {
            index,
            search,
            queries: group.iter().map(query).collect::<Result<_>>()?,
            stages,
            finalists: Pairs::new(group.len()),
            hits: Vec::new(),
            stale: Vec::new(),
            postponed: Vec::new(),
            allowance: ADVANCE_HITS + HITS_PER_NEIGHBOUR * search.k,
        })
    }

    /// Takes these members through the strip, each from its level of entry.
    pub fn scan_strip(&mut self, strip: usize, members: &[Range<usize>]) {
        let backend = self.search.job.backend;
        for (number, level) in self.index.levels.iter().enumerate() {
            let (stage, later) = self.stages[number..].split_first_mut().expect("one a level");
            let survivors = match level.next {
                Some(next) => &mut later[next - number - 1].waiting,
                None => &mut self.finalists,
            };
            if !stage.is_idle() {
                dispatch!(backend, |simd| stage.thin::<M, _>(simd, strip, members, survivors));
            }
        }
        if !self.finalists.is_empty() {
            self.take_finalists(strip);
        }
    }

    /// Measures these members against their `chosen` blocks of the strip, at the last level.
    pub fn scan_blocks(
        &mut self,
        strip: usize,
        members: Range<usize>,
        chosen: impl Fn(usize, usize) -> bool,
    ) {
        for member in members {
            for block in (0..STRIP_BLOCKS).filter(|&block| chosen(member, block)) {
                self.finalists.push(member, block);
            }
        }
        self.take_finalists(strip);
    }

    /// Notes that the whole group is past one more strip.
    pub fn leave_strip(&mut self) -> Result<()> {
        self.allowance += STRIP_ROWS / HIT_COST;
        if self.postponed.len() >= MAX_POSTPONED { self.settle() } else { Ok(()) }
    }

    pub fn finish(mut self, group: &[usize]) -> Result<Answered> {
        self.settle()?;
        let mut answered = Answered::default();
        for (query, &number) in self.queries.iter_mut().zip(group) {
            if query.entry.is_some() {
                answered.queries.push(number);
                answered.keys.extend(query.nearest.sorted());
            }
        }
        Ok(answered)
    }

    fn take_finalists(&mut self, strip: usize) {
        let backend = self.search.job.backend;
        let last = self.stages.last().expect("there are levels");
        dispatch!(backend, |simd| last.find_hits::<M, _>(
            simd,
            strip,
            self.finalists.take(),
            &mut self.hits
        ));
        if !self.hits.is_empty() {
            dispatch!(backend, |simd| self.take_hits(simd));
        }
    }

    #[inline(always)]
    fn take_hits(&mut self, simd: impl Simd) {
        let mut hits = std::mem::take(&mut self.hits);
        hits.retain(|hit| (hit.place as usize) < self.index.clusters.order.len());
        let exact = matches!(self.index.parts.last(), Some(Part::Whole));
        for &hit in &hits {
            let query = &mut self.queries[hit.query as usize];
            query.hits += 1;
            if query.hits > self.allowance {
                self.mark_stale(hit.query);
            } else if !exact {
                query.likeliest.offer(key(hit.distance, hit.place));
            } else if hit.distance <= query.nearest.bound() {
                self.offer(hit, hit.distance);
            }
        }
        if !exact {
            let likely = sift(&hits, |hit| self.is_likely(hit));
            self.check_all(simd, &likely);
        }
        self.refresh();
        if !exact {
            let unlikely = sift(&hits, |hit| !self.is_likely(hit) & self.is_within_limit(hit));
            self.postponed.extend(unlikely);
        }
        hits.clear();
        self.hits = hits;
    }

    #[inline(always)]
    fn is_likely(&self, hit: &Hit) -> bool {
        hit.distance <= self.queries[hit.query as usize].likeliest.bound()
    }

    #[inline(always)]
    fn is_within_limit(&self, hit: &Hit) -> bool {
        let last = self.stages.len() - 1;
        hit.distance <= self.stages[last].limit(hit.query)
    }

    /// Checks the postponed hits that are still within their query's limit.
    fn settle(&mut self) -> Result<()> {
        let postponed = std::mem::take(&mut self.postponed);
        let hits = sift(&postponed, |hit| self.is_within_limit(hit));
        for hits in hits.chunks(CHECKS_BETWEEN_LOOKS) {
            self.search.job.check()?;
            dispatch!(self.search.job.backend, |simd| self.check_all(simd, hits));
        }
        Ok(())
    }

    #[inline(always)]
    fn check_all(&mut self, simd: impl Simd, hits: &[Hit]) {
        let training = &self.search.training.rows;
        let rows: Vec<_> = hits.iter().map(|hit| training.words(self.row_of(hit))).collect();
        let mut upcoming = rows.iter();
        for (number, (&hit, row)) in hits.iter().zip(&rows).enumerate() {
            let ahead = upcoming.by_ref().take(if number == 0 { LOOKAHEAD } else { 1 });
            ahead.for_each(|row| prefetch(simd, row));
            let query = &self.queries[hit.query as usize];
            let distance = M::distance(simd, query.row, row);
            if distance <= query.nearest.bound() {
                self.offer(hit, distance);
            }
        }
    }

    #[inline(always)]
    fn row_of(&self, hit: &Hit) -> usize {
        self.index.clusters.order[hit.place as usize] as usize
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit, distance: u32) {
        let rank = self.index.ranks[hit.place as usize];
        self.queries[hit.query as usize].nearest.offer(key(distance, rank));
        self.mark_stale(hit.query);
    }

    #[inline(always)]
    fn mark_stale(&mut self, member: u32) {
        if !std::mem::replace(&mut self.queries[member as usize].stale, true) {
            self.stale.push(member);
        }
    }

    /// Works out the stale queries' limits and levels of entry.
    #[inline(always)]
    fn refresh(&mut self) {
        for member in self.stale.drain(..) {
            let query = &mut self.queries[member as usize];
            let goes_on = query.entry.is_some() && query.hits <= self.allowance;
            let mut entry = None;
            for (number, level) in self.index.levels.iter().enumerate().rev() {
                let threshold = query.nearest.bound();
                let limit = self.index.parts[number].limit(&self.index.sketcher, number, threshold);
                // A limit of 0 drops what a query that has given up had postponed.
                self.stages[number].set_limit::<M>(member, if goes_on { limit } else { 0 });
                if goes_on && threshold <= level.useful_up_to {
                    entry = Some(number);
                }
            }
            if entry != query.entry {
                query.entry.inspect(|&level| self.stages[level].dismiss(member));
                query.entry = entry.inspect(|&level| self.stages[level].admit(member));
            }
            query.stale = false;
        }
    }
}

#[inline(always)]
fn prefetch(simd: impl Simd, row: &[u32]) {
    for line in row.as_chunks::<CACHE_LINE_WORDS>().0 {
        simd.prefetch(&line[0]);
    }
    // A row need not start on a cache line, so its end may lie in two more.
    simd.prefetch(&row[row.len().saturating_sub(CACHE_LINE_WORDS)]);
    simd.prefetch(&row[row.len() - 1]);
}

/// The hits that are `wanted`, found without a branch to mispredict.
#[inline(always)]
fn sift(hits: &[Hit], wanted: impl Fn(&Hit) -> bool) -> Vec<Hit> {
    let (mut kept, mut count) = (hits.to_vec(), 0);
    for hit in hits {
        kept[count] = *hit;
        count += usize::from(wanted(hit));
    }
    kept.truncate(count);
    kept
}
