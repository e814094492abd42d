//! Complex values in a thread's registers, and what is known of them.

use super::code::Code;
use crate::tree::{Binary, Expr};

/// What is known of a complex value, which lets a butterfly skip work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Known {
    Zero,
    Real,
    Nothing,
}

/// A complex value whose expression costs nothing to repeat.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub expr: Expr,
    pub known: Known,
}

impl Value {
    pub fn zero() -> Self {
        Self { expr: Expr::pair(0.0, 0.0), known: Known::Zero }
    }

    pub fn real(re: impl Into<Expr>) -> Self {
        Self { expr: Expr::pair(re, 0.0), known: Known::Real }
    }

    pub fn complex(expr: impl Into<Expr>) -> Self {
        Self { expr: expr.into(), known: Known::Nothing }
    }

    pub fn conjugate(&self) -> Self {
        match self.known {
            Known::Nothing => Self::complex(Expr::pair(self.expr.re(), -self.expr.im())),
            Known::Zero | Known::Real => self.clone(),
        }
    }
}

impl Code {
    /// Names a complex expression.
    pub fn complex(&mut self, expr: Expr) -> Value {
        Value::complex(self.bind("v", expr))
    }

    /// `value` times the complex `factor`, or times its conjugate.
    pub fn multiply(&mut self, value: &Value, factor: &Expr, conjugate: bool) -> Value {
        let (z, re) = (value.expr.clone(), value.expr.re());
        self.complex(match (value.known, conjugate) {
            (Known::Zero, _) => return Value::zero(),
            (Known::Real, false) => Expr::pair(factor.re() * &re, factor.im() * re),
            (Known::Real, true) => Expr::pair(factor.re() * &re, factor.im() * -re),
            (Known::Nothing, false) => z * factor,
            (Known::Nothing, true) => Expr::binary(Binary::MultiplyConjugate, z, factor.clone()),
        })
    }

    /// `value` with its parts multiplied by the reals `re` and `im`.
    pub fn scale(&mut self, value: &Value, re: impl Into<Expr>, im: impl Into<Expr>) -> Value {
        match value.known {
            Known::Zero => Value::zero(),
            Known::Real => self.scale_real_part(value, re),
            Known::Nothing => {
                let (x, y) = (value.expr.re(), value.expr.im());
                self.complex(Expr::pair(product(x, re.into()), product(y, im.into())))
            }
        }
    }

    /// The real part of `value`, times the real `factor`.
    pub fn scale_real_part(&mut self, value: &Value, factor: impl Into<Expr>) -> Value {
        if value.known == Known::Zero {
            return Value::zero();
        }
        Value::real(self.bind("r", product(value.expr.re(), factor.into())))
    }
}

fn product(value: Expr, factor: Expr) -> Expr {
    if factor == 1.0.into() { value } else { value * factor }
}
