//! Comparisons, and choosing by them. A condition is recorded as the number one or zero.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, Not};

use super::trace::Value;
use super::{Expr, Number, Term};
use crate::{Element, Real};

/// Whether a comparison of [`Expr`]s holds, for each element. It has `&`, `|` and `!`.
///
/// No comparison with NaN holds, so `!x.equals(x)` finds one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Condition<T> {
    holds: Value,
    precision: PhantomData<T>,
}

impl<T: Real> Condition<T> {
    fn new(holds: Value) -> Self {
        Self { holds, precision: PhantomData }
    }

    /// `yes` where the condition holds, and `no` elsewhere. Both are computed, but an infinity or a
    /// NaN in the one that is not chosen does no harm.
    pub fn select<Y: Term<T>, N: Term<Y::Common>>(self, yes: Y, no: N) -> Expr<N::Common> {
        let (yes, no) = (yes.number(), no.number());
        let im = <N::Common>::IS_COMPLEX
            .then(|| self.holds.select(yes.imaginary_part(), no.imaginary_part()));
        Expr::new(Number { re: self.holds.select(yes.re, no.re), im })
    }
}

impl<T: Real> BitAnd for Condition<T> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::new(self.holds.select(other.holds, self.holds))
    }
}

impl<T: Real> BitOr for Condition<T> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::new(self.holds.select(self.holds, other.holds))
    }
}

impl<T: Real> Not for Condition<T> {
    type Output = Self;

    fn not(self) -> Self {
        Self::new(self.holds.equals(Value::constant(0.0)))
    }
}

impl<E: Element> Expr<E> {
    /// `self == other`.
    pub fn equals(self, other: impl Term<E>) -> Condition<E::Real> {
        let (own, other) = (self.number, other.number());
        let real_parts = Condition::new(own.re.equals(other.re));
        if own.im.or(other.im).is_none() {
            return real_parts;
        }
        real_parts & Condition::new(own.imaginary_part().equals(other.imaginary_part()))
    }
}

impl<T: Real> Expr<T> {
    /// `self < other`.
    pub fn lt(self, other: impl Term<T, Common = T>) -> Condition<T> {
        Condition::new(self.number.re.less(other.number().re))
    }

    /// `self > other`.
    pub fn gt(self, other: impl Term<T, Common = T>) -> Condition<T> {
        Condition::new(other.number().re.less(self.number.re))
    }

    /// `self <= other`.
    pub fn le(self, other: impl Term<T, Common = T>) -> Condition<T> {
        let (own, other) = (self.number.re, other.number().re);
        Condition::new(own.less(other)) | Condition::new(own.equals(other))
    }

    /// `self >= other`.
    pub fn ge(self, other: impl Term<T, Common = T>) -> Condition<T> {
        let (own, other) = (self.number.re, other.number().re);
        Condition::new(other.less(own)) | Condition::new(own.equals(other))
    }
}
