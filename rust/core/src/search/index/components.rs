//! Roughly the leading principal components of rows of bytes, by subspace iteration on a sample.
//!
//! The products run on the same byte kernel as the search. Poor components only prune less.

use std::ops::Range;

use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::round;
use crate::runtime::simd::{Backend, LANES, dispatch};
use crate::search::Rows;
use crate::search::blocks::Blocks;
use crate::search::metric::Euclidean;
use crate::search::tile;

const SAMPLE: usize = 2048;
const ITERATIONS: usize = 2;
const ROWS_PER_TASK: usize = 128;
/// The byte that stands for zero in a direction.
pub const ZERO: u8 = 127;

/// Directions rounded to signed bytes, ready to be multiplied with rows.
pub struct Directions {
    /// [`ZERO`] minus each weight, which puts the weight itself in the lanes.
    pub rows: Rows,
    /// What one unit of each direction's weights stands for.
    pub units: Vec<f32>,
    blocks: Blocks,
}

impl Directions {
    pub fn round(job: &Job, directions: &[Vec<f32>]) -> Result<Self> {
        // The bits of non-negative floats are in the same order, and integers vectorise.
        let peak = |values: &[f32]| values.iter().fold(0, |peak, x| x.abs().to_bits().max(peak));
        let unit = |values: &Vec<f32>| f32::from_bits(peak(values)).max(1e-20) / 127.0;
        let units: Vec<_> = directions.iter().map(unit).collect();
        let width = directions[0].len();
        let rows = Rows::build(
            job,
            (directions.len(), width),
            width,
            #[inline(always)]
            |number, row| {
                let per_unit = units[number].recip();
                for (byte, value) in row.iter_mut().zip(&directions[number]) {
                    *byte = nearest_byte(f32::from(ZERO) - value * per_unit);
                }
            },
        )?;
        let blocks = Blocks::new::<Euclidean>(job.backend, rows.len(), |i| rows.words(i))?;
        Ok(Self { rows, units, blocks })
    }

    /// How many products each row gets: the directions, padded to whole blocks.
    pub fn stride(&self) -> usize {
        self.blocks.len() * LANES
    }

    /// The exact products of some rows with every direction's weights, row after row.
    /// They are at most 255 x 127 x `MAX_PIXELS`, which fits.
    pub fn multiply(&self, backend: Backend, rows: &Rows, numbers: Range<usize>) -> Vec<i32> {
        let count = self.blocks.len();
        let mut products = vec![[0; LANES]; numbers.len() * count];
        for number in 0..count {
            let block = self.blocks.block(number);
            dispatch!(backend, |simd| tile::sweep::<Euclidean, _, 8>(
                simd,
                (numbers.len(), self.blocks.words),
                #[inline(always)]
                |row| (block, rows.words(numbers.start + row)),
                #[inline(always)]
                |row, sums| products[row * count + number] = bytemuck::cast(sums),
            ));
        }
        products.into_flattened()
    }

    /// The products of the one row that has these pixels.
    pub fn multiply_one(&self, job: &Job, pixel: impl Fn(usize) -> u8 + Sync) -> Result<Vec<i32>> {
        let width = self.rows.width();
        let row = Rows::build(job, (1, width), width, |_, row| {
            (0..).zip(row).for_each(|(number, byte)| *byte = pixel(number));
        })?;
        Ok(self.multiply(job.backend, &row, 0..1))
    }

    /// For each direction, its product with every row.
    fn apply(&self, job: &Job, rows: &Rows) -> Result<Vec<Vec<f32>>> {
        let products = job.map(ranges(rows.len(), ROWS_PER_TASK), |numbers| {
            Ok(self.multiply(job.backend, rows, numbers))
        })?;
        let column = |(direction, unit): (usize, &f32)| {
            let mut column = Vec::with_capacity(rows.len());
            for part in &products {
                column.extend(
                    part.chunks_exact(self.stride()).map(|row| row[direction] as f32 * unit),
                );
            }
            column
        };
        Ok(self.units.iter().enumerate().map(column).collect())
    }
}

#[inline(always)]
pub fn nearest_byte(value: f32) -> u8 {
    round::nearest(value.clamp(0.0, 255.0)) as u8
}

