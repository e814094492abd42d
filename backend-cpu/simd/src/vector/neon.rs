//! NEON: two lanes of `f32` or one of `f64`.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::{Vector, intrinsics, read, write};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct NeonF32(float32x4_t);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct NeonF64(float64x2_t);

/// The items of [`Vector`] that differ between the two only in the names of instructions.
macro_rules! arithmetic {
    ($real:ty, $add:ident, $sub:ident, $mul:ident, $fma:ident, $fms:ident, $even:ident, $odd:ident) => {
        type Real = $real;
        const LANES: usize = size_of::<Self>() / size_of::<[$real; 2]>();
        const MAX_RADIX: usize = 16;

        #[inline(always)]
        unsafe fn splat(value: $real) -> Self {
            Self::from_lanes([[value; 2]; Self::LANES])
        }

        #[inline(always)]
        unsafe fn splat_complex(re: $real, im: $real) -> Self {
            Self::from_lanes([[re, im]; Self::LANES])
        }

        #[inline(always)]
        unsafe fn load_complex(from: *const u8) -> Self {
            // SAFETY: `from` has a complex number.
            Self::from_lanes([unsafe { read(from) }; Self::LANES])
        }

        #[inline(always)]
        unsafe fn load_planes(re: *const u8, im: *const u8) -> Self {
            // SAFETY: each plane has a number for each lane.
            let [re, im]: [[$real; Self::LANES]; 2] = unsafe { [read(re), read(im)] };
            Self::from_lanes(std::array::from_fn(|lane| [re[lane], im[lane]]))
        }

        #[inline(always)]
        unsafe fn store_planes(self, re: *mut u8, im: *mut u8) {
            let plane = |part: usize| self.lanes().map(|lane| lane[part]);
            // SAFETY: each plane has a number for each lane.
            unsafe { (write(re, plane(0)), write(im, plane(1))) };
        }

        #[inline(always)]
        unsafe fn load_first(from: *const u8, count: usize) -> Self {
            let mut lanes = [[0.0; 2]; Self::LANES];
            for (index, number) in lanes.as_flattened_mut()[..count].iter_mut().enumerate() {
                // SAFETY: `from` has `count` numbers.
                *number = unsafe { read(from.wrapping_add(index * Self::WIDTH)) };
            }
            Self::from_lanes(lanes)
        }

        #[inline(always)]
        unsafe fn store_first(self, to: *mut u8, count: usize) {
            for (index, &number) in self.lanes().as_flattened()[..count].iter().enumerate() {
                // SAFETY: `to` has room for `count` numbers.
                unsafe { write(to.wrapping_add(index * Self::WIDTH), number) };
            }
        }

        #[inline(always)]
        unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
            // SAFETY: each row of a strip is one complex number.
            put(0, Self::from_lanes(std::array::from_fn(|lane| unsafe { read(row(lane)) })));
        }

        #[inline(always)]
        unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8) {
            for (lane, number) in column(0).lanes().into_iter().enumerate() {
                // SAFETY: each row of a strip is one complex number.
                unsafe { write(row(lane), number) };
            }
        }

        #[inline(always)]
        fn transpose(row: impl Fn(usize) -> Self, mut put: impl FnMut(usize, Self)) {
            let rows: [_; Self::LANES] = std::array::from_fn(|index| row(index).lanes());
            for column in 0..Self::LANES {
                put(column, Self::from_lanes(rows.map(|row| row[column])));
            }
        }

        #[inline(always)]
        fn mul_sub_add(self, by: Self, other: Self) -> Self {
            self.mul_add(by, other.mul(self.constant(-1.0, 1.0)))
        }

        #[inline(always)]
        fn reverse(self) -> Self {
            Self::from_lanes(std::array::from_fn(|lane| self.lanes()[Self::LANES - 1 - lane]))
        }

        #[inline(always)]
        fn reverse_from(self, next: Self) -> Self {
            let mut lanes = self.lanes();
            lanes[0] = next.first();
            Self::from_lanes(lanes)
        }

        #[inline(always)]
        fn first(self) -> [$real; 2] {
            self.lanes()[0]
        }

        intrinsics! {
            fn add(self, other: Self) -> Self = Self($add(self.0, other.0));
            fn sub(self, other: Self) -> Self = Self($sub(self.0, other.0));
            fn mul(self, other: Self) -> Self = Self($mul(self.0, other.0));
            fn mul_add(self, by: Self, to: Self) -> Self = Self($fma(to.0, self.0, by.0));
            fn mul_sub_from(self, by: Self, from: Self) -> Self = Self($fms(from.0, self.0, by.0));
            fn real(self) -> Self = Self($even(self.0, self.0));
            fn imag(self) -> Self = Self($odd(self.0, self.0));
            fn blend(self, other: Self) -> Self = Self($even(self.0, other.imag().0));
        }
    };
}

/// Converts a vector to and from an array, which the optimiser keeps in the register.
macro_rules! lanes {
    ($vector:ty, $array:ty) => {
        impl $vector {
            #[inline(always)]
            fn from_lanes(lanes: $array) -> Self {
                // SAFETY: a vector is its lanes and nothing else, and every AArch64 has NEON.
                unsafe { transmute::<$array, Self>(lanes) }
            }

            intrinsics! {
                fn lanes(self) -> $array = transmute::<Self, $array>(self);
            }
        }
    };
}
lanes!(NeonF32, [[f32; 2]; 2]);
lanes!(NeonF64, [[f64; 2]; 1]);

impl Vector for NeonF32 {
    arithmetic!(f32, vaddq_f32, vsubq_f32, vmulq_f32, vfmaq_f32, vfmsq_f32, vtrn1q_f32, vtrn2q_f32);

    intrinsics! {
        fn swap(self) -> Self = Self(vrev64q_f32(self.0));
    }
}

impl Vector for NeonF64 {
    arithmetic!(f64, vaddq_f64, vsubq_f64, vmulq_f64, vfmaq_f64, vfmsq_f64, vtrn1q_f64, vtrn2q_f64);

    intrinsics! {
        fn swap(self) -> Self = Self(vextq_f64::<1>(self.0, self.0));
    }
}
