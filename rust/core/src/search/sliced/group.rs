//! One group of similar queries passing over the blocks.

use bytemuck::{cast_slice, cast_slice_mut};

use super::counters::{Counters, Least, Selection, count_ones};
use super::slices::{Slices, weight};
use crate::runtime::error::Result;
use crate::runtime::memory::Aligned;
use crate::runtime::simd::{Lanes, Simd};
use crate::search::blocks::Ones;
use crate::search::collector::{Collector, key, split};
use crate::search::metric::{Distance, Hamming};
use crate::search::{Query, Search};

pub struct Group<'a, 'q, S, C> {
    simd: S,
    slices: &'a Slices,
    search: &'a Search<'a>,
    queries: &'a mut [Query<'q, C>],
    members: Vec<Member>,
    centre_weight: u32,
    /// The bits that are one in the centre, or in which a query differs from it. Each has a mask
    /// that XORs its slice with the centre.
    used_bits: Vec<(u32, u32)>,
    /// Among the used bits.
    centre_ones: Selection,
    /// Members, rows and ranks of the current block that are still to be measured.
    candidates: Vec<(usize, usize, u32)>,
}

struct Member {
    weight: u32,
    /// Among the used bits, those in which it differs from the centre.
    differences: Selection,
    /// A row's distance is this minus its score.
    full_score: u32,
}

impl<'a, 'q, S: Simd, C: Collector> Group<'a, 'q, S, C> {
    #[inline(always)]
    pub fn new(
        simd: S,
        slices: &'a Slices,
        search: &'a Search<'a>,
        queries: &'a mut [Query<'q, C>],
    ) -> Result<Self> {
        let rows = Vec::from_iter(queries.iter().map(|query| query.row));
        let centre = majority(&rows);
        let (mut used_bits, mut place_of) = (Vec::new(), vec![0; 64 * centre.len()]);
        for (word, &ones) in centre.iter().enumerate() {
            let used = rows.iter().fold(ones, |used, row| used | row[word]);
            for bit in Ones(used) {
                place_of[64 * word + bit] = used_bits.len() as u32;
                used_bits
                    .push(((64 * word + bit) as u32, ((ones >> bit & 1) as u32).wrapping_neg()));
            }
        }
        let (zeros, mut places) = (used_bits.len() as u32, Vec::new());
        let mut select = |a: &[u64], b: &[u64]| {
            places.clear();
            for (word, (a, b)) in a.iter().zip(b).enumerate() {
                places.extend(Ones(a ^ b).map(|bit| place_of[64 * word + bit]));
            }
            (Selection::new::<S>(&places, zeros), places.len() as u32)
        };
        let (centre_ones, centre_weight) = select(&centre, &vec![0; centre.len()]);
        // In this order, the length of one member's loop predicts the next one's.
        queries.sort_by_cached_key(|query| Hamming::between(simd, query.row, &centre));
        let mut members = Vec::with_capacity(rows.len());
        for &Query { row, .. } in queries.iter() {
            let (mut differences, count) = select(row, &centre);
            // Going to and fro over a table that overflows the cache finds most of it still there.
            if members.len() % 2 == 1 {
                differences.reverse();
            }
            let full_score = centre_weight + count + slices.width as u32;
            members.push(Member { weight: weight(row), differences, full_score });
        }
        Ok(Self {
            simd,
            slices,
            search,
            queries,
            members,
            centre_weight,
            used_bits,
            centre_ones,
            candidates: Vec::new(),
        })
    }

    #[inline(always)]
    pub fn scan<const PLANES: usize>(&mut self) -> Result<()> {
        let (simd, blocks) = (self.simd, &self.slices.blocks);
        let mut table = Aligned::<Lanes>::zeroed((self.used_bits.len() + 1).div_ceil(S::VECTORS))?;
        let table: &mut [S::Vector] = cast_slice_mut(&mut table);
        let mut leasts = Vec::from_iter(self.members.iter().map(|_| Least::<PLANES>::new(0)));
        let mut wanting = vec![0; self.members.len()];
        // Rows of like weight are the likeliest neighbours, so they tighten the bounds first.
        let home = blocks.partition_point(|block| *block.weights.end() < self.centre_weight);
        let outwards = (0..2 * blocks.len()).map(|step| match step % 2 {
            0 => home + step / 2,
            _ => home.wrapping_sub(1 + step / 2),
        });
        for (turn, number) in outwards.filter(|&number| number < blocks.len()).enumerate() {
            if turn % 64 == 0 {
                self.search.job.check()?;
            }
            let wanting = self.wanting(number, &mut wanting);
            if wanting.is_empty() {
                continue;
            }
            let (slices, start) = self.slices.block::<S>(number);
            for (slice, &(bit, _)) in table.iter_mut().zip(&self.used_bits) {
                *slice = slices[bit as usize];
            }
            let mut scores = Counters::<S, PLANES>::new(simd, start);
            scores.add_twice(table, &self.centre_ones);
            for (slice, &(_, mask)) in table.iter_mut().zip(&self.used_bits) {
                *slice = simd.xor(*slice, simd.splat(mask));
            }
            for &member in wanting {
                let mut own = scores;
                own.add_twice(table, &self.members[member].differences);
                let mut within = own.at_least(&leasts[member]);
                if simd.at_most(simd.splat(1), within) == 0 {
                    continue;
                }
                // Picking out the nearest costs about as much as measuring a few rows.
                if count_ones::<S>(within) > self.search.k + 4 {
                    within = self.nearest(member, number, scores, table);
                }
                self.fetch(member, number, within);
            }
            self.measure(&mut leasts);
        }
        Ok(())
    }

    /// The members that the weights and ranks of a block do not rule out.
    #[inline(always)]
    fn wanting<'w>(&self, block: usize, members: &'w mut [usize]) -> &'w [usize] {
        let (block, mut count) = (&self.slices.blocks[block], 0);
        let (lightest, heaviest) = (*block.weights.start(), *block.weights.end());
        for (number, (member, query)) in self.members.iter().zip(self.queries.iter()).enumerate() {
            let gap =
                lightest.saturating_sub(member.weight) + member.weight.saturating_sub(heaviest);
            members[count] = number;
            count += usize::from(key(gap, block.least_rank) < query.collector.cutoff());
        }
        &members[..count]
    }

    /// A member's k nearest in a block, with those that tie. It adds up the scores again, which
    /// lets the usual path keep them in registers.
    #[inline(always)]
    fn nearest<const PLANES: usize>(
        &self,
        member: usize,
        block: usize,
        mut scores: Counters<S, PLANES>,
        table: &[S::Vector],
    ) -> S::Vector {
        let Member { differences, full_score, .. } = &self.members[member];
        scores.add_twice(table, differences);
        let (bound, rank) = split(self.queries[member].collector.cutoff());
        // Duplicates tie by the thousand, and here they would all lose.
        let ties_lose = u32::from(self.slices.blocks[block].least_rank >= rank);
        let within = scores.at_least(&Least::new((full_score + ties_lose).saturating_sub(bound)));
        let filled = first_places::<S>(self.slices.rows_from::<S>(block).len());
        scores.greatest(self.simd.and(within, filled), self.search.k)
    }

    /// Makes some rows of a block a member's candidates, and starts to fetch them from memory.
    #[inline(always)]
    fn fetch(&mut self, member: usize, block: usize, within: S::Vector) {
        let (simd, training, rows) =
            (self.simd, self.search.training, self.slices.rows_from::<S>(block));
        for (word, &places) in cast_slice::<_, u64>(&[within]).iter().enumerate() {
            for &row in Ones(places).filter_map(|bit| rows.get(64 * word + bit)) {
                simd.prefetch(training.rows.bytes(row as usize));
                self.candidates.push((member, row as usize, training.ties.rank(row as usize)));
            }
        }
    }

    /// Offers the candidates, and updates the least scores that their members want.
    #[inline(always)]
    fn measure<const PLANES: usize>(&mut self, leasts: &mut [Least<PLANES>]) {
        let training = self.search.training;
        for own in self.candidates.chunk_by(|a, b| a.0 == b.0) {
            let (member, Query { row: query, collector }) = (own[0].0, &mut self.queries[own[0].0]);
            for &(_, row, rank) in own {
                let distance = Hamming::between(self.simd, query, training.rows.padded(row));
                collector.offer(key(distance, rank));
            }
            leasts[member] =
                Least::new(self.members[member].full_score.saturating_sub(collector.bound()));
        }
        self.candidates.clear();
    }
}

