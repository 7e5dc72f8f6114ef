//! Puts rows in order of similarity, and finds where in that order a query belongs.
//!
//! A cell of rows is split among a block of pivots drawn from it, each row going to its nearest,
//! until cells are about a block long. The order only affects speed, never an answer.

use std::ops::Range;

use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory;
use crate::runtime::simd::LANES;
use crate::search::blocks::Blocks;
use crate::search::metric::Metric;

const MAX_LEAF: usize = 2 * LANES;
/// Duplicates never part, so splitting needs an end. Six rounds suffice for 32⁶ blocks.
const MAX_ROUNDS: usize = 6;
const ROWS_PER_TASK: usize = 2048;

pub struct Clusters {
    /// The row at each place.
    pub order: Vec<u32>,
    /// The root comes first.
    cells: Vec<Cell>,
}

struct Cell {
    places: Range<usize>,
    split: Option<Split>,
}

struct Split {
    pivots: Blocks,
    /// The cell of each pivot.
    children: Range<usize>,
}

impl Clusters {
    pub fn new<'a, M: Metric>(
        job: &Job,
        count: usize,
        row: impl Fn(usize) -> &'a [u32] + Sync,
    ) -> Result<Self> {
        let mut order: Vec<u32> = memory::collect(0..count as u32)?;
        let mut cells = vec![Cell { places: 0..count, split: None }];
        let mut newest = 0..1;
        for _ in 0..MAX_ROUNDS {
            let large: Vec<_> = newest.filter(|&c| cells[c].places.len() > MAX_LEAF).collect();
            let members = |cell: usize| &order[cells[cell].places.clone()];
            let pivots =
                job.map(large.iter(), |&cell| choose_pivots::<M>(job, members(cell), &row))?;
            let tasks = large.iter().zip(&pivots).flat_map(|(&cell, pivots)| {
                members(cell).chunks(ROWS_PER_TASK).map(move |rows| (rows, pivots))
            });
            let nearest = job.map(Vec::from_iter(tasks).into_iter(), |(rows, (pivots, _))| {
                let row = |i: usize| row(rows[i] as usize);
                Ok(nearest_pivots::<M>(job, pivots, rows.len(), row))
            })?;
            let mut nearest = &nearest.concat()[..];
            let first_new = cells.len();
            for (cell, (pivots, len)) in large.into_iter().zip(pivots) {
                let places = cells[cell].places.clone();
                let own = nearest.split_off(..places.len()).expect("one for each row");
                let children = cells.len()..cells.len() + len;
                cells[cell].split = Some(Split { pivots, children });
                memory::reserve(&mut cells, len)?;
                cells.extend(regroup(&mut order, places, own, len)?);
            }
            newest = first_new..cells.len();
        }
        Ok(Self { order, cells })
    }

    /// The place in the middle of the cell that each of `count` rows falls in.
    pub fn homes<'a, M: Metric>(
        &self,
        job: &Job,
        count: usize,
        row: impl Fn(usize) -> &'a [u32] + Sync,
    ) -> Result<Vec<usize>> {
        let home = |number: usize| {
            let mut cell = &self.cells[0];
            while let Some(Split { pivots, children }) = &cell.split {
                let pivot = nearest_pivots::<M>(job, pivots, 1, |_| row(number));
                cell = &self.cells[children.start + usize::from(pivot[0])];
            }
            (cell.places.start.midpoint(cell.places.end)).min(self.order.len() - 1)
        };
        let tasks = ranges(count, ROWS_PER_TASK);
        Ok((job.map(tasks, |numbers| Ok(Vec::from_iter(numbers.map(home))))?).concat())
    }
}

/// Draws pivots from `members`, each next to the most similar one left, and counts them.
fn choose_pivots<'a, M: Metric>(
    job: &Job,
    members: &[u32],
    row: &impl Fn(usize) -> &'a [u32],
) -> Result<(Blocks, usize)> {
    memory::check_headroom()?;
    let len = (2 * members.len() / LANES).min(LANES);
    let mut random = fastrand::Rng::with_seed(members.len() as u64);
    let draw = |_| row(members[random.usize(..members.len())] as usize);
    let drawn: Vec<_> = (0..len).map(draw).collect();
    let mut distances = Vec::new();
    let block = Blocks::new::<M>(job.backend, len, |i| drawn[i])?;
    block.measure::<M>(job.backend, (0, len), |i| drawn[i], |_, d| distances.push(d));
    let mut chain: Vec<_> = (0..len).collect();
    for next in 1..len {
        let from_last = distances[chain[next - 1]];
        let nearest = (next..len).min_by_key(|&place| from_last[chain[place]]);
        chain.swap(next, nearest.expect("the range is not empty"));
    }
    // Unused lanes repeat the last pivot, and lose their ties to it.
    Ok((Blocks::new::<M>(job.backend, len, |lane| drawn[chain[lane]])?, len))
}

fn nearest_pivots<'a, 'b: 'a, M: Metric>(
    job: &Job,
    pivots: &'a Blocks,
    count: usize,
    row: impl Fn(usize) -> &'b [u32],
) -> Vec<u8> {
    let mut nearest = vec![0; count];
    pivots.measure::<M>(
        job.backend,
        (0, count),
        #[inline(always)]
        |number| row(number),
        #[inline(always)]
        |number, distances| {
            // Guides are short, so their distances leave room for the lane's number.
            let mut least = u32::MAX;
            for (lane, distance) in (0..).zip(distances) {
                least = least.min(distance.wrapping_mul(LANES as u32) | lane);
            }
            nearest[number] = (least % LANES as u32) as u8;
        },
    );
    nearest
}

/// Sorts the rows at `places` by their nearest pivots, and returns each pivot's cell.
fn regroup(
    order: &mut [u32],
    places: Range<usize>,
    nearest: &[u8],
    pivots: usize,
) -> Result<Vec<Cell>> {
    let mut sizes = vec![0; pivots];
    for &pivot in nearest {
        sizes[usize::from(pivot)] += 1;
    }
    let mut start = places.start;
    let empty_cell = |size: usize| {
        let places = start..start;
        start += size;
        Cell { places, split: None }
    };
    let mut cells: Vec<_> = sizes.into_iter().map(empty_cell).collect();
    let rows = memory::collect(order[places].iter().copied())?;
    for (row, &pivot) in rows.into_iter().zip(nearest) {
        let places = &mut cells[usize::from(pivot)].places;
        order[places.end] = row;
        places.end += 1;
    }
    Ok(cells)
}
