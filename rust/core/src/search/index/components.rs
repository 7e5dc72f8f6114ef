//! Roughly the leading principal components of rows of bytes, by subspace iteration on a sample.
//!
//! The products run on the same byte kernel as the search. Poor components only prune less.

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut};

use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::memory::{self, Aligned};
use crate::runtime::round;
use crate::runtime::simd::{LANES, Lanes, Simd, dispatch};
use crate::search::Rows;
use crate::search::blocks::{self, EXACT, vectors};

/// More rows or more iterations gave components that pruned no better.
pub const SAMPLE: usize = 2048;
const ITERATIONS: usize = 2;
/// About 100 microseconds of products with a digit's directions.
const ROWS_PER_TASK: usize = 256;
/// Words of rows that stay in the second-level cache while each block passes over them.
const CACHED_WORDS: usize = 1 << 15;

/// Directions rounded to signed bytes, ready to be multiplied with rows. They fill whole blocks.
pub struct Directions {
    weights: Rows,
    /// What one unit of each direction's weights stands for.
    pub units: Vec<f32>,
    blocks: Aligned<Lanes>,
}

impl Directions {
    pub fn round(job: &Job, directions: &[Vec<f32>]) -> Result<Self> {
        debug_assert!(directions.len().is_multiple_of(LANES));
        // The bits of non-negative floats are in the same order, and integers vectorise.
        let peak = |values: &[f32]| values.iter().fold(0, |peak, x| x.abs().to_bits().max(peak));
        // With weights of 7 bits, two products fit an `i16`, so a small dot can take whole bytes.
        let largest = if job.backend.traits().small_dot_wraps { 64.0 } else { 127.0 };
        let unit = |values: &Vec<f32>| f32::from_bits(peak(values)).max(1e-20) / largest;
        let (units, width) = (Vec::from_iter(directions.iter().map(unit)), directions[0].len());
        let weights = Rows::build(
            job,
            (directions.len(), width),
            width,
            #[inline(always)]
            |number, row| {
                let per_unit = units[number].recip();
                for (byte, value) in row.iter_mut().zip(&directions[number]) {
                    *byte = round::nearest(value * per_unit + 256.0) as u8;
                }
            },
        )?;
        let mut blocks = Aligned::zeroed(directions.len() / LANES * weights.word_count())?;
        for (number, block) in blocks.chunks_mut(weights.word_count()).enumerate() {
            let rows: [_; LANES] = std::array::from_fn(|lane| weights.words(number * LANES + lane));
            blocks::pack(block, &rows, |word| word);
        }
        Ok(Self { weights, units, blocks })
    }

