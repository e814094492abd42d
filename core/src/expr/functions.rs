//! The functions of an [`Expr`].

use super::trace::{Position, Value};
use super::{Expr, Number, Term};
use crate::formula::Operation;
use crate::{Complex, Element, Real};

impl<E: Element> Expr<E> {
    /// The complex conjugate.
    pub fn conj(self) -> Self {
        Self::new(self.number.conj())
    }

    /// The real part.
    pub fn re(self) -> Expr<E::Real> {
        Expr::new(self.number.re.into())
    }

    /// The imaginary part.
    pub fn im(self) -> Expr<E::Real> {
        Expr::new(self.number.imaginary_part().into())
    }

    /// The magnitude, with no overflow or underflow on the way.
    #[doc(alias = "norm")]
    pub fn abs(self) -> Expr<E::Real> {
        Expr::new(self.number.abs().into())
    }

    /// The square of the magnitude.
    pub fn norm_sqr(self) -> Expr<E::Real> {
        Expr::new(self.number.norm_sqr().into())
    }

    /// The angle from the positive real axis, from -π to π.
    pub fn arg(self) -> Expr<E::Real> {
        Expr::new(self.number.arg().into())
    }

    /// The principal square root. That of a negative real number is NaN.
    pub fn sqrt(self) -> Self {
        Self::new(self.number.sqrt())
    }

    /// The exponential.
    pub fn exp(self) -> Self {
        Self::new(self.number.exp())
    }

    /// The principal natural logarithm. That of a negative real number is NaN.
    pub fn ln(self) -> Self {
        Self::new(self.number.ln())
    }

    /// The principal logarithm to base 10.
    pub fn log10(self) -> Self {
        Self::new(self.number.log10())
    }

    /// The principal value of a real power.
    pub fn powf(self, exponent: impl Term<E::Real, Common = E::Real>) -> Self {
        Self::new(self.number.powf(exponent.number().re))
    }

    /// The sine, of radians.
    pub fn sin(self) -> Self {
        Self::new(self.number.sin())
    }

    /// The cosine, of radians.
    pub fn cos(self) -> Self {
        Self::new(self.number.cos())
    }

    /// The index of the element being computed, along an axis of the shape that the call's arrays
    /// broadcast to. A negative axis counts from the end. The value of `self` plays no part.
    pub fn index(self, axis: isize) -> Expr<E::Real> {
        Expr::new(Value::position(Position { axis, is_signed: false }).into())
    }

    /// The same index as a signed frequency, in cycles over the axis: `0, 1, 2, -3, -2, -1` for a
    /// length of 6, in the order of [`fftfreq`](crate::fftfreq). Along the halved axis of a real
    /// signal's spectrum the frequency is the [`index`](Self::index).
    pub fn frequency(self, axis: isize) -> Expr<E::Real> {
        Expr::new(Value::position(Position { axis, is_signed: true }).into())
    }
}

impl<T: Real> Expr<T> {
    /// `cos(self) + i·sin(self)`.
    pub fn cis(self) -> Expr<Complex<T>> {
        Expr::new(Number::cis(self.number.re))
    }

    /// The complex number with this real part and that imaginary part.
    pub fn with_im(self, im: impl Term<T, Common = T>) -> Expr<Complex<T>> {
        Expr::new(Number::complex(self.number.re, im.number().re))
    }

    /// The lesser of two. As in `numpy.minimum`, it is NaN if either is.
    pub fn min(self, other: impl Term<T, Common = T>) -> Self {
        Self::new(self.number.re.with(Operation::Minimum, other.number().re).into())
    }

    /// The greater of two. As in `numpy.maximum`, it is NaN if either is.
    pub fn max(self, other: impl Term<T, Common = T>) -> Self {
        Self::new(self.number.re.with(Operation::Maximum, other.number().re).into())
    }
}
