//! Plain Rust for any CPU, shaped so that the compiler can use whatever vectors it has.

use std::array::from_fn;

use bytemuck::cast;

use super::Simd;

type Words = [u32; 4];

#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Simd for Portable {
    type Vector = Words;
    type Vectors = [Words; 8];
    const DOT_COST: usize = 10;

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Words {
        [word; 4]
    }

    #[inline(always)]
    fn add(self, a: Words, b: Words) -> Words {
        from_fn(|lane| a[lane].wrapping_add(b[lane]))
    }

    #[inline(always)]
    fn xor(self, a: Words, b: Words) -> Words {
        from_fn(|lane| a[lane] ^ b[lane])
    }

    #[inline(always)]
    fn and(self, a: Words, b: Words) -> Words {
        from_fn(|lane| a[lane] & b[lane])
    }

    #[inline(always)]
    fn or(self, a: Words, b: Words) -> Words {
        from_fn(|lane| a[lane] | b[lane])
    }

    #[inline(always)]
    fn shift_right(self, a: Words, bits: u32) -> Words {
        a.map(|word| word >> bits)
    }

    #[inline(always)]
    fn min(self, a: Words, b: Words) -> Words {
        from_fn(|lane| a[lane].min(b[lane]))
    }

    #[inline(always)]
    fn min_bytes(self, a: Words, b: Words) -> Words {
        let (a, b): ([u8; 16], [u8; 16]) = (cast(a), cast(b));
        cast::<[u8; 16], _>(from_fn(|byte| a[byte].min(b[byte])))
    }

    #[inline(always)]
    fn max_bytes(self, a: Words, b: Words) -> Words {
        let (a, b): ([u8; 16], [u8; 16]) = (cast(a), cast(b));
        cast::<[u8; 16], _>(from_fn(|byte| a[byte].max(b[byte])))
    }

    #[inline(always)]
    fn dot(self, sum: Words, unsigned: Words, signed: Words) -> Words {
        // An unsigned byte times a signed byte always fits 16 bits.
        let (unsigned, signed): ([u16; 8], [i16; 8]) = (cast(unsigned), cast(signed));
        let even: [i16; 8] = from_fn(|i| (unsigned[i] & 0xFF) as i16 * (signed[i] << 8 >> 8));
        let odd: [i16; 8] = from_fn(|i| (unsigned[i] >> 8) as i16 * (signed[i] >> 8));
        let (even, odd): ([i32; 4], [i32; 4]) = (cast(even), cast(odd));
        let halves = |pair: i32| (pair << 16 >> 16) + (pair >> 16);
        from_fn(|lane| sum[lane].wrapping_add_signed(halves(even[lane]) + halves(odd[lane])))
    }

    #[inline(always)]
    fn squared_differences(self, a: Words, b: Words) -> Words {
        let (a, b): ([u8; 16], [u8; 16]) = (cast(a), cast(b));
        let squares: [u16; 16] = from_fn(|byte| u16::from(a[byte].abs_diff(b[byte])).pow(2));
        from_fn(|lane| squares[4 * lane..][..4].iter().map(|&square| u32::from(square)).sum())
    }

    #[inline(always)]
    fn absolute_differences(self, a: Words, b: Words) -> Words {
        let (a, b): ([[u8; 8]; 2], [[u8; 8]; 2]) = (cast(a), cast(b));
        let sum = |half: usize| (0..8).map(|i| u32::from(a[half][i].abs_diff(b[half][i]))).sum();
        [sum(0), 0, sum(1), 0]
    }

    #[inline(always)]
    fn at_most(self, a: Words, b: Words) -> u32 {
        (0..4).fold(0, |bits, lane| bits | u32::from(a[lane] <= b[lane]) << lane)
    }

    #[inline(always)]
    fn bytes_at_least(self, a: Words, b: Words) -> u64 {
        let (a, b): ([u8; 16], [u8; 16]) = (cast(a), cast(b));
        (0..16).fold(0, |bits, byte| bits | u64::from(a[byte] >= b[byte]) << byte)
    }
}
