//! WebAssembly's SIMD128: two lanes of `f32` or one of `f64`. It has no fused multiply-add.
//!
//! An engine turns a shuffle into one instruction only if it knows the pattern, so these keep to
//! whole numbers, in the orders that x86 and ARM both have.

use std::arch::wasm32::*;

use super::one_lane::one_lane;
use super::{Vector, inlined, read, write};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Simd128F32(v128);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Simd128F64(v128);

/// The items of [`Vector`] that differ between the two only in the names of instructions.
macro_rules! arithmetic {
    ($real:ty, $splat:ident, $add:ident, $sub:ident, $mul:ident) => {
        type Real = $real;
        const LANES: usize = size_of::<Self>() / size_of::<[$real; 2]>();
        const MAX_RADIX: usize = 16;

        inlined! {
            @unsafe fn splat(value: $real) -> Self = Self($splat(value));
            fn add(self, other: Self) -> Self = Self($add(self.0, other.0));
            fn sub(self, other: Self) -> Self = Self($sub(self.0, other.0));
            fn mul(self, other: Self) -> Self = Self($mul(self.0, other.0));
            fn mul_add(self, by: Self, to: Self) -> Self = self.mul(by).add(to);
            fn mul_sub_from(self, by: Self, from: Self) -> Self = from.sub(self.mul(by));
            fn mul_sub_add(self, by: Self, other: Self) -> Self =
                self.mul_add(by, Self(v128_xor(other.0, self.constant(-0.0, 0.0).0)));
        }
    };
}

impl Simd128F32 {
    /// The two numbers at `low`, and then the two at `high`.
    #[inline(always)]
    unsafe fn load_halves(low: *const u8, high: *const u8) -> v128 {
        // SAFETY: each address has half a vector.
        unsafe { u64x2(read(low), read(high)) }
    }

    #[inline(always)]
    unsafe fn store_halves(numbers: v128, low: *mut u8, high: *mut u8) {
        // SAFETY: each address has room for half a vector.
        unsafe {
            write(low, u64x2_extract_lane::<0>(numbers));
            write(high, u64x2_extract_lane::<1>(numbers));
        }
    }
}

impl Vector for Simd128F32 {
    arithmetic!(f32, f32x4_splat, f32x4_add, f32x4_sub, f32x4_mul);

    #[inline(always)]
    unsafe fn load_complex(from: *const u8) -> Self {
        // SAFETY: `from` has a complex number.
        Self(u64x2_splat(unsafe { read(from) }))
    }

    #[inline(always)]
    unsafe fn load_planes(re: *const u8, im: *const u8) -> Self {
        // SAFETY: each plane has a number for each lane.
        let planes = unsafe { Self::load_halves(re, im) };
        Self(u32x4_shuffle::<0, 2, 1, 3>(planes, planes))
    }

    #[inline(always)]
    unsafe fn store_planes(self, re: *mut u8, im: *mut u8) {
        // SAFETY: each plane has a number for each lane.
        unsafe { Self::store_halves(u32x4_shuffle::<0, 2, 1, 3>(self.0, self.0), re, im) }
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, count: usize) -> Self {
        let number = |index: usize| match index < count {
            // SAFETY: `from` has `count` numbers.
            true => unsafe { read(from.wrapping_add(index * Self::WIDTH)) },
            false => 0.0,
        };
        Self(f32x4(number(0), number(1), number(2), 0.0))
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, count: usize) {
        let ([first, second], [third, _]) = (self.first(), self.reverse().first());
        for (index, number) in [first, second, third].into_iter().enumerate() {
            if index < count {
                // SAFETY: `to` has room for `count` numbers.
                unsafe { write(to.wrapping_add(index * Self::WIDTH), number) };
            }
        }
    }

    #[inline(always)]
    unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: each row of a strip is one complex number.
        put(0, Self(unsafe { Self::load_halves(row(0), row(1)) }));
    }

    #[inline(always)]
    unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8) {
        // SAFETY: each row of a strip is one complex number.
        unsafe { Self::store_halves(column(0).0, row(0), row(1)) }
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> Self, mut put: impl FnMut(usize, Self)) {
        let (top, bottom) = (row(0).0, row(1).0);
        put(0, Self(u64x2_shuffle::<0, 2>(top, bottom)));
        put(1, Self(u64x2_shuffle::<1, 3>(top, bottom)));
    }

    inlined! {
        @unsafe fn splat_complex(re: f32, im: f32) -> Self = Self(f32x4(re, im, re, im));
        fn swap(self) -> Self = Self(u32x4_shuffle::<1, 0, 3, 2>(self.0, self.0));
        fn real(self) -> Self = Self(u32x4_shuffle::<0, 0, 2, 2>(self.0, self.0));
        fn imag(self) -> Self = Self(u32x4_shuffle::<1, 1, 3, 3>(self.0, self.0));
        fn blend(self, other: Self) -> Self = Self(u32x4_shuffle::<0, 5, 2, 7>(self.0, other.0));
        fn reverse(self) -> Self = Self(u64x2_shuffle::<1, 0>(self.0, self.0));
        fn reverse_from(self, next: Self) -> Self = Self(u64x2_shuffle::<0, 3>(next.0, self.0));
        fn first(self) -> [f32; 2] = [f32x4_extract_lane::<0>(self.0), f32x4_extract_lane::<1>(self.0)];
    }
}

impl Vector for Simd128F64 {
    arithmetic!(f64, f64x2_splat, f64x2_add, f64x2_sub, f64x2_mul);
    one_lane!();

    inlined! {
        @unsafe fn splat_complex(re: f64, im: f64) -> Self = Self(f64x2(re, im));
        fn swap(self) -> Self = Self(u64x2_shuffle::<1, 0>(self.0, self.0));
        fn real(self) -> Self = Self(u64x2_shuffle::<0, 0>(self.0, self.0));
        fn imag(self) -> Self = Self(u64x2_shuffle::<1, 1>(self.0, self.0));
        fn blend(self, other: Self) -> Self = Self(u64x2_shuffle::<0, 3>(self.0, other.0));
        fn first(self) -> [f64; 2] = [f64x2_extract_lane::<0>(self.0), f64x2_extract_lane::<1>(self.0)];
    }
}
