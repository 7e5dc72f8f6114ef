//! AVX-512 with VPOPCNTDQ and VNNI: Ice Lake, Zen 4 and later.

use std::arch::x86_64::*;

use super::Simd;

#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vnni")
            && is_x86_feature_detected!("avx512vpopcntdq")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt"))
        .then_some(Self(()))
    }
}

impl Simd for Avx512 {
    type Vector = __m512i;
    type Vectors = [__m512i; 2];
    const MAX_PILED: usize = usize::MAX;

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(
            enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,avx512vpopcntdq,bmi1,bmi2,popcnt"
        )]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` exists only where `detect` found these features.
        unsafe { enabled(kernel) }
    }

    #[inline(always)]
    fn prefetch(self, word: &u32) {
        // SAFETY: every x86-64 CPU has this instruction, and it changes nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(word).cast()) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_set1_epi32(word as i32) }
    }

    #[inline(always)]
    fn add(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_add_epi32(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_xor_si512(a, b) }
    }

    #[inline(always)]
    fn halve(self, a: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_srli_epi32::<1>(a) }
    }

    #[inline(always)]
    fn min(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_min_epu32(a, b) }
    }

    #[inline(always)]
    fn pile_differences(self, pile: __m512i, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512.
        unsafe { _mm512_add_epi32(pile, _mm512_popcnt_epi32(_mm512_xor_si512(a, b))) }
    }

    #[inline(always)]
    fn total_counts(self, pile: __m512i) -> __m512i {
        pile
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
