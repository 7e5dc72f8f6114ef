//! The order in which a group of similar queries meets the strips of the index.

use std::ops::Range;

use super::cascade::Cascade;
use super::level::{STRIP_BLOCKS, STRIP_ROWS};
use super::{Answered, Index, Sketched, Sketches};
use crate::runtime::error::Result;
use crate::runtime::simd::{LANES, dispatch};
use crate::search::Search;

/// Strips on either side of its home that a query meets first.
const NEAR: usize = 2;
/// Ctrl-C is looked for after about this many meetings of a query and a strip.
const MEETINGS_BETWEEN_LOOKS: usize = 1024;

#[derive(Clone, Copy)]
pub struct Member {
    /// The place in the index where rows like it are.
    pub home: usize,
    pub query: usize,
}

/// `group` is in order of home.
pub fn scan<M: Sketched>(
    index: &Index<M>,
    search: &Search,
    sketches: &Sketches,
    group: &[Member],
) -> Result<Answered> {
    let job = search.job;
    let queries: Vec<_> = group.iter().map(|member| member.query).collect();
    let mut cascade = dispatch!(job.backend, |_| Cascade::new(index, search, sketches, &queries))?;
    let strips = search.training.rows.len().div_ceil(STRIP_ROWS);
    let around = |strip: usize| strip.saturating_sub(NEAR)..strips.min(strip + NEAR + 1);

    // The strips around a query's home give it a tight threshold before it meets the rest.
    for neighbours in group.chunk_by(|a, b| a.home / STRIP_ROWS == b.home / STRIP_ROWS) {
        job.check()?;
        let home = neighbours[0].home / STRIP_ROWS;
        let members = living_in(group, home..home + 1);
        // Until it has a threshold every row is a hit, so it starts with its own block alone.
        let own = |member: usize| group[member].home / LANES % STRIP_BLOCKS;
        cascade.scan_blocks(home, members.clone(), |member, block| block == own(member));
        cascade.scan_blocks(home, members.clone(), |member, block| block != own(member));
        let mut nearby = Vec::from_iter(around(home).filter(|&strip| strip != home));
        nearby.sort_by_key(|strip| strip.abs_diff(home));
        for strip in nearby {
            cascade.scan_strip(strip, std::slice::from_ref(&members));
        }
    }
    for strip in 0..strips {
        if strip % MEETINGS_BETWEEN_LOOKS.div_ceil(group.len()) == 0 {
            job.check()?;
        }
        let done = living_in(group, around(strip));
        cascade.scan_strip(strip, &[0..done.start, done.end..group.len()]);
        cascade.leave_strip()?;
    }
    let answered = cascade.finish(&queries)?;
    job.advance(answered.queries.len());
    Ok(answered)
}

/// The members whose home is in one of these strips.
fn living_in(group: &[Member], strips: Range<usize>) -> Range<usize> {
    let before = |strip: usize| group.partition_point(|member| member.home < strip * STRIP_ROWS);
    before(strips.start)..before(strips.end)
}
