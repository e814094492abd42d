//! One complex number in a 128-bit register, with FMA. It is for lines too short to fill the lanes
//! of AVX2, whose instruction set it needs. An `f32` leaves the upper half of the register unused.

use std::arch::x86_64::*;

use super::one_lane::one_lane;
use super::{Vector, inlined, intrinsics, read, write};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Fma128F32(__m128);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Fma128F64(__m128d);

/// The items of [`Vector`] that differ between the two only in the names of instructions.
macro_rules! arithmetic {
    ($real:ty, $splat:ident, $add:ident, $sub:ident, $mul:ident, $fmadd:ident, $fnmadd:ident,
     $fmaddsub:ident) => {
        type Real = $real;
        const LANES: usize = 1;
        const MAX_RADIX: usize = 32;
        const BYTES: usize = Self::ELEMENT;

        one_lane!();

        #[inline(always)]
        unsafe fn splat(value: $real) -> Self {
            // SAFETY: the caller vouches for the instruction set.
            Self(unsafe { $splat(value) })
        }

        #[inline(always)]
        unsafe fn splat_complex(re: $real, im: $real) -> Self {
            const COPIES: usize = size_of::<__m128>() / size_of::<[$real; 2]>();
            // SAFETY: a register is its numbers and nothing else.
            unsafe { std::mem::transmute([[re, im]; COPIES]) }
        }

        #[inline(always)]
        fn pin(self) {
            // SAFETY: there is no instruction.
            unsafe { std::arch::asm!("/* {} */", in(xmm_reg) self.0, options(nomem, nostack, preserves_flags)) }
        }

        intrinsics! {
            fn add(self, other: Self) -> Self = Self($add(self.0, other.0));
            fn sub(self, other: Self) -> Self = Self($sub(self.0, other.0));
            fn mul(self, other: Self) -> Self = Self($mul(self.0, other.0));
            fn mul_add(self, by: Self, to: Self) -> Self = Self($fmadd(self.0, by.0, to.0));
            fn mul_sub_from(self, by: Self, from: Self) -> Self = Self($fnmadd(self.0, by.0, from.0));
            fn mul_sub_add(self, by: Self, other: Self) -> Self = Self($fmaddsub(self.0, by.0, other.0));
        }
    };
}

impl Vector for Fma128F32 {
    arithmetic! {
        f32, _mm_set1_ps, _mm_add_ps, _mm_sub_ps, _mm_mul_ps, _mm_fmadd_ps, _mm_fnmadd_ps, _mm_fmaddsub_ps
    }

    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self {
        // SAFETY: a complex `f32` is as large as an `f64`.
        Self(unsafe { _mm_castpd_ps(_mm_set_sd(read(from))) })
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: a complex `f32` is as large as an `f64`.
        unsafe { write(to, _mm_cvtsd_f64(_mm_castps_pd(self.0))) }
    }

    intrinsics! {
        fn swap(self) -> Self = Self(_mm_permute_ps::<0xb1>(self.0));
        fn real(self) -> Self = Self(_mm_moveldup_ps(self.0));
        fn imag(self) -> Self = Self(_mm_movehdup_ps(self.0));
        fn blend(self, other: Self) -> Self = Self(_mm_blend_ps::<0b1010>(self.0, other.0));
        fn first(self) -> [f32; 2] = [_mm_cvtss_f32(self.0), _mm_cvtss_f32(self.imag().0)];
    }
}

impl Vector for Fma128F64 {
    arithmetic! {
        f64, _mm_set1_pd, _mm_add_pd, _mm_sub_pd, _mm_mul_pd, _mm_fmadd_pd, _mm_fnmadd_pd, _mm_fmaddsub_pd
    }

    intrinsics! {
        fn swap(self) -> Self = Self(_mm_permute_pd::<0b01>(self.0));
        fn real(self) -> Self = Self(_mm_movedup_pd(self.0));
        fn imag(self) -> Self = Self(_mm_permute_pd::<0b11>(self.0));
        fn blend(self, other: Self) -> Self = Self(_mm_blend_pd::<0b10>(self.0, other.0));
        fn first(self) -> [f64; 2] = [_mm_cvtsd_f64(self.0), _mm_cvtsd_f64(self.imag().0)];
    }
}
