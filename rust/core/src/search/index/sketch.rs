//! Rows to sketches, and a bound on a distance to limits on what the sketches may show.
//!
//! **The bound.** Let W be the directions as they are really used, rounded and scaled, and let
//! p(x) be the coordinates W x of some stages, each mixed and clamped.
//!
//! 1. |W(x - y)| <= g |x - y|, where g² bounds the eigenvalues of W Wᵀ. It is computed from exact
//!    products, so nothing rests on how good the components are.
//! 2. Mixing is a rotation, and clamping never lengthens a difference.
//! 3. A sketch is p(x) rounded, which moves it by an error e(x) that is measured.
//!
//! So two sketches are at most g |x - y| + e(x) + e(y) apart.

use bytemuck::{Pod, Zeroable};

use super::components::{Components, Directions};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::simd::{LANES, dispatch};
use crate::runtime::{memory, round};
use crate::search::Rows;

/// The coordinates of a stage, and of a box.
pub const STAGE: usize = LANES;
pub const BOXED: usize = 16;
/// Further stages cost more to project than they save in measuring.
pub const MAX_STAGES: usize = 4;
/// With less of the variance than this in the sketch, too many rows survive it.
const MIN_CAPTURED: f32 = 0.5;
/// Standard deviations of the leading component that a box's byte spans.
const BOX_SPAN: f32 = 4.75;
/// The largest size of a coordinate, and its standard deviation. Where small dots wrap, 2 x 180 x 90
/// must fit an `i16`, and a stage's half distance should seldom reach 2¹⁶.
const WIDE: (f32, f32) = (127.0, 42.0);
const WRAPPING: (f32, f32) = (90.0, 23.0);
/// Coordinates are clamped to this before mixing, so that `f32` loses under 0.001 of a step on each.
const MAX_UNMIXED: f32 = 720.0;
/// Covers that loss on all coordinates of both rows, and the rounding of the errors themselves.
const FLOAT_SLACK: f64 = 0.05;
const ROWS_PER_TASK: usize = 512;

/// The leading coordinates, unmixed.
pub type Corner = [u8; BOXED];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Stage {
    /// The coordinates, each plus [`Sketcher::zero`].
    pub words: [u32; STAGE / 4],
    /// Half of their squared length, rounded down.
    pub half_norm: u32,
    /// The squared rounding error of the stages up to this one, in steps of the first.
    error: f32,
}

impl Stage {
    pub fn mean<'a>(stages: impl ExactSizeIterator<Item = &'a Self>, zero: u8) -> Self {
        let (count, mut sums) = (stages.len() as f32, [0u16; STAGE]);
        for bytes in stages.map(|stage| bytemuck::cast::<_, [u8; STAGE]>(stage.words)) {
            (0..STAGE).for_each(|i| sums[i] += u16::from(bytes[i]));
        }
        let bytes = sums.map(|sum| round::nearest(f32::from(sum) / count) as u8);
        let norm: u32 = bytes.iter().map(|byte| u32::from(byte.abs_diff(zero)).pow(2)).sum();
        Self { words: bytemuck::cast(bytes), half_norm: norm / 2, error: 0.0 }
    }
}

pub struct Sketches {
    pub corners: Vec<Corner>,
    stages: Vec<Stage>,
    /// The byte that stands for a coordinate of 0.
    pub zero: u8,
}

impl Sketches {
    #[inline(always)]
    pub fn of(&self, row: usize) -> (&Corner, &[Stage]) {
        let count = self.stages.len() / self.corners.len();
        (&self.corners[row], &self.stages[row * count..][..count])
    }
}

/// The most that a row within some bound can show: in a box, and in its sum after each stage.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub boxed: u32,
    pub sums: [u32; MAX_STAGES],
}

pub struct Sketcher {
    directions: Directions,
    /// Coordinate i, in steps of its stage, is (the product with direction i - centre) x scale.
    centres: Vec<i32>,
    scales: Vec<f32>,
    /// A box's steps for each step of the first stage.
    box_scale: f32,
    zero: f32,
    pub stages: Vec<StageBound>,
}

pub struct StageBound {
    /// A squared distance in this stage's steps is 2^shift times that in the first stage's.
    pub shift: u32,
    /// g for the stages up to this one, in steps of the first.
    gain: f64,
    /// The largest e(x) of a training row, likewise.
    error: f64,
}

/// Of the sketch of a row of this many bytes.
pub fn coordinates(width: usize) -> usize {
    // Timed on rows of 49, 196 and 784 bytes, which were quickest with 1, 2 and 4 stages.
    STAGE * (((width as f32).sqrt() / 7.0).round() as usize).clamp(1, MAX_STAGES)
}

impl Sketcher {
    pub fn fit(job: &Job, rows: &Rows) -> Result<Option<Self>> {
        let components = Components::find(job, rows, coordinates(rows.width()))?;
        let variances = components.spreads.chunks(STAGE).map(|s| s.iter().map(|x| x * x).sum());
        let variances: Vec<f32> = variances.collect();
        if variances.iter().sum::<f32>() < MIN_CAPTURED * components.variance {
            return Ok(None);
        }
        let (zero, spread) = if job.backend.traits().small_dot_wraps { WRAPPING } else { WIDE };
        let step = ((variances[0] / STAGE as f32).sqrt() / spread).max(1e-3);
        // Later stages vary less, so their step is halved as often as leaves them the same spread.
        let halvings = |variance: &f32| ((1.5 * variances[0] / variance).log(4.0) as u32).min(4);
        let halvings = Vec::from_iter([0].into_iter().chain(variances[1..].iter().map(halvings)));

        let directions = Directions::round(job, &components.directions)?;
        let coarse = Vec::from_iter(directions.units.iter().map(|unit| unit / step));
        let scale = |(i, scale): (usize, &f32)| scale * (1 << halvings[i / STAGE]) as f32;
        let gains = directions.gains(job, &coarse, STAGE)?;
        let bound = |(gain, halvings)| StageBound { shift: 2 * halvings, gain, error: 0.0 };
        let widest = components.spreads.iter().copied().fold(step, f32::max);
        Ok(Some(Self {
            centres: directions.multiply_one(job, |pixel| components.mean[pixel].round() as u8),
            scales: coarse.iter().enumerate().map(scale).collect(),
            box_scale: 255.0 * step / (BOX_SPAN * widest),
            stages: gains.into_iter().zip(&halvings).map(bound).collect(),
            directions,
            zero,
        }))
    }