/// Ones in the first `count` bits, which leaves out the empty places of the last block.
#[inline(always)]
fn first_places<S: Simd>(count: usize) -> S::Vector {
    let mut vector = [bytemuck::Zeroable::zeroed()];
    for (word, bits) in cast_slice_mut::<S::Vector, u32>(&mut vector).iter_mut().enumerate() {
        *bits = ((1u64 << count.saturating_sub(32 * word).min(32)) - 1) as u32;
    }
    vector[0]
}

/// The row that has a one wherever most of these do. They are at most 255.
#[inline(always)]
pub fn majority(rows: &[&[u64]]) -> Vec<u64> {
    const LOW_BITS: u64 = u64::from_ne_bytes([1; 8]);
    debug_assert!((1..=255).contains(&rows.len()));
    let mut majority = vec![0; rows[0].len()];
    for (word, ones) in majority.iter_mut().enumerate() {
        // Byte i of `counts[bit]` counts that bit of byte i.
        let mut counts = [0; 8];
        for row in rows {
            for (bit, count) in counts.iter_mut().enumerate() {
                *count += row[word] >> bit & LOW_BITS;
            }
        }
        for (bit, count) in counts.into_iter().enumerate() {
            let is_most = count.to_le_bytes().map(|count| u8::from(count > (rows.len() / 2) as u8));
            *ones |= u64::from_le_bytes(is_most) << bit;
        }
    }
    majority
}
