//! A lower bound on the Manhattan distance: the sums of any columns differ by no more than the
//! columns do. It loses little where the columns of a *pool* rise and fall together.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::dispatch;
use crate::search::Rows;
use crate::search::metric::{Distance, Manhattan};

/// The columns of a pool. With fewer the scan is longer, and with more too many rows survive it.
pub const POOL: usize = 8;
/// Enough rows to tell which columns are alike.
const SAMPLE: usize = 512;

pub struct Pools {
    /// Of the padded rows, so that they fill whole pools.
    columns: Vec<[u16; POOL]>,
    /// The mean of each pool of each training row, rounded down.
    pub rows: Rows,
}

impl Pools {
    pub fn build(job: &Job, rows: &Rows) -> Result<Self> {
        let columns = alike_columns(job, rows)?;
        let means =
            Rows::build(job, (rows.len(), columns.len()), 4 * rows.width(), |row, means| {
                write_means(&columns, rows.padded(row), means);
            })?;
        Ok(Self { columns, rows: means })
    }

    pub fn pool(&self, row: &[u64]) -> Vec<u64> {
        let mut means = vec![0; self.columns.len().div_ceil(8)];
        write_means(&self.columns, row, cast_slice_mut(&mut means));
        means
    }

    /// The most that the means of two rows within this bound can differ.
    #[inline(always)]
    pub fn limit(&self, bound: u32) -> u32 {
        // Rounding down took up to 7 from each sum.
        bound.saturating_add(((POOL - 1) * self.columns.len()) as u32) / POOL as u32
    }
}

fn write_means(columns: &[[u16; POOL]], row: &[u64], means: &mut [u8]) {
    let row: &[u8] = cast_slice(row);
    for (mean, pool) in means.iter_mut().zip(columns) {
        let sum: usize = pool.iter().map(|&column| usize::from(row[usize::from(column)])).sum();
        *mean = (sum / POOL) as u8;
    }
}

/// Again and again, the column that varies most is pooled with those nearest to it.
fn alike_columns(job: &Job, rows: &Rows) -> Result<Vec<[u16; POOL]>> {
    let (width, size) = (size_of_val(rows.padded(0)), SAMPLE.min(rows.len()));
    let sample = Vec::from_iter((0..size).map(|i| cast_slice(rows.padded(i * rows.len() / size))));
    let columns = Rows::build(job, (width, size), 4 * size, |column, values| {
        values.iter_mut().zip(&sample).for_each(|(value, row): (_, &&[u8])| *value = row[column]);
    })?;
    let variation = |column: usize| -> u32 {
        columns.bytes(column).windows(2).map(|pair| u32::from(pair[0].abs_diff(pair[1]))).sum()
    };
    // Each column that is left: its distance from the one being pooled, its variation, its number.
    let mut left = Vec::from_iter((0..width).map(|column| (0, variation(column), column as u16)));
    let mut pools = Vec::new();
    while let Some(&(_, _, first)) = left.iter().max_by_key(|entry| entry.1) {
        job.check()?;
        dispatch!(job.backend, |simd| for (distance, _, column) in &mut left {
            let [a, b] = [first, *column].map(|column| columns.padded(column.into()));
            *distance = Manhattan::between(simd, a, b);
        });
        left.select_nth_unstable(POOL - 1);
        pools.push(std::array::from_fn(|place| left[place].2));
        left.drain(..POOL);
    }
    Ok(pools)
}
