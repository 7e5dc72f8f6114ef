//! A group of queries going through the index.

use std::ops::Range;

use bytemuck::{Zeroable, cast, cast_slice};

use super::Index;
use super::layout::{CELL_ROWS, Layout, StageBlock, bounding_box};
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
    /// How many more rows it may measure before the plain scan would be the cheaper.
    budget: isize,
}

impl<'s, 'q, C> Member<'s, 'q, C> {
    pub fn new(
        query: Query<'q, C>,
        (corner, stages): (&'s Corner, &'s [Stage]),
        budget: usize,
    ) -> Self {
        Self { query, corner, stages, home: 0, budget: budget as isize }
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
    /// Each member's first stage, and what follows from its bound: close together, for the cache.
    fronts: Vec<(Stage, Limits)>,
    /// For each member, a bit for each block that it wants of the cell being visited.
    wanted: Vec<Lanes>,
    /// The members that the block being visited is still in the running for, with its rows' sums.
    running: Vec<(usize, S::Vectors)>,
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
        let front = |Member { stages, query, .. }: &Member<C>| {
            (stages[0], index.sketcher.limits(stages, query.collector.bound()))
        };
        Self {
            simd,
            index,
            search,
            fronts: members.iter().map(front).collect(),
            wanted: vec![Zeroable::zeroed(); members.len().div_ceil(LANES)],
            running: vec![(0, Zeroable::zeroed()); members.len()],
            candidates: Vec::new(),
            members,
        }
    }

    #[inline(always)]
    pub fn scan(&mut self) -> Result<()> {
        let home_cell = |member: &Member<C>| member.home / LANES;
        let (mut postponed, likely) = (Vec::new(), 2 * self.search.k);
        for is_home in [true, false] {
            for number in 0..self.members.len() {
                let (member, start) = (&self.members[number], self.candidates.len());
                let home = 1 << (member.home % LANES);
                self.visit(home_cell(member), number..number + 1, |_| {
                    if is_home { home } else { !home }
                });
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
            let is_open = |member: &Member<C>| home_cell(member) != cell && !member.gave_up();
            self.visit(cell, 0..self.members.len(), |member| {
                u32::from(is_open(member)).wrapping_neg()
            });
            self.measure()?;
        }
        let last = self.index.sketcher.stages.len() - 1;
        postponed.retain(|c| c.sum <= self.fronts[c.member as usize].1.sums[last]);
        self.candidates = postponed;
        self.measure()
    }

    /// Nearest first. In few dimensions, a box around the whole group rules out nearly all.
    #[inline(always)]
    fn cells_within_reach(&self) -> Vec<usize> {
        let around = bounding_box(self.members.iter().map(|member| member.corner));
        let limit = self.fronts.iter().fold(0, |most, (_, limits)| limits.boxed.max(most));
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

    /// Finds the candidates of some members, each among its own `blocks` of a cell.
    #[inline(always)]
    fn visit(&mut self, cell: usize, members: Range<usize>, blocks: impl Fn(&Member<C>) -> u32) {
        let (simd, layout) = (self.simd, &self.index.layout);
        let wanted = &mut self.wanted[..members.len().div_ceil(LANES)];
        wanted.fill(Zeroable::zeroed());
        let mut by_any = 0;
        for (wanted, number) in
            wanted.iter_mut().flat_map(|lanes| &mut lanes.0).zip(members.clone())
        {
            let member = &self.members[number];
            let boxes = layout.cells[cell].box_distances(simd, [member.corner; 2]);
            *wanted = blocks(member) & within(simd, &boxes, self.fronts[number].1.boxed);
            by_any |= *wanted;
        }
        // Block by block, so that each is loaded once for all of the members.
        for block in Ones((by_any & layout.blocks_of(cell)).into()) {
            let count = self.start(&layout.stages_of(cell)[0][block], block, members.clone());
            self.go_on((cell, block), count);
        }
    }

    /// The first stage of a block. Returns how many members it leaves running.
    #[inline(always)]
    fn start(&mut self, rows: &StageBlock, block: usize, members: Range<usize>) -> usize {
        let (simd, rows, mut count) = (self.simd, rows.held::<S>(), 0);
        for (first, wanted) in members.step_by(LANES).zip(&self.wanted) {
            let bits = each_vector::<S>(
                #[inline(always)]
                |v| simd.and(vectors::<S>(wanted)[v], simd.splat(1 << block)),
            );
            for number in Ones((!within(simd, &bits, 0)).into()).map(|lane| first + lane) {
                let (query, limits) = &self.fronts[number];
                let sums = rows.half_distances(simd, query);
                self.running[count] = (number, sums);
                count += usize::from(any_within(simd, &sums, limits.sums[0]));
            }
        }
        count
    }

    /// The later stages of a block for the `count` members that are running, and their candidates.
    #[inline(always)]
    fn go_on(&mut self, (cell, block): (usize, usize), mut count: usize) {
        let (simd, Index { sketcher, layout }) = (self.simd, self.index);
        let stages = layout.stages_of(cell);
        for (stage, blocks) in stages.iter().enumerate().skip(1) {
            if count == 0 {
                return;
            }
            let (rows, shift) = (blocks[block].held::<S>(), sketcher.stages[stage].shift);
            for place in 0..std::mem::take(&mut count) {
                let (number, sums) = self.running[place];
                let more = rows.half_distances(simd, &self.members[number].stages[stage]);
                let sums = each_vector::<S>(
                    #[inline(always)]
                    |v| simd.add(sums.as_ref()[v], simd.shift_right(more.as_ref()[v], shift)),
                );
                self.running[count] = (number, sums);
                count += usize::from(any_within(simd, &sums, self.fronts[number].1.sums[stage]));
            }
        }
        let rows = &layout.rows[cell * CELL_ROWS + block * LANES..];
        for (number, sums) in &self.running[..count] {
            for lane in
                Ones(within(simd, sums, self.fronts[*number].1.sums[stages.len() - 1]).into())
            {
                let (sum, member) = (cast_slice(sums.as_ref())[lane], *number as u32);
                self.candidates.extend(rows.get(lane).map(|&row| Candidate { sum, member, row }));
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
                if next.sum <= self.fronts[next.member as usize].1.sums[last] {
                    simd.prefetch(training.rows.bytes(next.row as usize));
                }
            }
            let (member, limits) =
                (&mut self.members[member as usize], &mut self.fronts[member as usize].1);
            if sum > limits.sums[last] || member.gave_up() {
                continue;
            }
            member.budget -= 1;
            let Query { row: query, collector } = &mut member.query;
            let distance = Euclidean::between(simd, query, training.rows.padded(row as usize));
            let bound = collector.bound();
            if distance <= bound {
                collector.offer(key(distance, training.ties.rank(row as usize)));
                if collector.bound() < bound {
                    *limits = self.index.sketcher.limits(member.stages, collector.bound());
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
