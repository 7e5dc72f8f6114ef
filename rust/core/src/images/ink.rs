//! The scale that images are on, and telling ink from paper without wiping them blank unasked.

use std::borrow::Cow;

use crate::images::features::{Features, pack_bits};
use crate::images::{Images, Pixels};
use crate::runtime::error::{Result, refuse};
use crate::runtime::job::Job;

/// Narrower rows of bytes can hold only 0 and 1 by chance.
const MIN_TELLING_PIXELS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Fits every other depth.
    Any,
    /// Only 0 and 1.
    Bits,
    /// Nothing above 127, like scikit-learn's 8x8 digits.
    Faint,
    Bytes,
}

impl Depth {
    /// Refuses a threshold that would leave all of the images blank.
    pub fn of(images: &Images, features: Features, threshold: u8) -> Result<Self> {
        if threshold == 0 {
            refuse!("the threshold must be from 1 to 255");
        }
        let peak = images.peak_up_to(threshold.max(128));
        if features == Features::Bits && (2..threshold).contains(&peak) {
            refuse!(
                "no pixel reaches the threshold of {threshold} (the largest is {peak}), so every image would be blank; lower the threshold"
            );
        }
        // Bits and bytes give the same features where they are packed, or every pixel is ink.
        let packed = matches!(images.pixels, Pixels::Bits(_));
        Ok(match peak {
            _ if packed && features.sees_ink() || features == Features::Bits && threshold == 1 => {
                Self::Any
            }
            0 => Self::Any,
            1 => Self::Bits,
            2..128 => Self::Faint,
            _ => Self::Bytes,
        })
    }

    /// Whether this is [`Depth::Bits`], and `other` a scale that must not be mixed with it.
    pub fn is_bits_unlike(self, other: Self, features: Features, pixels: usize) -> bool {
        self == Self::Bits
            && match other {
                Self::Any | Self::Bits => false,
                Self::Faint => features.sees_ink(),
                Self::Bytes => features.sees_ink() || pixels >= MIN_TELLING_PIXELS,
            }
    }

    /// Whether a pixel of 1 is full ink, and not just a small number.
    pub fn is_stretched(self, features: Features) -> bool {
        self == Self::Bits && features.sees_ink()
    }

    /// The images as the features are to see them.
    pub fn apply<'a>(
        self,
        job: &Job,
        images: &'a Images,
        features: Features,
    ) -> Result<Images<'a>> {
        Ok(match self.is_stretched(features) {
            true => Images::from_bits(images.shape(), Cow::Owned(pack_bits(job, images, 1)?)),
            false => images.slice(0..images.len()),
        })
    }
}
