//! The Chicago course's cheap features: fewer pixels, block means and the sum.

use crate::images::shape::SIDE;

#[inline(always)]
pub fn downsample(image: &[u8], step: usize, row: &mut [u8]) {
    #[inline(always)]
    fn every(step: usize, image: &[u8], row: &mut [u8]) {
        let groups = image.chunks_exact(step);
        if let (Some(&pixel), Some(last)) = (groups.remainder().first(), row.last_mut()) {
            *last = pixel;
        }
        for (feature, group) in row.iter_mut().zip(groups) {
            *feature = group[0];
        }
    }
    // The loop only vectorises where the step is a constant.
    match step {
        2 => every(2, image, row),
        4 => every(4, image, row),
        _ => every(step, image, row),
    }
}

#[inline(always)]
pub fn block_means(image: &[u8], width: usize, side: usize, row: &mut [u8]) {
    #[inline(always)]
    fn means(side: usize, width: usize, image: &[u8], row: &mut [u8]) {
        for (band, features) in
            image.chunks_exact(width * side).zip(row.chunks_exact_mut(width / side))
        {
            for (block, feature) in features.iter_mut().enumerate() {
                let line_sum = |line: usize| sum(&band[line * width + block * side..][..side]);
                *feature = ((0..side).map(line_sum).sum::<u32>() / (side * side) as u32) as u8;
            }
        }
    }
    // Constant sizes unroll, which makes digits several times faster.
    match (side, width) {
        (2, SIDE) => means(2, SIDE, image, row),
        (4, SIDE) => means(4, SIDE, image, row),
        (7, SIDE) => means(7, SIDE, image, row),
        _ => means(side, width, image, row),
    }
}

#[inline(always)]
pub fn sum(image: &[u8]) -> u32 {
    image.iter().map(|&pixel| u32::from(pixel)).sum()
}
