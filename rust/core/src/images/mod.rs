//! A set of equally sized images, with their shape and scale: what readers give and models take.

pub mod distortion;
pub mod features;
mod reals;
pub mod scale;
pub mod shape;
pub mod strategy;

use std::borrow::Cow;
use std::ops::Range;

pub use scale::Scale;
pub use shape::Shape;

use crate::runtime::error::{Fault, Result};
use crate::runtime::job::Job;
use crate::runtime::limits::check_size;
use crate::runtime::memory;
use crate::search::{Reals, Rows};

const PIXELS: &str = "whole numbers from 0 to 255, or such numbers divided by 255 or 256";

#[derive(Debug, thiserror::Error)]
pub enum ImageFault {
    #[error("{0} bytes are not whole images of {1}")]
    Ragged(usize, Shape),
    #[error("there is no image {number} among {count}")]
    NoSuchImage { number: usize, count: usize },
    #[error("images of {1} cannot follow images of {0}")]
    CannotFollow(Shape, Shape),
    /// Its text goes on from "X[3, 7] is ".
    #[error("{0}, but this strategy needs pixels: {PIXELS}. Only full takes other finite numbers")]
    NoPixel(f64),
    #[error("{0} needs pixels ({PIXELS}), but these images hold other real numbers")]
    NeedsPixels(String),
    #[error("the threshold must be from 1 to 255")]
    ZeroThreshold,
    #[error(
        "no pixel reaches the threshold of {threshold} (the largest is {peak}), so every image \
         would be blank; lower the threshold"
    )]
    AllBlank { threshold: u8, peak: u8 },
    #[error("there is no strategy {0:?}; choose from {names}", names = strategy::names())]
    NoSuchStrategy(String),
    #[error("the {strategy} strategy needs {need}, not {shape}")]
    Unsuited { strategy: &'static str, need: String, shape: Shape },
}

