//! AVX2 with FMA: four lanes of `f32` or two of `f64`.
//!
//! A strip is moved as halves of registers, which does the widest step of its transposition in the
//! load and store units.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Vector, intrinsics, read, unrolled, write, x86_arithmetic};
use crate::bounds;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Avx2F32(__m256);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Avx2F64(__m256d);

type Bits = __m256i;

#[inline]
#[target_feature(enable = "avx")]
fn pin(bits: Bits) {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {} */", in(ymm_reg) bits, options(nomem, nostack, preserves_flags))
    }
}

impl Avx2F64 {
    #[inline(always)]
    unsafe fn load_halves(low: *const u8, high: *const u8) -> Self {
        // SAFETY: each address has half a vector.
        Self(unsafe { _mm256_set_m128d(read(high), read(low)) })
    }

    #[inline(always)]
    unsafe fn store_halves(self, low: *mut u8, high: *mut u8) {
        // SAFETY: each address has room for half a vector.
        unsafe {
            write(low, _mm256_castpd256_pd128(self.0));
            write(high, _mm256_extractf128_pd::<1>(self.0));
        }
    }

    intrinsics! {
        fn interleave(self) -> Self = Self(_mm256_permute4x64_pd::<0xd8>(self.0));
        fn deinterleave(self) -> Self = Self(_mm256_permute4x64_pd::<0xd8>(self.0));
        fn low_halves(self, other: Self) -> Self = Self(_mm256_permute2f128_pd::<0x20>(self.0, other.0));
        fn high_halves(self, other: Self) -> Self = Self(_mm256_permute2f128_pd::<0x31>(self.0, other.0));
        fn as_single(self) -> Avx2F32 = transmute::<Self, Avx2F32>(self);
    }
}

impl Vector for Avx2F64 {
    const MAX_RADIX: usize = 16;

    x86_arithmetic! {
        f64, _mm256_set1_pd, _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd, _mm256_fmadd_pd,
        _mm256_fnmadd_pd, _mm256_fmaddsub_pd
    }

    #[inline(always)]
    unsafe fn load_complex(from: *const u8) -> Self {
        // SAFETY: a complex number is half a vector.
        unsafe { Self::load_halves(from, from) }
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, count: usize) -> Self {
        // SAFETY: each `f64` is two `f32`.
        unsafe { Avx2F32::load_first(from, 2 * count) }.as_double()
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, count: usize) {
        // SAFETY: each `f64` is two `f32`.
        unsafe { self.as_single().store_first(to, 2 * count) }
    }

    #[inline(always)]
    unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: each row of a strip is half a vector.
        put(0, unsafe { Self::load_halves(row(0), row(1)) });
    }

    #[inline(always)]
    unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8) {
        // SAFETY: each row of a strip is half a vector.
        unsafe { column(0).store_halves(row(0), row(1)) }
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> Self, mut put: impl FnMut(usize, Self)) {
        let (a, b) = (row(0), row(1));
        put(0, a.low_halves(b));
        put(1, a.high_halves(b));
    }

    intrinsics! {
        fn swap(self) -> Self = Self(_mm256_permute_pd::<0b0101>(self.0));
        fn real(self) -> Self = Self(_mm256_movedup_pd(self.0));
        fn imag(self) -> Self = Self(_mm256_permute_pd::<0b1111>(self.0));
        fn blend(self, other: Self) -> Self = Self(_mm256_blend_pd::<0b1010>(self.0, other.0));
        fn reverse(self) -> Self = Self(_mm256_permute4x64_pd::<0x4e>(self.0));
        fn reverse_from(self, next: Self) -> Self = Self(_mm256_blend_pd::<0b0011>(self.0, next.0));
    }
}

impl Avx2F32 {
    #[inline(always)]
    unsafe fn load_halves(low: *const u8, high: *const u8) -> Self {
        // SAFETY: the halves have the same size in both precisions.
        unsafe { Avx2F64::load_halves(low, high) }.as_single()
    }

