//! An image distortion distance: each patch of the query may move a little to find its best match.
//!
//! Both images become two planes of small gradients. Each 4x4 patch of the query, taken every 2
//! pixels, is compared with the candidate at every shift within reach, by absolute differences.
//! The costs of the best matches are squared and summed, so one stroke that has no counterpart
//! outweighs many that differ slightly. The distance is not symmetric.
//!
//! The image is stored as 14x14 cells of 2x2 pixels, with one plane for each pixel of a cell. A
//! shift is then an offset into a plane, a patch is four cells, and the search is flat loops over
//! bytes, inlined so that they are vectorised for the caller's instruction set. All of it is
//! integer arithmetic. The settings were chosen by leave-one-out on MNIST's training set.

use super::shape::{DIGIT_PIXELS as PIXELS, SIDE};

/// How many of the nearest by gradient features are ranked again. More is no more accurate.
pub const SHORTLIST: usize = 32;

/// The furthest that a patch moves along either axis, in pixels.
const REACH: isize = 3;
/// The square of the furthest that it moves in all; the corners cost time and gain nothing.
const REACH_SQUARED: isize = 10;
/// Gradients are divided by 2 to this power, which also balances the two parts of the distance.
const GRADIENT_SHIFT: u32 = 5;
/// Gradients are clipped at half their range, so that faint and bold strokes look alike and the
/// 8 differences of a cell fit a byte.
const GRADIENT_LIMIT: i16 = 15;

/// Cells along each side of the image.
const CELLS: usize = SIDE / 2;
/// Cells from one row to the next. The two extra ones keep a shift from reaching another row.
const STRIDE: usize = 16;
/// The cells of a plane, rounded up to whole vectors.
const AREA: usize = STRIDE * STRIDE;
/// Blank cells before and after a plane, for shifts to land on.
const PAD: usize = 64;
/// The byte that stands for no gradient.
const FLAT: u8 = 128;

/// Every (down, across) shift within reach.
const SHIFTS: &[(isize, isize)] = {
    const SQUARE: usize = (2 * REACH + 1).pow(2) as usize;
    const FOUND: ([(isize, isize); SQUARE], usize) = {
        let (mut shifts, mut count, mut i) = ([(0, 0); SQUARE], 0, 0);
        while i < SQUARE as isize {
            let (down, across) = (i / (2 * REACH + 1) - REACH, i % (2 * REACH + 1) - REACH);
            if down * down + across * across <= REACH_SQUARED {
                shifts[count] = (down, across);
                count += 1;
            }
            i += 1;
        }
        (shifts, count)
    };
    FOUND.0.split_at(FOUND.1).0
};

/// All ones for the cells in the image.
const IS_CELL: [u8; AREA] = square_mask(CELLS);
/// All ones for the cells that are the top left of a patch.
const IS_PATCH: [u8; AREA] = square_mask(CELLS - 1);

const fn square_mask(side: usize) -> [u8; AREA] {
    let mut mask = [0; AREA];
    let mut i = 0;
    while i < side * side {
        mask[i / side * STRIDE + i % side] = u8::MAX;
        i += 1;
    }
    mask
}

/// A query, prepared for comparison with many candidates. It holds about 20 kB of working space.
pub struct Template {
    query: Gradients,
    candidate: Gradients,
    pixels: Pixels,
    costs: [CellCosts; SHIFTS.len()],
}

impl Template {
    /// Prepares a 28x28 image.
    #[inline(always)]
    pub fn new(query: &[u8; PIXELS]) -> Self {
        let mut template = Self {
            query: Gradients::BLANK,
            candidate: Gradients::BLANK,
            pixels: Pixels::BLANK,
            costs: [CellCosts([0; _]); _],
        };
        template.pixels.load(query);
        template.query.load(&template.pixels);
        template
    }