impl Fault for ImageFault {}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Storage<'a> {
    /// The pixels, or for [`Scale::Bits`] the 0 and 1 that were given.
    Bytes(Cow<'a, [u8]>),
    /// One bit a pixel, standing for 0 or 255: course text takes an eighth of the memory.
    Packed(Cow<'a, Rows>),
    Reals(Reals<'a>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Images<'a> {
    shape: Shape,
    scale: Scale,
    pub(crate) storage: Storage<'a>,
}

impl<'a> Images<'a> {
    /// Images whose scale is already settled. `bytes` are as [`Images::append_to`] gives them.
    pub fn new(shape: Shape, scale: Scale, bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        check_size(bytes.len() / shape.pixels().max(1), shape.pixels())?;
        if !bytes.len().is_multiple_of(shape.pixels()) {
            return Err(ImageFault::Ragged(bytes.len(), shape).into());
        }
        Ok(Self { shape, scale, storage: Storage::Bytes(bytes) })
    }

    pub(crate) fn packed(shape: Shape, scale: Scale, bits: Cow<'a, Rows>) -> Self {
        Self { shape, scale, storage: Storage::Packed(bits) }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn scale(&self) -> Scale {
        self.scale
    }

    pub fn len(&self) -> usize {
        match &self.storage {
            Storage::Bytes(bytes) => bytes.len() / self.shape.pixels(),
            Storage::Packed(bits) => bits.len(),
            Storage::Reals(rows) => rows.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn borrowed(&self) -> Images<'_> {
        let storage = match &self.storage {
            Storage::Bytes(bytes) => Storage::Bytes(Cow::Borrowed(bytes)),
            Storage::Packed(bits) => Storage::Packed(Cow::Borrowed(bits)),
            Storage::Reals(rows) => Storage::Reals(rows.slice(0..rows.len())),
        };
        Images { storage, ..*self }
    }

    pub fn slice(&self, numbers: Range<usize>) -> Result<Images<'_>> {
        let size = self.shape.pixels();
        let storage = match &self.storage {
            _ if numbers.len() == self.len() => return Ok(self.borrowed()),
            Storage::Bytes(bytes) => {
                Storage::Bytes(bytes[numbers.start * size..numbers.end * size].into())
            }
            Storage::Packed(bits) => Storage::Packed(Cow::Owned(bits.select(numbers)?)),
            Storage::Reals(rows) => Storage::Reals(rows.slice(numbers)),
        };
        Ok(Images { storage, ..*self })
    }

    /// A copy of the images with these numbers.
    pub fn select(
        &self,
        numbers: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Result<Images<'static>> {
        if let Some(number) = numbers.clone().find(|&number| number >= self.len()) {
            return Err(ImageFault::NoSuchImage { number, count: self.len() }.into());
        }
        if let Some(rows) = self.reals() {
            return Ok(Images::of_finite(self.shape, rows.select(numbers)?));
        }
        let mut bytes = memory::with_capacity(numbers.len() * self.shape.pixels())?;
        self.append_to(&mut bytes, numbers)?;
        Images::new(self.shape, self.scale, bytes)
    }

    pub(crate) fn copy(&self, job: &Job) -> Result<Images<'static>> {
        let storage = match &self.storage {
            Storage::Packed(bits) => Storage::Packed(Cow::Owned(bits.select(0..bits.len())?)),
            Storage::Bytes(bytes) => Storage::Bytes(job.copy(bytes)?.into()),
            Storage::Reals(rows) => Storage::Reals(rows.copy(job)?),
        };
        Ok(Images { storage, ..*self })
    }

    /// The pixels of one image; `scratch` holds them if they have to be worked out.
    #[inline(always)]
    pub fn image<'s>(&'s self, number: usize, scratch: &'s mut Vec<u8>) -> &'s [u8] {
        let pixels = self.shape.pixels();
        scratch.clear();
        match &self.storage {
            Storage::Bytes(bytes) if self.scale == Scale::Bits => {
                scratch.extend(bytes[number * pixels..][..pixels].iter().map(|x| x.wrapping_neg()));
            }
            Storage::Bytes(bytes) => return &bytes[number * pixels..][..pixels],
            Storage::Packed(bits) => {
                for byte in bits.bytes(number) {
                    scratch.extend([1, 2, 4, 8, 16, 32, 64, 128].map(|b| 255 * (byte & b).min(1)));
                }
            }
            Storage::Reals(rows) => reals::draw(rows, number, scratch),
        }
        &scratch[..pixels]
    }

    /// The memory that [`Images::image`] reads.
    #[inline(always)]
    pub(crate) fn stored(&self, number: usize) -> &[u8] {
        match &self.storage {
            Storage::Bytes(bytes) => &bytes[number * self.shape.pixels()..][..self.shape.pixels()],
            Storage::Packed(bits) => bits.bytes(number),
            Storage::Reals(rows) => rows.stored(number),
        }
    }

    /// One image as it is written out: its pixels, but 0 and 1 again for [`Scale::Bits`].
    pub fn bytes<'s>(&'s self, number: usize, scratch: &'s mut Vec<u8>) -> &'s [u8] {
        if self.scale != Scale::Bits {
            return self.image(number, scratch);
        }
        let len = self.image(number, scratch).len();
        scratch.iter_mut().for_each(|pixel| *pixel &= 1);
        &scratch[..len]
    }

    /// Appends the [`Images::bytes`] of the images with these numbers.
    pub fn append_to(
        &self,
        bytes: &mut Vec<u8>,
        numbers: impl Iterator<Item = usize>,
    ) -> Result<()> {
        self.need_pixels(|| "a file of bytes, such as idx,".into())?;
        let mut scratch = Vec::new();
        for number in numbers {
            bytes.extend_from_slice(self.bytes(number, &mut scratch));
        }
        Ok(())
    }

    /// Both sets as one, which keeps their scale if they share it.
    pub fn followed_by(&self, others: &Images) -> Result<Images<'static>> {
        if self.shape != others.shape {
            return Err(ImageFault::CannotFollow(self.shape, others.shape).into());
        }
        [self, others].into_iter().try_for_each(|set| set.need_pixels(|| "joining sets".into()))?;
        let scale = if self.scale == others.scale { self.scale } else { Scale::Ink };
        let mut bytes = memory::with_capacity((self.len() + others.len()) * self.shape.pixels())?;
        let mut scratch = Vec::new();
        for images in [self, others] {
            let read = if scale == Scale::Ink { Images::image } else { Images::bytes };
            (0..images.len()).for_each(|number| bytes.extend(read(images, number, &mut scratch)));
        }
        Images::new(self.shape, scale, bytes)
    }

    /// Rows become columns. Only grey images have those; others stay as they are.
    pub fn transposed(&self) -> Result<Images<'static>> {
        let Shape::Grey { height, width } = self.shape else { return self.select(0..self.len()) };
        let turned = Shape::Grey { height: width, width: height };
        let order = Vec::from_iter((0..height * width).map(|i| i % height * width + i / height));
        if let Some(rows) = self.reals() {
            return Ok(Images::of_finite(turned, rows.reorder(&order)?));
        }
        let (mut bytes, mut scratch) = (memory::with_capacity(self.len() * order.len())?, vec![]);
        for number in 0..self.len() {
            let image = self.bytes(number, &mut scratch);
            bytes.extend(order.iter().map(|&place| image[place]));
        }
        Images::new(turned, self.scale, bytes)
    }

    /// The largest pixel, or any that is at least `enough`: usually the first image has one.
    pub fn peak_up_to(&self, enough: u8) -> u8 {
        let (mut peak, mut scratch) = (0, Vec::new());
        for number in 0..self.len() {
            peak = peak.max(peak_of(self.image(number, &mut scratch)));
            if peak >= enough {
                break;
            }
        }
        peak
    }

    /// The first image that has ink, and no value but 0 and 1.
    pub(crate) fn first_of_only_bits(&self) -> Option<usize> {
        /// Ink is likeliest in the middle, so most images are told by this much from there on.
        const PIECE: usize = 64;
        let one = u8::try_from(self.scale.unit() as u32).ok()?;
        let is_bits = |piece: &[u8]| piece.iter().fold(true, |all, &x| all & (x == 0 || x == one));
        let mut scratch = Vec::new();
        (0..self.len()).find(|&number| {
            let image = self.image(number, &mut scratch);
            let (start, end) = image.split_at(image.len() / 2);
            end.chunks(PIECE).chain([start]).all(is_bits) && peak_of(image) == one
        })
    }
}

fn peak_of(pixels: &[u8]) -> u8 {
    pixels.iter().fold(0, |peak, &pixel| pixel.max(peak))
}
