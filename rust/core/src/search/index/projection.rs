//! Sketches for Euclidean distance: coordinates along the principal components, as bytes.
//!
//! The first sketch has 16 coordinates and each next one twice as many. The leading coordinate
//! has by far the widest range, so on their own the others would use few of a byte's steps. Each
//! doubling therefore mixes the two halves, (a, b) to (a + b, a - b), which evens the ranges out.
//!
//! **The bound.** Let x and y be two rows, and W the matrix of a sketch's m directions as they
//! are actually used: rounded and scaled.
//!
//! 1. |W(x - y)|² <= g |x - y|², where g is the largest absolute row sum of W Wᵀ: by Gershgorin's
//!    theorem no eigenvalue exceeds it. It is computed from exact products, so nothing rests on
//!    how good the components are.
//! 2. Clamping a coordinate never lengthens a difference.
//! 3. Each mixing doubles a squared length exactly; together they multiply it by m / 16.
//! 4. Rounding moves each byte by at most 0.5, and `f32` arithmetic on sums of eight values below
//!    2¹⁰ by less than 0.005. Over both rows, that adds at most 1.01 √m to a distance.
//!
//! So the sketches are at most √(g m / 16) |x - y| + 1.01 √m apart.

use super::components::{Components, Directions, ZERO, nearest_byte};
use super::{Part, Sketched, Sketcher};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::dispatch;
use crate::search::Rows;
use crate::search::metric::Euclidean;

const SHORTEST: usize = 16;
const MAX_SKETCHES: usize = 4;
const LONGEST: usize = SHORTEST << (MAX_SKETCHES - 1);
const ROUNDING: f64 = 1.01;
const MAX_COORDINATE: f32 = 1024.0;
/// Rows up to this many bytes are cheaper to compare in blocks than to check one by one.
const MAX_WHOLE: usize = 128;
/// Standard deviations of the leading component that a byte spans. Less clamps more, and more
/// rounds more.
const SPAN: f32 = 4.75;
/// With less of the variance than this in the longest sketch, too many rows survive it.
const MIN_CAPTURED: f32 = 0.5;

pub struct Projection {
    /// For each sketch, what the bound multiplies a distance by and what it adds.
    bounds: Vec<(f64, f64)>,
    whole: bool,
    /// None where the rows are too short to sketch.
    axes: Option<Axes>,
}

/// Coordinate i is (the product with direction i - centre) x scale.
struct Axes {
    directions: Directions,
    centres: Vec<i32>,
    scales: Vec<f32>,
}

impl Sketched for Euclidean {
    type Sketcher = Projection;
}

/// Where a sketch's bytes lie in the row of sketches.
fn bytes_of(sketch: usize) -> std::ops::Range<usize> {
    (SHORTEST << sketch) - SHORTEST..(SHORTEST << (sketch + 1)) - SHORTEST
}

impl Sketcher for Projection {
    fn fit(job: &Job, rows: &Rows) -> Result<Option<Self>> {
        let lengths = (0..MAX_SKETCHES).map(|sketch| bytes_of(sketch).len());
        let lengths: Vec<_> = lengths.filter(|length| 3 * length <= 2 * rows.width()).collect();
        let whole = rows.width() <= MAX_WHOLE;
        let Some(&longest) = lengths.last() else {
            return Ok(Some(Self { bounds: Vec::new(), whole, axes: None }));
        };
        let components = Components::find(job, rows, longest)?;
        let captured: f32 = components.spreads.iter().map(|spread| spread * spread).sum();
        if captured < MIN_CAPTURED * components.variance {
            return Ok(None);
        }
        let axes = Axes::new(job, &components)?;
        let gram = axes.gram(job)?;
        let bound = |&m: &usize| {
            let row_sum = |row: &Vec<f64>| row[..m].iter().map(|entry| entry.abs()).sum();
            // The margin covers the rounding of these sums.
            let g = gram[..m].iter().map(row_sum).fold(0.0, f64::max) * (1.0 + 1e-9);
            ((g * (m / SHORTEST) as f64).sqrt(), ROUNDING * (m as f64).sqrt())
        };
        Ok(Some(Self { bounds: lengths.iter().map(bound).collect(), whole, axes: Some(axes) }))
    }

