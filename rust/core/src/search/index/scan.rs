//! A group of queries going through the index.

use bytemuck::{Zeroable, cast, cast_slice};

use super::Index;
use super::layout::{CELL_ROWS, Layout, bounding_box};
use super::sketch::{Corner, Limits, Stage};
use crate::runtime::error::Result;
use crate::runtime::simd::{LANES, Lanes, Simd};
use crate::search::blocks::{Ones, at_most, each_vector, vectors};
use crate::search::collector::{Collector, key};
use crate::search::metric::{Distance, Euclidean};
use crate::search::{Query, Search, bisect};

/// How many candidates ahead a row is fetched from memory.
const LOOKAHEAD: usize = 6;
/// Ctrl-C is looked for about every 10 milliseconds on the widest rows.
const MEASURES_BETWEEN_CHECKS: usize = 2048;

pub struct Member<'s, 'q, C> {
    pub query: Query<'q, C>,
    corner: &'s Corner,
    stages: &'s [Stage],
    /// The block with the nearest centroid.
    pub home: usize,
    /// They follow from the collector's bound.
    limits: Limits,
    /// How many more rows it may measure before the plain scan would be the cheaper.
    budget: isize,
}

impl<'s, 'q, C> Member<'s, 'q, C> {
    pub fn new(
        query: Query<'q, C>,
        (corner, stages): (&'s Corner, &'s [Stage]),
        budget: usize,
    ) -> Self {
        Self { query, corner, stages, home: 0, limits: Limits::default(), budget: budget as isize }
    }

    #[inline(always)]
    pub fn find_home<S: Simd>(&mut self, simd: S, layout: &Layout) {
        let mut nearest = u32::MAX;
        for (number, cell) in layout.cells.iter().enumerate() {
            let distances = cell.centroids.half_distances(simd, &self.stages[0]);
            if !any_within(simd, &distances, nearest) {
                continue;
            }
            // Unused lanes repeat the last centroid, and lose their ties to it.
            let least = (0..)
                .zip(cast::<_, Lanes>(distances).0)
                .fold(u32::MAX, |least, (lane, distance)| {
                    least.min(distance * LANES as u32 + lane)
                });
            (nearest, self.home) = (least / LANES as u32, number * LANES + least as usize % LANES);
        }
    }

    pub fn gave_up(&self) -> bool {
        self.budget < 0
    }
}

/// A row that a member's sketch could not rule out.
#[derive(Clone, Copy)]
struct Candidate {
    sum: u32,
    member: u32,
    row: u32,
}

pub struct Group<'a, 's, 'q, S: Simd, C> {
    simd: S,
    index: &'a Index,
    search: &'a Search<'a>,
    members: &'a mut [Member<'s, 'q, C>],
    /// Of the rows of each block of the cell being visited.
    sums: [S::Vectors; LANES],
    candidates: Vec<Candidate>,
}

impl<'a, 's, 'q, S: Simd, C: Collector> Group<'a, 's, 'q, S, C> {
    #[inline(always)]
    pub fn new(
        simd: S,
        index: &'a Index,
        search: &'a Search<'a>,
        members: &'a mut [Member<'s, 'q, C>],
    ) -> Self {
        for member in members.iter_mut() {
            member.limits = index.sketcher.limits(member.stages, member.query.collector.bound());
        }
        Self { simd, index, search, members, sums: Zeroable::zeroed(), candidates: Vec::new() }
    }

    #[inline(always)]
    pub fn scan(&mut self) -> Result<()> {
        let home_cell = |member: &Member<C>| member.home / LANES;
        let (mut postponed, likely) = (Vec::new(), 2 * self.search.k);
        for is_home in [true, false] {
            for number in 0..self.members.len() {
                let (member, start) = (&self.members[number], self.candidates.len());
                let home = 1 << (member.home % LANES);
                self.visit(number, home_cell(member), if is_home { home } else { !home });
                // The bound is still loose. The likeliest tighten it, and the final one rules out
                // most of the others.
                if self.candidates.len() > start + likely {
                    self.candidates[start..].select_nth_unstable_by_key(likely, |c| c.sum);
                    postponed.extend(self.candidates.drain(start + likely..));
                }
            }
            self.measure()?;
        }
        for (turn, cell) in self.cells_within_reach().into_iter().enumerate() {
            if turn % 64 == 63 {
                self.search.job.check()?;
            }
            for number in 0..self.members.len() {
                if home_cell(&self.members[number]) != cell && !self.members[number].gave_up() {
                    self.visit(number, cell, u32::MAX);
                }
            }
            self.measure()?;
        }
        let last = self.index.sketcher.stages.len() - 1;
        postponed.retain(|c| c.sum <= self.members[c.member as usize].limits.sums[last]);
        self.candidates = postponed;
        self.measure()
    }

