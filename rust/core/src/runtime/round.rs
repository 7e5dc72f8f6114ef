//! Rounding that vectorises, which `round` and `as` do not.
//!
//! From 2²³ on, an `f32` holds only whole numbers, and from 2⁵² an `f64`. Adding that much rounds a
//! value, and leaves the result in the lowest bits.

/// The nearest whole number to a value from 0 to 2²².
#[inline(always)]
pub fn nearest(value: f32) -> u32 {
    const WHOLE: f32 = (1 << 23) as f32;
    (value + WHOLE).to_bits() - WHOLE.to_bits()
}

/// The nearest whole number to a value from 0 to 2⁵¹, and its lowest byte.
#[inline(always)]
pub fn nearest_wide(value: f64) -> (f64, u8) {
    const WHOLE: f64 = (1u64 << 52) as f64;
    let shifted = value + WHOLE;
    (shifted - WHOLE, shifted.to_bits() as u8)
}
