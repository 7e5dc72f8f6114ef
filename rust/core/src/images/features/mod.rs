//! Turning images into the rows that a search compares.

mod bits;
mod gradient;
mod pixels;
#[cfg(test)]
mod tests;

pub use bits::check_threshold;
use bits::pack_bits;

use crate::images::{Images, Shape};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::dispatch;
use crate::search::Rows;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Features {
    Pixels,
    /// The pixels whose flat index is a multiple of this.
    Downsample(usize),
    /// The mean of each square block of this side, rounded down.
    BlockMeans(usize),
    /// The sum of the pixels, as one word.
    Sum,
    /// One bit a pixel, set for ink.
    Bits,
    Gradient,
}

/// Makes one row of `width` bytes from each image. An inlined `fill` is vectorised.
fn each_image(
    job: &Job,
    images: &Images,
    width: usize,
    fill: impl Fn(&[u8], &mut [u8]) + Sync,
) -> Result<Rows> {
    let (size, effort) = ((images.len(), width), images.shape().pixels());
    Rows::build_stretches(job, size, effort, |numbers, rows| {
        let mut scratch = Vec::new();
        dispatch!(job.backend, |_| for (number, row) in numbers.zip(rows) {
            fill(images.image(number, &mut scratch), &mut row[..width]);
        })
    })
}

impl Features {
    /// Whether scaling an image scales its features alike.
    pub(crate) fn is_linear(self) -> bool {
        matches!(self, Self::Pixels | Self::Downsample(_) | Self::Sum)
    }

    /// What images must be like, if those of this shape will not do.
    pub fn unmet_need(self, shape: Shape) -> Option<String> {
        match (self, shape) {
            (Self::BlockMeans(side), Shape::Grey { height, width })
                if height.is_multiple_of(side) && width.is_multiple_of(side) =>
            {
                None
            }
            (Self::BlockMeans(side), _) => {
                Some(format!("grey pictures whose height and width are multiples of {side}"))
            }
            (Self::Gradient, _) if shape != Shape::DIGIT => Some("28x28 grey pictures".into()),
            _ => None,
        }
    }

    /// `shape` is that of the training images, which the features must be able to take.
    pub(crate) fn extract(
        self,
        job: &Job,
        images: &Images,
        shape: Shape,
        threshold: u8,
    ) -> Result<Rows> {
        let count = shape.pixels();
        match (self, shape) {
            (Self::Pixels, _) => {
                each_image(job, images, count, |image, row| row.copy_from_slice(image))
            }
            (Self::Downsample(step), _) => each_image(
                job,
                images,
                count.div_ceil(step),
                #[inline(always)]
                |image, row| pixels::downsample(image, step, row),
            ),
            (Self::BlockMeans(side), Shape::Grey { width, .. }) => each_image(
                job,
                images,
                count / (side * side),
                #[inline(always)]
                |image, row| pixels::block_means(image, width, side, row),
            ),
            (Self::BlockMeans(_), _) => unreachable!("refused by `unmet_need`"),
            (Self::Sum, _) => each_image(
                job,
                images,
                size_of::<u32>(),
                #[inline(always)]
                |image, row| row.copy_from_slice(&pixels::sum(image).to_ne_bytes()),
            ),
            (Self::Bits, _) => pack_bits(job, images, threshold),
            (Self::Gradient, _) => each_image(
                job,
                images,
                gradient::LENGTH,
                #[inline(always)]
                |image, row| {
                    gradient::describe(
                        image.try_into().expect("28x28"),
                        row.try_into().expect("LENGTH"),
                    )
                },
            ),
        }
    }
}