    /// The distance by which to rank `candidate`: 0 for the query itself.
    ///
    /// `feature_distance` is the squared Euclidean distance between the two images' gradient
    /// features. It sees the whole shape, which the patches do not, and the sum beats either part.
    #[inline(always)]
    pub fn distance(&mut self, candidate: &[u8; PIXELS], feature_distance: u32) -> u32 {
        self.pixels.load(candidate);
        self.candidate.load(&self.pixels);
        // Two passes: reading costs at an offset straight after writing them would stall.
        for (costs, &shift) in self.costs.iter_mut().zip(SHIFTS) {
            costs.measure(&self.query, &self.candidate, shift);
        }
        let mut best = [u8::MAX; AREA];
        for costs in &self.costs {
            costs.keep_cheaper_patches(&mut best);
        }
        sum_of_squares(&best).saturating_add(feature_distance)
    }
}

/// Which plane holds the pixel at (down, across) from a cell's top left, and from which index.
#[inline(always)]
fn locate(down: isize, across: isize) -> (usize, usize) {
    let plane = 2 * (down & 1) + (across & 1);
    let start = PAD as isize + (down >> 1) * STRIDE as isize + (across >> 1);
    (plane as usize, start as usize)
}

/// An image as one plane for each pixel of a cell.
#[repr(align(64))]
struct Pixels([[i16; PAD + AREA + PAD]; 4]);

impl Pixels {
    const BLANK: Self = Self([[0; _]; _]);

    #[inline(always)]
    fn load(&mut self, image: &[u8; PIXELS]) {
        let mut pairs = [[[0; 2]; AREA]; 2];
        for (y, row) in image.as_chunks::<SIDE>().0.iter().enumerate() {
            pairs[y % 2][y / 2 * STRIDE..][..CELLS].copy_from_slice(row.as_chunks().0);
        }
        for (pairs, [left, right]) in pairs.iter().zip(self.0.as_chunks_mut().0) {
            for i in 0..AREA {
                let pair = u16::from_le_bytes(pairs[i]);
                left[PAD + i] = (pair % 256) as i16;
                right[PAD + i] = (pair / 256) as i16;
            }
        }
    }

    /// The pixel at (down, across) from every cell's top left.
    #[inline(always)]
    fn at(&self, down: isize, across: isize) -> &[i16] {
        let (plane, start) = locate(down, across);
        &self.0[plane][start..][..AREA]
    }
}

/// An image's Sobel gradients: for each pixel of a cell, a plane across and a plane down.
#[repr(align(64))]
struct Gradients {
    planes: [[[u8; PAD + AREA + PAD]; 2]; 4],
    /// Modulo 256, the sum of the 8 gradients of the cell that starts at each pixel.
    cell_sums: [[u8; PAD + AREA + PAD]; 4],
}

impl Gradients {
    const BLANK: Self = Self { planes: [[[FLAT; _]; _]; _], cell_sums: [[0; _]; _] };

    #[inline(always)]
    fn load(&mut self, pixels: &Pixels) {
        for (plane, [across, down]) in (0..).zip(&mut self.planes) {
            let [dx, dy] = sobel(pixels, plane / 2, plane % 2);
            across[PAD..][..AREA].copy_from_slice(&dx);
            down[PAD..][..AREA].copy_from_slice(&dy);
        }
        // A cell that starts one pixel before the image still reaches into it.
        for (down, across) in [(-2, -2), (-2, -1), (-1, -2), (-1, -1)] {
            let (cell, mut sums) = (self.cell_at(down, across), [0u8; AREA]);
            for (i, sum) in sums.iter_mut().enumerate() {
                for [dx, dy] in &cell {
                    *sum = sum.wrapping_add(dx[i]).wrapping_add(dy[i]);
                }
            }
            let (plane, start) = locate(down, across);
            self.cell_sums[plane][start..][..AREA].copy_from_slice(&sums);
        }
    }

    /// Both gradients of the pixel at (down, across) from every cell's top left.
    #[inline(always)]
    fn at(&self, down: isize, across: isize) -> [&[u8]; 2] {
        let (plane, start) = locate(down, across);
        let [dx, dy] = &self.planes[plane];
        [&dx[start..][..AREA], &dy[start..][..AREA]]
    }

