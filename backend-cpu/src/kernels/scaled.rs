//! A vector with a constant factor that has not been applied yet. The next addition applies it as
//! part of a fused multiply-add, which saves a butterfly about an eighth of its operations.
//!
//! Once a butterfly is inlined every factor is a constant, so the branches and divisions here are
//! the compiler's work.

use crate::simd::Vector;

/// `vector`, with its real parts times `re` and its imaginary parts times `im`.
#[derive(Clone, Copy)]
pub(crate) struct Scaled<V> {
    vector: V,
    re: f64,
    im: f64,
}

impl<V: Vector> Scaled<V> {
    #[inline(always)]
    pub fn new(vector: V) -> Self {
        Self { vector, re: 1.0, im: 1.0 }
    }

    /// The value of a sum whose first term had no factor. Every output of a butterfly is one.
    #[inline(always)]
    pub fn settled(self) -> V {
        self.vector
    }

    #[inline(always)]
    pub fn times(self, factor: f64) -> Self {
        Self { vector: self.vector, re: self.re * factor, im: self.im * factor }
    }

    /// The product with `-i`.
    #[inline(always)]
    pub fn turned(self) -> Self {
        Self { vector: self.vector.swap(), re: self.im, im: -self.re }
    }

    /// The sum, which keeps the factor of `self`.
    #[inline(always)]
    pub fn add(self, other: Self) -> Self {
        let (a, b, re, im) = (self.vector, other.vector, other.re / self.re, other.im / self.im);
        let vector =
            if re == 1.0 && im == 1.0 { a.add(b) } else { b.mul_add(a.constant(re, im), a) };
        Self { vector, ..self }
    }

    #[inline(always)]
    pub fn sub(self, other: Self) -> Self {
        let (a, b, re, im) = (self.vector, other.vector, other.re / self.re, other.im / self.im);
        let vector =
            if re == 1.0 && im == 1.0 { a.sub(b) } else { b.mul_sub_from(a.constant(re, im), a) };
        Self { vector, ..self }
    }
}
