//! Packing pixels into bits: pixel i is bit i % 64 of word i / 64, so a digit is 13 `u64` words.

use bytemuck::{cast_slice_mut, pod_read_unaligned};

use crate::images::{ImageFault, Images, Scale, Storage};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::{Simd, dispatch};
use crate::search::Rows;

/// Refuses a threshold that would wipe all of the images blank.
pub fn check_threshold(images: &Images, threshold: u8) -> Result<()> {
    match images.peak_up_to(threshold) {
        _ if threshold == 0 => Err(ImageFault::ZeroThreshold.into()),
        peak @ 1.. if peak < threshold => Err(ImageFault::AllBlank { threshold, peak }.into()),
        _ => Ok(()),
    }
}

/// A pixel of `threshold` or more is ink. The threshold is at least 1.
pub fn pack_bits(job: &Job, images: &Images, threshold: u8) -> Result<Rows> {
    let pixels = images.shape().pixels();
    let size = (images.len(), pixels.div_ceil(8));
    let threshold = if images.scale() == Scale::Bits { 1 } else { threshold };
    match &images.storage {
        Storage::Packed(bits) => bits.select(0..bits.len()),
        Storage::Reals(_) => unreachable!("refused by `Strategy::check`"),
        Storage::Bytes(bytes) => Rows::build_stretches(job, size, pixels, |numbers, rows| {
            dispatch!(job.backend, |simd| for (number, row) in numbers.zip(rows) {
                let words: &mut [u64] = cast_slice_mut(row);
                pack_words(simd, &bytes[number * pixels..], threshold, words);
                // The last word has run on into the next image.
                words[words.len() - 1] &= (u64::MAX >> (pixels.wrapping_neg() % 64)).to_le();
            })
        }),
    }
}

#[inline(always)]
fn pack_words<S: Simd>(simd: S, pixels: &[u8], threshold: u8, words: &mut [u64]) {
    let (whole, rest) = pixels.as_chunks();
    for (word, pixels) in words.iter_mut().zip(whole) {
        *word = pack_word(simd, pixels, threshold).to_le();
    }
    if let Some(word) = words.get_mut(whole.len()) {
        let bits = rest.iter().rev().fold(0, |bits, &x| bits << 1 | u64::from(x >= threshold));
        *word = bits.to_le();
    }
}

#[inline(always)]
fn pack_word<S: Simd>(simd: S, pixels: &[u8; 64], threshold: u8) -> u64 {
    let thresholds = simd.splat(u32::from_ne_bytes([threshold; 4]));
    let mut bits = 0;
    for (number, vector) in pixels.chunks_exact(size_of::<S::Vector>()).enumerate() {
        bits |=
            simd.bytes_at_least(pod_read_unaligned(vector), thresholds) << (number * vector.len());
    }
    bits
}