    #[inline(always)]
    unsafe fn store_halves(self, low: *mut u8, high: *mut u8) {
        // SAFETY: the halves have the same size in both precisions.
        unsafe { self.as_double().store_halves(low, high) }
    }

    /// The mask that selects the first `count` numbers.
    #[inline(always)]
    unsafe fn first_numbers(count: usize) -> __m256i {
        // SAFETY: the caller vouches for the instruction set.
        unsafe {
            let places = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), places)
        }
    }

    /// Transposes the 2×2 square in each half of `self` and `other`.
    #[inline(always)]
    fn transpose_halves(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.as_double().0, other.as_double().0);
        // SAFETY: `self` proves the instruction set.
        let (even, odd) = unsafe { (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b)) };
        [Avx2F64(even).as_single(), Avx2F64(odd).as_single()]
    }

    intrinsics! {
        fn as_double(self) -> Avx2F64 = transmute::<Self, Avx2F64>(self);
        fn interleave(self) -> Self =
            Self(_mm256_permutevar8x32_ps(self.0, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
        fn deinterleave(self) -> Self =
            Self(_mm256_permutevar8x32_ps(self.0, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7)));
    }
}

impl Vector for Avx2F32 {
    const MAX_RADIX: usize = 16;

    x86_arithmetic! {
        f32, _mm256_set1_ps, _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps, _mm256_fmadd_ps,
        _mm256_fnmadd_ps, _mm256_fmaddsub_ps
    }

    #[inline(always)]
    unsafe fn load_complex(from: *const u8) -> Self {
        // SAFETY: a complex `f32` is as large as an `f64`.
        unsafe { Avx2F64::load_real(from) }.as_single()
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, count: usize) -> Self {
        bounds::check_read(from, count * Self::WIDTH);
        // SAFETY: the mask keeps the load to the first `count` numbers.
        Self(unsafe { _mm256_maskload_ps(from.cast(), Self::first_numbers(count)) })
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, count: usize) {
        bounds::check_write(to, count * Self::WIDTH);
        // SAFETY: the mask keeps the store to the first `count` numbers.
        unsafe { _mm256_maskstore_ps(to.cast(), Self::first_numbers(count), self.0) }
    }

    #[inline(always)]
    unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: each row of a strip is half a vector.
        let (even, odd) =
            unsafe { (Self::load_halves(row(0), row(2)), Self::load_halves(row(1), row(3))) };
        let [first, second] = even.transpose_halves(odd);
        put(0, first);
        put(1, second);
    }

    #[inline(always)]
    unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8) {
        let [even, odd] = column(0).transpose_halves(column(1));
        // SAFETY: each row of a strip is half a vector.
        unsafe { (even.store_halves(row(0), row(2)), odd.store_halves(row(1), row(3))) };
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> Self, mut put: impl FnMut(usize, Self)) {
        let (upper, lower) = (row(0).transpose_halves(row(1)), row(2).transpose_halves(row(3)));
        unrolled!(odd < 2 => {
            let (upper, lower) = (upper[odd].as_double(), lower[odd].as_double());
            put(odd, upper.low_halves(lower).as_single());
            put(odd + 2, upper.high_halves(lower).as_single());
        });
    }

    intrinsics! {
        fn swap(self) -> Self = Self(_mm256_permute_ps::<0xb1>(self.0));
        fn real(self) -> Self = Self(_mm256_moveldup_ps(self.0));
        fn imag(self) -> Self = Self(_mm256_movehdup_ps(self.0));
        fn blend(self, other: Self) -> Self = Self(_mm256_blend_ps::<0xaa>(self.0, other.0));
        fn reverse(self) -> Self = Avx2F64(_mm256_permute4x64_pd::<0x1b>(self.as_double().0)).as_single();
        fn reverse_from(self, next: Self) -> Self = {
            let reversed = Avx2F64(_mm256_permute4x64_pd::<0x6c>(self.as_double().0)).as_single();
            Self(_mm256_blend_ps::<0b11>(reversed.0, next.0))
        };
    }
}
