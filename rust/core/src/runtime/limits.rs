//! The largest inputs that are taken.

use super::error::{Kind, Result};

pub const MAX_IMAGES: usize = 50_000_000;
/// 65,536 x 255² is just under 2³², so every squared distance fits a `u32`.
pub const MAX_PIXELS: usize = 65_536;
pub const MAX_BYTES: u64 = 32 << 30;

/// Refuses a set of `count` images of `pixels` bytes each if it is past a limit.
pub fn check_size(count: usize, pixels: usize) -> Result<()> {
    let kind = if !(1..=MAX_PIXELS).contains(&pixels) {
        Kind::TooWide(pixels)
    } else if count > MAX_IMAGES {
        Kind::TooMany(count)
    } else if count as u64 * pixels as u64 > MAX_BYTES {
        Kind::TooLarge { count, pixels }
    } else {
        return Ok(());
    };
    Err(kind.into())
}
