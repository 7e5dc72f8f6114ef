//! AVX2: Haswell, Zen and later. With `VNNI`, also its dot product: Alder Lake, Zen 5 and later.

use std::arch::x86_64::*;

use super::{Simd, binary};

#[derive(Clone, Copy, Debug)]
pub struct Avx2<const VNNI: bool>(());

impl<const VNNI: bool> Avx2<VNNI> {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
            && (!VNNI || is_x86_feature_detected!("avxvnni")))
        .then_some(Self(()))
    }
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    type Vector = __m256i;
    type Vectors = [__m256i; 4];
    const DOT_COST: usize = if VNNI { 1 } else { 6 };
    const SMALL_DOT_WRAPS: bool = !VNNI;

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn plain<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avxvnni")]
        fn with_vnni<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` exists only where `detect` found these features.
        unsafe { if VNNI { with_vnni(kernel) } else { plain(kernel) } }
    }

    binary! {
        add => _mm256_add_epi32,
        and => _mm256_and_si256,
        or => _mm256_or_si256,
        xor => _mm256_xor_si256,
        min => _mm256_min_epu32,
        min_bytes => _mm256_min_epu8,
        max_bytes => _mm256_max_epu8,
        absolute_differences => _mm256_sad_epu8,
    }

    #[inline(always)]
    fn load_partial(self, words: &[u32]) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2, and the mask keeps the load within `words`.
        unsafe {
            let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            let mask = _mm256_cmpgt_epi32(self.splat(words.len() as u32), lanes);
            _mm256_maskload_epi32(words.as_ptr().cast(), mask)
        }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_set1_epi32(word as i32) }
    }

    #[inline(always)]
    fn shift_right(self, a: __m256i, bits: u32) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_srlv_epi32(a, self.splat(bits)) }
    }

    #[inline(always)]
    fn dot(self, sum: __m256i, unsigned: __m256i, signed: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2, and AVX-VNNI where that is used.
        unsafe {
            if VNNI {
                return _mm256_dpbusd_avx_epi32(sum, unsigned, signed);
            }
            // `maddubs` would saturate, so even and odd bytes are multiplied as 16-bit numbers.
            let even = _mm256_madd_epi16(
                _mm256_and_si256(unsigned, _mm256_set1_epi16(0xFF)),
                _mm256_srai_epi16::<8>(_mm256_slli_epi16::<8>(signed)),
            );
            let odd =
                _mm256_madd_epi16(_mm256_srli_epi16::<8>(unsigned), _mm256_srai_epi16::<8>(signed));
            _mm256_add_epi32(sum, _mm256_add_epi32(even, odd))
        }
    }

    #[inline(always)]
    fn small_dot(self, partial: __m256i, unsigned: __m256i, signed: __m256i) -> __m256i {
        if VNNI {
            return self.dot(partial, unsigned, signed);
        }
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_add_epi16(partial, _mm256_maddubs_epi16(unsigned, signed)) }
    }

    #[inline(always)]
    fn finish(self, partial: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        if VNNI { partial } else { unsafe { _mm256_madd_epi16(partial, _mm256_set1_epi16(1)) } }
    }

    #[inline(always)]
    fn squared_differences(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe {
            let gaps = _mm256_sub_epi8(_mm256_max_epu8(a, b), _mm256_min_epu8(a, b));
            let (even, odd) =
                (_mm256_and_si256(gaps, _mm256_set1_epi16(0xFF)), _mm256_srli_epi16::<8>(gaps));
            _mm256_add_epi32(_mm256_madd_epi16(even, even), _mm256_madd_epi16(odd, odd))
        }
    }

    #[inline(always)]
    fn at_most(self, a: __m256i, b: __m256i) -> u32 {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe {
            let holds = _mm256_cmpeq_epi32(_mm256_min_epu32(a, b), a);
            _mm256_movemask_ps(_mm256_castsi256_ps(holds)) as u32
        }
    }

    #[inline(always)]
    fn bytes_at_least(self, a: __m256i, b: __m256i) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { (_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_max_epu8(a, b), a)) as u32).into() }
    }
}
