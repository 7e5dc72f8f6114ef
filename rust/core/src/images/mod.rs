//! A set of equally sized images: what readers produce and models take.

pub mod distortion;
pub mod features;
pub mod ink;
pub mod strategy;
pub mod values;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::runtime::error::{Result, refuse};
use crate::runtime::job::Job;
use crate::runtime::limits::check_size;
use crate::runtime::memory;
use crate::search::rows::Rows;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Picture {
        height: usize,
        width: usize,
    },
    /// Values with no known arrangement.
    Flat(usize),
}

impl Shape {
    pub const SIDE: usize = 28;
    pub const DIGIT: Self = Self::Picture { height: Self::SIDE, width: Self::SIDE };

    /// The shape of a row of values: 784 of them are a digit.
    pub fn of_row(pixels: usize) -> Self {
        match pixels == Self::DIGIT.pixels() {
            true => Self::DIGIT,
            false => Self::Flat(pixels),
        }
    }

    pub const fn pixels(self) -> usize {
        match self {
            Self::Picture { height, width } => height.saturating_mul(width),
            Self::Flat(pixels) => pixels,
        }
    }

    /// Whether images of the two shapes can be compared pixel by pixel.
    pub fn matches(self, other: Self) -> bool {
        match (self, other) {
            (Self::Picture { .. }, Self::Picture { .. }) => self == other,
            _ => self.pixels() == other.pixels(),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Picture { height, width } => write!(f, "{height}x{width} pixels"),
            Self::Flat(pixels) => write!(f, "rows of {pixels} values"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pixels<'a> {
    Bytes(Cow<'a, [u8]>),
    /// One bit a pixel, standing for 0 or 255: course text takes an eighth of the memory.
    Bits(Cow<'a, Rows>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Images<'a> {
    shape: Shape,
    pub(crate) pixels: Pixels<'a>,
}

impl<'a> Images<'a> {
    pub fn new(shape: Shape, bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        check_size(bytes.len() / shape.pixels().max(1), shape.pixels())?;
        if !bytes.len().is_multiple_of(shape.pixels()) {
            refuse!("{} bytes are not whole images of {shape}", bytes.len());
        }
        let pixels = Pixels::Bytes(bytes);
        Ok(Self { shape, pixels })
    }

    pub(crate) fn from_bits(shape: Shape, bits: Cow<'a, Rows>) -> Self {
        let pixels = Pixels::Bits(bits);
        Self { shape, pixels }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn len(&self) -> usize {
        match &self.pixels {
            Pixels::Bytes(bytes) => bytes.len() / self.shape.pixels(),
            Pixels::Bits(bits) => bits.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn slice(&self, numbers: Range<usize>) -> Images<'_> {
        let (shape, size) = (self.shape, self.shape.pixels());
        let pixels = match &self.pixels {
            Pixels::Bytes(bytes) => {
                Pixels::Bytes(bytes[numbers.start * size..numbers.end * size].into())
            }
            Pixels::Bits(bits) if numbers.len() == bits.len() => Pixels::Bits(Cow::Borrowed(bits)),
            Pixels::Bits(bits) => Pixels::Bits(Cow::Owned(bits.slice(numbers))),
        };
        Images { shape, pixels }
    }

    pub(crate) fn copy(&self, job: &Job) -> Result<Images<'static>> {
        const TASK_BYTES: usize = 2 << 20;
        match &self.pixels {
            Pixels::Bits(bits) => Ok(Images::from_bits(self.shape, Cow::Owned(Rows::clone(bits)))),
            Pixels::Bytes(bytes) => {
                let mut copy = memory::zeroed(bytes.len())?;
                let tasks = copy.chunks_mut(TASK_BYTES).zip(bytes.chunks(TASK_BYTES));
                job.map(tasks, |(to, from)| {
                    to.copy_from_slice(from);
                    Ok(())
                })?;
                Images::new(self.shape, copy)
            }
        }
    }

    /// The pixels of one image; `spare` holds them if they have to be unpacked.
    #[inline(always)]
    pub fn image<'s>(&'s self, number: usize, spare: &'s mut Vec<u8>) -> &'s [u8] {
        let pixels = self.shape.pixels();
        match &self.pixels {
            Pixels::Bytes(bytes) => &bytes[number * pixels..][..pixels],
            Pixels::Bits(bits) => {
                spare.clear();
                for byte in bits.bytes(number) {
                    spare.extend([1, 2, 4, 8, 16, 32, 64, 128].map(|b| 255 * (byte & b).min(1)));
                }
                &spare[..pixels]
            }
        }
    }

    /// The pixels of the images with these numbers, one image after another.
    pub fn bytes_of(&self, numbers: impl ExactSizeIterator<Item = usize>) -> Result<Vec<u8>> {
        let mut bytes = memory::with_capacity(numbers.len() * self.shape.pixels())?;
        self.append_to(&mut bytes, numbers)?;
        Ok(bytes)
    }

    pub(crate) fn append_to(
        &self,
        bytes: &mut Vec<u8>,
        numbers: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let (mut spare, len) = (Vec::new(), self.len());
        for number in numbers {
            if number >= len {
                refuse!("there is no image {number} among {len}");
            }
            bytes.extend_from_slice(self.image(number, &mut spare));
        }
        Ok(())
    }

    pub fn followed_by(&self, others: &Images) -> Result<Images<'static>> {
        if self.shape != others.shape {
            refuse!("images of {} cannot follow images of {}", others.shape, self.shape);
        }
        let mut bytes = memory::with_capacity((self.len() + others.len()) * self.shape.pixels())?;
        self.append_to(&mut bytes, 0..self.len())?;
        others.append_to(&mut bytes, 0..others.len())?;
        Images::new(self.shape, bytes)
    }

    /// The largest pixel, or any that is at least `enough`: usually the first image has one.
    pub fn peak_up_to(&self, enough: u8) -> u8 {
        let bytes = match &self.pixels {
            Pixels::Bytes(bytes) => bytes,
            Pixels::Bits(bits) => return if bits.is_all_zero() { 0 } else { 255 },
        };
        let mut peak = 0;
        for chunk in bytes.chunks(4096) {
            peak = chunk.iter().fold(peak, |peak, &pixel| pixel.max(peak));
            if peak >= enough {
                break;
            }
        }
        peak
    }
}
