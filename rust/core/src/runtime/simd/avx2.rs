//! AVX2: Haswell, Zen and later.

use std::arch::x86_64::*;

use super::Simd;

/// The number of ones in each value of a nibble, once for each half of a vector.
const NIBBLE_COUNTS: [[u8; 16]; 2] = [[0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2];

#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt"))
        .then_some(Self(()))
    }
}

impl Simd for Avx2 {
    type Vector = __m256i;
    type Vectors = [__m256i; 4];

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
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
    fn splat(self, word: u32) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_set1_epi32(word as i32) }
    }

    #[inline(always)]
    fn add(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_add_epi32(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_xor_si256(a, b) }
    }

    #[inline(always)]
    fn halve(self, a: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_srli_epi32::<1>(a) }
    }

    #[inline(always)]
    fn min(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_min_epu32(a, b) }
    }

    #[inline(always)]
    fn pile_differences(self, pile: __m256i, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe {
            let (table, nibble) = (bytemuck::cast(NIBBLE_COUNTS), _mm256_set1_epi8(0x0F));
            let differing = _mm256_xor_si256(a, b);
            let low = _mm256_and_si256(differing, nibble);
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(differing), nibble);
            let pile = _mm256_add_epi8(pile, _mm256_shuffle_epi8(table, low));
            _mm256_add_epi8(pile, _mm256_shuffle_epi8(table, high))
        }
    }

    #[inline(always)]
    fn total_counts(self, pile: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe {
            let pairs = _mm256_maddubs_epi16(pile, _mm256_set1_epi8(1));
            _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))
        }
    }

    #[inline(always)]
    fn dot(self, sum: __m256i, unsigned: __m256i, signed: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe {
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
