//! The few vector operations that the kernels need, and the back ends that provide them.
//!
//! A value of a back end's type exists only where the CPU has its instructions, so its methods
//! are safe. Kernels are generic over [`Simd`], are `#[inline(always)]`, and are entered through
//! [`dispatch!`], which compiles them once with each back end's instructions enabled.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::runtime::error::{Kind, Result};

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

/// Rows compared side by side, one to each 32-bit lane of a few vectors.
pub const LANES: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [u32; LANES]);

/// Arithmetic is on 32-bit lanes, unsigned and wrapping.
pub trait Simd: Copy {
    type Vector: Pod;
    /// As many vectors as make up [`Lanes`].
    type Vectors: Pod + AsRef<[Self::Vector]> + AsMut<[Self::Vector]>;
    const VECTORS: usize = size_of::<Lanes>() / size_of::<Self::Vector>();

    /// The instructions in one [`Simd::dot`].
    const DOT_COST: usize;
    /// Whether [`Simd::small_dot`] gains its speed by adding in 16 bits.
    const SMALL_DOT_WRAPS: bool = false;

    /// Runs `kernel` with this back end's instructions enabled.
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R;

    /// A hint that this memory will soon be read.
    #[inline(always)]
    fn prefetch(self, bytes: &[u8]) {
        /// A cache line. The bytes need not start on one, so the last may lie in one more.
        const LINE: usize = 64;
        for _byte in bytes.iter().step_by(LINE).chain(bytes.last()) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 CPU has this instruction, and it changes nothing.
            unsafe {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(_byte).cast());
            }
        }
    }

    /// Fewer words than fill a vector, and zeros after them.
    #[inline(always)]
    fn load_partial(self, words: &[u32]) -> Self::Vector {
        let mut vector = [Self::Vector::zeroed()];
        cast_slice_mut(&mut vector)[..words.len()].copy_from_slice(words);
        vector[0]
    }

    fn splat(self, word: u32) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn shift_right(self, a: Self::Vector, bits: u32) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min_bytes(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max_bytes(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds to each lane of `sum` the dot product of its four unsigned and four signed bytes.
    ///
    /// A back end may add an offset that depends on `signed` alone: its product with zeros.
    fn dot(self, sum: Self::Vector, unsigned: Self::Vector, signed: Self::Vector) -> Self::Vector;
    /// For each lane, the sum of the squared differences of its four unsigned bytes.
    fn squared_differences(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// For each two lanes, the sum of the absolute differences of their bytes, and then zero.
    fn absolute_differences(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// One bit for each lane, set where `a <= b`.
    fn at_most(self, a: Self::Vector, b: Self::Vector) -> u32;
    /// One bit for each byte, set where `a >= b`.
    fn bytes_at_least(self, a: Self::Vector, b: Self::Vector) -> u64;

    /// [`Simd::dot`] for bytes so small that two products fit an `i16`. It adds into a `partial`
    /// sum in the back end's own form, which any `u16` can start and [`Simd::finish`] reads.
    #[inline(always)]
    fn small_dot(
        self,
        partial: Self::Vector,
        unsigned: Self::Vector,
        signed: Self::Vector,
    ) -> Self::Vector {
        self.dot(partial, unsigned, signed)
    }

    /// The sum of some small dots. If they wrap, it is right modulo 2¹⁶, and wholly right where
    /// every half of the products would have fitted an `i16`.
    #[inline(always)]
    fn finish(self, partial: Self::Vector) -> Self::Vector {
        partial
    }

    /// A full adder in every bit: the sums and the carries.
    #[inline(always)]
    fn add_bits(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> [Self::Vector; 2] {
        let odd = self.xor(a, b);
        [self.xor(odd, c), self.or(self.and(a, b), self.and(odd, c))]
    }

    #[inline(always)]
    fn sum_lanes(self, a: Self::Vector) -> u32 {
        cast_slice(&[a]).iter().fold(0u32, |sum, &lane: &u32| sum.wrapping_add(lane))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Backend {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(avx2::Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2<false>),
    #[cfg(target_arch = "aarch64")]
    NeonDot(neon::Neon<true>),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon<false>),
    Portable(portable::Portable),
}

/// `dispatch!(backend, |simd| kernel)` evaluates `kernel` with the back end's instructions.
macro_rules! dispatch {
    ($backend:expr, |$simd:pat_param| $kernel:expr) => {
        match $backend {
            #[cfg(target_arch = "x86_64")]
            $crate::runtime::simd::Backend::Avx512(token) => dispatch!(@on token, $simd, $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::runtime::simd::Backend::AvxVnni(token) => dispatch!(@on token, $simd, $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::runtime::simd::Backend::Avx2(token) => dispatch!(@on token, $simd, $kernel),
            #[cfg(target_arch = "aarch64")]
            $crate::runtime::simd::Backend::NeonDot(token) => dispatch!(@on token, $simd, $kernel),
            #[cfg(target_arch = "aarch64")]
            $crate::runtime::simd::Backend::Neon(token) => dispatch!(@on token, $simd, $kernel),
            $crate::runtime::simd::Backend::Portable(token) => dispatch!(@on token, $simd, $kernel),
        }
    };
    (@on $token:ident, $simd:pat_param, $kernel:expr) => {
        $crate::runtime::simd::Simd::enable($token, #[inline(always)] || {
            let $simd = $token;
            $kernel
        })
    };
}
pub(crate) use dispatch;

/// What code outside the kernels needs to know of a back end.
#[derive(Clone, Copy)]
pub struct Traits {
    pub vector_bytes: usize,
    pub dot_cost: usize,
    pub small_dot_wraps: bool,
}

impl Backend {
    /// The back ends that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::AvxVnni),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Self::NeonDot),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Self::Neon),
            Some(Self::Portable(portable::Portable)),
        ];
        candidates.into_iter().flatten().collect()
    }

    /// The back end that `DIGITS_KNN_SIMD` names, or else the fastest.
    pub fn from_environment() -> Result<Self> {
        let wanted = std::env::var_os("DIGITS_KNN_SIMD").unwrap_or_default();
        let available = Self::available();
        let fits = |b: &&Self| wanted.is_empty() || wanted.eq_ignore_ascii_case(b.name());
        let Some(&backend) = available.iter().find(fits) else {
            let available = available.iter().map(|backend| backend.name()).collect();
            return Err(
                Kind::NoSuchBackend { wanted: wanted.display().to_string(), available }.into()
            );
        };
        Ok(backend)
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(_) => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::NeonDot(_) => "neon-dot",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Portable(_) => "portable",
        }
    }

    pub(crate) fn traits(self) -> Traits {
        fn of<S: Simd>(_: S) -> Traits {
            let vector_bytes = size_of::<S::Vector>();
            Traits { vector_bytes, dot_cost: S::DOT_COST, small_dot_wraps: S::SMALL_DOT_WRAPS }
        }
        dispatch!(self, |simd| of(simd))
    }
}

/// Defines methods of [`Simd`] that are one intrinsic on two vectors.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! binary {
    ($($method:ident => $intrinsic:ident),* $(,)?) => {$(
        #[inline(always)]
        fn $method(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            // SAFETY: `self` proves that the CPU has the instruction.
            bytemuck::cast(unsafe { $intrinsic(bytemuck::cast(a), bytemuck::cast(b)) })
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use binary;
