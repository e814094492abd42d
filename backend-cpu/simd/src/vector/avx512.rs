//! AVX-512: eight lanes of `f32` or four of `f64`.
//!
//! A strip is moved as halves of registers, which does the widest step of its transposition in the
//! load and store units.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Vector, intrinsics, read, unrolled, write, x86_arithmetic};
use crate::bounds;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Avx512F32(__m512);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Avx512F64(__m512d);

type Bits = __m512i;

#[inline]
#[target_feature(enable = "avx512f")]
fn pin(bits: Bits) {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {} */", in(zmm_reg) bits, options(nomem, nostack, preserves_flags))
    }
}

impl Avx512F64 {
    #[inline(always)]
    unsafe fn load_halves(low: *const u8, high: *const u8) -> Self {
        // SAFETY: each address has half a vector.
        Self(unsafe { _mm512_insertf64x4::<1>(_mm512_castpd256_pd512(read(low)), read(high)) })
    }

    #[inline(always)]
    unsafe fn store_halves(self, low: *mut u8, high: *mut u8) {
        // SAFETY: each address has room for half a vector.
        unsafe {
            write(low, _mm512_castpd512_pd256(self.0));
            write(high, _mm512_extractf64x4_pd::<1>(self.0));
        }
    }

    /// Transposes the 2×2 square in each half of `self` and `other`.
    #[inline(always)]
    fn transpose_halves(self, other: Self) -> [Self; 2] {
        let even = self.pick([0, 1, 8, 9, 4, 5, 12, 13], other);
        [even, self.pick([2, 3, 10, 11, 6, 7, 14, 15], other)]
    }

    #[inline(always)]
    fn interleave(self) -> Self {
        self.pick([0, 4, 1, 5, 2, 6, 3, 7], self)
    }

    #[inline(always)]
    fn deinterleave(self) -> Self {
        self.pick([0, 2, 4, 6, 1, 3, 5, 7], self)
    }

    intrinsics! {
        fn pick(self, order: [u64; 8], other: Self) -> Self =
            Self(_mm512_permutex2var_pd(self.0, transmute::<[u64; 8], __m512i>(order), other.0));
        fn as_single(self) -> Avx512F32 = transmute::<Self, Avx512F32>(self);
    }
}

impl Vector for Avx512F64 {
    const MAX_RADIX: usize = 32;

    x86_arithmetic! {
        f64, _mm512_set1_pd, _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd, _mm512_fmadd_pd,
        _mm512_fnmadd_pd, _mm512_fmaddsub_pd
    }

    #[inline(always)]
    unsafe fn load_complex(from: *const u8) -> Self {
        // SAFETY: a complex `f64` is as large as four `f32`.
        Avx512F32(unsafe { _mm512_broadcast_f32x4(read(from)) }).as_double()
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, count: usize) -> Self {
        // SAFETY: each `f64` is two `f32`.
        unsafe { Avx512F32::load_first(from, 2 * count) }.as_double()
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, count: usize) {
        // SAFETY: each `f64` is two `f32`.
        unsafe { self.as_single().store_first(to, 2 * count) }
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
            put(odd, upper[odd].pick([0, 1, 2, 3, 8, 9, 10, 11], lower[odd]));
            put(odd + 2, upper[odd].pick([4, 5, 6, 7, 12, 13, 14, 15], lower[odd]));
        });
    }

    #[inline(always)]
    fn reverse(self) -> Self {
        self.pick([6, 7, 4, 5, 2, 3, 0, 1], self)
    }

    #[inline(always)]
    fn reverse_from(self, next: Self) -> Self {
        self.pick([8, 9, 6, 7, 4, 5, 2, 3], next)
    }

    intrinsics! {
        fn swap(self) -> Self = Self(_mm512_permute_pd::<0x55>(self.0));
        fn real(self) -> Self = Self(_mm512_movedup_pd(self.0));
        fn imag(self) -> Self = Self(_mm512_permute_pd::<0xff>(self.0));
        fn blend(self, other: Self) -> Self = Self(_mm512_mask_blend_pd(0xaa, self.0, other.0));
    }
}

impl Avx512F32 {
    #[inline(always)]
    unsafe fn load_halves(low: *const u8, high: *const u8) -> Self {
        // SAFETY: the halves have the same size in both precisions.
        unsafe { Avx512F64::load_halves(low, high) }.as_single()
    }