    /// The four pixels of every cell, moved by this much.
    #[inline(always)]
    fn cell_at(&self, y: isize, x: isize) -> [[&[u8]; 2]; 4] {
        [self.at(y, x), self.at(y, x + 1), self.at(y + 1, x), self.at(y + 1, x + 1)]
    }

    #[inline(always)]
    fn sums_at(&self, down: isize, across: isize) -> &[u8] {
        let (plane, start) = locate(down, across);
        &self.cell_sums[plane][start..][..AREA]
    }
}

/// Both gradients of the pixel at (y, x) in every cell.
///
/// Returned, not written in place: the compiler vectorises only if it sees that nothing overlaps.
#[inline(always)]
fn sobel(pixels: &Pixels, y: isize, x: isize) -> [[u8; AREA]; 2] {
    let (north, south) = (pixels.at(y - 1, x), pixels.at(y + 1, x));
    let (west, east) = (pixels.at(y, x - 1), pixels.at(y, x + 1));
    let (north_west, south_east) = (pixels.at(y - 1, x - 1), pixels.at(y + 1, x + 1));
    let (south_west, north_east) = (pixels.at(y + 1, x - 1), pixels.at(y - 1, x + 1));
    let (mut dx, mut dy) = ([0; AREA], [0; AREA]);
    for i in 0..AREA {
        let falling = south_east[i] - north_west[i];
        let rising = north_east[i] - south_west[i];
        dx[i] = (compress(falling + rising + 2 * (east[i] - west[i])) & IS_CELL[i]) ^ FLAT;
        dy[i] = (compress(falling - rising + 2 * (south[i] - north[i])) & IS_CELL[i]) ^ FLAT;
    }
    [dx, dy]
}

/// Rounds and clips a gradient to a two's complement byte.
#[inline(always)]
fn compress(gradient: i16) -> u8 {
    let rounded = (gradient + (1 << (GRADIENT_SHIFT - 1))) >> GRADIENT_SHIFT;
    // Not `clamp`, whose branches stop the loop from vectorising.
    let floored = rounded.max(-GRADIENT_LIMIT);
    floored.min(GRADIENT_LIMIT) as u8
}

/// How much each cell of the query differs from the candidate at one shift.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct CellCosts([u8; AREA + STRIDE + 1]);

impl CellCosts {
    #[inline(always)]
    fn measure(&mut self, query: &Gradients, candidate: &Gradients, (y, x): (isize, isize)) {
        let (ours, theirs) = (query.cell_at(0, 0), candidate.cell_at(y, x));
        let (our_sums, their_sums) = (query.sums_at(0, 0), candidate.sums_at(y, x));
        // |a - b| is a + b - 2 min(a, b), which takes half the instructions. The cost fits a byte,
        // so it does not matter that its parts wrap.
        for i in 0..AREA {
            let mut shared = 0u8;
            for (a, b) in ours.iter().zip(&theirs) {
                shared =
                    shared.wrapping_add(a[0][i].min(b[0][i])).wrapping_add(a[1][i].min(b[1][i]));
            }
            self.0[i] =
                our_sums[i].wrapping_add(their_sums[i]).wrapping_sub(shared.wrapping_mul(2));
        }
    }

    /// A patch costs the mean of its four cells, which unlike their sum fits a byte.
    #[inline(always)]
    fn keep_cheaper_patches(&self, best: &mut [u8; AREA]) {
        for (i, best) in best.iter_mut().enumerate() {
            let upper = mean(self.0[i], self.0[i + 1]);
            let lower = mean(self.0[i + STRIDE], self.0[i + STRIDE + 1]);
            *best = mean(upper, lower).min(*best);
        }
    }
}

/// Rounds up, as the vector instructions do.
#[inline(always)]
fn mean(a: u8, b: u8) -> u8 {
    ((u16::from(a) + u16::from(b) + 1) >> 1) as u8
}

/// At most 169 * 240², under 10 million.
#[inline(always)]
fn sum_of_squares(patches: &[u8; AREA]) -> u32 {
    let mut sum = 0;
    for i in 0..AREA {
        sum += u32::from(patches[i] & IS_PATCH[i]).pow(2);
    }
    sum
}

#[cfg(test)]
mod tests;