pub struct Components {
    /// Of unit length or zero, and at right angles up to rounding.
    pub directions: Vec<Vec<f32>>,
    /// The standard deviation along each direction.
    pub spreads: Vec<f32>,
    pub mean: Vec<f32>,
    /// The variance of all the pixels, added up.
    pub variance: f32,
}

impl Components {
    pub fn find(job: &Job, rows: &Rows, count: usize) -> Result<Self> {
        let (size, width) = (SAMPLE.min(rows.len()), rows.width());
        let mut random = fastrand::Rng::with_seed(0);
        let drawn: Vec<_> = (0..size).map(|_| rows.bytes(random.usize(..rows.len()))).collect();
        let sample =
            Rows::build(job, (size, width), width, |i, row| row.copy_from_slice(drawn[i]))?;
        let columns = Rows::build(job, (width, size), 4 * size, |pixel, column| {
            for (value, row) in column.iter_mut().zip(&drawn) {
                *value = row[pixel];
            }
        })?;
        let (mean, variances): (Vec<_>, Vec<_>) =
            (0..width).map(|pixel| moments(columns.bytes(pixel))).unzip();
        let centred = |row: &[u8]| row.iter().zip(&mean).map(|(&x, m)| f32::from(x) - m).collect();
        let mut directions: Vec<Vec<f32>> = (0..count).map(|i| centred(drawn[i % size])).collect();
        let mut lengths = Vec::new();
        for _ in 0..ITERATIONS {
            let mut scores = Directions::round(job, &directions)?.apply(job, &sample)?;
            for score in &mut scores {
                let centre = score.iter().sum::<f32>() / size as f32;
                score.iter_mut().for_each(|value| *value -= centre);
            }
            let scores = Directions::round(job, &scores)?;
            directions = scores.apply(job, &columns)?;
            // Rounded scores no longer add up to zero, which lets some of the mean back in.
            for (number, direction) in directions.iter_mut().enumerate() {
                let bias = f32::from(ZERO) - moments(scores.rows.bytes(number)).0;
                subtract(direction, bias * size as f32 * scores.units[number], &mean);
            }
            lengths = orthonormalise(job, &mut directions)?;
        }
        // One iteration stretches a component by the sample's sum of squares along it.
        let spreads = lengths.iter().map(|length| (length / size as f32).sqrt()).collect();
        Ok(Self { directions, spreads, mean, variance: variances.iter().sum() })
    }
}

/// The mean and the variance of at most a sample's worth of bytes.
fn moments(bytes: &[u8]) -> (f32, f32) {
    let average = |power| {
        let sum: u32 = bytes.iter().map(|&byte| u32::from(byte).pow(power)).sum();
        f64::from(sum) / bytes.len() as f64
    };
    let mean = average(1);
    (mean as f32, (average(2) - mean * mean) as f32)
}

/// Gram-Schmidt. Returns the length that each vector had left; one with next to none is zeroed.
fn orthonormalise(job: &Job, vectors: &mut [Vec<f32>]) -> Result<Vec<f32>> {
    let mut lengths = Vec::new();
    for number in 0..vectors.len() {
        job.check()?;
        let (vector, earlier) = vectors[..=number].split_last_mut().expect("not empty");
        lengths.push(dispatch!(job.backend, |_| {
            let before = dot(vector, vector).sqrt();
            for unit in &*earlier {
                let shared = dot(vector, unit);
                subtract(vector, shared, unit);
            }
            let length = dot(vector, vector).sqrt();
            let scale = if length > 1e-4 * before { length.recip() } else { 0.0 };
            vector.iter_mut().for_each(|value| *value *= scale);
            length
        }));
    }
    Ok(lengths)
}

#[inline(always)]
fn subtract(vector: &mut [f32], times: f32, other: &[f32]) {
    for (value, other) in vector.iter_mut().zip(other) {
        *value -= times * other;
    }
}

#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Floats are only added in parallel where the source says so.
    const WIDTH: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<WIDTH>(), b.as_chunks::<WIDTH>());
    let mut sums = [0.0; WIDTH];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..WIDTH {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
