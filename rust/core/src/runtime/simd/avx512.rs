//! AVX-512 with VNNI: Cascade Lake, Zen 4 and later.

use std::arch::x86_64::*;

use super::{Simd, binary};

#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vnni")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt"))
        .then_some(Self(()))
    }
}

impl Simd for Avx512 {
    type Vector = __m512i;
    type Vectors = [__m512i; 2];
    const DOT_COST: usize = 1;

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,bmi1,bmi2,popcnt")]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` exists only where `detect` found these features.
        unsafe { enabled(kernel) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_set1_epi32(word as i32) }
    }

    binary! {
        add => _mm512_add_epi32,
        and => _mm512_and_si512,
        or => _mm512_or_si512,
        xor => _mm512_xor_si512,
        min => _mm512_min_epu32,
        min_bytes => _mm512_min_epu8,
        max_bytes => _mm512_max_epu8,
        absolute_differences => _mm512_sad_epu8,
    }

    #[inline(always)]
    fn load_partial(self, words: &[u32]) -> __m512i {
        let mask = ((1u32 << words.len().min(16)) - 1) as u16;
        // SAFETY: `self` proves that the CPU has AVX-512, and the mask keeps the load within `words`.
        unsafe { _mm512_maskz_loadu_epi32(mask, words.as_ptr().cast()) }
    }

    #[inline(always)]
    fn shift_right(self, a: __m512i, bits: u32) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_srlv_epi32(a, self.splat(bits)) }
    }

    #[inline(always)]
    fn add_bits(self, a: __m512i, b: __m512i, c: __m512i) -> [__m512i; 2] {
        /// Truth tables. The carry is worked out from the sum in place of `a`, so that each
        /// instruction can overwrite an input that is no longer needed.
        const SUM: i32 = 0x96;
        const CARRY: i32 = 0xD4;
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe {
            let sum = _mm512_ternarylogic_epi32::<SUM>(a, b, c);
            [sum, _mm512_ternarylogic_epi32::<CARRY>(b, c, sum)]
        }
    }

    #[inline(always)]
    fn dot(self, sum: __m512i, unsigned: __m512i, signed: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_dpbusd_epi32(sum, unsigned, signed) }
    }

    #[inline(always)]
    fn squared_differences(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe {
            let gaps = _mm512_sub_epi8(_mm512_max_epu8(a, b), _mm512_min_epu8(a, b));
            let (even, odd) =
                (_mm512_and_si512(gaps, _mm512_set1_epi16(0xFF)), _mm512_srli_epi16::<8>(gaps));
            _mm512_dpwssd_epi32(_mm512_madd_epi16(even, even), odd, odd)
        }
    }

    #[inline(always)]
    fn at_most(self, a: __m512i, b: __m512i) -> u32 {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_cmple_epu32_mask(a, b).into() }
    }

    #[inline(always)]
    fn bytes_at_least(self, a: __m512i, b: __m512i) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_cmpge_epu8_mask(a, b) }
    }
}