    pub fn sketch_all<'a>(
        &self,
        job: &Job,
        count: usize,
        row: impl Fn(usize) -> &'a [u32] + Sync,
    ) -> Result<Sketches> {
        let each = self.stages.len();
        let (mut corners, mut stages) = (memory::zeroed(count)?, memory::zeroed(count * each)?);
        let parts = corners.chunks_mut(ROWS_PER_TASK).zip(stages.chunks_mut(ROWS_PER_TASK * each));
        job.map(ranges(count, ROWS_PER_TASK).zip(parts), |(numbers, (corners, stages))| {
            let products = self.directions.multiply(job, numbers.len(), |i| row(numbers.start + i));
            let sketches = corners.iter_mut().zip(stages.chunks_exact_mut(each));
            dispatch!(job.backend, |_| for (products, sketch) in
                products.chunks(each * STAGE).zip(sketches)
            {
                self.write(products, sketch);
            });
            Ok(())
        })?;
        Ok(Sketches { corners, stages, zero: self.zero as u8 })
    }

    /// Widens the limits for the rounding of the training rows.
    pub fn allow_for(&mut self, training: &Sketches) {
        let count = self.stages.len();
        for (number, bound) in self.stages.iter_mut().enumerate() {
            let errors = training.stages[number..].iter().step_by(count).map(|s| s.error.to_bits());
            // The bits of floats that are not negative are in the same order as they are.
            bound.error = f64::from(f32::from_bits(errors.max().unwrap_or(0))).sqrt();
        }
    }

    /// For a query with this sketch, which wants rows whose squared distance is within `bound`.
    #[inline(always)]
    pub fn limits(&self, query: &[Stage], bound: u32) -> Limits {
        let (mut limits, radius) = (Limits::default(), f64::from(bound).sqrt());
        for (number, (bound, own)) in self.stages.iter().zip(query).enumerate() {
            let reach =
                bound.gain * radius + bound.error + f64::from(own.error.sqrt()) + FLOAT_SLACK;
            // Sums are of half distances, and each stage may have added up to 1 too much.
            limits.sums[number] = (reach * reach / 2.0 + (number + 1) as f64) as u32;
        }
        let reach = self.stages[0].gain * radius * f64::from(self.box_scale) + FLOAT_SLACK;
        limits.boxed = (reach * reach) as u32;
        limits
    }

    #[inline(always)]
    fn write(&self, products: &[i32], (corner, stages): (&mut Corner, &mut [Stage])) {
        let mut error = 0.0;
        for (number, stage) in stages.iter_mut().enumerate() {
            let part = number * STAGE..(number + 1) * STAGE;
            let (products, centres) = (&products[part.clone()], &self.centres[part.clone()]);
            let mut coordinates = [0.0; STAGE];
            for (i, scale) in self.scales[part].iter().enumerate() {
                // The difference is itself a product with values from -255 to 255, so it fits.
                coordinates[i] =
                    clamp(products[i].wrapping_sub(centres[i]) as f32 * scale, MAX_UNMIXED);
            }
            if number == 0 {
                for (byte, coordinate) in corner.iter_mut().zip(coordinates) {
                    *byte = round::nearest(clamp(coordinate * self.box_scale, 127.0) + 127.0) as u8;
                }
            }
            let (mut bytes, mut norm, mut squared_error) = ([0; STAGE], 0, 0);
            for (byte, coordinate) in bytes.iter_mut().zip(mix(coordinates)) {
                let exact = clamp(coordinate, self.zero) + self.zero;
                let rounded = round::nearest(exact) as i32;
                *byte = rounded as u8;
                norm += (rounded - self.zero as i32).pow(2) as u32;
                // In 65,536ths, since integers add up in parallel where floats do not.
                squared_error += round::nearest((exact - rounded as f32).powi(2) * 65_536.0) + 1;
            }
            error += squared_error as f32 / (65_536 << self.stages[number].shift) as f32;
            *stage = Stage { words: bytemuck::cast(bytes), half_norm: norm / 2, error };
        }
    }
}

/// Not `f32::clamp`, whose care for NaN stops loops from vectorising.
#[inline(always)]
fn clamp(value: f32, size: f32) -> f32 {
    let floored = if value < -size { -size } else { value };
    if floored > size { size } else { floored }
}

/// A Hadamard rotation. The leading coordinate has by far the widest range, so unmixed the others
/// would use few of a byte's steps.
#[inline(always)]
fn mix(mut values: [f32; STAGE]) -> [f32; STAGE] {
    for _ in 0..STAGE.ilog2() {
        let before = values;
        for i in 0..STAGE / 2 {
            values[i] = before[2 * i] + before[2 * i + 1];
            values[i + STAGE / 2] = before[2 * i] - before[2 * i + 1];
        }
    }
    for value in &mut values {
        *value *= (STAGE as f32).sqrt().recip();
    }
    values
}
