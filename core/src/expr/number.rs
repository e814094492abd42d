//! Complex arithmetic as steps on real numbers, so that every backend has the same formulas.

use std::f64::consts::LOG10_E;

use super::trace::Value;
use crate::formula::Function::{Abs, Cos, Cosh, Exp, Ln, Log10, Sin, Sinh, Sqrt};
use crate::formula::Operation::{Atan2, CopySign, Hypot, Powf};
use crate::{Element, Real};

/// A real or complex number, without its type. No other crate can name this.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub(super) re: Value,
    pub(super) im: Option<Value>,
}

impl From<Value> for Number {
    fn from(re: Value) -> Self {
        Self { re, im: None }
    }
}

impl Number {
    pub(super) fn complex(re: Value, im: Value) -> Self {
        Self { re, im: Some(im) }
    }

    /// An argument of the kernel.
    pub(super) fn scalar<E: Element>(value: E) -> Self {
        let parts: &[E::Real] = bytemuck::cast_slice(std::slice::from_ref(&value));
        let scalar = |part: &E::Real| Value::scalar(part.into_f64());
        Self { re: scalar(&parts[0]), im: parts.get(1).map(scalar) }
    }

    pub(super) fn parts(self) -> impl Iterator<Item = Value> {
        std::iter::once(self.re).chain(self.im)
    }

    pub(super) fn imaginary_part(self) -> Value {
        self.im.unwrap_or_else(|| Value::constant(0.0))
    }

    pub(crate) fn widened(self) -> Self {
        Self::complex(self.re, self.imaginary_part())
    }

    pub(super) fn each_part(self, f: impl Fn(Value) -> Value) -> Self {
        Self { re: f(self.re), im: self.im.map(f) }
    }

    pub(super) fn add(self, other: Self) -> Self {
        let im = match (self.im, other.im) {
            (Some(b), Some(d)) => Some(b + d),
            (b, d) => b.or(d),
        };
        Self { re: self.re + other.re, im }
    }

    pub(super) fn sub(self, other: Self) -> Self {
        let im = other.im.map(|d| self.imaginary_part() - d).or(self.im);
        Self { re: self.re - other.re, im }
    }

    pub(super) fn mul(self, other: Self) -> Self {
        let (a, c) = (self.re, other.re);
        match (self.im, other.im) {
            (Some(b), Some(d)) => Self::complex(a * c - b * d, a * d + b * c),
            (None, _) => other.each_part(|part| a * part),
            (_, None) => self.each_part(|part| part * c),
        }
    }

    /// Smith's method, which divides through by the larger part of the divisor and so squares nothing.
    pub(super) fn div(self, other: Self) -> Self {
        let Self { re: c, im: Some(d) } = other else {
            return self.each_part(|part| part / other.re);
        };
        // Where `d` is the larger, both numbers are first multiplied by -i.
        let turns = c.apply(Abs).less(d.apply(Abs));
        let turned = |re: Value, im: Value| (turns.select(im, re), turns.select(-re, im));
        let ((a, b), (c, d)) = (turned(self.re, self.imaginary_part()), turned(c, d));
        let ratio = c.select(d / c, d);
        let divisor = c + d * ratio;
        Self::complex((a + b * ratio) / divisor, (b - a * ratio) / divisor)
    }

    pub(super) fn conj(self) -> Self {
        Self { re: self.re, im: self.im.map(|im| -im) }
    }

    pub(super) fn abs(self) -> Value {
        self.im.map_or_else(|| self.re.apply(Abs), |im| self.re.with(Hypot, im))
    }

    pub(super) fn norm_sqr(self) -> Value {
        let square = self.re * self.re;
        self.im.map_or(square, |im| square + im * im)
    }

    pub(super) fn arg(self) -> Value {
        self.imaginary_part().with(Atan2, self.re)
    }

    pub(super) fn cis(angle: Value) -> Self {
        Self::complex(angle.apply(Cos), angle.apply(Sin))
    }

    /// The larger part of the root is `√((|x| + |z|)/2)`, which has no cancellation, and the product
    /// of the two parts is `y/2`.
    pub(super) fn sqrt(self) -> Self {
        let Self { re: x, im: Some(y) } = self else { return self.re.apply(Sqrt).into() };
        let (zero, half) = (Value::constant(0.0), Value::constant(0.5));
        let larger = (half * x.apply(Abs) + half * self.abs()).apply(Sqrt);
        let smaller = larger.select(half * y.apply(Abs) / larger, zero);
        let is_left = x.less(zero);
        let im = is_left.select(larger, smaller).with(CopySign, y);
        Self::complex(is_left.select(smaller, larger), im)
    }

    pub(super) fn exp(self) -> Self {
        let magnitude = Self::from(self.re.apply(Exp));
        self.im.map_or(magnitude, |angle| magnitude.mul(Self::cis(angle)))
    }

    pub(super) fn ln(self) -> Self {
        match self.im {
            Some(_) => Self::complex(self.abs().apply(Ln), self.arg()),
            None => self.re.apply(Ln).into(),
        }
    }

    pub(super) fn log10(self) -> Self {
        match self.im {
            Some(_) => self.ln().mul(Value::constant(LOG10_E).into()),
            None => self.re.apply(Log10).into(),
        }
    }

    pub(super) fn powf(self, exponent: Value) -> Self {
        if self.im.is_none() {
            return self.re.with(Powf, exponent).into();
        }
        Self::cis(self.arg() * exponent).mul(self.abs().with(Powf, exponent).into())
    }

    pub(super) fn sin(self) -> Self {
        let Self { re: x, im: Some(y) } = self else { return self.re.apply(Sin).into() };
        Self::complex(x.apply(Sin) * y.apply(Cosh), x.apply(Cos) * y.apply(Sinh))
    }

    pub(super) fn cos(self) -> Self {
        let Self { re: x, im: Some(y) } = self else { return self.re.apply(Cos).into() };
        Self::complex(x.apply(Cos) * y.apply(Cosh), -(x.apply(Sin) * y.apply(Sinh)))
    }
}
