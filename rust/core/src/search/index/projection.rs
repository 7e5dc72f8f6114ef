//! Sketches for Euclidean distance: coordinates along the principal components, as bytes.
//!
//! **The bound.** Let W be the matrix of the directions as they are actually used, rounded and
//! scaled, and let x and y be two rows.
//!
//! 1. |W(x - y)| <= g |x - y|, where g² is the largest absolute row sum of W Wᵀ: by Gershgorin's
//!    theorem no eigenvalue exceeds it. It is computed from exact products, so nothing rests on
//!    how good the components are.
//! 2. A coordinate is clamped to one or more intervals of 255 that do not overlap, one for each
//!    of its bytes. The clamped differences add up to at most the whole difference, and so their
//!    squares add up to at most its square.
//! 3. Rounding moves each byte by at most 0.5, and `f32` arithmetic on values below 2¹³ by less
//!    than 0.005. Over both rows, that adds at most 1.01 √m to the distance of m bytes.
//!
//! So sketches of m bytes are at most g |x - y| + 1.01 √m apart.

use super::components::{Components, Directions, ZERO, nearest_byte};
use super::{Part, Sketched, Sketcher, tune};
use crate::error::Result;
use crate::job::Job;
use crate::rows::Rows;
use crate::search::metric::Euclidean;
use crate::simd::dispatch;

const ROUNDING: f64 = 1.01;
/// The lengths of the sketches in words; each is the start of the next.
const LENGTHS: [usize; 4] = [4, 8, 16, 32];
/// Rows up to this many words are cheaper to compare in blocks than to check one by one.
const MAX_WHOLE: usize = 32;
const GUIDE: usize = 8;
/// Byte steps in the rows' typical distance from their mean. Finer steps lose less to rounding,
/// but spend more bytes on the leading components.
const STEPS: f32 = 200.0;
/// Standard deviations that a component's bytes span. It keeps coordinates far below 2¹³.
const SPAN: f32 = 4.0;
const MAX_BYTES_PER_COMPONENT: usize = 8;
/// With less of the variance than this in the longest sketch, too many rows survive it.
const MIN_CAPTURED: f32 = 0.5;

pub struct Projection {
    lengths: Vec<usize>,
    whole: bool,
    /// None where the rows are too short to sketch.
    map: Option<ByteMap>,
}

/// Byte i of a sketch is (the product with direction i - centre) x scale + offset.
struct ByteMap {
    directions: Directions,
    centres: Vec<i32>,
    scales: Vec<f32>,
    offsets: Vec<f32>,
    gain: f64,
}

impl Sketched for Euclidean {
    type Sketcher = Projection;
}

impl Sketcher for Projection {
    fn fit(job: &Job, rows: &Rows) -> Result<Option<Self>> {
        let fits = |&length: &usize| 2 * length <= rows.word_count();
        let mut lengths: Vec<_> = LENGTHS.into_iter().filter(fits).collect();
        if let Ok(v) = std::env::var("LENGTHS") {
            lengths = v.split(',').map(|x| x.parse().unwrap()).collect();
        }
        let whole = rows.word_count() <= MAX_WHOLE;
        let Some(&longest) = lengths.last() else {
            return Ok(Some(Self { lengths, whole, map: None }));
        };
        let components = Components::find(job, rows, 4 * longest)?;
        let captured: f32 = components.spreads.iter().map(|spread| spread * spread).sum();
        if captured < MIN_CAPTURED * components.variance {
            return Ok(None);
        }
        let map = Some(ByteMap::new(job, &components)?);
        Ok(Some(Self { lengths, whole, map }))
    }

    fn parts(&self) -> Vec<Part> {
        let sketches = self.lengths.iter().map(|&length| Part::Sketch(0..length));
        sketches.chain(self.whole.then_some(Part::Whole)).collect()
    }

    fn guide(&self) -> Part {
        (self.lengths.last()).map_or(Part::Whole, |&longest| Part::Sketch(0..longest.min(GUIDE)))
    }

