//! One complex number as a vector, for processors with none of the other instruction sets.

use crossfft_core::Real;

use super::{Vector, inlined, read, write};

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Scalar<T>(T, T);

impl<T: Real> Vector for Scalar<T> {
    type Real = T;
    const LANES: usize = 1;
    const MAX_RADIX: usize = 5;

    #[inline(always)]
    unsafe fn load_planes(re: *const u8, im: *const u8) -> Self {
        // SAFETY: the caller's.
        unsafe { Self(read(re), read(im)) }
    }

    #[inline(always)]
    unsafe fn store_planes(self, re: *mut u8, im: *mut u8) {
        // SAFETY: the caller's.
        unsafe { (write(re, self.0), write(im, self.1)) };
    }

    #[inline(always)]
    unsafe fn transpose(row: impl Fn(usize) -> *const u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: the caller's.
        put(0, unsafe { read(row(0)) });
    }

    inlined! {
        @unsafe fn enable(body: impl FnOnce()) = body();
        @unsafe fn pair(re: T, im: T) -> Self = Self(re, im);
        @unsafe fn splat(value: T) -> Self = Self(value, value);
        fn add(self, other: Self) -> Self = Self(self.0 + other.0, self.1 + other.1);
        fn sub(self, other: Self) -> Self = Self(self.0 - other.0, self.1 - other.1);
        fn mul(self, other: Self) -> Self = Self(self.0 * other.0, self.1 * other.1);
        fn mul_add(self, by: Self, to: Self) -> Self = self.mul(by).add(to);
        fn mul_sub_from(self, by: Self, from: Self) -> Self = from.sub(self.mul(by));
        fn mul_sub_add(self, by: Self, other: Self) -> Self =
            self.mul(by).add(Self(-other.0, other.1));
        fn swap(self) -> Self = Self(self.1, self.0);
        fn real(self) -> Self = Self(self.0, self.0);
        fn imag(self) -> Self = Self(self.1, self.1);
        fn blend(self, other: Self) -> Self = Self(self.0, other.1);
        fn reverse(self) -> Self = self;
    }
}
