//! The levels of the index, and for which thresholds each is the cheapest place to start.

use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::LANES;
use crate::search::blocks::Blocks;
use crate::search::metric::Metric;

/// A strip is this many blocks, which fit the first-level cache together.
pub const STRIP_BLOCKS: usize = 8;
pub const STRIP_ROWS: usize = STRIP_BLOCKS * LANES;
/// What a block costs when it is passed on, against its cost in an unbroken sweep.
const PASSING_COST: f64 = 2.5;
const SAMPLE_BLOCKS: usize = 128;
const ROWS_PER_BLOCK: usize = 8;

pub struct Level {
    pub blocks: Blocks,
    /// The level that surviving blocks go on to; none for the last.
    pub next: Option<usize>,
    /// A query starts here only if its threshold is at most this, or too many blocks survive.
    pub useful_up_to: u32,
}

/// Builds `count` levels of `rows` rows. `part` gives what a level holds at a place, and `limit`
/// a level's limit for a threshold.
pub fn build<'a, M: Metric>(
    job: &Job,
    (count, rows): (usize, usize),
    part: impl Fn(usize, usize) -> &'a [u32] + Sync,
    limit: impl Fn(usize, u32) -> u32,
) -> Result<Vec<Level>> {
    // The last row fills up the last strip.
    let part = |level: usize, place: usize| part(level, place.min(rows - 1));
    let lengths: Vec<_> = (0..count).map(|level| part(level, 0).len()).collect();
    let tables = Blocks::side_by_side::<M>(job, rows.next_multiple_of(STRIP_ROWS), &lengths, part)?;
    let samples = job.map(tables.iter().enumerate(), |(level, blocks)| {
        Ok(sample_distances::<M>(job, blocks, |place| part(level, place)))
    })?;
    let last = count - 1;
    let level = |(level, blocks): (usize, Blocks)| {
        if level == last {
            return Level { blocks, next: None, useful_up_to: u32::MAX };
        }
        let next = lengths.iter().position(|&length| length >= 2 * blocks.words).unwrap_or(last);
        // With more survivors than this, starting one level up is cheaper. Blocks that pass the
        // last level too would survive wherever a query starts.
        let saving = (lengths[level + 1] - blocks.words) * samples[level].len();
        let affordable = saving as f64 / (PASSING_COST * lengths[next] as f64);
        let too_many_survive = |&threshold: &u32| {
            let (own_limit, last_limit) = (limit(level, threshold), limit(last, threshold));
            let pairs = samples[level].iter().zip(&samples[last]);
            let in_vain: u32 = pairs
                .map(|(&own, &last)| u32::from((own <= own_limit) & (last > last_limit)))
                .sum();
            f64::from(in_vain) > affordable
        };
        let mut thresholds = std::iter::successors(Some(0u32), |t| t.checked_add(1 + t / 16));
        let useful_up_to =
            thresholds.find(too_many_survive).map_or(u32::MAX, |t| t.saturating_sub(1));
        Level { blocks, next: Some(next), useful_up_to }
    };
    Ok(tables.into_iter().enumerate().map(level).collect())
}

/// The least distance from a row to a block, for the same random pairs at every level.
fn sample_distances<'a, M: Metric>(
    job: &Job,
    blocks: &Blocks,
    row: impl Fn(usize) -> &'a [u32],
) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut least = Vec::new();
    for _ in 0..SAMPLE_BLOCKS {
        let sample = [(); ROWS_PER_BLOCK].map(|()| row(random.usize(..blocks.len() * LANES)));
        let block = random.usize(..blocks.len());
        let note_least = |_, distances: [u32; LANES]| least.extend(distances.iter().min());
        blocks.measure::<M>(job.backend, (block, ROWS_PER_BLOCK), |i| sample[i], note_least);
    }
    least
}
