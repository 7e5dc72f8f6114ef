//! The pruned scan: one group of similar queries passes over the index, strip by strip.

use std::ops::Range;

use super::level::{STRIP_BLOCKS, STRIP_ROWS};
use super::stage::{Hit, Pairs, Stage};
use super::{Answered, Index, Part, Sketched, Sketches};
use crate::error::Result;
use crate::search::Search;
use crate::search::top_k::{TopK, key};
use crate::simd::{LANES, Simd, dispatch};

/// Strips on either side of its home that a query meets first.
const NEAR: usize = 2;
/// Ctrl-C is looked for after about this many pairs of a query and a strip, or full checks.
const WORK_BETWEEN_LOOKS: usize = 1024;
/// Checking one row in full costs as much as this many rows of the plain scan.
const CHECK_COST: usize = 12;
/// Postponed checks are settled once there are this many, which bounds their memory.
const MAX_POSTPONED: usize = 1 << 18;
/// How many checks ahead a row is fetched from memory.
const LOOKAHEAD: usize = 8;
const CACHE_LINE_WORDS: usize = 16;

/// `group` holds each query's home place and number, in order of home.
pub fn scan<M: Sketched>(
    index: &Index<M>,
    search: &Search,
    sketches: &Sketches,
    group: &[(usize, usize)],
) -> Result<Answered> {
    let job = search.job;
    let mut cascade = dispatch!(job.backend, |_| Cascade::new(index, search, sketches, group));
    let strips = search.training.rows.len().div_ceil(STRIP_ROWS);
    // The members whose home is in one of these strips.
    let living_in = |strips: Range<usize>| {
        let [start, end] = [strips.start, strips.end].map(|strip| strip * STRIP_ROWS);
        group.partition_point(|member| member.0 < start)
            ..group.partition_point(|member| member.0 < end)
    };

    let around = |strip: usize| strip.saturating_sub(NEAR)..strips.min(strip + NEAR + 1);

    // The strips around a query's home give it a tight threshold before it meets the rest.
    for neighbours in group.chunk_by(|a, b| a.0 / STRIP_ROWS == b.0 / STRIP_ROWS) {
        job.check()?;
        let home = neighbours[0].0 / STRIP_ROWS;
        let members = living_in(home..home + 1);
        // Until it has a threshold every row is a hit, so it starts with its own block alone.
        let own_block = |member: usize| group[member].0 / LANES % STRIP_BLOCKS;
        members.clone().for_each(|member| cascade.finalists.push(member, own_block(member)));
        cascade.take_finalists(home);
        for member in members.clone() {
            let others = (0..STRIP_BLOCKS).filter(|&block| block != own_block(member));
            others.for_each(|block| cascade.finalists.push(member, block));
        }
        cascade.take_finalists(home);
        let mut nearby = Vec::from_iter(around(home).filter(|&strip| strip != home));
        nearby.sort_by_key(|strip| strip.abs_diff(home));
        for strip in nearby {
            cascade.scan_strip(strip, std::slice::from_ref(&members));
        }
    }
    for strip in 0..strips {
        if strip % WORK_BETWEEN_LOOKS.div_ceil(group.len()) == 0 {
            job.check()?;
        }
        let done = living_in(around(strip));
        cascade.scan_strip(strip, &[0..done.start, done.end..group.len()]);
        if cascade.postponed.len() >= MAX_POSTPONED {
            cascade.settle()?;
        }
    }
    cascade.settle()?;
    let mut answered = Answered::default();
    for (mut query, &(_, number)) in cascade.queries.into_iter().zip(group) {
        if query.entry.is_some() {
            answered.queries.push(number);
            answered.keys.extend(query.nearest.sorted());
        }
    }
    job.advance(answered.queries.len());
    Ok(answered)
}

struct Query<'a> {
    row: &'a [u32],
    nearest: TopK,
    /// The nearest by the last level's sketches, where those are not exact.
    likeliest: TopK,
    /// The level at which it enters each strip; none once it is left to the plain scan.
    entry: Option<usize>,
    /// Hits that it has checked in full, or has yet to.
    checks: usize,
    /// Whether it is in the cascade's list of stale queries.
    stale: bool,
}

struct Cascade<'a, M: Sketched> {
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
    /// A query with more checks than this is better off in the plain scan.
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
        for (level, part) in index.levels.iter().zip(&index.parts) {
            stages.push(Stage::new::<M>(
                &level.blocks,
                group.iter().map(|&(_, query)| sketches.part(part, query)),
            ));
        }
        let last = stages.len() - 1;
        (0..group.len() as u32).for_each(|member| stages[last].admit(member));
        let query = |&(_, number): &(usize, usize)| Query {
            row: search.queries.words(number),
            nearest: TopK::new(search.k),
            likeliest: TopK::new(search.k),
            entry: Some(last),
            checks: 0,
            stale: false,
        };
        Self {
            index,
            search,
            queries: group.iter().map(query).collect(),
            stages,
            finalists: Pairs::new(group.len()),
            hits: Vec::new(),
            stale: Vec::new(),
            postponed: Vec::new(),
            allowance: STRIP_ROWS + search.training.rows.len() / CHECK_COST,
        }
    }

    /// Measures the strip for these members, and for the pairs that are waiting.
    fn scan_strip(&mut self, strip: usize, members: &[Range<usize>]) {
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
        if exact {
            for &hit in &hits {
                if hit.distance <= self.queries[hit.query as usize].nearest.threshold() {
                    self.offer(hit, hit.distance);
                }
            }
        } else {
            for hit in &hits {
                let query = &mut self.queries[hit.query as usize];
                query.likeliest.offer(key(hit.distance, hit.place));
                query.checks += 1;
                if query.checks > self.allowance && !std::mem::replace(&mut query.stale, true) {
                    self.stale.push(hit.query);
                }
            }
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
        hit.distance <= self.queries[hit.query as usize].likeliest.threshold()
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
        for hits in hits.chunks(WORK_BETWEEN_LOOKS) {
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
            for row in upcoming.by_ref().take(if number == 0 { LOOKAHEAD } else { 1 }) {
                row.as_chunks::<CACHE_LINE_WORDS>()
                    .0
                    .iter()
                    .for_each(|line| simd.prefetch(&line[0]));
                simd.prefetch(&row[row.len().saturating_sub(CACHE_LINE_WORDS)]);
                simd.prefetch(&row[row.len() - 1]);
            }
            let query = &self.queries[hit.query as usize];
            let distance = M::distance(simd, query.row, row);
            if distance <= query.nearest.threshold() {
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
        let query = &mut self.queries[hit.query as usize];
        query.nearest.offer(key(distance, rank));
        if !std::mem::replace(&mut query.stale, true) {
            self.stale.push(hit.query);
        }
    }

    /// Works out the stale queries' limits and levels of entry.
    #[inline(always)]
    fn refresh(&mut self) {
        for member in self.stale.drain(..) {
            let query = &mut self.queries[member as usize];
            let goes_on = query.entry.is_some() && query.checks <= self.allowance;
            let mut entry = None;
            for (number, level) in self.index.levels.iter().enumerate().rev() {
                let threshold = query.nearest.threshold();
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
