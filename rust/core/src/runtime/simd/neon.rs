//! NEON: every 64-bit Arm CPU. With `DOT`, also its dot product: Apple silicon, Graviton 2 and later.

use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected;

use bytemuck::cast;

use super::{Simd, binary};

/// NEON has no instruction that gathers a comparison into bits, so lanes are weighted and summed.
const LANE_BITS: [u32; 4] = [1, 2, 4, 8];
const BYTE_BITS: [[u8; 8]; 2] = [[1, 2, 4, 8, 16, 32, 64, 128]; 2];

#[derive(Clone, Copy, Debug)]
pub struct Neon<const DOT: bool>(());

impl<const DOT: bool> Neon<DOT> {
    pub fn detect() -> Option<Self> {
        (is_aarch64_feature_detected!("neon") && (!DOT || is_aarch64_feature_detected!("dotprod")))
            .then_some(Self(()))
    }
}

/// `vdotq_s32`, which is not yet stable.
#[inline]
#[target_feature(enable = "neon,dotprod")]
fn signed_dot(mut sum: uint32x4_t, a: uint32x4_t, b: uint32x4_t) -> uint32x4_t {
    // SAFETY: the instruction is enabled here, and touches only these registers.
    unsafe {
        std::arch::asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sum, in(vreg) a, in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sum
}

impl<const DOT: bool> Simd for Neon<DOT> {
    type Vector = uint32x4_t;
    type Vectors = [uint32x4_t; 8];
    const DOT_COST: usize = if DOT { 1 } else { 6 };

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "neon")]
        fn plain<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        #[target_feature(enable = "neon,dotprod")]
        fn with_dot<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` exists only where `detect` found these features.
        unsafe { if DOT { with_dot(kernel) } else { plain(kernel) } }
    }

    binary! {
        add => vaddq_u32,
        and => vandq_u32,
        or => vorrq_u32,
        xor => veorq_u32,
        min => vminq_u32,
        min_bytes => vminq_u8,
        max_bytes => vmaxq_u8,
    }

    #[inline(always)]
    fn splat(self, word: u32) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vdupq_n_u32(word) }
    }

    #[inline(always)]
    fn shift_right(self, a: uint32x4_t, bits: u32) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { vshlq_u32(a, vdupq_n_s32(-(bits as i32))) }
    }

    #[inline(always)]
    fn dot(self, sum: uint32x4_t, unsigned: uint32x4_t, signed: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON, and its dot product where that is used.
        unsafe {
            if DOT {
                // It takes only signed bytes. Taking 128 from each gives the allowed offset.
                return signed_dot(sum, self.xor(unsigned, self.splat(0x8080_8080)), signed);
            }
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
    fn absolute_differences(self, a: uint32x4_t, b: uint32x4_t) -> uint32x4_t {
        // SAFETY: `self` proves that the CPU has NEON.
        unsafe { cast(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vabdq_u8(cast(a), cast(b)))))) }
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