    fn parts(&self) -> Vec<Part> {
        let bytes = (0..self.bounds.len()).map(bytes_of);
        let sketches = bytes.map(|bytes| Part::Sketch(bytes.start / 4..bytes.end / 4));
        sketches.chain(self.whole.then_some(Part::Whole)).collect()
    }

    fn guide(&self) -> usize {
        // 32 coordinates order rows as well as more do.
        self.bounds.len().min(1)
    }

    fn sketch(&self, job: &Job, rows: &Rows) -> Result<Rows> {
        let Some(axes) = &self.axes else {
            return Ok(Rows::from_padded(Vec::new(), 1));
        };
        let size = (rows.len(), bytes_of(self.bounds.len()).start);
        Rows::build_stretches(job, size, 4 * rows.width(), |numbers, sketches| {
            let products = axes.directions.multiply(job.backend, rows, numbers);
            let products = products.chunks_exact(axes.directions.stride());
            dispatch!(job.backend, |_| for (sketch, products) in sketches.zip(products) {
                axes.write(products, sketch);
            })
        })
    }

    #[inline(always)]
    fn limit(&self, sketch: usize, threshold: u32) -> u32 {
        let (gain, slack) = self.bounds[sketch];
        let reach = gain * f64::from(threshold).sqrt() + slack;
        (reach * reach + 1.0) as u32
    }
}

impl Axes {
    fn new(job: &Job, components: &Components) -> Result<Self> {
        let widest = components.spreads.iter().copied().fold(1e-3, f32::max);
        let step = SPAN * widest / 255.0;
        let directions = Directions::round(job, &components.directions)?;
        let scales = directions.units.iter().map(|unit| unit / step).collect();
        let centres = directions.multiply_one(job, |pixel| nearest_byte(components.mean[pixel]))?;
        Ok(Self { directions, centres, scales })
    }

    /// W Wᵀ, for the longest sketch.
    fn gram(&self, job: &Job) -> Result<Vec<Vec<f64>>> {
        let Self { directions, scales, .. } = self;
        let products = directions.multiply(job.backend, &directions.rows, 0..scales.len());
        let zeros = directions.multiply_one(job, |_| ZERO)?;
        let entry = |i: usize, j: usize| {
            let product = zeros[j].wrapping_sub(products[i * directions.stride() + j]);
            f64::from(product) * f64::from(scales[i]) * f64::from(scales[j])
        };
        let row = |i| (0..scales.len()).map(|j| entry(i, j)).collect();
        Ok((0..scales.len()).map(row).collect())
    }

    #[inline(always)]
    fn write(&self, products: &[i32], sketches: &mut [u8]) {
        let mut coordinates = [0.0; LONGEST];
        let centred = products.iter().zip(&self.centres).zip(&self.scales);
        for (coordinate, ((product, centre), scale)) in coordinates.iter_mut().zip(centred) {
            // The difference is itself a product with values from -255 to 255, so it fits.
            let exact = product.wrapping_sub(*centre);
            *coordinate = (exact as f32 * scale).clamp(-MAX_COORDINATE, MAX_COORDINATE);
        }
        for sketch in 0..MAX_SKETCHES {
            let Some(bytes) = sketches.get_mut(bytes_of(sketch)) else { break };
            let length = SHORTEST << sketch;
            for (byte, coordinate) in bytes.iter_mut().zip(&coordinates[..length]) {
                *byte = nearest_byte(coordinate + f32::from(ZERO));
            }
            for halves in coordinates.chunks_exact_mut(2 * length) {
                let (first, second) = halves.split_at_mut(length);
                for (a, b) in first.iter_mut().zip(second) {
                    (*a, *b) = (*a + *b, *a - *b);
                }
            }
        }
    }
}
