//! Real and complex numbers of about 106 bits, each the unevaluated sum of two `f64`.
//!
//! Only IEEE arithmetic is used, so the results do not depend on a maths
//! library or on the processor.

use std::ops::{Add, Mul, Neg, Sub};

use num_complex::Complex64;

/// `hi + lo`, where `lo` is at most half a unit in the last place of `hi`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wide {
    hi: f64,
    lo: f64,
}

impl Wide {
    pub const ONE: Self = Self { hi: 1.0, lo: 0.0 };
    pub const HALF_PI: Self = Self { hi: std::f64::consts::FRAC_PI_2, lo: 6.123233995736766e-17 };

    #[inline(always)]
    fn normalized(hi: f64, lo: f64) -> Self {
        let sum = hi + lo;
        Self { hi: sum, lo: lo - (sum - hi) }
    }

    pub fn rounded(self) -> f64 {
        self.hi
    }

    pub fn over(self, divisor: f64) -> Self {
        let first = self.hi / divisor;
        let rest = self - Self::from(first) * Self::from(divisor);
        Self::normalized(first, rest.hi / divisor)
    }

    pub fn sqrt(self) -> Self {
        if self.hi == 0.0 {
            return self;
        }
        let first = self.hi.sqrt();
        let rest = self - Self::from(first) * Self::from(first);
        Self::normalized(first, rest.hi / (2.0 * first))
    }
}

impl From<f64> for Wide {
    #[inline(always)]
    fn from(hi: f64) -> Self {
        Self { hi, lo: 0.0 }
    }
}

/// The error is small against the operands, not the sum, which is all that an L2 bound needs.
impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = self.hi + other.hi;
        let taken = sum - self.hi;
        let lost = (self.hi - (sum - taken)) + (other.hi - taken);
        Self::normalized(sum, lost + (self.lo + other.lo))
    }
}

impl Neg for Wide {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { hi: -self.hi, lo: -self.lo }
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

/// Two halves of 26 bits, whose products are exact.
#[inline(always)]
fn halves(value: f64) -> (f64, f64) {
    let spread = value * 134_217_729.0;
    let upper = spread - (spread - value);
    (upper, value - upper)
}

/// What `a * b` lost when it was rounded to `product`. Both ways are exact.
#[inline(always)]
fn rounding_error(a: f64, b: f64, product: f64) -> f64 {
    if cfg!(any(target_arch = "aarch64", target_feature = "fma")) {
        return a.mul_add(b, -product);
    }
    let ((a_hi, a_lo), (b_hi, b_lo)) = (halves(a), halves(b));
    ((a_hi * b_hi - product) + a_hi * b_lo + a_lo * b_hi) + a_lo * b_lo
}

impl Mul for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self.hi * other.hi;
        let lost = rounding_error(self.hi, other.hi, product);
        Self::normalized(product, lost + (self.hi * other.lo + self.lo * other.hi))
    }
}

/// A complex number of two [`Wide`] parts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Exact {
    pub re: Wide,
    pub im: Wide,
}

impl Exact {
    pub fn real(re: Wide) -> Self {
        Self { re, im: Wide::default() }
    }

    #[inline(always)]
    pub fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    #[inline(always)]
    pub fn scaled(self, by: Wide) -> Self {
        Self { re: self.re * by, im: self.im * by }
    }

    pub fn rounded(self) -> Complex64 {
        Complex64::new(self.re.hi, self.im.hi)
    }

    /// `|self - value|²`, with no rounding of `self` first.
    pub fn distance_sqr(self, value: Complex64) -> f64 {
        (self - value.into()).rounded().norm_sqr()
    }
}

impl From<Complex64> for Exact {
    #[inline(always)]
    fn from(value: Complex64) -> Self {
        Self { re: value.re.into(), im: value.im.into() }
    }
}

impl Add for Exact {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Exact {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Exact {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.re * other.im + self.im * other.re,
        }
    }
}