    fn sketch(&self, job: &Job, rows: &Rows) -> Result<Rows> {
        let Some(map) = &self.map else {
            return Ok(Rows::from_padded(Vec::new(), 1));
        };
        let size = (rows.len(), map.scales.len());
        Rows::build_stretches(job, size, 4 * rows.width(), |numbers, sketches| {
            let products = map.directions.multiply(job.backend, rows, numbers);
            let products = products.chunks_exact(map.directions.stride());
            dispatch!(job.backend, |_| for (sketch, products) in sketches.zip(products) {
                map.write(products, sketch);
            })
        })
    }

    #[inline(always)]
    fn limit(&self, words: usize, threshold: u32) -> u32 {
        let gain = self.map.as_ref().map_or(0.0, |map| map.gain);
        let reach = gain * f64::from(threshold).sqrt() + ROUNDING * (4.0 * words as f64).sqrt();
        (reach * reach + 1.0) as u32
    }
}

impl ByteMap {
    /// Has as many bytes as there are components; the last ones make room for the wide first ones.
    fn new(job: &Job, components: &Components) -> Result<Self> {
        let step = (components.variance.sqrt() / tune("STEPS", STEPS as f64) as f32).max(1e-3);
        let bytes_of = |(component, spread): (usize, &f32)| {
            let count = (tune("SPAN", SPAN as f64) as f32 * spread / step / 255.0).ceil() as usize;
            let count = count.clamp(1, MAX_BYTES_PER_COMPONENT);
            (0..count).map(move |byte| (component, 255.0 * (count as f32 / 2.0 - byte as f32)))
        };
        let bytes = components.spreads.iter().enumerate().flat_map(bytes_of);
        let (sources, offsets): (Vec<_>, Vec<_>) = bytes.take(components.spreads.len()).unzip();
        let chosen: Vec<_> = sources.iter().map(|&c| &components.directions[c][..]).collect();
        let directions = Directions::round(job, &chosen)?;
        let scales: Vec<_> = directions.units.iter().map(|unit| unit / step).collect();

        let width = components.mean.len();
        let products_with = |pixel: &(dyn Fn(usize) -> u8 + Sync)| -> Result<Vec<i32>> {
            let row = Rows::build(job, (1, width), width, |_, row| {
                (0..).zip(row).for_each(|(number, byte)| *byte = pixel(number));
            })?;
            Ok(directions.multiply(job.backend, &row, 0..1))
        };
        let centres = products_with(&|pixel| nearest_byte(components.mean[pixel]))?;
        let gain = gain(job, &directions, &products_with(&|_| ZERO)?, &sources, &scales);
        Ok(Self { directions, centres, scales, offsets, gain })
    }

    #[inline(always)]
    fn write(&self, products: &[i32], sketch: &mut [u8]) {
        let placed = self.scales.iter().zip(&self.offsets);
        let centred = products.iter().zip(&self.centres);
        for (byte, ((product, centre), (scale, offset))) in
            sketch.iter_mut().zip(centred.zip(placed))
        {
            // The difference is itself a product with values from -255 to 255, so it fits.
            *byte = nearest_byte(product.wrapping_sub(*centre) as f32 * scale + offset);
        }
    }
}

/// The g of the bound. Bytes with the same source share one row of W.
fn gain(
    job: &Job,
    directions: &Directions,
    zero: &[i32],
    sources: &[usize],
    scales: &[f32],
) -> f64 {
    let products = directions.multiply(job.backend, &directions.rows, 0..sources.len());
    let distinct = || (0..sources.len()).filter(|&i| i == 0 || sources[i] != sources[i - 1]);
    let entry = |i: usize, j: usize| {
        let product = products[i * directions.stride() + j].wrapping_sub(zero[j]);
        f64::from(product) * f64::from(scales[i]) * f64::from(scales[j])
    };
    let row_sum = |i| distinct().map(|j| entry(i, j).abs()).sum::<f64>();
    // The margin covers the rounding of these sums.
    distinct().map(row_sum).fold(0.0, f64::max).sqrt() * (1.0 + 1e-9)
}
