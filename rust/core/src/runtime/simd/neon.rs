//! NEON: every 64-bit Arm CPU.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::Simd;

/// NEON has no instruction that gathers a comparison into bits, so lanes are weighted and summed.
const LANE_BITS: [u32; 4] = [1, 2, 4, 8];
const BYTE_BITS: [[u8; 8]; 2] = [[1, 2, 4, 8, 16, 32, 64, 128]; 2];

#[derive(Clone, Copy, Debug)]
pub struct Neon(());

impl Neon {
    pub fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

impl Simd for Neon {
    type Vector = uint32x4_t;
    type Vectors = [uint32x4_t; 8];

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "neon")]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` exists only where `detect` found these features.
        unsafe { enabled(kernel) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vdupq_n_u32(word) }
    }

    #[inline(always)]
    fn add(self, a: uint32x4_t, b: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vaddq_u32(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: uint32x4_t, b: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { veorq_u32(a, b) }
    }

    #[inline(always)]
    fn halve(self, a: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vshrq_n_u32::<1>(a) }
    }

    #[inline(always)]
    fn min(self, a: uint32x4_t, b: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vminq_u32(a, b) }
    }

    #[inline(always)]
    fn pile_differences(self, pile: uint32x4_t, a: uint32x4_t, b: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { cast(vaddq_u8(cast(pile), vcntq_u8(cast(veorq_u32(a, b))))) }
    }

    #[inline(always)]
    fn total_counts(self, pile: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vpaddlq_u16(vpaddlq_u8(cast(pile))) }
    }

    #[inline(always)]
    fn dot(self, sum: uint32x4_t, unsigned: uint32x4_t, signed: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe {
            // An unsigned byte times a signed byte always fits 16 bits.
            let even = vmulq_s16(
                vandq_s16(cast(unsigned), vdupq_n_s16(0xFF)),
                vshrq_n_s16::<8>(vshlq_n_s16::<8>(cast(signed))),
            );
            let odd =
                vmulq_s16(cast(vshrq_n_u16::<8>(cast(unsigned))), vshrq_n_s16::<8>(cast(signed)));
            cast(vpadalq_s16(vpadalq_s16(cast(sum), even), odd))
        }
    }

    #[inline(always)]
    fn squared_differences(self, a: uint32x4_t, b: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe {
            let gaps = vabdq_u8(cast(a), cast(b));
            let low = vmull_u8(vget_low_u8(gaps), vget_low_u8(gaps));
            vpaddq_u32(vpaddlq_u16(low), vpaddlq_u16(vmull_high_u8(gaps, gaps)))
        }
    }

    #[inline(always)]
    fn at_most(self, a: uint32x4_t, b: uint32x4_t) -> u32 {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vaddvq_u32(vandq_u32(vcleq_u32(a, b), cast(LANE_BITS))) }
    }

    #[inline(always)]
    fn bytes_at_least(self, a: uint32x4_t, b: uint32x4_t) -> u64 {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe {
            let bits = vandq_u8(vcgeq_u8(cast(a), cast(b)), cast(BYTE_BITS));
            u64::from(vaddv_u8(vget_low_u8(bits))) | u64::from(vaddv_u8(vget_high_u8(bits))) << 8
        }
    }
}