    /// Nearest first. In few dimensions, a box around the whole group rules out nearly all.
    #[inline(always)]
    fn cells_within_reach(&self) -> Vec<usize> {
        let around = bounding_box(self.members.iter().map(|member| member.corner));
        let limit = self.members.iter().fold(0, |limit, member| member.limits.boxed.max(limit));
        let mut cells = Vec::with_capacity(self.index.layout.cells.len());
        for (number, cell) in self.index.layout.cells.iter().enumerate() {
            if !any_within(self.simd, &cell.box_distances(self.simd, around.each_ref()), limit) {
                continue;
            }
            let mut total = 0;
            for member in bisect::sample(self.members, 8) {
                let distances = cell.centroids.half_distances(self.simd, &member.stages[0]);
                total += cast::<_, Lanes>(distances).0.into_iter().fold(u32::MAX, u32::min);
            }
            cells.push((total, number));
        }
        cells.sort_unstable();
        cells.into_iter().map(|(_, number)| number).collect()
    }

    /// Finds a member's candidates among some `blocks` of a cell.
    #[inline(always)]
    fn visit(&mut self, number: usize, cell: usize, mut blocks: u32) {
        let (simd, member, Index { sketcher, layout }) =
            (self.simd, &self.members[number], self.index);
        let boxes = layout.cells[cell].box_distances(simd, [member.corner; 2]);
        blocks &= layout.blocks_of(cell) & within(simd, &boxes, member.limits.boxed);
        let (stages, limits) = (layout.stages_of(cell), &member.limits.sums);
        let (query, mut left) = (member.stages[0], 0);
        for block in Ones(blocks.into()).map(|block| block % LANES) {
            self.sums[block] = stages[0][block].half_distances(simd, &query);
            left |= u32::from(any_within(simd, &self.sums[block], limits[0])) << block;
        }
        for stage in 1..stages.len() {
            if left == 0 {
                return;
            }
            let (query, shift) = (member.stages[stage], sketcher.stages[stage].shift);
            for block in Ones(std::mem::take(&mut left).into()).map(|block| block % LANES) {
                let (more, sums) =
                    (stages[stage][block].half_distances(simd, &query), self.sums[block]);
                self.sums[block] = each_vector::<S>(
                    #[inline(always)]
                    |v| simd.add(sums.as_ref()[v], simd.shift_right(more.as_ref()[v], shift)),
                );
                left |= u32::from(any_within(simd, &self.sums[block], limits[stage])) << block;
            }
        }
        for block in Ones(left.into()) {
            let rows = &layout.rows[cell * CELL_ROWS + block * LANES..];
            let sums = &self.sums[block % LANES];
            for lane in Ones(within(simd, sums, limits[stages.len() - 1]).into()) {
                let sum = cast_slice::<_, u32>(std::slice::from_ref(sums))[lane];
                let candidate = |&row| Candidate { sum, member: number as u32, row };
                self.candidates.extend(rows.get(lane).map(candidate));
            }
        }
    }

    /// Offers the candidates that are still within their member's limit.
    #[inline(always)]
    fn measure(&mut self) -> Result<()> {
        let (simd, Search { job, training, .. }) = (self.simd, *self.search);
        let last = self.index.sketcher.stages.len() - 1;
        let mut upcoming = self.candidates.iter();
        for (number, &Candidate { sum, member, row }) in self.candidates.iter().enumerate() {
            if number % MEASURES_BETWEEN_CHECKS == MEASURES_BETWEEN_CHECKS - 1 {
                job.check()?;
            }
            for next in upcoming.by_ref().take(if number == 0 { LOOKAHEAD } else { 1 }) {
                if next.sum <= self.members[next.member as usize].limits.sums[last] {
                    simd.prefetch(training.rows.bytes(next.row as usize));
                }
            }
            let member = &mut self.members[member as usize];
            if sum > member.limits.sums[last] || member.gave_up() {
                continue;
            }
            member.budget -= 1;
            let Query { row: query, collector } = &mut member.query;
            let distance = Euclidean::between(simd, query, training.rows.padded(row as usize));
            let bound = collector.bound();
            if distance <= bound {
                collector.offer(key(distance, training.ties.rank(row as usize)));
                if collector.bound() < bound {
                    member.limits = self.index.sketcher.limits(member.stages, collector.bound());
                }
            }
        }
        self.candidates.clear();
        Ok(())
    }
}

/// The lanes that are at most the limit.
#[inline(always)]
fn within<S: Simd>(simd: S, lanes: &S::Vectors, limit: u32) -> u32 {
    at_most(simd, lanes.as_ref(), vectors::<S>(&Lanes([limit; LANES])))
}

#[inline(always)]
fn any_within<S: Simd>(simd: S, lanes: &S::Vectors, limit: u32) -> bool {
    let mut least = lanes.as_ref()[0];
    for &vector in &lanes.as_ref()[1..] {
        least = simd.min(least, vector);
    }
    simd.at_most(least, simd.splat(limit)) != 0
}
