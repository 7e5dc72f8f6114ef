//! The few vector operations that the kernels need, and the back ends that provide them.
//!
//! A value of a back end's type exists only where the CPU has its instructions, so its methods
//! are safe. Kernels are generic over [`Simd`], are `#[inline(always)]`, and are entered through
//! [`dispatch!`], which compiles them once with each back end's instructions enabled.

use bytemuck::{Pod, Zeroable};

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

    /// The bit counts of this many words fit a pile, which by default counts in bytes.
    const MAX_PILED: usize = 31;

    /// Runs `kernel` with this back end's instructions enabled.
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R;

    /// A hint that this memory will soon be read.
    #[inline(always)]
    fn prefetch(self, _word: &u32) {}

    fn splat(self, word: u32) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn halve(self, a: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds the number of bits in which `a` and `b` differ to `pile`, in a form of the back
    /// end's choosing that [`Simd::total_counts`] reads.
    fn pile_differences(self, pile: Self::Vector, a: Self::Vector, b: Self::Vector)
    -> Self::Vector;
    fn total_counts(self, pile: Self::Vector) -> Self::Vector;
    /// Adds to each lane of `sum` the dot product of its four unsigned and four signed bytes.
    fn dot(self, sum: Self::Vector, unsigned: Self::Vector, signed: Self::Vector) -> Self::Vector;
    /// For each lane, the sum of the squared differences of its four unsigned bytes.
    fn squared_differences(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// One bit for each lane, set where `a <= b`.
    fn at_most(self, a: Self::Vector, b: Self::Vector) -> u32;
    /// One bit for each byte, set where `a >= b`.
    fn bytes_at_least(self, a: Self::Vector, b: Self::Vector) -> u64;
}

#[derive(Clone, Copy, Debug)]
pub enum Backend {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    Portable(portable::Portable),
}

impl Backend {
    /// The back ends that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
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
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Portable(_) => "portable",
        }
    }
}

/// `dispatch!(backend, |simd| kernel)` evaluates `kernel` with the back end's instructions.
macro_rules! dispatch {
    ($backend:expr, |$simd:pat_param| $kernel:expr) => {
        match $backend {
            #[cfg(target_arch = "x86_64")]
            $crate::runtime::simd::Backend::Avx512(token) => dispatch!(@on token, $simd, $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::runtime::simd::Backend::Avx2(token) => dispatch!(@on token, $simd, $kernel),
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
