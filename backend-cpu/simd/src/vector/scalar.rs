//! One complex number as a vector, for processors with none of the other instruction sets.

use super::one_lane::one_lane;
use super::{Real, Vector, inlined, read, write};

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Scalar<T>(T, T);

impl<T: Real> Vector for Scalar<T> {
    type Real = T;
    const LANES: usize = 1;
    const MAX_RADIX: usize = 5;

    one_lane!();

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
        fn first(self) -> [T; 2] = [self.0, self.1];
    }
}
