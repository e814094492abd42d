//! NEON, with two lanes of `f32` or one of `f64`.

use std::arch::aarch64::{float32x4_t, float64x2_t};

use pulp::aarch64::Neon;
use pulp::cast;

use super::{Vector, inlined, read, write};

#[derive(Clone, Copy)]
pub(crate) struct NeonF32(float32x4_t, Neon);
#[derive(Clone, Copy)]
pub(crate) struct NeonF64(float64x2_t, Neon);

/// The methods that differ between the two only in the names of their instructions.
macro_rules! arithmetic {
    ($real:ty, $add:ident, $sub:ident, $mul:ident, $fma:ident, $fms:ident, $even:ident, $odd:ident) => {
        type Real = $real;
        const LANES: usize = 8 / size_of::<$real>();
        const MAX_RADIX: usize = 16;

        #[inline(always)]
        unsafe fn enable(body: impl FnOnce()) {
            // SAFETY: the caller's.
            unsafe { Neon::new_unchecked() }.vectorize(body)
        }

        #[inline(always)]
        unsafe fn pair(re: $real, im: $real) -> Self {
            // SAFETY: the caller's.
            Self(cast([[re, im]; Self::LANES]), unsafe { Neon::new_unchecked() })
        }

        #[inline(always)]
        unsafe fn splat(value: $real) -> Self {
            // SAFETY: the caller's.
            unsafe { Self::pair(value, value) }
        }

        #[inline(always)]
        unsafe fn load_planes(re: *const u8, im: *const u8) -> Self {
            // SAFETY: the caller's.
            let planes: [[$real; Self::LANES]; 2] = unsafe { [read(re), read(im)] };
            let lanes: [_; Self::LANES] = std::array::from_fn(|i| [planes[0][i], planes[1][i]]);
            // SAFETY: the caller's.
            Self(cast(lanes), unsafe { Neon::new_unchecked() })
        }

        #[inline(always)]
        unsafe fn store_planes(self, re: *mut u8, im: *mut u8) {
            let lanes: [[$real; 2]; Self::LANES] = cast(self.0);
            // SAFETY: the caller's.
            unsafe { (write(re, lanes.map(|lane| lane[0])), write(im, lanes.map(|lane| lane[1]))) };
        }

        inlined! {
            fn add(self, other: Self) -> Self = Self(self.1.neon.$add(self.0, other.0), self.1);
            fn sub(self, other: Self) -> Self = Self(self.1.neon.$sub(self.0, other.0), self.1);
            fn mul(self, other: Self) -> Self = Self(self.1.neon.$mul(self.0, other.0), self.1);
            fn mul_add(self, by: Self, to: Self) -> Self =
                Self(self.1.neon.$fma(to.0, self.0, by.0), self.1);
            fn mul_sub_from(self, by: Self, from: Self) -> Self =
                Self(self.1.neon.$fms(from.0, self.0, by.0), self.1);
            fn mul_sub_add(self, by: Self, other: Self) -> Self =
                self.mul_add(by, other.mul(self.constant(-1.0, 1.0)));
            fn real(self) -> Self = Self(self.1.neon.$even(self.0, self.0), self.1);
            fn imag(self) -> Self = Self(self.1.neon.$odd(self.0, self.0), self.1);
            fn blend(self, other: Self) -> Self = Self(self.1.neon.$even(self.0, other.imag().0), self.1);
        }
    };
}

impl Vector for NeonF32 {
    arithmetic!(f32, vaddq_f32, vsubq_f32, vmulq_f32, vfmaq_f32, vfmsq_f32, vtrn1q_f32, vtrn2q_f32);

    #[inline(always)]
    unsafe fn transpose(row: impl Fn(usize) -> *const u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: the caller's.
        let [NeonF64(a, simd), NeonF64(b, _)] = unsafe { [read(row(0)), read(row(1))] };
        put(0, Self(cast(simd.neon.vzip1q_f64(a, b)), simd));
        put(1, Self(cast(simd.neon.vzip2q_f64(a, b)), simd));
    }

    inlined! {
        fn swap(self) -> Self = Self(self.1.neon.vrev64q_f32(self.0), self.1);
        fn reverse(self) -> Self = Self(self.1.neon.vextq_f32::<2>(self.0, self.0), self.1);
    }
}

impl Vector for NeonF64 {
    arithmetic!(f64, vaddq_f64, vsubq_f64, vmulq_f64, vfmaq_f64, vfmsq_f64, vtrn1q_f64, vtrn2q_f64);

    #[inline(always)]
    unsafe fn transpose(row: impl Fn(usize) -> *const u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: the caller's.
        put(0, unsafe { read(row(0)) });
    }

    inlined! {
        fn swap(self) -> Self = Self(self.1.neon.vextq_f64::<1>(self.0, self.0), self.1);
        fn reverse(self) -> Self = self;
    }
}
