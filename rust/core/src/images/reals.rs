//! Images whose values are no pixels, such as standardised ones. They are kept as they came.

use super::{ImageFault, Images, Scale, Shape, Storage};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::limits::check_size;
use crate::runtime::memory;
use crate::search::{Number, Reals};

impl<'a> Images<'a> {
    /// Refuses values that are not finite.
    pub fn from_reals(job: &Job, shape: Shape, rows: Reals<'a>) -> Result<Self> {
        check_size(rows.len(), shape.pixels())?;
        rows.check_finite(job)?;
        Ok(Self::of_finite(shape, rows))
    }

    /// For rows that [`Images::from_reals`] has taken before.
    pub fn of_finite(shape: Shape, rows: Reals<'a>) -> Self {
        assert_eq!(rows.width(), shape.pixels());
        Self { shape, scale: Scale::Real, storage: Storage::Reals(rows) }
    }

    /// The values, if they are no pixels.
    pub fn reals(&self) -> Option<&Reals<'a>> {
        if let Storage::Reals(rows) = &self.storage { Some(rows) } else { None }
    }

    /// Refuses what only pixels can be put to, such as "the binary strategy".
    pub fn need_pixels(&self, user: impl FnOnce() -> String) -> Result<()> {
        self.reals().map_or(Ok(()), |_| Err(ImageFault::NeedsPixels(user()).into()))
    }

    /// The values that were given, whatever their scale.
    pub(crate) fn to_reals(&self) -> Result<Images<'_>> {
        let (count, width) = (self.len(), self.shape.pixels());
        if self.scale == Scale::Real {
            return Ok(self.borrowed());
        }
        let mut bytes = memory::with_capacity(count * width)?;
        self.append_to(&mut bytes, 0..count)?;
        let values = match (self.scale, self.scale.unit()) {
            (Scale::Over255 | Scale::Over256, unit) => {
                f64::values(memory::collect(bytes.iter().map(|&byte| f64::from(byte) / unit))?)
            }
            _ => u8::values(bytes),
        };
        Ok(Images::of_finite(self.shape, Reals::new(values, width)))
    }
}

/// Only to look at: a row's least value is paper, and its greatest is full ink.
pub(super) fn draw(rows: &Reals, number: usize, pixels: &mut Vec<u8>) {
    let mut values = vec![0.0; rows.width()];
    rows.read(number, &mut values);
    let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(a, b), &x| (a.min(x), b.max(x)));
    pixels.extend(values.iter().map(|value| (255.0 * (value - low) / (high - low)).round() as u8));
}
