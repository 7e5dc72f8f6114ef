//! The largest inputs that are taken.

use crate::runtime::error::{Result, refuse};

pub const MAX_IMAGES: usize = 50_000_000;
/// 65,536 x 255² is just under 2³², so every squared distance fits a `u32`.
pub const MAX_PIXELS: usize = 65_536;
pub const MAX_BYTES: u64 = 32 << 30;

/// Refuses a set of `count` images of `pixels` bytes each if it is past a limit.
pub fn check_size(count: usize, pixels: usize) -> Result<()> {
    if !(1..=MAX_PIXELS).contains(&pixels) {
        refuse!("images of {pixels} pixels are outside the limit of 1 to {MAX_PIXELS}");
    }
    if count > MAX_IMAGES {
        refuse!("{count} images are past the limit of {MAX_IMAGES}");
    }
    if count as u64 * pixels as u64 > MAX_BYTES {
        let limit = MAX_BYTES >> 30;
        refuse!("{count} images of {pixels} pixels are past the limit of {limit} GiB");
    }
    Ok(())
}