    /// The products of `count` rows with every direction's weights, row after row. Only their
    /// differences are exact, as each direction may have an offset.
    pub fn multiply<'a>(
        &self,
        job: &Job,
        count: usize,
        row: impl Fn(usize) -> &'a [u32],
    ) -> Vec<i32> {
        let each = self.units.len() / LANES;
        let mut products = vec![[0; LANES]; count * each];
        for rows in
            ranges(count, CACHED_WORDS.div_ceil(self.weights.word_count()).next_multiple_of(24))
        {
            let (row, products) =
                (|i| row(rows.start + i), &mut products[rows.start * each..rows.end * each]);
            dispatch!(job.backend, |simd| self.multiply_into(simd, row, products));
        }
        products.into_flattened()
    }

    #[inline(always)]
    fn multiply_into<'a, S: Simd>(
        &self,
        simd: S,
        row: impl Fn(usize) -> &'a [u32],
        products: &mut [[i32; LANES]],
    ) {
        let each = self.units.len() / LANES;
        let count = products.len() / each;
        let sparse = S::SMALL_DOT_WRAPS.then(|| SparseRows::new(count, &row));
        for (number, block) in self.blocks.chunks(self.weights.word_count()).enumerate() {
            let sink = |row: usize, sums| products[row * each + number] = cast(sums);
            match &sparse {
                Some(sparse) => sparse.multiply(simd, block, sink),
                None => blocks::multiply::<S, EXACT>(simd, block, count, &row, sink),
            }
        }
    }

    /// The products of the one row that has these bytes.
    pub fn multiply_one(&self, job: &Job, byte: impl Fn(usize) -> u8) -> Vec<i32> {
        let mut row = vec![0; self.weights.word_count()];
        (0..self.weights.width()).zip(cast_slice_mut(&mut row)).for_each(|(i, to)| *to = byte(i));
        self.multiply(job, 1, |_| &row)
    }

    /// For each direction, its product with every row less the `origin` row.
    fn apply(&self, job: &Job, rows: &Rows, origin: impl Fn(usize) -> u8) -> Result<Vec<Vec<f32>>> {
        let origin = self.multiply_one(job, origin);
        let products = job.map(ranges(rows.len(), ROWS_PER_TASK), |numbers| {
            memory::check_headroom()?;
            Ok(self.multiply(job, numbers.len(), |i| rows.words(numbers.start + i)))
        })?;
        let column = |(direction, unit): (usize, &f32)| {
            let mut column = memory::with_capacity(rows.len())?;
            for rows in products.iter().map(|part| part.chunks_exact(origin.len())) {
                column.extend(
                    rows.map(|row| row[direction].wrapping_sub(origin[direction]) as f32 * unit),
                );
            }
            Ok(column)
        };
        self.units.iter().enumerate().map(column).collect()
    }

    /// With each direction's weights times its scale as W, no vector grows by more than the first
    /// of these under the first `step` directions, the second under twice as many, and so on.
    pub fn gains(&self, job: &Job, scales: &[f32], step: usize) -> Result<Vec<f64>> {
        let (count, width) = (scales.len(), self.weights.width());
        let unsigned = Rows::build(job, (count, width), width, |number, row| {
            row.iter_mut().zip(self.weights.bytes(number)).for_each(|(to, byte)| *to = byte ^ 0x80);
        })?;
        let (products, zeros) =
            (self.multiply(job, count, |i| unsigned.words(i)), self.multiply_one(job, |_| 0x80));
        let gram = |i: usize, j: usize| {
            let product = products[i * count + j].wrapping_sub(zeros[j]);
            f64::from(product) * f64::from(scales[i]) * f64::from(scales[j])
        };
        // W Wᵀ is c I + E, where E is small. By Gershgorin's theorem, no eigenvalue of E² exceeds
        // its largest absolute row sum, and that is far tighter than the same on E itself.
        let c = (0..count).map(|i| gram(i, i)).fold(0.0, f64::max);
        let is_used = |i: usize| gram(i, i) > 0.0;
        // A direction of zeros may have any diagonal: that cannot lower the largest eigenvalue.
        let entry = |i: usize, j: usize| {
            (gram(i, j) - if i == j && is_used(i) { c } else { 0.0 }) / c.max(1e-300)
        };
        let rest = Vec::from_iter(
            (0..count).map(|i| Vec::from_iter((0..count).map(|j| entry(i, j) as f32))),
        );
        let gain = |end: usize| {
            dispatch!(job.backend, |_| {
                let mut largest = 0f32;
                for a in &rest[..end] {
                    let mut sum = 0.0;
                    for b in &rest[..end] {
                        sum += dot(&a[..end], &b[..end]).abs();
                    }
                    largest = largest.max(sum);
                }
                // The margin covers the rounding of `f32`, under 128² x 2⁻²⁴ of the largest sum.
                (c * (1.0 + 1.01 * f64::from(largest).sqrt() + 1e-9)).sqrt()
            })
        };
        Ok((step..=count).step_by(step).map(gain).collect())
    }
}

/// The words of some rows that are not zero. Where a product takes three instructions, skipping
/// the paper of an image saves more than finding it costs.
struct SparseRows {
    /// Each word after its place in its row.
    words: Vec<(u32, u32)>,
    ends: Vec<usize>,
}

impl SparseRows {
    #[inline(always)]
    fn new<'a>(count: usize, row: &impl Fn(usize) -> &'a [u32]) -> Self {
        let (mut words, mut ends, mut end) = (Vec::new(), Vec::with_capacity(count), 0);
        for row in (0..count).map(row) {
            words.resize(words.len().max(end + row.len()), (0, 0));
            for (place, &word) in (0..).zip(row) {
                words[end] = (place, word);
                end += usize::from(word != 0);
            }
            ends.push(end);
        }
        Self { words, ends }
    }

    /// As [`blocks::multiply`], for weights of 7 bits.
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, block: &[Lanes], mut sink: impl FnMut(usize, S::Vectors)) {
        let mut start = 0;
        for (row, &end) in self.ends.iter().enumerate() {
            let mut sums = S::Vectors::zeroed();
            for &(place, word) in &self.words[std::mem::replace(&mut start, end)..end] {
                for (sum, &weights) in
                    sums.as_mut().iter_mut().zip(vectors::<S>(&block[place as usize]))
                {
                    let product = simd.small_dot(simd.splat(0), simd.splat(word), weights);
                    *sum = simd.add(*sum, simd.finish(product));
                }
            }
            sink(row, sums);
        }
    }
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
            let rounded = Directions::round(job, &directions)?;
            let scores = rounded.apply(job, &sample, |pixel| mean[pixel].round() as u8)?;
            let scores = Directions::round(job, &scores)?;
            directions = scores.apply(job, &columns, |_| 0)?;
            // The columns were not centred, and rounded scores do not add up to zero.
            for (number, direction) in directions.iter_mut().enumerate() {
                let weights = cast_slice::<u8, i8>(scores.weights.bytes(number));
                let total: i32 = weights.iter().map(|&weight| i32::from(weight)).sum();
                subtract(direction, total as f32 * scores.units[number], &mean);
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
