//! One complex number as a vector, for processors with none of the other instruction sets.

use super::{Real, Vector, read, write};

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Scalar<T>(T, T);

/// Defines methods that are one expression each, and always inlined.
macro_rules! inlined {
    ($($(@$unsafe:tt)? fn $name:ident $arguments:tt -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] $($unsafe)? fn $name $arguments -> $result { $body })*
    };
}

impl<T: Real> Vector for Scalar<T> {
    type Real = T;
    const LANES: usize = 1;
    const MAX_RADIX: usize = 5;

    #[inline(always)]
    unsafe fn load_complex(from: *const u8) -> Self {
        // SAFETY: the vector is one complex number.
        unsafe { read(from) }
    }

    #[inline(always)]
    unsafe fn load_planes(re: *const u8, im: *const u8) -> Self {
        // SAFETY: each plane has a number for the one lane.
        unsafe { Self(read(re), read(im)) }
    }

    #[inline(always)]
    unsafe fn store_planes(self, re: *mut u8, im: *mut u8) {
        // SAFETY: each plane has a number for the one lane.
        unsafe { (write(re, self.0), write(im, self.1)) };
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, _: usize) -> Self {
        // SAFETY: a count below two is one number.
        Self(unsafe { read(from) }, T::ZERO)
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, _: usize) {
        // SAFETY: a count below two is one number.
        unsafe { write(to, self.0) }
    }

    #[inline(always)]
    unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
        // SAFETY: the strip is one complex number.
        put(0, unsafe { read(row(0)) });
    }

    #[inline(always)]
    unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8) {
        // SAFETY: the strip is one complex number.
        unsafe { write(row(0), column(0)) }
    }

    #[inline(always)]
    fn transpose(row: impl Fn(usize) -> Self, mut put: impl FnMut(usize, Self)) {
        put(0, row(0));
    }

    inlined! {
        @unsafe fn splat(value: T) -> Self = Self(value, value);
        @unsafe fn splat_complex(re: T, im: T) -> Self = Self(re, im);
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
        fn reverse_from(self, next: Self) -> Self = next;
        fn first(self) -> [T; 2] = [self.0, self.1];
    }
}