    #[inline(always)]
    unsafe fn store_halves(self, low: *mut u8, high: *mut u8) {
        // SAFETY: the halves have the same size in both precisions.
        unsafe { self.as_double().store_halves(low, high) }
    }

    /// Transposes the 2×2 square in each quarter of `self` and `other`.
    #[inline(always)]
    fn transpose_quarters(self, other: Self) -> [Avx512F64; 2] {
        let (a, b) = (self.as_double().0, other.as_double().0);
        // SAFETY: `self` proves the instruction set.
        unsafe { [Avx512F64(_mm512_unpacklo_pd(a, b)), Avx512F64(_mm512_unpackhi_pd(a, b))] }
    }

    /// Transposes the 4×4 square in each half of four vectors.
    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let (upper, lower) = (a.transpose_quarters(b), c.transpose_quarters(d));
        let (even, odd) =
            (upper[0].transpose_halves(lower[0]), upper[1].transpose_halves(lower[1]));
        [even[0].as_single(), odd[0].as_single(), even[1].as_single(), odd[1].as_single()]
    }

    #[inline(always)]
    fn interleave(self) -> Self {
        self.permute([0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15])
    }

    #[inline(always)]
    fn deinterleave(self) -> Self {
        self.permute([0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15])
    }

    intrinsics! {
        fn as_double(self) -> Avx512F64 = transmute::<Self, Avx512F64>(self);
        fn permute(self, order: [u32; 16]) -> Self =
            Self(_mm512_permutexvar_ps(transmute::<[u32; 16], __m512i>(order), self.0));
    }
}

impl Vector for Avx512F32 {
    const MAX_RADIX: usize = 32;

    x86_arithmetic! {
        f32, _mm512_set1_ps, _mm512_add_ps, _mm512_sub_ps, _mm512_mul_ps, _mm512_fmadd_ps,
        _mm512_fnmadd_ps, _mm512_fmaddsub_ps
    }

    #[inline(always)]
    unsafe fn load_complex(from: *const u8) -> Self {
        // SAFETY: a complex `f32` is as large as an `f64`.
        unsafe { Avx512F64::load_real(from) }.as_single()
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, count: usize) -> Self {
        bounds::check_read(from, count * Self::WIDTH);
        // SAFETY: the mask keeps the load to the first `count` numbers.
        Self(unsafe { _mm512_maskz_loadu_ps(!(u16::MAX << count), from.cast()) })
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, count: usize) {
        bounds::check_write(to, count * Self::WIDTH);
        // SAFETY: the mask keeps the store to the first `count` numbers.
        unsafe { _mm512_mask_storeu_ps(to.cast(), !(u16::MAX << count), self.0) }
    }

    #[inline(always)]
    unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: each row of a strip is half a vector.
        let columns = Self::transpose_halves(unsafe {
            [
                Self::load_halves(row(0), row(4)),
                Self::load_halves(row(1), row(5)),
                Self::load_halves(row(2), row(6)),
                Self::load_halves(row(3), row(7)),
            ]
        });
        unrolled!(index < 4 => { put(index, columns[index]); });
    }

    #[inline(always)]
    unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8) {
        let rows = Self::transpose_halves([column(0), column(1), column(2), column(3)]);
        unrolled!(index < 4 => {
            // SAFETY: each row of a strip is half a vector.
            unsafe { rows[index].store_halves(row(index), row(index + 4)) };
        });
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> Self, mut put: impl FnMut(usize, Self)) {
        unrolled!(odd < 2 => {
            Avx512F64::transpose(
                #[inline(always)] |pair| row(2 * pair).transpose_quarters(row(2 * pair + 1))[odd],
                #[inline(always)] |pair, x| put(2 * pair + odd, x.as_single()),
            );
        });
    }

    #[inline(always)]
    fn reverse(self) -> Self {
        self.as_double().pick([7, 6, 5, 4, 3, 2, 1, 0], self.as_double()).as_single()
    }

    #[inline(always)]
    fn reverse_from(self, next: Self) -> Self {
        self.as_double().pick([8, 7, 6, 5, 4, 3, 2, 1], next.as_double()).as_single()
    }

    intrinsics! {
        fn swap(self) -> Self = Self(_mm512_permute_ps::<0xb1>(self.0));
        fn real(self) -> Self = Self(_mm512_moveldup_ps(self.0));
        fn imag(self) -> Self = Self(_mm512_movehdup_ps(self.0));
        fn blend(self, other: Self) -> Self = Self(_mm512_mask_blend_ps(0xaaaa, self.0, other.0));
    }
}
