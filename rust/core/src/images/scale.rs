//! What a set's values mean. It is settled here, once, and then travels with the images.
//!
//! On every scale but [`Scale::Real`], the images hold pixels from 0 for paper to 255 for full ink.

use super::{ImageFault, Images, Shape};
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::round::nearest_wide;
use crate::runtime::simd::dispatch;
use crate::search::Number;

/// The values of shorter rows often fit a scale by chance.
pub const MIN_TELLING_PIXELS: usize = 16;
const VALUES_PER_TASK: usize = 1 << 18;
/// A wrong guess at the scale shows within the first few images.
const TRIAL_VALUES: usize = 4096;
/// What arithmetic on bytes in `f64` leaves in place of a zero, with a wide margin.
const NOISE: f64 = 1e-10;
/// Numbers in text have often been through `f32`, and a division and a multiplication by 255.
const PRINTED_TOLERANCE: f64 = 1e-6;
/// Half of the last place, for 6 decimals down to 3. With fewer, neighbouring bytes print alike.
const PRINTED_ROUNDINGS: [f64; 4] = [5e-7, 5e-6, 5e-5, 5e-4];

/// The error that storing a value may have caused.
#[derive(Clone, Copy)]
struct Tolerance {
    relative: f64,
    /// Zero is always stored exactly, so this is for the other values only.
    absolute: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Whole numbers from 0 to 255.
    Bytes,
    /// Only 0 and 1, for paper and full ink.
    Bits,
    /// Bytes divided by 255.
    Over255,
    Over256,
    /// Ink that was never a number, as in course text and pictures. It goes with any other scale.
    Ink,
    /// Any other finite numbers, which are no pixels.
    Real,
}

impl Scale {
    /// The scales that values are tried on, in this order. Bytes may then turn out to be bits.
    pub const OF_NUMBERS: [Self; 3] = [Self::Bytes, Self::Over255, Self::Over256];

    /// The pixel that a value of 1 stands for.
    pub fn unit(self) -> f64 {
        match self {
            Self::Bytes | Self::Ink | Self::Real => 1.0,
            Self::Bits | Self::Over255 => 255.0,
            Self::Over256 => 256.0,
        }
    }

    /// The pixel nearest to a value, and whether the value really stands for it.
    #[inline(always)]
    fn pixel(self, value: f64, Tolerance { relative, absolute }: Tolerance) -> (u8, bool) {
        let scaled = value * self.unit();
        let (rounded, pixel) = nearest_wide(scaled);
        let slack = if rounded > 0.0 { absolute * self.unit() } else { 0.0 };
        let close = (scaled - rounded).abs() <= rounded * relative + slack + NOISE;
        (pixel, close & (0.0..=255.0).contains(&rounded))
    }

    /// The pixels that the values stand for, or else the place of the first that stands for none.
    fn pixels<T: Number>(
        self,
        job: &Job,
        values: &[T],
        tolerance: Tolerance,
    ) -> Result<std::result::Result<Vec<u8>, usize>> {
        let misfit = |values: &[T]| values.iter().position(|x| !self.pixel(x.widen(), tolerance).1);
        if let Some(place) = misfit(&values[..values.len().min(TRIAL_VALUES)]) {
            return Ok(Err(place));
        }
        let mut pixels = memory::zeroed(values.len())?;
        let tasks = pixels.chunks_mut(VALUES_PER_TASK).zip(values.chunks(VALUES_PER_TASK));
        let exact = job.map(tasks, |(pixels, values)| {
            Ok(dispatch!(job.backend, |_| {
                let mut all_exact = true;
                for (pixel, value) in pixels.iter_mut().zip(values) {
                    let exact;
                    (*pixel, exact) = self.pixel(value.widen(), tolerance);
                    all_exact &= exact;
                }
                all_exact
            }))
        })?;
        let start = exact.iter().position(|&exact| !exact).map(|task| task * VALUES_PER_TASK);
        Ok(start.map_or(Ok(pixels), |start| Err(start + misfit(&values[start..]).unwrap_or(0))))
    }
}

impl<'a> Images<'a> {
    /// Whole numbers, which are bits if the largest is 1.
    pub fn from_bytes(shape: Shape, bytes: impl Into<std::borrow::Cow<'a, [u8]>>) -> Result<Self> {
        let images = Self::new(shape, Scale::Bytes, bytes)?;
        Ok(match images.peak_up_to(2) {
            1 => Self { scale: Scale::Bits, ..images },
            _ => images,
        })
    }

    /// Values on the first of the `scales` that fits them all. None is rounded or wrapped.
    pub fn from_numbers<T: Number>(
        job: &Job,
        shape: Shape,
        values: &[T],
        tolerance: f64,
        scales: &[Scale],
    ) -> Result<Self> {
        let tolerance = Tolerance { relative: tolerance, absolute: 0.0 };
        Self::on_first_fit(job, shape, values, scales.iter().map(|&scale| (scale, tolerance)))
    }

    /// Values that were printed: bytes, or fractions at the finest precision that fits them all.
    pub fn from_decimals(job: &Job, shape: Shape, values: &[f64]) -> Result<Self> {
        let within = |absolute| Tolerance { relative: PRINTED_TOLERANCE, absolute };
        // What most values are decides, so that the odd one is blamed wherever it stands.
        let count = |low: f64, high: f64| values.iter().filter(|&&x| low < x && x < high).count();
        if count(1.5, f64::INFINITY) >= count(0.001, 0.999) {
            return Self::on_first_fit(job, shape, values, [(Scale::Bytes, within(0.0))]);
        }
        let fractions = |rounding| [Scale::Over255, Scale::Over256].map(|s| (s, within(rounding)));
        Self::on_first_fit(job, shape, values, PRINTED_ROUNDINGS.into_iter().flat_map(fractions))
    }

    fn on_first_fit<T: Number>(
        job: &Job,
        shape: Shape,
        values: &[T],
        readings: impl IntoIterator<Item = (Scale, Tolerance)>,
    ) -> Result<Self> {
        // The scale that fits furthest is the likeliest to have been meant.
        let mut furthest = 0;
        for (scale, tolerance) in readings {
            match scale.pixels(job, values, tolerance)? {
                Ok(pixels) if scale == Scale::Bytes => return Self::from_bytes(shape, pixels),
                Ok(pixels) => return Self::new(shape, scale, pixels),
                Err(place) => furthest = furthest.max(place),
            }
        }
        Err(ImageFault::NoPixel(values[furthest].widen()).at(Place::Value(furthest)))
    }
}
